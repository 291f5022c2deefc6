package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"turnview/ptyhost"
	"turnview/session"
	"turnview/session/exchange"
	"turnview/session/settings"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	var only string
	command := &cobra.Command{
		Use: "doctor", Short: "Say which agents were found, whether they are signed in, and what to do next", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := untilSignal()
			defer stop()
			names := session.Agents()
			if only != "" {
				names = []string{only}
			}
			found := make([]session.Examination, len(names))
			var group sync.WaitGroup
			for i, name := range names {
				plan, err := session.Options{Agent: name}.Plan()
				if err != nil {
					return err
				}
				group.Go(func() { found[i] = plan.Examine(ctx) })
			}
			if group.Wait(); asJSON {
				return Failed(exchange.WriteJSON(os.Stdout, found))
			}
			for _, e := range found {
				fmt.Println(session.Inert(describe(e)))
			}
			return Failed(errors.Join(checkTerminal(), checkOwnFiles(ctx)))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each agent's models, efforts and commands")
	command.Flags().StringVar(&only, "agent", "", "examine only this one")
	return command
}

func describe(e session.Examination) string {
	state := "not ready"
	if e.Ready {
		state = "ready"
	} else if e.Program == "" {
		state = "not found"
	}
	lines := []string{strings.TrimSpace(e.Title+" "+e.Version) + ": " + state, e.Program}
	if len(e.Models) > 0 {
		models := fmt.Sprintf("Models: %d; the default is %s.", len(e.Listed()), e.Default)
		if e.SignedIn {
			models = "Signed in. " + models
		} else if e.Ready {
			models += " It does not say whether it is signed in."
		}
		lines = append(lines, models)
	}
	if len(e.Tested) > 0 {
		lines = append(lines, "Tested with "+strings.Join(e.Tested, " and ")+".")
	}
	return strings.Join(slices.DeleteFunc(append(lines, e.Advice), func(line string) bool { return line == "" }), "\n")
}

func checkTerminal() error {
	program, err := Child()
	if err != nil {
		return err
	}
	failure := tryChild(program, false)
	if failure == nil {
		fmt.Printf("Terminal: %s, which carries the protocol both ways\n", ptyhost.Kind())
	} else if err = tryChild(program, true); err == nil {
		fmt.Println(session.Inert(fmt.Sprintf("Terminal: conversations run on pipes, since %s does not carry the protocol\nWhen it was tried, %v.", ptyhost.Kind(), failure)))
	} else {
		return fmt.Errorf("no conversation can run: on pipes too, %w", err)
	}
	return nil
}

func checkOwnFiles(ctx context.Context) error {
	path, err := settings.Path()
	if err == nil {
		err = checkSettings(settings.File{Path: path})
	}
	s, problem := session.OpenStore()
	if problem == nil {
		if problem = errors.Join(s.Check(ctx), s.Close()); problem == nil {
			fmt.Println(session.Inert("Conversations: in good order\n" + s.Path()))
		}
	}
	return errors.Join(err, problem)
}

func checkSettings(file settings.File) error {
	_, err := file.Load()
	for _, name := range slices.Sorted(maps.Keys(file.Programs())) {
		if !slices.Contains(session.Agents(), name) {
			err = errors.Join(err, fmt.Errorf("%s has %s_program, but there is no agent %q", file.Path, name, name))
		}
	}
	return err
}
