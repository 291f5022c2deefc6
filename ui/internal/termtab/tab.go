package termtab

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"turnview/ptyhost/vt"
	"turnview/ui/internal/platform"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/terminal"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A tab is one terminal. It is the reader's Source, and the view's Program.
type tab struct {
	reader.Whole
	services shell.Services
	terminal *terminal.Terminal
	id       string
	launch   Launch

	// note is for the status line, until the next key.
	note string
	// bellsSeen counts the bells so far, and rangUnseen is whether one came while another was on view.
	bellsSeen  int
	rangUnseen bool
	// ended is whether OnEnd has been called.
	ended bool
}

func (t *tab) running() bool { return t.terminal.Status().Ending == "" }

func (t *tab) name() string {
	return cmp.Or(t.launch.Label, strings.TrimSpace(t.terminal.Status().Title), filepath.Base(t.launch.Command[0]))
}

func (t *tab) entry() shell.Entry {
	e := shell.Entry{ID: t.id, Name: t.name(), Note: filepath.Base(words.ShortPath(t.launch.Folder)), Mark: widgets.ColorNone}
	if !t.running() {
		e.Note = "exited"
	} else if t.rangUnseen {
		e.Note = "rang"
		e.Mark = theme.ColorNameSuccess
	}
	return e
}

func (t *tab) tellOfEnd() {
	if !t.ended && t.launch.OnEnd != nil {
		t.launch.OnEnd()
	}
	t.ended = true
}

func (t *tab) Resize(cols, rows int) { t.terminal.Resize(cols, rows) }

func (t *tab) Screen() (vt.State, bool) {
	state := t.terminal.Status()
	return state.State, state.Ending == ""
}

// Claims keeps every key from the program while a dialog is open.
func (t *tab) Claims(name fyne.KeyName, modifier fyne.KeyModifier) bool {
	key := shell.Key{Name: name, Modifier: modifier}
	if t.services.Dialogs.IsOpen() {
		t.services.Keys.Press(key)
		return true
	}
	isOurs := key.Reserved() || key == shell.DockKey && t.services.Focus.IsInDock()
	return isOurs && t.services.Keys.Press(key)
}

func (t *tab) Key(key vt.Key, held vt.Modifiers) {
	t.enter(func(screen *vt.Terminal) []byte { return screen.Key(key, held) })
}

func (t *tab) Mouse(event vt.MouseEvent) {
	t.terminal.Send(func(screen *vt.Terminal) []byte { return screen.Mouse(event) })
}

func (t *tab) Focus(gained bool) {
	t.terminal.Send(func(screen *vt.Terminal) []byte { return screen.Focus(gained) })
	t.services.Tasks.RefreshSoon() // which takes the focus back if nothing else has it
}

func (t *tab) MiddleClick() { t.paste(platform.Primary()) }

// enter sends input, and shows the person where it goes.
func (t *tab) enter(encode func(*vt.Terminal) []byte) {
	t.History.ClearSelection()
	t.History.Follow()
	t.note = ""
	if !t.terminal.Send(encode) {
		t.note = "Not sent: with that, more than 16 MiB would be waiting for the program to read it."
	}
	t.services.Tasks.DrawSoon()
}

// paste asks first if the program would take each line as typed and entered.
func (t *tab) paste(text string) {
	state := t.terminal.Status()
	if text == "" || state.Ending != "" {
		return
	}
	send := func() { t.enter(func(screen *vt.Terminal) []byte { return screen.Paste(text) }) }
	if state.BracketedPaste || !strings.ContainsAny(text, "\r\n") {
		send()
		return
	}
	lines := len(strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }))
	warning := widgets.Paragraph("This program cannot tell a paste from typing, so it may run each line at once.")
	shown := container.NewStack(widgets.NewSwatch(5, theme.ColorNameInputBackground), shell.ScrollingText(strings.TrimRight(text, "\r\n")))
	t.services.Dialogs.Confirm(shell.Confirmation{
		Title: fmt.Sprintf("Paste %s?", words.Plural(max(lines, 1), "line")), Yes: "Paste", Content: container.NewVBox(warning, shown), Then: send,
	})
}
