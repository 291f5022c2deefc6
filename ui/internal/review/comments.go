package review

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// A commentForm sits under the changes while a comment is being written. It stores each change at once.
type commentForm struct {
	*fyne.Container
	pane  *Pane
	place *widgets.Line
	entry *widgets.Entry

	// file is nil for a comment that is stored already, and whose file is not on view.
	file    *client.ReviewFile
	comment client.Comment
	// unsaved holds the latest text until a task takes it, so that fast typing makes few writes.
	unsaved *atomic.Pointer[client.Comment]
}

func newCommentForm(p *Pane) *commentForm {
	keys := p.services.Keys
	f := &commentForm{pane: p, place: widgets.NewLine(theme.SizeNameCaptionText), entry: widgets.NewEntry(keys, "What should change here?")}
	f.entry.MultiLine, f.entry.Wrapping = true, fyne.TextWrapWord
	f.entry.SetMinRowsVisible(3)
	f.entry.OnChanged = f.store
	f.entry.OnKey = f.takeKey
	discard := widgets.FlatButton("Delete", nil, keys.Guarded(func() {
		f.entry.SetText("")
		f.done()
	}))
	buttons := widgets.SpacedRow(6, discard, widgets.NewButton("Done", nil, keys.Guarded(f.done)))
	f.Container = widgets.Inset(widgets.SpacedColumn(5, widgets.Bar(f.place, buttons), f.entry), 5, 0)
	f.Hide()
	return f
}

// open takes a comment that has no ID for a new one.
func (f *commentForm) open(file *client.ReviewFile, c client.Comment, typed string) {
	f.finish()
	if c.ID == "" {
		c.ID = client.NewID()
	}
	f.file, f.comment, f.unsaved = file, c, new(atomic.Pointer[client.Comment])
	f.place.Set(widgets.Plain(c.Place()), widgets.Quiet(" of "+endOf(client.Labelled(c.Path))))
	f.entry.SetText("")
	f.entry.Insert(c.Text)
	f.Show()
	f.pane.content.Refresh()
	f.pane.services.Focus.SetAfterClick(f.entry)
	f.entry.Insert(typed)
	f.pane.view.RevealCursor()
}

func (f *commentForm) takeKey(name fyne.KeyName, shifted bool) bool {
	switch {
	case !widgets.IsEnter(name):
		return false
	case shifted:
		f.entry.Edit(name)
	default:
		f.pane.services.Keys.Guarded(f.done)()
	}
	return true
}

func (f *commentForm) store(text string) {
	if !f.Visible() || text == f.comment.Text {
		return
	}
	p := f.pane
	f.comment.Text = text
	id, file, changed, unsaved := p.subject.ID(), f.file, f.comment, f.unsaved
	p.showComment(changed)
	unsaved.Store(&changed)
	p.write("The comment was not stored", func(ctx context.Context, c *client.Client) error {
		switch latest := unsaved.Swap(nil); {
		case latest == nil:
			return nil
		case isBlank(*latest):
			return c.DeleteComments(id, latest.ID)
		default:
			return c.SaveComment(ctx, id, file, *latest)
		}
	})
}

func isBlank(c client.Comment) bool { return strings.TrimSpace(c.Text) == "" }

// update closes the form once the person works elsewhere.
func (f *commentForm) update() {
	if s := f.pane.services; !s.Focus.Is(f.entry) && !s.Focus.IsLost() && !s.Dialogs.IsOpen() {
		f.finish()
	}
}

func (f *commentForm) finish() {
	if f.Visible() && f.pane.services.Focus.Is(f.entry) {
		f.pane.services.Focus.Set(f.pane.view)
	}
	if widgets.SetVisible(f.Container, false) {
		f.pane.content.Refresh()
	}
}

func (f *commentForm) done() {
	f.finish()
	f.pane.view.ClearSelection()
	f.pane.services.Focus.Set(f.pane.view)
}

// showComment puts a comment on view before the store has it. One that is blank goes.
func (p *Pane) showComment(c client.Comment) {
	comments := slices.Clone(p.review.Comments)
	if i := slices.IndexFunc(comments, func(other client.Comment) bool { return other.ID == c.ID }); i >= 0 {
		comments[i] = c
	} else {
		comments = append(comments, c)
	}
	p.review.Comments = slices.DeleteFunc(comments, isBlank)
	p.view.SetComments(p.review.Comments)
}

// deleteComment asks first, since a stray key must not cost a text.
func (p *Pane) deleteComment(comment client.Comment) {
	id := p.subject.ID()
	p.services.Dialogs.Confirm(shell.Confirmation{Title: "Delete this comment?", Yes: "Delete", Content: shell.ScrollingText(comment.Text), Then: func() {
		comment.Text = ""
		p.showComment(comment)
		p.write("The comment was not deleted", func(_ context.Context, c *client.Client) error { return c.DeleteComments(id, comment.ID) })
	}})
}

// OpenComment shows a comment that waits, ready to be changed.
func (p *Pane) OpenComment(subject Subject, comment client.Comment) {
	p.show(subject, p.scope, func() {
		p.view.GoToComment(comment)
		p.comment.open(nil, comment, "")
	})
}
