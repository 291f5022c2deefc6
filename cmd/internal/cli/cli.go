// Package cli holds the subcommands that turnview and turnview-cli share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"turnview"
	"turnview/session"
	"turnview/session/agent"
)

// A Program is one of Turnview's executables.
type Program struct {
	Name string
	// OpenWindow runs the desktop app until it is closed. It is nil where there is none.
	OpenWindow func(Opening) error
	// adjust lets tests shorten limits.
	adjust func(*session.Limits)
}

// An Opening is what the window is to show first. With the zero Opening it goes on where it was left.
type Opening struct {
	// Conversation has valid options for a new one, or only a project.
	Conversation *session.Options
	// Folder asks for a terminal there. It runs Command, or else the person's shell.
	Folder  string
	Command []string
	// Region starts that terminal in region mode.
	Region bool
}

func (p Program) open(opening Opening) error {
	if p.OpenWindow == nil {
		return fmt.Errorf("this program has no window; run “turnview”, or see “%s --help”", p.Name)
	}
	return p.OpenWindow(opening)
}

// exitStatus is the error of a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Main runs a command line, given without the program's name, and returns its exit status.
func (p Program) Main(args []string) int {
	if len(args) > 0 && args[0] == agent.KeeperCommand {
		return agent.Keep(args[1:])
	}
	root := p.rootCommand()
	root.AddCommand(p.agentCommand(), captureCommand(), newCommand(), sendCommand(), listCommand(), searchCommand(), exportCommand(), importCommand(),
		setCommand(), compactCommand(), forkCommand(), rewindCommand(), trustCommand(), doctorCommand(), p.termCommand(), loginCommand(), openCommand(),
		changesCommand(), undoCommand(), p.runnerCommand(), watchCommand(), answerCommand(), cancelCommand(), stopCommand(), queueCommand(),
		commitCommand(), mergeCommand(), archiveCommand(), deleteCommand(), allowCommand())
	root.SetArgs(args)
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", p.Name, session.Inert(err.Error()))
		if _, failed := errors.AsType[failure](err); failed {
			return session.ExitFailed
		}
		return session.ExitNotBegun
	}
	return session.ExitDone
}

func (p Program) rootCommand() *cobra.Command {
	var options session.Options
	root := &cobra.Command{
		Use: p.Name + " [FOLDER]", Short: "Talk to a coding agent, in a history that holds still", Version: turnview.App().Version,
		SilenceUsage: true, SilenceErrors: true,
		Args: folderOrNothing,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				folder, err := session.CanonicalFolder(args[0])
				if err != nil {
					return err
				}
				options.Project = folder
				if options == (session.Options{Project: folder}) {
					return p.open(Opening{Conversation: &options}) // the window finds an agent for it
				}
			}
			plan, err := options.Plan()
			if err != nil {
				return err
			}
			if options == (session.Options{}) {
				return p.open(Opening{})
			}
			options.Project = plan.Options.Project
			return p.open(Opening{Conversation: &options})
		},
	}
	// Cobra would otherwise stop a program that Explorer started.
	cobra.MousetrapHelpText = ""
	addOptions(root, &options)
	return root
}

// folderOrNothing takes a word that names no folder for a mistyped command.
func folderOrNothing(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return cobra.MaximumNArgs(1)(root, args)
	}
	problem := fmt.Sprintf("unknown command %q for %q, and there is no such folder", args[0], root.Name())
	root.SuggestionsMinimumDistance = 2
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		problem += "; did you mean " + similar[0] + "?"
	}
	return errors.New(problem)
}

const (
	accessHelp = "what the agent may do: sample, read, ask (the default with a project), edit or full"
	modeHelp   = "one of an ACP agent's own modes from “doctor --json”, such as plan"
)

func addOptions(command *cobra.Command, options *session.Options) {
	flags := command.Flags()
	flags.StringVar(&options.Agent, "agent", "", "one that “doctor” lists; demo by default")
	flags.StringVar(&options.Model, "model", "", "one of the agent's models; for Pi also local, the demo's")
	flags.StringVar(&options.Effort, "effort", "", "how hard the model thinks, such as low or high")
	flags.StringVar(&options.Mode, "mode", "", modeHelp)
	flags.StringVar(&options.Project, "project", "", "the folder to work in")
	flags.BoolVar(&options.Trust, "trust", false, "trust the project from now on, so that its own instructions, skills and extensions load")
	flags.StringVar(&options.Access, "access", "", accessHelp)
	flags.StringVar(&options.Profile, "profile", "", "standard (the default), or trial for five bounded turns")
}

func (p Program) agentCommand() *cobra.Command {
	var options session.Options
	config := session.Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	command := &cobra.Command{
		Use: "agent", Short: "Hold a conversation on a terminal that speaks OSC 9002", Args: cobra.NoArgs,
		Long: "Hold a conversation on a terminal that speaks OSC 9002. Commands are JSON lines on stdin:\n" +
			`  {"type":"prompt","text":"…"}   {"type":"cancel"}   {"type":"quit"}`,
		RunE: func(*cobra.Command, []string) (err error) {
			if config.Conversation != "" && options != (session.Options{}) {
				return errors.New("a stored conversation has its own agent and options, so --conversation takes none")
			}
			if config.Attach && config.Conversation == "" {
				return errors.New("--attach needs --conversation, with the id of a stored one")
			}
			if !config.Attach && (config.NoRunner || config.FromTurn != 0) || config.FromTurn < 0 {
				return errors.New("--no-runner and --from-turn go with --attach, and turns count from 1")
			}
			if config.Plan, err = options.Plan(); err != nil {
				return err
			}
			if p.adjust != nil {
				p.adjust(&config.Plan.Limits)
			}
			ctx, stop := untilSignal()
			defer stop()
			return exitStatus(session.Run(ctx, config))
		},
	}
	addOptions(command, &options)
	command.Flags().StringVar(&config.Conversation, "conversation", "", "the id of a stored conversation to go on with")
	command.Flags().StringVar(&config.Who, "holder", "turnview agent", "what another writer is told holds the conversation")
	command.Flags().BoolVar(&config.Status, "status", false, "send typed status messages in place of markers")
	command.Flags().BoolVar(&config.Pipes, "pipes", false, "skip the check for a terminal, and raw mode")
	command.Flags().BoolVar(&config.Attach, "attach", false, "show a conversation that a runner holds, so that leaving does not end its turn")
	command.Flags().BoolVar(&config.NoRunner, "no-runner", false, "with --attach, fail where a runner would be started")
	command.Flags().IntVar(&config.FromTurn, "from-turn", 0, "with --attach, first show the stored turns from this one on")
	return command
}

// untilSignal turns the signals that would end us into a chance to clean up.
func untilSignal() (context.Context, context.CancelFunc) {
	// With a handler, a closed stdout is a write error. Ignoring it would be inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
}
