// Package termtab is the pane of the terminals, of which it shows one at a time.
package termtab

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/settings"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/terminal"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A Launch says what a terminal runs.
type Launch struct {
	// ID is made up if it is empty.
	ID string
	// Label is its name. Without one it has the program's title.
	Label string
	// Folder is the home folder if it is empty or gone, and Command the person's shell if it is empty.
	Folder  string
	Command []string
	// Region starts it in region mode.
	Region bool
	// OnEnd, if set, is called once the program has exited or the terminal is closed.
	OnEnd func()
	// CloseOnSuccess closes the terminal when its program exits with status 0.
	CloseOnSuccess bool
}

// Links is what the pane asks of others.
type Links struct {
	// Show puts this pane on view. Leave is called when the terminal on view has been closed.
	Show, Leave func()
	// Quote puts a text into the prompt.
	Quote func(text string)
	// Hide and GoToPrompt are set for a pane that is a [shell.Dock].
	Hide, GoToPrompt func()
}

// A Pane holds every terminal of a window.
type Pane struct {
	services shell.Services
	links    Links
	content  fyne.CanvasObject
	reader   *reader.Reader
	header   *widgets.Header
	status   *widgets.StatusLine
	quote    *widgets.Button

	tabs []*tab
	// shown is the one that the reader has, or nil.
	shown *tab
}

// New returns a Pane with no terminal.
func New(services shell.Services, links Links) *Pane {
	p := &Pane{services: services, links: links}
	keys := services.Keys
	p.reader = reader.New(services, reader.Config{Folder: p.Folder, Menu: p.contextMenu, RunInTerminal: p.RunEditor})
	more := widgets.IconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() { keys.PopUpUnder(more, p.Menu(p.shown.id)) }
	p.status = widgets.NewStatusLine(widgets.FlatButton("Close terminal", nil, keys.Guarded(func() { p.askToClose(p.shown) })))
	p.quote = widgets.FlatButton("Quote in prompt", nil, keys.Guarded(p.quoteSelection))
	buttons := []fyne.CanvasObject{p.quote, p.reader.FindButton(), more}
	bottom := widgets.TightColumn(widget.NewSeparator(), widgets.Padded(p.status.Container, 3, 4))
	if p.isDock() {
		buttons = append(buttons, widgets.IconButton(theme.CancelIcon(), keys.Guarded(links.Hide)))
		bottom = widgets.TightColumn()
	}
	p.header = widgets.NewHeader(buttons...)
	p.content = p.reader.Frame(p.header.Container, bottom)
	return p
}

func (p *Pane) isDock() bool { return p.links.Hide != nil }

func (p *Pane) quoteSelection() { p.links.Quote(p.reader.History().Selection()) }

// Owns implements [shell.Dock].
func (p *Pane) Owns(w fyne.Focusable) bool { return p.reader.Owns(w) }

// Open shows a new terminal at once, so that it takes the keys. Its program starts once its folder has been found.
func (p *Pane) Open(launch Launch) {
	if len(launch.Command) == 0 {
		launch.Command = terminal.Shell(p.services.Env)
	}
	program := terminal.New(terminal.Config{Command: launch.Command, Env: p.services.Env, Region: launch.Region, OnChange: p.services.Tasks.RefreshSoon})
	t := &tab{Whole: reader.Whole{History: program.History}, services: p.services, terminal: program, id: cmp.Or(launch.ID, client.NewID()), launch: launch}
	p.tabs = append(p.tabs, t)
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		folder, err := c.CanonicalFolder(launch.Folder)
		if err != nil || launch.Folder == "" {
			folder, _ = os.UserHomeDir()
		}
		program.StartIn(folder)
		return func() { t.launch.Folder = folder }
	})
	p.show(t)
}

// RunEditor fits [reader.RunInTerminal].
func (p *Pane) RunEditor(label, folder string, command []string) {
	p.Open(Launch{Label: label, Folder: folder, Command: command, CloseOnSuccess: true})
}

func (p *Pane) find(id string) *tab {
	if i := slices.IndexFunc(p.tabs, func(t *tab) bool { return t.id == id }); i >= 0 {
		return p.tabs[i]
	}
	return nil
}

// Select shows a terminal, and reports whether there is one with that id.
func (p *Pane) Select(id string) bool {
	t := p.find(id)
	if t != nil {
		p.show(t)
	}
	return t != nil
}

// Close ends the terminal with an id, if there is one, without asking.
func (p *Pane) Close(id string) {
	if t := p.find(id); t != nil {
		p.close(t)
	}
}

// HasEnded reports whether there is a terminal with an id, whose program has exited.
func (p *Pane) HasEnded(id string) bool {
	t := p.find(id)
	return t != nil && !t.running()
}

// HandOver moves the terminal with an id, if there is one, to another pane. It gets a new id there.
func (p *Pane) HandOver(id string, to *Pane) {
	t := p.find(id)
	if t == nil {
		return
	}
	p.tabs = slices.DeleteFunc(slices.Clone(p.tabs), func(other *tab) bool { return other == t })
	t.id = client.NewID()
	to.tabs = append(to.tabs, t)
}

func (p *Pane) show(t *tab) {
	if p.shown != t {
		p.shown = t
		p.reader.Show(t, t.History, t)
	}
	p.links.Show()
}

// ShownID returns the id of the terminal that was shown last.
func (p *Pane) ShownID() string { return p.shown.id }

// Folder returns the folder of the terminal that was shown last.
func (p *Pane) Folder() string {
	if p.shown == nil {
		return ""
	}
	return p.shown.launch.Folder
}

// Entries lists the terminals, the newest first.
func (p *Pane) Entries() (entries []shell.Entry) {
	for _, t := range slices.Backward(p.tabs) {
		entries = append(entries, t.entry())
	}
	return entries
}

// Running counts the terminals whose programs have not exited.
func (p *Pane) Running() (count int) {
	for _, t := range p.tabs {
		if t.running() {
			count++
		}
	}
	return count
}

// Menu returns what can be done with a terminal, or nil if there is none with that id.
func (p *Pane) Menu(id string) []*shell.Action {
	t := p.find(id)
	if t == nil {
		return nil
	}
	return []*shell.Action{
		shell.Act("Reset its modes", t.terminal.ResetModes),
		shell.Act(regionMode, t.terminal.ToggleRegion).Ticked(t.terminal.HasRegion()),
		shell.Act("Close terminal", func() { p.askToClose(t) }),
	}
}

func (p *Pane) askToClose(t *tab) {
	if !t.running() {
		p.close(t)
		return
	}
	p.services.Dialogs.Confirm(shell.Confirmation{
		Title: "Close this terminal?", Yes: "Close terminal", No: "Keep it open", Then: func() { p.close(t) },
		Text: "“" + client.Shorten(t.name(), 60) + "” is still running. Closing ends it, and a terminal's text is not kept.",
	})
}

func (p *Pane) close(t *tab) {
	p.tabs = slices.DeleteFunc(slices.Clone(p.tabs), func(other *tab) bool { return other == t })
	p.services.Tasks.Go(func(context.Context, *client.Client) func() {
		t.terminal.Close()
		return t.tellOfEnd
	})
	if t != p.shown {
		return
	}
	p.links.Leave()
	empty := history.New(80, 24, history.DefaultLimit)
	p.reader.Show(reader.Whole{History: empty}, empty, nil)
	p.shown = nil
}

// CloseAll hangs up on every program, as tasks that closing the window waits for.
func (p *Pane) CloseAll() {
	for _, t := range p.tabs {
		p.services.Tasks.Go(func(context.Context, *client.Client) func() {
			t.terminal.Close()
			return nil
		})
	}
}

// UpdateAll follows every terminal, whether the pane is on view or not.
func (p *Pane) UpdateAll(onView bool) {
	for _, t := range p.tabs {
		state := t.terminal.Status()
		t.terminal.SetColors(p.reader.View.Colors())
		inSight := onView && t == p.shown
		t.rangUnseen = !inSight && (t.rangUnseen || state.Bells != t.bellsSeen)
		t.bellsSeen = state.Bells
		p.takeClipboard(t)
		if state.Ending == "" {
			continue
		}
		t.tellOfEnd()
		if t.launch.CloseOnSuccess && !state.Failed {
			p.close(t)
		}
	}
}

func (p *Pane) takeClipboard(t *tab) {
	switch text := t.terminal.TakeClipboard(); {
	case text == nil:
	case p.services.Preferences.TerminalClipboard == settings.Write:
		shell.Copy(*text)
		t.note = "The program has set the clipboard."
	default:
		t.note = "The program tried to set the clipboard, which the settings do not allow."
	}
}

// Reader returns the view of the terminal on view.
func (p *Pane) Reader() *reader.Reader { return p.reader }

// Content implements [shell.Pane].
func (p *Pane) Content() fyne.CanvasObject { return p.content }

// Title implements [shell.Pane].
func (p *Pane) Title() string { return p.shown.name() }

// Home implements [shell.Pane].
func (p *Pane) Home() fyne.Focusable { return p.reader.View }

// TypingTarget implements [shell.Pane].
func (p *Pane) TypingTarget() fyne.Focusable { return p.reader.TypingTarget(p.Home()) }

// LinesAdded implements [shell.Pane].
func (p *Pane) LinesAdded() int { return p.reader.LinesAdded() }

// Drop pastes the files' paths, each as one word for the shell.
func (p *Pane) Drop(files []fyne.URI) {
	var text string
	for _, file := range files {
		text += terminal.Quote(filepath.FromSlash(file.Path())) + " "
	}
	p.shown.paste(text)
}

// Update implements [shell.Pane].
func (p *Pane) Update() {
	p.reader.Update()
	// A click on a bare part of the window leaves nothing focused, and Ctrl+C must still reach the program.
	if p.services.Focus.IsLost() && !p.isDock() {
		p.services.Focus.ResumeTyping()
	}
}

// Draw implements [shell.Pane].
func (p *Pane) Draw() {
	t := p.shown
	aside, status := cmp.Or(p.reader.Aside(), t.note), describe(t.terminal.Status())
	details := words.ShortPath(t.launch.Folder)
	if p.isDock() { // which has no status line
		details = cmp.Or(t.note, words.Sentence(cmp.Or(t.terminal.Status().Ending, details)))
	}
	p.header.Set(t.name(), details)
	p.status.Set(status, aside, "")
	if widgets.SetVisible(p.quote, p.reader.HasSelection()) {
		p.header.Refresh()
	}
	p.reader.Draw()
}

func describe(state terminal.State) widgets.Run {
	if state.Failed {
		return widgets.Run{Text: words.Sentence(state.Ending), Color: theme.ColorNameError}
	}
	if state.Ending != "" {
		return widgets.Quiet(words.Sentence(state.Ending))
	}
	key := func(name fyne.KeyName) string { return shell.CtrlShift(name).String() }
	text := "Running · " + key(fyne.KeyF) + " finds, " + key(fyne.KeyC) + " copies, " + key(fyne.KeyV) + " pastes"
	if state.Mouse {
		text += " · Shift+drag selects"
	}
	return widgets.Quiet(text)
}
