package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"turnview/session"
	"turnview/session/client"
	"turnview/session/exchange"
	"turnview/session/store"
)

func exportCommand() *cobra.Command {
	var format string
	formats := map[string]client.Format{"md": client.Markdown, "json": client.JSON}
	command := &cobra.Command{
		Use: "export ID", Short: "Print a conversation as Markdown, or as JSON that imports again", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if formats[format] == "" {
				return client.Refusal(fmt.Sprintf("there is no format %q; choose one of: md, json", format))
			}
			return c.Write(ctx, args[0], formats[format], os.Stdout)
		}),
	}
	command.Flags().StringVar(&format, "format", "md", "md or json")
	return command
}

func importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE…", Short: "Bring in agents' session files and JSON exports, and print their ids", Args: needs("one file or more", 1, 0),
		RunE: withStore(func(ctx context.Context, s *store.Store, paths []string) (result error) {
			for i, path := range paths {
				if ctx.Err() != nil {
					return failure{context.Cause(ctx)}
				}
				if !importFile(ctx, s, path, fmt.Sprintf("[%d/%d] ", i+1, len(paths))) {
					result = exitStatus(session.ExitFailed)
				}
			}
			_ = s.Index(ctx) // it only makes search quicker, and the ids are out already
			return result
		}),
	}
}

// importFile tells of its progress on stderr, which leaves stdout to the ids.
func importFile(ctx context.Context, s *store.Store, path, count string) (ok bool) {
	shown, live := -1, term.IsTerminal(int(os.Stderr.Fd()))
	report, err := exchange.ImportUnindexed(ctx, s, path, func(share float64) {
		if percent := int(100 * share); live && percent != shown {
			shown = percent
			fmt.Fprintf(os.Stderr, "\r%s%d%%", count, percent)
		}
	})
	if shown >= 0 {
		fmt.Fprintf(os.Stderr, "\r%s    \r", count)
	}
	outcome := fmt.Sprintf("%s, with %d turn", report.Effect, report.Turns)
	switch {
	case err != nil:
		outcome = "not imported: " + err.Error()
	case report.Effect == store.Unchanged:
		outcome = "imported already"
	case report.Turns != 1:
		outcome += "s"
	}
	for _, note := range report.Skipped {
		outcome += "\nskipped " + note
	}
	if fmt.Fprintln(os.Stderr, session.Inert(count+path+": "+outcome)); err == nil {
		fmt.Println(report.ID)
	}
	return err == nil || errors.Is(err, exchange.ErrNoPrompt)
}
