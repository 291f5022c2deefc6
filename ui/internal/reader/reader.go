// Package reader is the part that every pane has: a view of a History, with a
// find bar, links, a context menu, and a button that goes to the latest text.
package reader

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"turnview/ptyhost/history"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/platform"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
	"turnview/ui/termview"
)

// A Source owns the History on view. A conversation may have more turns than that holds.
type Source interface {
	Extent() conversation.Extent
	Resize(cols, rows int)
	// Scrolled is called after the person has moved the view.
	Scrolled()
	// LoadAll has the History take as much as it can hold.
	LoadAll()
	GoToStart()
	GoToEnd()
	FindElsewhere(query history.Query, direction int)
}

// Whole is a Source whose History is all that there is to read.
type Whole struct{ History *history.History }

// Extent implements [Source].
func (Whole) Extent() conversation.Extent { return conversation.Extent{} }

// Resize implements [Source].
func (Whole) Resize(int, int) {}

// Scrolled implements [Source].
func (Whole) Scrolled() {}

// LoadAll implements [Source].
func (Whole) LoadAll() {}

// FindElsewhere implements [Source].
func (Whole) FindElsewhere(history.Query, int) {}

// GoToStart implements [Source].
func (w Whole) GoToStart() { w.History.ScrollTo(0) }

// GoToEnd implements [Source].
func (w Whole) GoToEnd() { w.History.Follow() }

// Config is what differs between the panes' readers.
type Config struct {
	// Folder returns the folder whose files the text may name, or "".
	Folder func() string
	// Menu returns the context menu's actions, after those for copying and for a link.
	Menu func(history.Spot) []*shell.Action
	// RunInTerminal opens a terminal for an editor that needs one.
	RunInTerminal RunInTerminal
	// Form, if set, gets what is typed or pasted while the view has the focus.
	Form Form
	// Page sets the History as a page, where otherwise it is a grid.
	Page bool
}

// A Form is where a pane takes text.
type Form interface {
	fyne.Focusable
	fyne.Shortcutable
}

// An Owner is a pane that has a Reader.
type Owner interface{ Reader() *Reader }

// A Reader shows one Source at a time.
type Reader struct {
	View *termview.View

	services shell.Services
	config   Config
	source   Source
	history  *history.History
	typeface shell.Typeface

	find   *findBar
	links  *Links
	latest *widgets.Button
	// latestBox keeps the text from showing through that button.
	latestBox, latestCorner *fyne.Container
	// content is the whole pane.
	content fyne.CanvasObject
	// hovered is the target of the link under the pointer.
	hovered string
	// selectsAll is set while all is to be selected, and more is still loading.
	selectsAll bool
}

// New returns a Reader of an empty History.
func New(services shell.Services, config Config) *Reader {
	r := &Reader{services: services, config: config, history: history.New(80, 24, history.DefaultLimit)}
	r.source = Whole{r.history}
	r.View = termview.New(r.history)
	r.find = newFindBar(r)
	r.links = NewLinks(services, config.Folder, config.RunInTerminal)
	r.latest = services.Button("", theme.MoveDownIcon(), func() { r.source.GoToEnd() })
	r.latestBox = container.NewStack(widgets.NewSwatch(6, widgets.ColorPanel), r.latest)
	r.latestBox.Hide()
	r.latestCorner = container.NewVBox(layout.NewSpacer(), container.NewHBox(layout.NewSpacer(), r.latestBox))
	r.connectView()
	return r
}

func (r *Reader) connectView() {
	v, s := r.View, r.services
	v.OnResize = func(cols, rows int) { r.source.Resize(cols, rows) }
	v.OnGesture = func() {
		r.selectsAll = false
		r.source.Scrolled()
		s.Tasks.Refresh()
		if r.history.Empty() { // there is nothing to select, so typing goes on
			s.Focus.ResumeTypingAfterClick()
		}
	}
	v.OnCopy = func(code string) {
		shell.Copy(code)
		s.Focus.ResumeTypingAfterClick()
	}
	v.OnFold = s.Focus.ResumeTypingAfterClick
	v.OnRune = func(typed rune) {
		if form := r.config.Form; form != nil {
			s.Focus.Set(form)
			form.TypedRune(typed)
		}
	}
	v.OnHover = func(target string) {
		r.hovered = target
		s.Tasks.Refresh()
	}
	v.IsLink = r.links.namesFile
	v.OnLink = r.links.offer
	v.OnMenu = func(spot history.Spot, at fyne.Position) { s.Keys.PopUpAt(at, r.contextMenu(spot)) }
	v.OnKey = r.takeKey
	v.OnShortcut = r.takeShortcut
	v.OnSelect = func() { platform.SetPrimary(r.history.Selection()) }
}

// Frame lays a pane out: its header, the view, and its bottom. The overlays lie over the view, the last on top.
func (r *Reader) Frame(header, bottom fyne.CanvasObject, overlays ...fyne.CanvasObject) fyne.CanvasObject {
	middle := container.NewStack(r.View, r.find.Complaint, widgets.Padded(r.latestCorner, 8, 24))
	middle.Objects = append(middle.Objects, overlays...)
	r.content = widgets.Stacked(
		widgets.TightColumn(widgets.Top(header), r.find.Container),
		middle,
		bottom)
	return r.content
}

// FindButton returns a button for a header, which opens the find bar.
func (r *Reader) FindButton() *widgets.Button {
	return widgets.IconButton(theme.SearchIcon(), r.find.Open)
}

// History returns the one on view.
func (r *Reader) History() *history.History { return r.history }

// LinesAdded implements a part of [shell.Pane].
func (r *Reader) LinesAdded() int { return r.history.LinesAdded() }

// Show puts another Source on view, and closes the find bar. The program is nil unless the History is a terminal's.
func (r *Reader) Show(source Source, h *history.History, program termview.Program) {
	r.find.hide()
	r.hovered = ""
	r.selectsAll = false
	r.source = source
	r.history = h
	r.View.SetTerminal(h, program)
}

// Follow takes up another History of the same Source. A find goes on in it, and leaves its view alone.
func (r *Reader) Follow(h *history.History) {
	if h != r.history {
		r.history = h
		r.View.SetHistory(h)
		r.find.countAgain()
	}
}

// FindLiteral opens the find bar with a query that is as wide as the search of all conversations.
func (r *Reader) FindLiteral(text string) { r.find.openLiteral(text) }

// FindFrom finds from a place at which the store has a match.
func (r *Reader) FindFrom(place history.Place) { r.find.searchFrom(place) }

// Query returns the find bar's entry while that is open, and otherwise nil.
func (r *Reader) Query() *widgets.Entry {
	if !r.find.Visible() {
		return nil
	}
	return r.find.Entry
}

// TypingTarget returns the find bar's entry while that is open, and otherwise home.
func (r *Reader) TypingTarget(home fyne.Focusable) fyne.Focusable {
	if query := r.Query(); query != nil {
		return query
	}
	return home
}

// Aside returns what follows the status line's text for a moment, if anything.
func (r *Reader) Aside() string {
	if remark := r.services.Remarks.Current(); remark != "" {
		return remark
	}
	if r.selectsAll {
		return "Loading the rest, to select it…"
	}
	if r.hovered != "" {
		return shell.CtrlName() + "+click opens " + r.hovered
	}
	return ""
}

// OpenFile opens a file of the folder in the person's editor.
func (r *Reader) OpenFile(name string) { r.links.OpenFile(name) }

// Owns reports whether a widget is the view or the find bar's entry.
func (r *Reader) Owns(w fyne.Focusable) bool { return w == r.View || w == r.find.Entry }

// Update implements a part of [shell.Pane].
func (r *Reader) Update() {
	r.find.update()
	if r.selectsAll && r.HasSelection() {
		r.selectsAll = r.source.Extent().Loading
		r.history.SelectAll()
	} else {
		r.selectsAll = false
	}
}

// Draw implements a part of [shell.Pane].
func (r *Reader) Draw() {
	extent := r.source.Extent()
	r.typeface.Apply(r.services.Preferences, r.View)
	if r.config.Page && r.services.Preferences.Monospace {
		r.View.SetLayout(termview.MonospacePage)
	} else if r.config.Page {
		r.View.SetLayout(termview.Page)
	}
	r.find.draw(extent)
	r.drawLatest(extent)
	r.View.Update()
}

func (r *Reader) drawLatest(extent conversation.Extent) {
	below, newLines := r.history.Below()
	visible := below || extent.Later && !extent.Loading
	text := "Latest"
	// Each new text repaints the window and leaves a texture in Fyne's cache, so large counts are rounded.
	if newLines > 100 {
		text = fmt.Sprint((newLines-1)/100*100, "+ new lines")
	} else if newLines > 0 {
		text = words.Plural(newLines, "new line")
	}
	if visible && r.latest.SetText(text) {
		r.latestCorner.Refresh()
	}
	if widgets.SetVisible(r.latestBox, visible) {
		r.content.Refresh() // a hidden button has had no place in the layout
	}
}
