package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/session/store"
)

// withClient makes a command of a function that needs a client.
func withClient(run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		ctx, stop := untilSignal()
		defer stop()
		c, err := client.Open(client.Config{})
		if err != nil {
			return failure{err}
		}
		defer func() { _ = c.Close() }() // everything has been committed
		defer sweep(ctx, c.Sweep)
		return Failed(run(ctx, c, args))
	}
}

func (p Program) runnerCommand() *cobra.Command {
	return &cobra.Command{
		Use: session.RunnerCommand + " ID", Short: "Hold a conversation for its clients", Hidden: true, Args: needs("a conversation's id", 1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			limits := standardLimits()
			if p.adjust != nil {
				p.adjust(&limits)
			}
			ctx, stop := untilSignal()
			defer stop()
			return exitStatus(session.Serve(ctx, args[0], limits, os.Stdout))
		},
	}
}

func standardLimits() session.Limits {
	plan, _ := session.Options{}.Plan() // the default options cannot be wrong
	return plan.Limits
}

func sendDetached(ctx context.Context, c *client.Client, id string, prompt store.Prompt) error {
	if err := standardLimits().CheckPrompt(prompt.Text); err != nil {
		return store.Refusal("prompt not accepted: " + err.Error())
	}
	err := c.Send(ctx, id, prompt)
	if errors.Is(err, client.ErrNeedsFresh) {
		return adviseFresh(err)
	}
	if conversation, _ := c.Get(id); client.IsRefusal(err) && isBroken(c.Obstacle(conversation)) {
		return adviseRestore(err, id)
	}
	return err
}

func watchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "watch ID", Short: "Print the running turn's answer, and follow until no turn runs or is queued", Args: needs("a conversation's id", 1, 1),
		RunE: withStore(func(ctx context.Context, s *store.Store, args []string) error {
			err := session.Watch(ctx, s, args[0], os.Stdout, os.Stderr)
			warnOfClashes(ctx, args[0])
			if _, began := errors.AsType[session.Unfinished](err); began {
				return failure{err}
			}
			return Failed(err)
		}),
	}
}

func answerCommand() *cobra.Command {
	return &cobra.Command{
		Use: "answer ID allow|deny [REASON]", Short: "Answer the approval that is waiting",
		Long: "Answer the approval that is waiting. The model is told the reason for a denial.\n" +
			"For any other question, allow means yes, and the text after it is the answer.",
		Args: needs("a conversation's id, allow or deny, and perhaps a reason in quotes", 2, 3),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			decision := control.Decision(args[1])
			if decision != control.Allow && decision != control.Deny {
				return store.Refusal(fmt.Sprintf("the answer %q is neither allow nor deny", args[1]))
			}
			var text string
			if len(args) > 2 {
				text = args[2]
			}
			return c.Answer(ctx, args[0], decision, text)
		}),
	}
}

func cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use: "cancel ID", Short: "Cancel the running turn; queued prompts then wait", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error { return c.Cancel(ctx, args[0]) }),
	}
}

func stopCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use: "stop ID | --all", Short: "Cancel the running turn, and end the conversation's runner and agent", DisableFlagsInUseLine: true,
		Args: func(_ *cobra.Command, args []string) error {
			if all && len(args) == 0 || !all && len(args) == 1 {
				return nil
			}
			return errors.New("stop takes either a conversation's id or --all")
		},
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if all {
				return stopAll(ctx, c)
			}
			return c.Stop(ctx, args[0])
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "stop every runner")
	return command
}

func stopAll(ctx context.Context, c *client.Client) error {
	list, err := c.List()
	if err != nil {
		return err
	}
	failures := make([]error, len(list))
	var group sync.WaitGroup
	for i, conversation := range list {
		if client.InRunner(conversation) {
			group.Go(func() { failures[i] = c.Stop(ctx, conversation.ID) })
		}
	}
	group.Wait()
	return errors.Join(failures...)
}

type queuedPrompt struct {
	Text string `json:"text"`
	Held bool   `json:"held"`
}

func queueCommand() *cobra.Command {
	var asJSON, send, takeBack bool
	command := &cobra.Command{
		Use: "queue ID", Short: "List the prompts that wait to be sent, send them, or take them back", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			id := args[0]
			if _, err := c.Get(id); err != nil {
				return err
			}
			queue, err := c.Queue(id)
			switch {
			case err != nil:
				return err
			case send && len(queue) > 0:
				return c.SendQueue(ctx, id)
			case takeBack:
				return takeBackAll(c, id, queue)
			default:
				return printQueue(asJSON, queue)
			}
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&send, "send", false, "send the prompts that are held")
	command.Flags().BoolVar(&takeBack, "take-back", false, "remove the prompts, and print them")
	command.MarkFlagsMutuallyExclusive("json", "send", "take-back")
	return command
}

// takeBackAll prints each prompt before it removes it, so that none is lost.
func takeBackAll(c *client.Client, id string, queue []client.Queued) error {
	for _, q := range queue {
		if _, err := fmt.Printf("%s\n\n", session.Labelled(q.Text)); err != nil {
			return err
		}
		if err := c.TakeBack(id, q.Operation, nil); err != nil {
			return err
		}
	}
	return nil
}

func printQueue(asJSON bool, queue []client.Queued) error {
	list := []queuedPrompt{}
	rows := [][]string{{"STATE", "PROMPT"}}
	for _, q := range queue {
		state := "queued"
		if q.Held {
			state = "held"
		}
		list = append(list, queuedPrompt{q.Text, q.Held})
		rows = append(rows, []string{state, store.Shorten(store.NameFrom(q.Text), shownName)})
	}
	return printRecords(asJSON, list, rows)
}
