package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"turnview/session"
	"turnview/session/store"
)

const regionHelp = "region mode: Blocks go above the program's own rows"

func (p Program) termCommand() *cobra.Command {
	var region bool
	command := &cobra.Command{
		Use: "term [--region] [-- CMD…]", Short: "Open the window on a terminal in this folder, with your shell or CMD", DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, program []string) error {
			folder, err := os.Getwd()
			// A window that is open already has another PATH and folder.
			if err == nil && len(program) > 0 {
				if program[0], err = exec.LookPath(program[0]); err == nil {
					program[0], err = filepath.Abs(program[0])
				}
			}
			if missing, ok := errors.AsType[*exec.Error](err); ok {
				return fmt.Errorf("cannot start %s: %w", missing.Name, missing.Err)
			} else if err != nil {
				return err
			}
			return p.open(Opening{Folder: folder, Command: program, Region: region})
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().BoolVar(&region, "region", false, regionHelp)
	return command
}

// whileAttended ends when the terminal goes. The keys that interrupt are for the agent, which gets them from the terminal itself.
func whileAttended() (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGQUIT)
	return signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
}

func needsTerminal(command *cobra.Command, _ []string) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return fmt.Errorf("%s is for a person at a terminal, and stdin or stdout is not one", command.Name())
	}
	return nil
}

func loginCommand() *cobra.Command {
	return &cobra.Command{
		Use: "login AGENT", Short: "Run an agent's own sign-in", Args: needs("an agent", 1, 1), PreRunE: needsTerminal,
		RunE: func(_ *cobra.Command, args []string) error {
			plan, err := session.Options{Agent: args[0]}.Plan()
			if err != nil {
				return err
			}
			ctx, stop := whileAttended()
			defer stop()
			return Failed(plan.SignIn(ctx))
		},
	}
}

func openCommand() *cobra.Command {
	return &cobra.Command{
		Use: "open ID", Short: "Go on with a conversation in its agent's own UI", Args: needs("a conversation's id", 1, 1), PreRunE: needsTerminal,
		RunE: withStore(func(_ context.Context, s *store.Store, args []string) error {
			ctx, stop := whileAttended()
			defer stop()
			return Failed(session.OpenInOwnUI(ctx, s, args[0]))
		}),
	}
}
