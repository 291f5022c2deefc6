// Package composer is the editor of a prompt, with its completer.
package composer

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"turnview/session/agent"
	"turnview/session/settings"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// A Model owns the prompt. The editor only shows it, and tells it of each change.
type Model interface {
	Draft() draft.Document
	SetDraft(draft.Document)
	// Recall returns the prompt that is so many back. With 0 it returns the empty one.
	Recall(back int) (doc draft.Document, ok bool)
}

// Config is what the editor needs of the pane that it is in. Only OnEnter is a must.
type Config struct {
	// OnEnter is called for an Enter that sends, and OnPasteImage for a paste with no text.
	OnEnter, OnPasteImage func()
	// OpenImage shows an image, over a button that takes it out of the prompt. OpenFile opens a file by its path.
	OpenImage func(name string, remove func())
	OpenFile  func(path string)
	// Commands lists what a slash may start, and Project names the folder whose paths an at sign may start.
	Commands func() []agent.Command
	Project  func() string
}

// An Editor has two parts for its pane to place: the field, and the suggestions.
type Editor struct {
	Field       *Field
	Suggestions fyne.CanvasObject

	services  shell.Services
	config    Config
	model     Model
	completer *completer
	// copied is what was copied here last, whose chips a paste brings back.
	copied draft.Document
	// recalled is how many prompts back the one on show is.
	recalled  int
	lastTyped time.Time
	// drawnHeight is the field's at the last Draw, and drawnImages were its images.
	drawnHeight float32
	drawnImages []string
}

// New returns an Editor that needs a Model before its first use.
func New(services shell.Services, config Config) *Editor {
	e := &Editor{services: services, config: config}
	e.Field = newField(e)
	e.completer = newCompleter(e)
	e.Suggestions = e.completer.Container
	return e
}

// SetModel shows another prompt, and leaves nothing of the last one to undo or complete.
func (e *Editor) SetModel(model Model) {
	e.model = model
	e.recalled = 0
	if len(e.copied.Images()) > 0 { // they are stored with the other conversation
		e.copied = draft.Document{}
	}
	e.completer.reset()
	doc := model.Draft()
	e.Field.buffer = buffer{snapshot: snapshot{doc, len(doc.Typed), len(doc.Typed)}}
	e.show()
}

// SinceTyping returns how long ago the person last changed the text.
func (e *Editor) SinceTyping() time.Duration { return time.Since(e.lastTyped) }

// edited follows whatever the person does in the field.
func (e *Editor) edited() {
	f := e.Field
	f.column = -1
	if !f.doc.Equal(e.model.Draft()) || f.composition != "" {
		e.lastTyped = time.Now()
		e.model.SetDraft(f.doc)
	}
	e.show()
	e.services.Tasks.RefreshSoon()
}

func (e *Editor) show() {
	e.Field.revealCaret()
	e.Field.Refresh()
}

// catchUp takes changes to the model that were not typed.
func (e *Editor) catchUp() {
	if doc := e.model.Draft(); !doc.Equal(e.Field.doc) {
		e.Field.adopt(doc)
		e.show()
	}
}

func (e *Editor) enterSends() bool { return e.services.Preferences.Enter == settings.EnterSends }

func (e *Editor) press(key shell.Key) {
	f := e.Field
	switch {
	case key.Modifier == 0 && (e.completer.takeKey(key.Name) || e.recall(key.Name)):
	case widgets.IsEnter(key.Name) && key.Modifier == 0 && e.enterSends():
		e.config.OnEnter()
	case widgets.IsEnter(key.Name) && key.Modifier&^fyne.KeyModifierShift == 0:
		f.TypedRune('\n')
	case key == shell.Bare(fyne.KeyTab):
		f.TypedRune('\t')
	case f.edit(systemKeys, key):
		column := f.column
		e.edited()
		if key.Name == fyne.KeyUp || key.Name == fyne.KeyDown {
			f.column = column
		}
	case !e.runCommand(key):
		e.services.Keys.Press(key)
	}
	e.catchUp()
}

// recall steps through earlier prompts, unless that would replace something that was typed.
func (e *Editor) recall(name fyne.KeyName) bool {
	f := e.Field
	if name != fyne.KeyUp && name != fyne.KeyDown {
		return false
	}
	if f.doc.Typed == "" {
		e.recalled = 0
	}
	if shown, _ := e.model.Recall(e.recalled); !shown.Equal(f.doc) {
		return false
	}
	// The caret at the very end is where recalling leaves it. Elsewhere the arrows move it.
	atEnd := f.caret == len(f.doc.Typed)
	back := e.recalled
	switch {
	case name == fyne.KeyUp && (atEnd || rowStart(f) == 0):
		back++
	case name == fyne.KeyDown && back > 0 && atEnd:
		back--
	default:
		return false
	}
	if doc, ok := e.model.Recall(back); ok {
		e.recalled = back
		f.replace(0, len(f.doc.Typed), doc, single)
		e.edited()
	}
	return true
}

// Update takes up changes to the model that were not typed, and finds suggestions.
func (e *Editor) Update() {
	e.catchUp()
	e.completer.update()
}

// Draw reports whether its pane has to be laid out again.
func (e *Editor) Draw(placeholder string) (relayout bool) {
	f, preferences := e.Field, e.services.Preferences
	room, _ := e.services.Dialogs.Room()
	next := f.look
	next.zoom = preferences.PageScale()
	next.monospace = preferences.Monospace
	next.maxRows = min(max(int(room.Height/3/(lineHeight*next.zoom)), 2), maxRows)
	// An image that has been stored meanwhile has a name now.
	if images := f.doc.Images(); next != f.look || placeholder != f.placeholder || !slices.Equal(images, e.drawnImages) {
		e.drawnImages = images
		f.placeholder = placeholder
		f.setLook(next)
		e.show()
	}
	height := f.MinSize().Height
	relayout = e.completer.draw() || height != e.drawnHeight
	e.drawnHeight = height
	return relayout
}
