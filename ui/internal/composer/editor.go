// Package composer is the editor of a prompt, with its completer.
package composer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/clipperhouse/displaywidth"

	"turnview/session/agent"
	"turnview/session/settings"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const (
	minRows, maxRows = 3, 10
	// maxPaste is the size from which a paste becomes a chip.
	maxPaste = 4 << 10
)

// A Model owns the prompt. The editor only shows it, and tells it of each change.
type Model interface {
	Draft() draft.Document
	SetDraft(draft.Document)
	RemoveChip(*draft.Chip)
	// Recall returns the prompt that is so many back. With 0 it returns the empty one.
	Recall(back int) (doc draft.Document, ok bool)
}

// Config is what the editor needs of the pane that it is in.
type Config struct {
	// OnEnter is called for an Enter that sends, and OnPasteImage for a paste with no text.
	OnEnter, OnPasteImage func()
	// ImageChip returns what shows an image of the prompt.
	ImageChip func(name string, remove func()) fyne.CanvasObject
	// Commands lists what a slash may start, and Project names the folder whose paths an at sign may start.
	Commands func() []agent.Command
	Project  func() string
}

// An Editor has three parts for its pane to place: the entry, the row of chips, and the suggestions.
type Editor struct {
	Entry       *widgets.Entry
	Chips       *container.Scroll
	Suggestions fyne.CanvasObject

	services  shell.Services
	config    Config
	model     Model
	completer *completer
	chipRow   *fyne.Container
	// shownChips are those that chipRow has. chipsChanged is set until the next Draw.
	shownChips   []*draft.Chip
	chipsChanged bool
	rows         int
	// showing is set while the entry is given the model's text, which is no edit.
	showing bool
	// recalled is how many prompts back the one on show is.
	recalled  int
	lastTyped time.Time
}

// New returns an Editor that needs a Model before its first use.
func New(services shell.Services, config Config) *Editor {
	e := &Editor{services: services, config: config, chipRow: container.NewHBox(), Entry: widgets.NewEntry(services.Keys, "")}
	e.completer = newCompleter(services, config, e.Entry)
	e.Suggestions = e.completer.Container
	e.Entry.MultiLine = true
	e.Entry.Wrapping = fyne.TextWrapWord
	e.Entry.OnKey = e.takeKey
	e.Entry.OnPaste = e.Paste
	e.Entry.OnPasteImage = config.OnPasteImage
	e.Entry.TakesTab = e.completer.Visible
	e.Entry.OnCursorChanged = services.Tasks.RefreshSoon
	e.Entry.OnChanged = e.edited
	e.Chips = container.NewHScroll(e.chipRow)
	e.Chips.Hide()
	e.grow()
	return e
}

// SetModel shows another prompt, and leaves nothing of the last one to undo or complete.
func (e *Editor) SetModel(model Model) {
	e.model = model
	e.recalled = 0
	e.completer.reset()
	e.setText("")
	e.show(model.Draft())
}

// SinceTyping returns how long ago the person last changed the text.
func (e *Editor) SinceTyping() time.Duration { return time.Since(e.lastTyped) }

func (e *Editor) edited(text string) {
	if e.showing {
		return
	}
	e.lastTyped = time.Now()
	doc := e.model.Draft()
	doc.Typed = text
	e.model.SetDraft(doc)
}

func (e *Editor) enterSends() bool { return e.services.Preferences.Enter == settings.EnterSends }

func (e *Editor) takeKey(name fyne.KeyName, shifted bool) bool {
	switch {
	case shifted:
		return false
	case e.completer.takeKey(name):
		return true
	case !widgets.IsEnter(name):
		return e.recall(name)
	case e.enterSends():
		e.config.OnEnter()
		return true
	default:
		return false
	}
}

// recall steps through earlier prompts, unless that would replace something that was typed.
func (e *Editor) recall(name fyne.KeyName) bool {
	if name != fyne.KeyUp && name != fyne.KeyDown {
		return false
	}
	current := e.model.Draft()
	if current.Equal(draft.Document{}) {
		e.recalled = 0
	}
	if shown, _ := e.model.Recall(e.recalled); !shown.Equal(current) {
		return false
	}
	// The cursor at the very end is where recalling leaves it. Elsewhere the arrows move it.
	atEnd := e.Entry.CursorTextOffset() == len([]rune(e.Entry.Text))
	back := e.recalled
	switch {
	case name == fyne.KeyUp && (atEnd || e.Entry.CursorRow == 0):
		back++
	case name == fyne.KeyDown && back > 0 && atEnd:
		back--
	default:
		return false
	}
	if doc, ok := e.model.Recall(back); ok {
		e.recalled = back
		e.model.SetDraft(doc)
		e.show(doc)
	}
	return true
}

// Paste puts text at the cursor, or as a chip if the entry would grow slow with it.
func (e *Editor) Paste(text string) {
	if text == "" {
		return
	}
	if len(text) < maxPaste && len(e.Entry.Text)+len(text) <= draft.MaxTyped {
		e.Entry.Insert(text)
		return
	}
	e.model.SetDraft(e.model.Draft().With(&draft.Chip{Text: text}))
}

// PasteLines is Paste for text that has to start on a line of its own.
func (e *Editor) PasteLines(text string) {
	if e.Entry.CursorColumn > 0 {
		text = "\n" + text
	}
	e.Paste(text)
}

// PastePath writes a path as a word of its own.
func (e *Editor) PastePath(path string) {
	if e.Entry.CursorColumn > 0 && !strings.HasSuffix(e.Entry.Text, " ") {
		e.Entry.Insert(" ")
	}
	e.Paste(quoted(path) + " ")
}

// Update takes up changes to the model that were not typed, and finds suggestions.
func (e *Editor) Update() {
	e.show(e.model.Draft())
	e.completer.update()
}

func (e *Editor) show(doc draft.Document) {
	if doc.Typed != e.Entry.Text {
		e.setText(doc.Typed)
	}
	if slices.Equal(doc.Chips, e.shownChips) {
		return
	}
	e.shownChips = doc.Chips
	e.chipsChanged = true
	e.chipRow.Objects = nil
	for _, chip := range doc.Chips {
		e.chipRow.Add(e.newChip(chip))
	}
}

// setText ends any selection first, which would otherwise swallow the next key. It leaves the cursor at the end.
func (e *Editor) setText(text string) {
	e.showing = true
	e.Entry.Edit(fyne.KeyPageDown)
	e.Entry.SetText(text)
	e.Entry.Edit(fyne.KeyPageDown)
	e.showing = false
}

func (e *Editor) newChip(chip *draft.Chip) fyne.CanvasObject {
	remove := func() {
		e.model.RemoveChip(chip)
		e.services.Focus.GoHome()
		e.services.Tasks.Refresh()
	}
	if chip.Image != "" {
		return e.config.ImageChip(chip.Image, remove)
	}
	label := fmt.Sprintf("Pasted text · %s · %s", words.Lines(chip.Text), words.Bytes(len(chip.Text)))
	return container.NewCenter(&widget.Button{Text: label, Icon: theme.CancelIcon(), IconPlacement: widget.ButtonIconTrailingText, OnTapped: remove})
}

// Draw reports whether its pane has to be laid out again.
func (e *Editor) Draw() (relayout bool) {
	placeholder := "Write a prompt. " + shell.CtrlName() + "+Enter sends it."
	if e.enterSends() {
		placeholder = "Write a prompt. Enter sends it; Shift+Enter starts a new line."
	}
	if e.Entry.PlaceHolder != placeholder {
		e.Entry.SetPlaceHolder(placeholder)
	}
	e.grow()
	relayout = e.completer.draw() || e.chipsChanged
	if e.chipsChanged {
		e.chipsChanged = false
		widgets.SetVisible(e.Chips, len(e.shownChips) > 0)
		e.Chips.Refresh()
	}
	return relayout
}

// grow fits the entry to its text. Fyne does not tell how many rows it has
// wrapped that into, so this goes by the usual width of a letter and by the cursor.
func (e *Editor) grow() {
	const sample = "the quick brown fox jumps over a lazy dog "
	letter := fyne.MeasureText(sample, theme.TextSize(), fyne.TextStyle{}).Width / float32(len(sample))
	perRow := max(int(e.Entry.Size().Width/letter)-6, 20)
	rows := 0
	for line := range strings.SplitSeq(e.Entry.Text, "\n") {
		rows += 1 + displaywidth.String(line)/perRow
	}
	rows = min(max(rows, e.Entry.CursorRow+1, minRows), maxRows)
	if rows != e.rows {
		e.rows = rows
		e.Entry.SetMinRowsVisible(rows)
	}
}
