// Package panetest lets a test use a window, or one pane alone, as a person would:
// with keys and clicks, and by what is on view.
package panetest

import (
	"context"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/settings"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/uitest"
	"turnview/ui/internal/widgets"
)

// A Person uses one window. The test's goroutine is its UI thread.
type Person struct {
	T      testing.TB
	App    *uitest.App
	Home   *testkit.Home
	Client *client.Client
	Shell  *shell.Shell
}

// Program returns the real program, which runs runners and viewers. It needs [testkit.Run].
func Program(tb testing.TB) string { return testkit.BuildOnce(tb, "cmd/turnview-cli") }

// OpenClient opens a Home's store. When the test ends it stops the turns that still run, and wants no process left.
func OpenClient(tb testing.TB, home *testkit.Home) *client.Client {
	// The client looks for sessions in the test's own process.
	tb.Setenv("PI_CODING_AGENT_DIR", home.Dir+"/pi")
	tb.Setenv("CODEX_HOME", home.Dir+"/codex")
	c, err := client.Open(client.Config{Folder: home.Data(), Program: Program(tb), Env: home.Env()})
	testkit.Check(tb, err)
	tb.Cleanup(func() {
		list, _ := c.List() // a test may have removed the store
		for _, conversation := range list {
			if conversation.Last == client.Running {
				testkit.Check(tb, c.Stop(context.Background(), conversation.ID))
			}
		}
		testkit.Eventually(tb, "nothing to be left", func() bool { return len(home.Leftovers()) == 0 })
		testkit.Check(tb, c.Close())
	})
	return c
}

// AtEmptyShell returns a Person whose window has no pane yet.
func AtEmptyShell(tb testing.TB, home *testkit.Home) Person {
	p := Person{T: tb, App: uitest.NewApp(tb), Home: home, Client: OpenClient(tb, home)}
	p.Shell = shell.New(p.App, p.Client, settings.File{Path: home.Dir + "/settings.toml"})
	p.Shell.Env = home.Env()
	p.Shell.Window.Resize(fyne.NewSize(1160, 740))
	tb.Cleanup(func() {
		p.LogIfFailed()
		p.Shell.Tasks.Stop()
		p.Shell.Tasks.Wait()
	})
	return p
}

// Canvas returns the window's.
func (p Person) Canvas() fyne.Canvas { return p.Shell.Window.Canvas() }

// Until lets the window work until ok is true.
func (p Person) Until(what string, ok func() bool) {
	p.T.Helper()
	p.App.Until(what, ok)
}

// Types types into whatever has the focus.
func (p Person) Types(text string) {
	for _, r := range text {
		p.Canvas().Focused().TypedRune(r)
	}
}

// Presses presses a key.
func (p Person) Presses(key shell.Key) {
	focused, event := p.Canvas().Focused(), &fyne.KeyEvent{Name: key.Name}
	shortcut := &desktop.CustomShortcut{KeyName: key.Name, Modifier: key.Modifier}
	switch {
	case focused == nil && key.Modifier == 0:
		p.Canvas().OnTypedKey()(event)
	case focused == nil:
		p.Shell.Keys.TypedShortcut(shortcut)
	case key.Modifier == 0:
		focused.TypedKey(event)
	case key.Modifier == fyne.KeyModifierShift:
		shift := &fyne.KeyEvent{Name: desktop.KeyShiftLeft}
		focused.(desktop.Keyable).KeyDown(shift)
		focused.TypedKey(event)
		focused.(desktop.Keyable).KeyUp(shift)
	default:
		focused.(fyne.Shortcutable).TypedShortcut(shortcut)
	}
}

// The keys that tests press most.
var (
	Enter  = shell.Bare(fyne.KeyReturn)
	Escape = shell.Bare(fyne.KeyEscape)
)

// Sends types a text and then Enter.
func (p Person) Sends(text string) {
	p.Types(text)
	p.Presses(Enter)
}

// Pastes pastes into whatever has the focus, and leaves the clipboard as it is.
func (p Person) Pastes(text string) {
	clipboard := test.NewClipboard()
	clipboard.SetContent(text)
	p.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutPaste{Clipboard: clipboard})
}

// Copies presses the system's key for copying, and returns the clipboard's text.
func (p Person) Copies() string {
	p.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutCopy{})
	return p.App.Clipboard().Content()
}

// WantsClipboard checks the clipboard's text.
func (p Person) WantsClipboard(want string) {
	p.T.Helper()
	if got := p.App.Clipboard().Content(); got != want {
		p.T.Errorf("clipboard = %q, want %q", got, want)
	}
}

// Drops drops files on the window.
func (p Person) Drops(paths ...string) {
	var files []fyne.URI
	for _, path := range paths {
		files = append(files, storage.NewFileURI(path))
	}
	p.Shell.Pane().Drop(files)
	p.Shell.Tasks.Refresh()
}

// Entry returns the one on view whose placeholder starts with a text.
func (p Person) Entry(placeholder string) *widgets.Entry {
	p.T.Helper()
	return await(p, "the entry "+placeholder, func(e *widgets.Entry) bool { return hasStart(e.PlaceHolder, placeholder) })
}

// A Prompt is the field in which prompts are written.
type Prompt interface {
	fyne.CanvasObject
	fyne.Focusable
	Text() string
}

// Prompt returns the one on view.
func (p Person) Prompt() Prompt {
	p.T.Helper()
	return await(p, "the prompt's field", func(Prompt) bool { return true })
}

// HasPrompt waits until that would send a text.
func (p Person) HasPrompt(want string) {
	p.T.Helper()
	p.Until("the form to hold "+client.Shorten(want, 200), func() bool { return p.Prompt().Text() == want })
}

// ClearsPrompt erases all of the prompt.
func (p Person) ClearsPrompt() {
	p.Canvas().Focus(p.Prompt())
	p.Presses(shell.Ctrl(fyne.KeyA))
	p.Presses(shell.Bare(fyne.KeyBackspace))
}
