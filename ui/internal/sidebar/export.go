package sidebar

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

var unfitForFileName = regexp.MustCompile(`[/\\:*?"<>|]+`)

// ExportMarkdown asks where to write a conversation for reading.
func (s *Sidebar) ExportMarkdown(id string) { s.export(id, client.Markdown) }

// ExportJSON asks where to write a conversation in a form that imports again.
func (s *Sidebar) ExportJSON(id string) { s.export(id, client.JSON) }

func (s *Sidebar) export(id string, format client.Format) {
	c, stored := s.Stored(id)
	if !stored {
		return
	}
	stem := cmp.Or(strings.TrimRight(client.Shorten(c.Name, 40), "…. "), id)
	name := unfitForFileName.ReplaceAllString(stem, "-") + string(format)
	dialogs := s.services.Dialogs
	dialogs.AskForPath(shell.PathQuestion{
		Title: "Export the conversation", Verb: "Export", Note: "The file has every prompt, answer and tool output.",
		NewFile: name,
		Use: func(c *client.Client, path string) (func(), error) {
			err := c.Export(id, format, path, false)
			if errors.Is(err, fs.ErrExist) {
				return func() { s.askToReplace(id, format, path) }, nil
			}
			return func() { s.tellOfExport(path) }, err
		},
	}, "")
}

func (s *Sidebar) askToReplace(id string, format client.Format, path string) {
	replace := func(_ context.Context, c *client.Client) func() {
		if err := c.Export(id, format, path, true); err != nil {
			return func() { s.services.Dialogs.Complain("The conversation was not exported", err) }
		}
		return func() { s.tellOfExport(path) }
	}
	s.services.Dialogs.Confirm(shell.Confirmation{
		Title: "Replace the file?", Yes: "Replace", Text: words.ShortPath(path) + " exists already.", Cautious: true,
		Then: func() { s.services.Tasks.Go(replace) },
	})
}

func (s *Sidebar) tellOfExport(path string) {
	if !s.services.Dialogs.IsOpen() {
		s.services.Dialogs.Tell("Exported", "The conversation is in "+words.ShortPath(path)+".")
	}
}
