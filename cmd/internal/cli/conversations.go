package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/client"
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
		defer sweep(ctx, s.Sweep)
		return run(ctx, s, args)
	}
}

// sweepTime bounds what a command spends on erasing what a killed import has left. The files go first, and later commands do the rest.
const sweepTime = 3 * time.Second

func sweep(ctx context.Context, erase func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, sweepTime)
	defer cancel()
	_ = erase(ctx) // nothing that is left shows anywhere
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
	var name, operation, base string
	var inWorktree bool
	var plan session.Plan
	command := &cobra.Command{
		Use: "new", Short: "Create a conversation, and print its id", Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) (err error) {
			if plan, err = options.Plan(); err == nil && plan.Limits.InMemory {
				return errors.New("a trial conversation is not stored; open one with “turnview --profile trial”")
			}
			if base != "" && !inWorktree {
				return errors.New("--base goes with --worktree")
			}
			return err
		},
		RunE: withClient(func(ctx context.Context, c *client.Client, _ []string) (err error) {
			wanted := client.NewConversation{Choices: plan.Choices(), Name: name, Operation: operation}
			if inWorktree {
				if wanted.Worktree, err = c.PlanWorktree(ctx, plan.Options.Project, base); err != nil {
					return err
				}
			}
			id, err := c.Create(wanted)
			if err == nil && options.Trust {
				err = c.SetTrust(plan.Options.Project, true)
			}
			if err == nil {
				_, err = fmt.Println(id)
			}
			return err
		}),
	}
	addOptions(command, &options)
	command.Flags().Lookup("profile").Usage = "only standard, since a trial conversation is not stored"
	command.Flags().StringVar(&name, "name", "", "up to 160 characters; the first prompt gives one otherwise")
	command.Flags().BoolVar(&inWorktree, "worktree", false, "work in a git worktree and branch of its own, which the first prompt makes")
	command.Flags().StringVar(&base, "base", "", "the branch or commit that the worktree starts from; by default what the project has checked out")
	command.Flags().StringVar(&operation, "operation-id", "", operationHelp)
	return command
}

type listed struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	Agent       string      `json:"agent"`
	State       store.State `json:"state"`
	Persistence string      `json:"persistence"`
	Waiting     string      `json:"waiting"`
	Queued      int         `json:"queued"`
	Parent      string      `json:"parent"`
	ParentTurn  int         `json:"parent_turn"`
	Folder      string      `json:"folder"`
	Branch      string      `json:"branch"`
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
					list = append(list, listed{
						ID: c.ID, Name: c.Name, Agent: c.Agent, State: c.State(), Persistence: c.Persistence(),
						Waiting: c.Waiting, Queued: c.Queued, Parent: c.Parent, ParentTurn: c.ParentTurn, Folder: c.Folder, Branch: c.Worktree.Branch,
					})
					rows = append(rows, []string{c.ID, c.Agent, string(c.State()), c.Persistence(), c.Updated.Format("2006-01-02 15:04"), store.Shorten(c.Name, shownName)})
				}
			}
			if !asJSON {
				defer tellOfQuestions(all)
			}
			return printRecords(asJSON, list, rows)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&archived, "archived", false, "list the archived conversations instead")
	return command
}

const shownName = 60

// tellOfQuestions writes to stderr, which leaves the table as programs know it.
func tellOfQuestions(all []store.Conversation) {
	for _, c := range all {
		if c.Waiting != "" {
			fmt.Fprintf(os.Stderr, "turnview: %s waits for an answer: %s\n", c.ID, session.Inert(c.Waiting))
		}
	}
}

type found struct {
	Conversation string `json:"conversation"`
	Turn         int    `json:"turn"`
	Snippet      string `json:"snippet"`
}

func searchCommand() *cobra.Command {
	var asJSON bool
	var limit uint
	var query store.Query
	command := &cobra.Command{
		Use: "search QUERY", Short: "Find text in the prompts, answers and tool calls of every conversation",
		Long: "Find text in any case, in the prompts, answers and tool calls of every conversation.\nAn answer matches as it was written, and as it is shown.\nPut -- before a query that starts with a dash.",
		Args: needs("a query", 1, 0),
		RunE: withStore(func(ctx context.Context, s *store.Store, args []string) error {
			query.Text = strings.Join(args, " ")
			query.Limit = int(limit)
			if err := narrow(s, &query); err != nil {
				return Failed(err)
			}
			hits, err := s.Find(ctx, query)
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
	command.Flags().BoolVar(&query.Words, "words", false, "find turns that have all the words, in any order")
	command.Flags().StringVar(&query.Project, "project", "", "only in the conversations of this `folder`")
	command.Flags().StringVar(&query.Agent, "agent", "", "only in the conversations with this `agent`")
	return command
}

// narrow gives a query's project the form in which it is stored. It refuses a project or an agent that no conversation has, which is most likely a slip.
func narrow(s *store.Store, query *store.Query) error {
	if query.Project+query.Agent == "" {
		return nil
	}
	all, err := s.List()
	if err != nil {
		return err
	}
	if query.Agent != "" && !slices.ContainsFunc(all, func(c store.Conversation) bool { return c.Agent == query.Agent }) {
		return store.Refusal(fmt.Sprintf("no conversation is with the agent %q", query.Agent))
	}
	if query.Project == "" {
		return nil
	}
	// The folder of an old conversation may be gone, and then has no links to follow.
	absolute, _ := filepath.Abs(query.Project)
	resolved, _ := filepath.EvalSymlinks(absolute)
	for _, c := range all {
		if c.Project != "" && (c.Project == absolute || c.Project == resolved) {
			query.Project = c.Project
			return nil
		}
	}
	return store.Refusal(fmt.Sprintf("no conversation is in the project %q", absolute))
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
