package ui

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"turnview/session/exchange"
	"turnview/session/store"
)

func (w *window) exportMarkdown(id string) { w.export(id, ".md", exchange.ExportMarkdown) }
func (w *window) exportJSON(id string)     { w.export(id, ".json", exchange.ExportJSON) }

var unfitForFileName = regexp.MustCompile(`[/\\:*?"<>|]+`)

func (w *window) export(id, extension string, write func(*store.Store, string, io.Writer) error) {
	c, stored := w.storedAs(id)
	if !stored {
		return
	}
	const failed = "The conversation was not exported"
	name := unfitForFileName.ReplaceAllString(cmp.Or(strings.TrimRight(store.Shorten(c.Name, 40), "…. "), id), "-") + extension
	save := func(path string, ifThere int) error {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|ifThere, 0o600)
		if err != nil {
			return err
		}
		w.background.Go(func() {
			err := errors.Join(write(w.store, id, file), file.Close())
			w.post(func() {
				if w.complain(failed, err); err == nil && w.dialog == nil {
					w.tell("Exported", "The conversation is in "+shortPath(path)+".")
				}
			})
		})
		return nil
	}
	w.askForPath(pathQuestion{
		title: "Export the conversation", verb: "Export", note: "The file has every prompt, answer and tool output.",
		browse: func(done func(string)) {
			w.browseFolders(func(folder string) {
				if folder != "" {
					folder = filepath.Join(folder, name)
				}
				done(folder)
			})
		},
		use: func(path string) error {
			if err := save(path, os.O_EXCL); !errors.Is(err, fs.ErrExist) {
				return err
			}
			w.confirmRisk("Replace the file?", "Replace", shortPath(path)+" exists already.", func() { w.complain(failed, save(path, os.O_TRUNC)) })
			return nil
		},
	}, longPath(filepath.Join("~", name)))
}
