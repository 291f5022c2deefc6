package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/agent"
	"turnview/session/exchange"
	"turnview/session/store"
)

// A failure is an error after the command began, where any other means bad usage.
type failure struct{ error }

// withStore makes a command of a function that needs the store.
func withStore(run func(ctx context.Context, s *store.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		ctx, stop := untilSignal()
		defer stop()
		s, err := session.OpenStore()
		if err != nil {
			return failure{err}
		}
		defer func() { _ = s.Close() }() // everything has been committed
		return run(ctx, s, args)
	}
}

// Failed gives an error the exit status 1, unless it is the store's refusal of what was asked.
func Failed(err error) error {
	if _, refused := errors.AsType[store.Refusal](err); refused || err == nil {
		return err
	}
	return failure{err}
}

func needs(usage string, least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most > 0 && len(args) > most {
			return fmt.Errorf("%s takes %s, and got %d arguments", command.Name(), usage, len(args))
		}
		return nil
	}
}

const operationHelp = "makes a repeat of this command return the first result, and do nothing"

func newCommand() *cobra.Command {
	var options session.Options
	var name, operation string
	var plan session.Plan
	command := &cobra.Command{
		Use: "new", Short: "Create a conversation, and print its id", Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) (err error) {
			if plan, err = options.Plan(); err == nil && plan.Limits.InMemory {
				return errors.New("a trial conversation is not stored; open one with “turnview --profile trial”")
			}
			return err
		},
		RunE: withStore(func(_ context.Context, s *store.Store, _ []string) error {
			id, err := s.Create(operation, name, plan.Choices())
			if err == nil && options.Trust {
				err = s.SetTrust(plan.Options.Project, true)
			}
			if err == nil {
				_, err = fmt.Println(id)
			}
			return Failed(err)
		}),
	}
	addOptions(command, &options)
	command.Flags().StringVar(&name, "name", "", "up to 160 characters; the first prompt gives one otherwise")
	command.Flags().StringVar(&operation, "operation-id", "", operationHelp)
	return command
}

func sendCommand() *cobra.Command {
	var prompt store.Prompt
	var images []string
	command := &cobra.Command{
		Use: "send ID PROMPT", Short: "Run one turn, and print its answer as it comes", Long: "Run one turn, and print its answer as it comes. The prompt - reads stdin.",
		Args: needs("a conversation's id and one prompt, in quotes", 2, 2),
		// Reading comes before the signals are caught, so that Ctrl+C ends it.
		PreRunE: func(_ *cobra.Command, args []string) error {
			if prompt.Text = args[1]; prompt.Text != "-" {
				return nil
			}
			plan, _ := session.Options{}.Plan()
			text, err := io.ReadAll(io.LimitReader(os.Stdin, int64(plan.Limits.PromptBytes)+1))
			if prompt.Text = strings.TrimPrefix(string(text), "\uFEFF"); len(text) > plan.Limits.PromptBytes {
				return fmt.Errorf("prompt not accepted: it has more than the limit of %d bytes", plan.Limits.PromptBytes)
			}
			return err
		},
		RunE: withStore(func(ctx context.Context, s *store.Store, args []string) (err error) {
			if prompt.Images, err = session.ReadImages(images); err != nil {
				return fmt.Errorf("prompt not accepted: %w", err)
			}
			return send(ctx, s, args[0], prompt)
		}),
	}
	command.Flags().StringVar(&prompt.Operation, "operation-id", "", operationHelp)
	command.Flags().StringArrayVar(&images, "image", nil, "a PNG, JPEG, GIF or WebP file for the model to see; it can be repeated")
	command.Flags().BoolVar(&prompt.Fresh, "fresh", false, "start a new session of the agent's, from the stored transcript")
	return command
}

func send(ctx context.Context, s *store.Store, id string, prompt store.Prompt) error {
	err := session.Send(ctx, session.Message{Store: s, Conversation: id, Prompt: prompt, Stdout: os.Stdout, Stderr: os.Stderr})
	if _, lost := errors.AsType[session.Lost](err); lost {
		return fmt.Errorf("%w. The history is kept; send with --fresh to go on in a fresh session, from the stored transcript", err)
	} else if broken, ok := errors.AsType[agent.Broken](err); ok {
		return failure{fmt.Errorf("%w\nTo start without it: turnview set %s --without %q", err, id, broken.Name)}
	} else if _, began := errors.AsType[session.Unfinished](err); began {
		return failure{err}
	}
	return Failed(err)
}

type listed struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	Agent       string      `json:"agent"`
	State       store.State `json:"state"`
	Persistence string      `json:"persistence"`
}

func listCommand() *cobra.Command {
	var asJSON, archived bool
	command := &cobra.Command{
		Use: "list", Short: "List conversations, the most recently used first", Args: cobra.NoArgs,
		RunE: withStore(func(_ context.Context, s *store.Store, _ []string) error {
			all, err := s.List()
			if err != nil {
				return failure{err}
			}
			list, rows := []listed{}, [][]string{{"ID", "AGENT", "STATE", "PERSISTENCE", "LAST USED", "NAME"}}
			for _, c := range all {
				if c.Archived == archived {
					list = append(list, listed{c.ID, c.Name, c.Agent, c.State(), c.Persistence()})
					rows = append(rows, []string{c.ID, c.Agent, string(c.State()), c.Persistence(), c.Updated.Format("2006-01-02 15:04"), store.Shorten(c.Name, shownName)})
				}
			}
			return printRecords(asJSON, list, rows)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&archived, "archived", false, "list the archived conversations instead")
	return command
}

const shownName = 60

type found struct {
	Conversation string `json:"conversation"`
	Turn         int    `json:"turn"`
	Snippet      string `json:"snippet"`
}

func searchCommand() *cobra.Command {
	var asJSON bool
	var limit uint
	command := &cobra.Command{
		Use: "search QUERY", Short: "Find text in the prompts, answers and tool calls of every conversation",
		Long: "Find text as typed, in any case, in the prompts, answers and tool calls of every conversation.\nPut -- before a query that starts with a dash.",
		Args: needs("a query", 1, 0),
		RunE: withStore(func(ctx context.Context, s *store.Store, args []string) error {
			hits, err := s.Search(ctx, strings.Join(args, " "), int(limit))
			if err != nil {
				return Failed(err)
			}
			list, rows := []found{}, [][]string{{"CONVERSATION", "TURN", "TEXT"}}
			for _, hit := range hits {
				snippet := hit.Before + hit.Match + hit.After
				list, rows = append(list, found{hit.Conversation, hit.Turn, snippet}), append(rows, []string{hit.Conversation, fmt.Sprint(hit.Turn), snippet})
			}
			return printRecords(asJSON, list, rows)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().UintVar(&limit, "limit", 0, "stop after this many turns")
	return command
}

// printRecords prints a list as JSON, or rows under their heading. No rows print nothing.
func printRecords(asJSON bool, list any, rows [][]string) error {
	if asJSON {
		return Failed(exchange.WriteJSON(os.Stdout, list))
	} else if len(rows) == 1 {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, session.Inert(strings.Join(row, "\t"))) // Flush has the error
	}
	return Failed(table.Flush())
}
