package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"turnview/session"
	"turnview/session/client"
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
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			diff, err := c.Diff(ctx, args[0], turn)
			remark(diff.Notes...)
			if err != nil {
				return err
			}
			warnings, _ := c.Clashes(ctx, args[0]) // a merge reports what keeps them from being known
			remark(warnings...)
			out, onTerminal := bufio.NewWriter(os.Stdout), term.IsTerminal(int(os.Stdout.Fd()))
			for _, patch := range diff.Patches {
				if onTerminal { // anywhere else it has to be exact, for git apply
					patch.Text = session.Labelled(strings.ToValidUTF8(patch.Text, "\uFFFD"))
				}
				_, _ = out.WriteString(patch.Text) // Flush has the error
			}
			return out.Flush()
		}),
	}
	addTurnFlag(command, &turn, "only this turn's changes")
	return command
}

func undoCommand() *cobra.Command {
	var request client.UndoRequest
	var dryRun bool
	command := &cobra.Command{
		Use: "undo ID", Short: "Put back what a turn changed, and keep what has been edited since", Args: needs("a conversation's id", 1, 1),
	}
	command.RunE = withClient(func(ctx context.Context, c *client.Client, args []string) error {
		if command.Flags().Changed("hunk") && (request.Hunk < 1 || len(request.Files) != 1) {
			return client.Refusal("--hunk counts from 1, and needs one --file")
		}
		run := c.Undo
		if dryRun {
			run = c.PreviewUndo
		}
		result, err := run(ctx, args[0], request)
		if result.Turn == 0 {
			return err
		}
		return cmp.Or(err, printUndo(result, request))
	})
	addTurnFlag(command, &request.Turn, "the turn; by default the latest that changed anything")
	flags := command.Flags()
	flags.StringArrayVar(&request.Files, "file", nil, "only this file or folder, by its `path` in the project; it can be repeated")
	flags.IntVar(&request.Hunk, "hunk", 0, "only this hunk of the one --file, counting those that “changes --turn” prints for it from 1")
	flags.BoolVar(&request.All, "all", false, "also the files that changed meanwhile, but not by this turn")
	flags.BoolVar(&request.Redo, "redo", false, "take an undo back, and so make the turn's changes again")
	flags.BoolVar(&dryRun, "dry-run", false, "only print what would be done")
	return command
}

// printUndo fails if a file had to be left.
func printUndo(result client.UndoResult, request client.UndoRequest) error {
	remark(fmt.Sprintf("These are the changes of turn %d.", result.Turn))
	remark(result.Notes...)
	for _, file := range result.Meanwhile {
		if !request.All && !request.Redo {
			remark(strings.TrimSpace("changed meanwhile, and undone only with --all: " + file.Path + " " + file.Remark))
		}
	}
	left := 0
	for _, step := range result.Steps {
		fmt.Println(session.Inert(step.String()))
		if step.IsLeft() {
			left++
		}
	}
	if left > 0 {
		return fmt.Errorf("%d of the %d files of turn %d cannot be put back", left, len(result.Steps), result.Turn)
	}
	return nil
}
