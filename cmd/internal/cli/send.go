package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/agent"
	"turnview/session/client"
	"turnview/session/store"
)

func sendCommand() *cobra.Command {
	var prompt store.Prompt
	var images []string
	var detach, final bool
	command := &cobra.Command{
		Use: "send ID PROMPT", Short: "Run one turn, and print its answer as it comes", Long: "Run one turn, and print its answer as it comes. The prompt - reads stdin.",
		Args: needs("a conversation's id and one prompt, in quotes", 2, 2),
		// Reading comes before the signals are caught, so that Ctrl+C ends it.
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if prompt.Text, err = promptText(args[1]); err == nil {
				prompt.Images, err = session.ReadImages(images)
			}
			if err != nil {
				return fmt.Errorf("prompt not accepted: %w", err)
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if detach {
				return withClient(func(ctx context.Context, c *client.Client, args []string) error {
					return sendDetached(ctx, c, args[0], prompt)
				})(command, args)
			}
			return withStore(func(ctx context.Context, s *store.Store, args []string) error {
				return send(ctx, session.Message{Store: s, Conversation: args[0], Prompt: prompt, Final: final})
			})(command, args)
		},
	}
	flags := command.Flags()
	flags.StringVar(&prompt.Operation, "operation-id", "", operationHelp)
	flags.StringArrayVar(&images, "image", nil, "a PNG, JPEG, GIF or WebP file for the model to see; it can be repeated")
	flags.BoolVar(&prompt.Fresh, "fresh", false, "start a new session of the agent's, from the stored transcript")
	flags.BoolVar(&detach, "detach", false, "hand the prompt to a runner, and exit once it is stored; during a turn it is queued")
	flags.BoolVar(&final, "final", false, "print only the turn's last answer, at its end")
	command.MarkFlagsMutuallyExclusive("detach", "final")
	return command
}

// promptText reads stdin for the argument "-".
func promptText(argument string) (string, error) {
	if argument != "-" {
		return argument, nil
	}
	limit := standardLimits().PromptBytes
	text, err := io.ReadAll(io.LimitReader(os.Stdin, int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("it has more than the limit of %d bytes", limit)
	}
	return strings.TrimPrefix(string(text), "\uFEFF"), err
}

func send(ctx context.Context, message session.Message) error {
	message.Stdout, message.Stderr = os.Stdout, os.Stderr
	err := session.Send(ctx, message)
	if err == nil {
		warnOfClashes(ctx, message.Conversation)
	}
	if isBroken(err) {
		return adviseRestore(err, message.Conversation)
	}
	if _, lost := errors.AsType[session.Lost](err); lost {
		return adviseFresh(err)
	}
	if broken, ok := errors.AsType[agent.Broken](err); ok {
		return failure{fmt.Errorf("%w\nTo start without it: turnview set %s --without %q", err, message.Conversation, broken.Name)}
	}
	if _, began := errors.AsType[session.Unfinished](err); began {
		return failure{err}
	}
	return Failed(err)
}

func adviseFresh(err error) error {
	return fmt.Errorf("%w. The history is kept; send with --fresh to go on in a fresh session, from the stored transcript", err)
}

func isBroken(err error) bool {
	_, broken := errors.AsType[client.BrokenWorktree](err)
	return broken
}

func adviseRestore(err error, id string) error {
	return fmt.Errorf("%w. To restore it from git: turnview archive %s --restore", err, id)
}
