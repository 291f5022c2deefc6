package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"

	"turnview/ptyhost/vt"
	"turnview/ui/internal/terminal"
)

// A terminalTab is a terminal in the list. It is the view's Program, and a reader.
type terminalTab struct {
	*terminal.Terminal
	wholeReader
	window *window
	// label is its name if we have given it one. program stands in while it has no title.
	id, label, program, folder string
	// note is for the footer, until the next key.
	note string
	// onEnd is called once, when the program has exited or the tab is closed.
	onEnd     func()
	bellsSeen int
}

func (t *terminalTab) running() bool { return t.Status().Ending == "" }

func (t *terminalTab) name() string {
	return cmp.Or(t.label, strings.TrimSpace(t.Status().Title), t.program)
}

func (t *terminalTab) entry() entry {
	e := entry{id: t.id, name: t.name(), detail: "Terminal · " + filepath.Base(shortPath(t.folder)), mark: noMark}
	if !t.running() {
		e.detail = "Exited · " + e.detail
	} else if t.window.unseen[t.id] {
		e.detail, e.mark = "Rang its bell · "+e.detail, theme.ColorNameSuccess
	}
	return e
}

func (t *terminalTab) Screen() (vt.State, bool) {
	state := t.Status()
	return state.State, state.Ending == ""
}

func (t *terminalTab) Claims(name fyne.KeyName, modifier fyne.KeyModifier) bool {
	k := key{name, modifier}
	return (k.reserved() || t.window.dialog != nil) && t.window.pressed(k) || t.window.dialog != nil
}

func (t *terminalTab) Key(key vt.Key, held vt.Modifiers) {
	t.enter(func(screen *vt.Terminal) []byte { return screen.Key(key, held) })
}

func (t *terminalTab) Mouse(event vt.MouseEvent) {
	t.Send(func(screen *vt.Terminal) []byte { return screen.Mouse(event) })
}

func (t *terminalTab) Focus(gained bool) {
	t.Send(func(screen *vt.Terminal) []byte { return screen.Focus(gained) })
	t.window.invalidate() // which takes the focus back if nothing else has it
}

func (t *terminalTab) MiddleClick() { t.paste(primary()) }

// enter shows the person where the input goes.
func (t *terminalTab) enter(encode func(*vt.Terminal) []byte) {
	t.History.ClearSelection()
	t.History.Follow()
	if t.note = ""; !t.Send(encode) {
		t.note = "Not sent: with that, more than 16 MiB would be waiting for the program to read it."
	}
	t.window.invalidate()
}

// paste asks first if the program would take each line as typed and entered.
func (t *terminalTab) paste(text string) {
	w, state := t.window, t.Status()
	send := func() { t.enter(func(screen *vt.Terminal) []byte { return screen.Paste(text) }) }
	if text == "" || state.Ending != "" {
		return
	} else if state.BracketedPaste || !strings.ContainsAny(text, "\r\n") {
		send()
		return
	}
	lines := len(strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }))
	warning := wrapped("This program cannot tell a paste from typing, so it may run each line at once.")
	paper := newSwatch(5)
	paper.set(theme.ColorNameInputBackground)
	w.ask(dialog.NewCustomConfirm(fmt.Sprintf("Paste %s?", plural(max(lines, 1), "line")), "Paste", "Cancel",
		container.NewVBox(warning, container.NewStack(paper, scrollingText(strings.TrimRight(text, "\r\n")))), func(confirmed bool) {
			if confirmed {
				send()
			}
		}, w))
}

func (w *window) pasteInTerminal() {
	if text := w.app.Clipboard().Content(); w.Canvas().Focused() == w.find.query {
		w.find.query.onPaste(text)
	} else {
		w.terminal.paste(text)
	}
}

func (t *terminalTab) drop(files []fyne.URI) {
	var words string
	for _, file := range files {
		words += terminal.Quote(filepath.FromSlash(file.Path())) + " "
	}
	t.paste(words)
}
