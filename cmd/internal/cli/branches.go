package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/client"
)

func forkCommand() *cobra.Command {
	var request client.ForkRequest
	command := &cobra.Command{
		Use: "fork ID", Short: "Copy a conversation up to a turn into a new one, and print its id", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			from, err := c.Get(args[0])
			if err != nil {
				return err
			}
			if request.Turns = cmp.Or(request.Turns, from.Turns); request.Turns < 1 {
				return client.Refusal(fmt.Sprintf("the conversation has no finished turn %d to fork from", request.Turns))
			}
			fork, err := c.ForkWith(ctx, from.ID, request)
			if fork.ID != "" {
				fmt.Println(fork.ID)
			}
			return cmp.Or(err, remarkOnSteps(fork.Left))
		}),
	}
	flags := command.Flags()
	flags.IntVar(&request.Turns, "turn", 0, "the last turn to keep; the newest by default")
	flags.StringVar(&request.Agent, "agent", "", "another agent to hand it to, with its default model")
	flags.BoolVar(&request.Worktree, "worktree", false, "give it a worktree of its own, with the files as they were after that turn")
	return command
}

func rewindCommand() *cobra.Command {
	var request client.RewindRequest
	var dryRun bool
	command := &cobra.Command{
		Use: "rewind ID --turn N", Short: "Make a branch with the turns before one, and print its id", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if dryRun {
				steps, err := c.PreviewRewind(ctx, args[0], request.Turn)
				for _, step := range steps {
					fmt.Println(session.Inert(step.String()))
				}
				return err
			}
			branch, err := c.Rewind(ctx, args[0], request)
			if branch.ID != "" {
				fmt.Println(branch.ID)
			}
			return cmp.Or(err, remarkOnSteps(branch.Steps))
		}),
	}
	flags := command.Flags()
	flags.IntVar(&request.Turn, "turn", 0, "the first turn to leave behind")
	flags.BoolVar(&request.Files, "files", false, "also undo what that turn and all later ones did to the files")
	flags.BoolVar(&request.Summary, "summary", false, "tell the model in short of the turns that are left behind")
	flags.BoolVar(&dryRun, "dry-run", false, "make no branch, and only print what --files would do")
	command.MarkFlagsOneRequired("turn")
	return command
}

// remarkOnSteps fails if a file had to be left.
func remarkOnSteps(steps []client.UndoStep) error {
	left := 0
	for _, step := range steps {
		remark(step.String())
		if step.IsLeft() {
			left++
		}
	}
	if left > 0 {
		return fmt.Errorf("%d of the files cannot be put back as they were", left)
	}
	return nil
}
