package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"turnview/session"
	"turnview/session/changes"
	"turnview/session/store"
)

func addTurnFlag(command *cobra.Command, turn *int, usage string) {
	command.Flags().IntVar(turn, "turn", 0, usage)
	command.PreRunE = func(*cobra.Command, []string) error {
		if command.Flags().Changed("turn") && *turn < 1 {
			return fmt.Errorf("there is no turn %d; they count from 1", *turn)
		}
		return nil
	}
}

func changesCommand() *cobra.Command {
	var turn int
	command := &cobra.Command{
		Use: "changes ID", Short: "Print what a conversation changed in its project, as a unified diff", Args: needs("a conversation's id", 1, 1),
		RunE: withStore(func(ctx context.Context, s *store.Store, args []string) error {
			patches, notes, err := session.Diff(ctx, s, args[0], turn)
			for _, note := range notes {
				fmt.Fprintln(os.Stderr, "turnview:", session.Inert(note))
			}
			if err != nil {
				return Failed(err)
			}
			out, onTerminal := bufio.NewWriter(os.Stdout), term.IsTerminal(int(os.Stdout.Fd()))
			for _, patch := range patches {
				if onTerminal { // anywhere else it has to be exact, for git apply
					patch.Text = session.Labelled(strings.ToValidUTF8(patch.Text, "\uFFFD"))
				}
				_, _ = out.WriteString(patch.Text) // Flush has the error
			}
			return Failed(out.Flush())
		}),
	}
	addTurnFlag(command, &turn, "only this turn's changes")
	return command
}

func undoCommand() *cobra.Command {
	var turn int
	var redo, dryRun bool
	command := &cobra.Command{
		Use: "undo ID", Short: "Put back the files that a turn changed, except those that have changed since", Args: needs("a conversation's id", 1, 1),
		RunE: withStore(func(_ context.Context, s *store.Store, args []string) error {
			undoing, err := session.Undo(s, args[0], turn)
			if err != nil {
				return Failed(err)
			} else if redo {
				undoing = undoing.Reversed()
			}
			for _, note := range append([]string{fmt.Sprintf("These are the changes of turn %d.", undoing.Turn)}, undoing.Notes...) {
				fmt.Fprintln(os.Stderr, "turnview:", session.Inert(note))
			}
			run := undoing.Apply
			if dryRun {
				run = undoing.Preview
			}
			steps, err := run()
			left := 0
			for _, step := range steps {
				if fmt.Println(session.Inert(step.String())); !step.Acts() && step.Effect != changes.Already {
					left++
				}
			}
			if err == nil && left > 0 {
				err = fmt.Errorf("%d of the %d files of turn %d cannot be put back", left, len(steps), undoing.Turn)
			}
			return Failed(err)
		}),
	}
	addTurnFlag(command, &turn, "the turn; by default the latest that changed anything")
	command.Flags().BoolVar(&redo, "redo", false, "take an undo back, and so make the turn's changes again")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only print what would be done")
	return command
}
