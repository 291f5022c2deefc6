package composer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"

	"turnview/ptyhost/protocol"
	"turnview/ui/internal/clipboard"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// maxPaste is the size from which a paste becomes a chip.
const maxPaste = 4 << 10

// A command is something that the field's menu offers, and its keys.
type command struct {
	label   string
	run     func()
	applies bool
	keys    []shell.Key
}

func (e *Editor) commands() []command {
	f, ctrl, ctrlShift := e.Field, shell.Ctrl, shell.CtrlShift
	board := fyne.CurrentApp().Clipboard()
	return []command{
		{"Undo", f.undo, len(f.earlier) > 0, []shell.Key{ctrl(fyne.KeyZ)}},
		{"Redo", f.redo, len(f.undone) > 0, []shell.Key{ctrlShift(fyne.KeyZ), ctrl(fyne.KeyY)}},
		{"Cut", e.cut, f.hasSelection(), []shell.Key{ctrl(fyne.KeyX)}},
		{"Copy", e.copy, f.hasSelection(), []shell.Key{ctrl(fyne.KeyC)}},
		{"Paste", func() { e.pasteFrom(board) }, true, []shell.Key{ctrl(fyne.KeyV)}},
		{"Paste as plain text", func() { e.pastePlain(board.Content()) }, true, []shell.Key{ctrlShift(fyne.KeyV)}},
		{"Select all", func() { f.choose(0, len(f.doc.Typed)) }, true, []shell.Key{ctrl(fyne.KeyA)}},
	}
}

// runCommand reports whether a key is one of the commands'.
func (e *Editor) runCommand(key shell.Key) bool {
	for _, c := range e.commands() {
		if c.applies && slices.Contains(c.keys, key) {
			c.run()
			e.edited()
			return true
		}
	}
	// With nothing selected here, it is the history's selection that is meant.
	return key == shell.Ctrl(fyne.KeyC) && e.services.Keys.Press(shell.CtrlShift(fyne.KeyC))
}

func (e *Editor) menu() (actions []*shell.Action) {
	for _, c := range e.commands() {
		actions = append(actions, shell.Act(c.label, func() {
			c.run()
			e.edited()
			e.services.Focus.Set(e.Field)
		}).If(c.applies))
	}
	return actions
}

func clipboardText(doc draft.Document) string { return cmp.Or(doc.Text(), "[image]") }

func (e *Editor) copy() {
	e.copied = e.Field.selected()
	shell.Copy(clipboardText(e.copied))
}

func (e *Editor) cut() {
	e.copy()
	e.Field.insert(draft.Document{}, single)
}

func (e *Editor) pasteFrom(board fyne.Clipboard) {
	switch text := board.Content(); {
	case e.copied.Typed != "" && text == clipboardText(e.copied):
		e.Insert(e.copied)
	case clipboard.IsText(text):
		e.Paste(text)
	case e.config.OnPasteImage != nil:
		e.config.OnPasteImage()
	}
}

// Insert puts a document at the caret, as one step that can be undone.
func (e *Editor) Insert(doc draft.Document) {
	e.catchUp()
	if doc.Typed != "" {
		e.Field.insert(doc, single)
		e.edited()
	}
}

// InsertBesideSelection is Insert that erases nothing.
func (e *Editor) InsertBesideSelection(doc draft.Document) {
	e.catchUp()
	_, end := e.Field.selection()
	e.Field.move(end, false)
	e.Insert(doc)
}

// Paste puts text at the caret, as a chip if it is long.
func (e *Editor) Paste(text string) {
	if len(text) < maxPaste {
		e.pastePlain(text)
	} else {
		e.Insert(draft.Of(&draft.Chip{Text: text}))
	}
}

func (e *Editor) pastePlain(text string) {
	if clipboard.IsText(text) {
		e.Insert(draft.Typing(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD")))
	}
}

// PasteLines is Paste for text that has to start on a line of its own.
func (e *Editor) PasteLines(text string) {
	if paragraphStart(e.Field) < e.Field.caret {
		e.Insert(draft.Typing("\n"))
	}
	e.Paste(text)
}

// PastePath puts a file's path at the caret, as a chip that is a word of its own.
func (e *Editor) PastePath(path string) {
	f := e.Field
	var before draft.Document
	if f.caret > 0 && classAt(f.doc.Typed, previousGrapheme(f.doc.Typed, f.caret)) != space {
		before = draft.Typing(" ")
	}
	e.Insert(before.Join(fileChip(quoted(path))))
}

func fileChip(text string) draft.Document {
	return draft.Of(&draft.Chip{Kind: draft.File, Text: text}).Join(draft.Typing(" "))
}

func quoted(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		return `"` + name + `"`
	}
	return name
}

// OpenChipAtCaret opens the chip before the caret, or else the first after it.
func (e *Editor) OpenChipAtCaret() {
	if doc := e.Field.doc; len(doc.Chips) > 0 {
		e.open(doc.Chips[max(doc.ChipsBefore(e.Field.caret)-1, 0)])
	}
}

func (e *Editor) open(chip *draft.Chip) {
	switch {
	case e.services.Dialogs.IsOpen(): // the field is in it
	case chip.Kind == draft.File:
		e.config.OpenFile(strings.Trim(strings.TrimPrefix(chip.Text, "@"), `"`))
	case chip.Kind == draft.Paste:
		e.showPaste(chip)
	case chip.Image != "":
		e.config.OpenImage(chip.Image, func() { e.replaceChip(chip, "") })
	}
}

func (e *Editor) replaceChip(chip *draft.Chip, text string) {
	e.catchUp()
	if at := e.Field.doc.Find(chip); at >= 0 {
		e.Field.choose(at, at+len(draft.Mark))
		e.Field.insert(draft.Typing(strings.ReplaceAll(text, "\r\n", "\n")), single)
		e.edited()
	}
}

func (e *Editor) showPaste(chip *draft.Chip) {
	box := shell.NewTextBox(e.services)
	box.Show(protocol.Plain(chip.Text))
	box.Draw()
	dialogs := e.services.Dialogs
	shown := dialogs.Enlarge(dialogs.Offer(nameOf(chip), widgets.Padded(box.View, 0, 7),
		shell.Labelled{Label: "Remove", Run: func() { e.replaceChip(chip, "") }},
		shell.Labelled{Label: "Edit as text", Run: func() { e.replaceChip(chip, chip.Text) }},
		shell.Labelled{Label: "Close"}))
	shown.OnKey = func(key shell.Key) { box.Scroll(key.Name) }
}
