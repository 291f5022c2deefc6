package chat

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/composer"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// maxQueueRows keeps a long queue from pushing the history out of the window. The rest scrolls.
const maxQueueRows = 4

// A queueList has a row for each prompt that waits for a turn.
type queueList struct {
	*fyne.Container
	pane   *Pane
	rows   *fyne.Container
	scroll *container.Scroll
	send   *widgets.Button
	shown  []client.Queued
}

func newQueueList(p *Pane) *queueList {
	l := &queueList{pane: p, rows: container.NewVBox(), send: p.services.Button("Send", nil, p.sendQueue)}
	l.scroll = container.NewVScroll(l.rows)
	l.Container = container.NewBorder(nil, nil, nil, container.NewVBox(l.send), l.scroll)
	l.Hide()
	return l
}

func sameRow(a, b client.Queued) bool { return a.Operation == b.Operation && a.Held == b.Held }

// draw reports whether the layout has changed.
func (l *queueList) draw(state conversation.State) bool {
	widgets.SetEnabled(l.send, l.pane.canSendQueue())
	if slices.EqualFunc(state.Queue, l.shown, sameRow) {
		return false
	}
	l.shown = state.Queue
	l.rows.Objects = nil
	held := 0
	for _, q := range l.shown {
		l.rows.Add(l.newRow(q))
		if q.Held {
			held++
		}
	}
	if held > 1 {
		l.send.SetText("Send them")
	} else {
		l.send.SetText("Send it")
	}
	widgets.SetVisible(l.send, held > 0)
	widgets.SetVisible(l.Container, len(l.shown) > 0)
	if len(l.shown) > 0 {
		rowHeight := l.rows.Objects[0].MinSize().Height + theme.Padding()
		l.scroll.SetMinSize(fyne.NewSize(0, rowHeight*float32(min(len(l.shown), maxQueueRows))-theme.Padding()))
	}
	return true
}

func (l *queueList) newRow(q client.Queued) fyne.CanvasObject {
	label, paper := "After this turn:  ", widgets.ColorNotice
	if q.Held {
		label, paper = "Not sent:  ", widgets.ColorWarningNotice
	}
	var images widgets.Run
	if len(q.Images) > 0 {
		images = widgets.Quiet("  with " + words.Plural(len(q.Images), "image"))
	}
	text := widgets.NewLine(theme.SizeNameText)
	text.Set(widgets.Quiet(label), widgets.Plain(client.NameFrom(words.FirstLine(q.Text))), images)
	p := l.pane
	flat := func(label string, use func(client.Queued)) *widgets.Button {
		return widgets.FlatButton(label, nil, func() { p.services.AndGoHome(func() { use(q) }) })
	}
	edit := flat("Edit", p.editQueued)
	widgets.SetVisible(edit, p.state().Stored && !q.Compact)
	return container.NewStack(widgets.NewSwatch(6, paper), widgets.Bar(widgets.Padded(text, 0, 14), widgets.SpacedRow(0, edit, flat("Take back", p.takeBack))))
}

// A queuedText is the [composer.Model] of a queued prompt that is being edited.
type queuedText struct{ doc draft.Document }

func (t *queuedText) Draft() draft.Document           { return t.doc }
func (t *queuedText) SetDraft(doc draft.Document)     { t.doc = doc }
func (*queuedText) Recall(int) (draft.Document, bool) { return draft.Document{}, false }

// editQueued leaves the prompt its place in the queue, and its images. Nothing of the queue is sent meanwhile.
func (p *Pane) editQueued(q client.Queued) {
	text, owner := &queuedText{draft.Typing(q.Text)}, p.conversation
	owner.HoldQueue()
	var dialog *shell.Dialog
	saved := false
	save := func() {
		saved = true
		dialog.Hide()
	}
	editor := composer.New(p.services, composer.Config{OnEnter: save})
	editor.SetModel(text)
	editor.Draw("")
	room := canvas.NewRectangle(color.Transparent)
	room.SetMinSize(editor.Field.LargestSize())
	card := widgets.Card(theme.ColorNameSeparator, widgets.Padded(container.NewStack(room, editor.Field), 3, 3))
	dialog = p.services.Dialogs.Show("Edit the prompt that waits", "Cancel", widgets.Padded(card, 4, 7))
	dialog.AddButton("Save", save)
	dialog.MakeStrong(1)
	dialog.SetOnClosed(func() {
		notChanged := p.complain("The prompt was not changed, and your text is in the form")
		switch {
		case !saved && !dialog.Displaced():
			owner.EditQueued(q, q.Text, notChanged)
		case text.doc.IsBlank():
			owner.TakeBack(q, p.complain("The prompt was not taken back"))
		default:
			owner.EditQueued(q, text.doc.Text(), notChanged)
		}
	})
	p.services.Focus.Set(editor.Field)
}
