package chat

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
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
	send   *widget.Button
	shown  []client.Queued
}

func newQueueList(p *Pane) *queueList {
	l := &queueList{pane: p, rows: container.NewVBox(), send: p.services.Button("Send", theme.MailSendIcon(), p.sendQueue)}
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
	back := l.pane.services.Button("Take back", theme.ContentUndoIcon(), func() { l.pane.takeBack(q) })
	back.Importance = widget.LowImportance
	return container.NewStack(widgets.NewSwatch(5, paper), container.NewBorder(nil, nil, nil, back, widgets.Inset(text, 0, 0)))
}
