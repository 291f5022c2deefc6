package ui

import (
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"turnview/session"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/editor"
)

// folderOnView is the one whose files the text on view may name.
func (w *window) folderOnView() string {
	if w.terminal == nil {
		return w.plan.Options.Project
	}
	folder, _ := session.CanonicalFolder(w.terminal.folder)
	return folder
}

// namesFile is asked as the pointer moves, so it searches for nothing.
func (w *window) namesFile(word string) bool {
	p := editor.Parse(word)
	if isAddress(word) || p.Line == 0 && !strings.ContainsAny(word, `./\`) {
		return false
	}
	folder := w.folderOnView()
	if folder == "" {
		return false
	}
	return p.Line > 0 && path.Ext(p.File) != "" && !filepath.IsAbs(p.File) || editor.Locate(folder, p.File) != ""
}

// openInEditor looks further for a file that is named without all of its folders.
func (w *window) openInEditor(word string) {
	p, folder := editor.Parse(word), w.folderOnView()
	open := func(file string) {
		if file = editor.Locate(folder, file); file == "" {
			w.mention("There is no file " + p.File + " in " + shortPath(folder) + ".")
		} else {
			w.runEditor(folder, editor.Place{File: file, Line: p.Line})
		}
	}
	if folder == "" || editor.Locate(folder, p.File) != "" {
		open(p.File)
		return
	}
	w.background.Go(func() {
		var found []entry
		for _, listed := range listPaths(w.running.Done(), folder) {
			if strings.HasSuffix(listed.path, "/"+path.Clean(filepath.ToSlash(p.File))) {
				found = append(found, entry{id: listed.path, name: path.Base(listed.path), detail: path.Dir(listed.path), mark: noMark})
			}
		}
		w.post(func() {
			switch len(found) {
			case 0:
				open(p.File)
			case 1:
				open(found[0].id)
			default:
				w.pickByName("Which file is meant?", "file", found, open)
			}
		})
	})
}

func (w *window) runEditor(folder string, p editor.Place) {
	const notOpened = "The file was not opened"
	line := w.settings.Editor
	if loaded, err := w.settingsFile.Load(); err == nil && loaded.Editor != "" {
		line = loaded.Editor // the file may have been edited since
	}
	command, inTerminal, err := editor.Command(line, p)
	switch {
	case errors.Is(err, editor.ErrNone):
		w.tell(notOpened, "No editor has been chosen. Give its command in Settings, such as “code” or “vim”.")
	case err != nil:
		w.tell(notOpened, conversation.Sentence(err.Error()))
	case inTerminal:
		t := w.openTerminal(filepath.Base(p.File), folder, command)
		t.onEnd = func() {
			if state := t.Status(); !state.Failed && w.terminalOf(t.id) != nil {
				w.background.Go(func() { w.post(func() { w.closeTerminal(t) }) }) // not in the middle of a refresh
			}
		}
	default:
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = folder, w.env
		w.mention("Opening " + filepath.Base(p.File) + " in " + filepath.Base(command[0]) + ".")
		go func() { // the editor may well outlast the window
			if err := cmd.Run(); err != nil {
				w.post(func() { w.complain("The editor failed", fmt.Errorf("%s: %w", command[0], err)) })
			}
		}()
	}
}
