// Package review is the pane beside a conversation that shows its changes, and the dialogs that commit them or take them back.
package review

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/diffview"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// bothSidesWidth is the least at which the old lines can stand beside the new ones, at the usual text size.
const bothSidesWidth = 880

// A Subject is the conversation whose changes are reviewed.
type Subject interface {
	ID() string
	State() conversation.State
	Setup() client.Setup
}

// Links is what the pane asks of others.
type Links struct {
	// IsInFront reports whether the person is still looking at a conversation.
	IsInFront     func(Subject) bool
	RunInTerminal reader.RunInTerminal
	// AskAgent sends a prompt of ours, and FilesChanged tells of a commit, a merge or a revert.
	AskAgent     func(subject Subject, prompt string)
	FilesChanged func()
	// GoTo shows a conversation, which may be newer than the list.
	GoTo                   func(client.Conversation)
	GoToPrompt, ToggleWide func()
}

// A Pane shows the changes of one conversation at a time.
type Pane struct {
	services shell.Services
	links    Links
	// subject is nil while the pane is closed.
	subject Subject
	scope   client.Scope
	loading loading
	// review is the one on view, and problem why there is none.
	review  client.Review
	problem error
	// oneColumn is the person's wish, for a pane that is wide enough for two.
	oneColumn bool

	content                    *fyne.Container
	view                       *diffview.View
	typeface                   shell.Typeface
	files                      *reader.Links
	find                       *findBar
	comment                    *commentForm
	notesBox                   *fyne.Container
	scopeButton, commit, merge *widgets.Button
	notes, empty               *widgets.Caption
	hint                       *widgets.Line
}

// New returns a Pane that is closed.
func New(services shell.Services, links Links) *Pane {
	p := &Pane{services: services, links: links}
	p.files = reader.NewLinks(services, func() string { return p.state().ProjectFolder }, links.RunInTerminal)
	p.view = diffview.New(diffview.Hooks{
		Router: services.Keys, NeedsDetails: p.readDetails, Marked: p.storeMark, Revert: p.offerRevert, Open: p.openInEditor,
		Comment:       func(f *diffview.File, c client.Comment, typed string) { p.comment.open(f.ReviewFile, c, typed) },
		DeleteComment: p.deleteComment,
		Menu:          func(at fyne.Position) { services.Keys.PopUpAt(at, p.contextMenu()) },
		Selected:      p.offerSelection,
		Changed:       services.Tasks.Refresh,
		Resized:       services.Tasks.RefreshSoon,
	})
	p.find = newFindBar(p)
	p.comment = newCommentForm(p)
	p.notes = widgets.NewCaption().Wrapped()
	p.notesBox = widgets.TightColumn(container.NewStack(widgets.NewSwatch(0, widgets.ColorNotice), p.notes), widget.NewSeparator())
	p.empty = widgets.NewCaption().Wrapped().Centred()
	p.hint = widgets.NewLine(theme.SizeNameCaptionText)
	p.content = widgets.Stacked(
		widgets.TightColumn(widgets.Top(p.newHeader()), p.find.Container, p.notesBox),
		container.NewStack(p.view, widgets.Padded(container.NewVBox(p.empty), 40, 24), p.find.Complaint),
		widgets.TightColumn(widget.NewSeparator(), p.comment.Container, widgets.Inset(p.hint, 6, 7)))
	return p
}

func (p *Pane) newHeader() fyne.CanvasObject {
	keys := p.services.Keys
	p.scopeButton = widgets.MenuButton(keys.Guarded(func() { keys.PopUpUnder(p.scopeButton, p.scopeActions()) }))
	p.scopeButton.Leading = true
	p.commit = widgets.NewButton("Commit…", nil, keys.Guarded(func() { p.OfferCommit(p.subject) }))
	p.merge = widgets.NewButton("", nil, keys.Guarded(func() { p.OfferMerge(p.subject) }))
	more := widgets.IconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() { keys.PopUpUnder(more, shell.WithKeys(p.moreActions())) }
	icons := widgets.SpacedRow(0, more, widgets.IconButton(theme.CancelIcon(), keys.Guarded(p.Close)))
	return widgets.Bar(widgets.ShrinkingRow(0, p.scopeButton), widgets.SpacedRow(6, p.commit, p.merge, icons))
}

// Open shows some changes, from a file unless that is empty.
func (p *Pane) Open(subject Subject, scope client.Scope, file string) {
	p.show(subject, scope, func() { p.view.GoToFile(file) })
}

// show calls then once the changes are on view.
func (p *Pane) show(subject Subject, scope client.Scope, then func()) {
	if subject != p.subject || scope != p.scope {
		p.Close()
		p.subject, p.scope = subject, scope
	}
	p.loading.then = then
	p.Reload()
	p.services.Tasks.Refresh()
	p.services.Focus.Set(p.view)
}

// Follow has a Pane that is open show another conversation. It closes for one that has nothing to review.
func (p *Pane) Follow(subject Subject) {
	if p.subject == nil || subject == p.subject {
		return
	}
	p.Close()
	if subject.State().CanReview() {
		p.subject = subject
	}
	if p.scope.Kind == client.OneTurn {
		p.scope = client.Scope{}
	}
}

// IsOpen reports whether the pane is to be on view with its conversation.
func (p *Pane) IsOpen() bool { return p.subject != nil }

// Close frees the changes.
func (p *Pane) Close() {
	p.comment.finish()
	p.find.hide()
	p.loading.abandon()
	p.view.Clear()
	p.subject, p.review, p.problem = nil, client.Review{}, nil
}

func (p *Pane) state() conversation.State {
	if p.subject == nil {
		return conversation.State{}
	}
	return p.subject.State()
}

func (p *Pane) readDetails(f *diffview.File) {
	source := f.ReviewFile
	p.services.Tasks.Go(func(ctx context.Context, _ *client.Client) func() {
		details := diffview.ReadDetails(ctx, source)
		return func() { p.view.SetDetails(f, details) }
	})
}

// View returns the widget that shows the changes.
func (p *Pane) View() *diffview.View { return p.view }

// Content implements [shell.Side].
func (p *Pane) Content() fyne.CanvasObject { return p.content }

// Home implements [shell.Side].
func (p *Pane) Home() fyne.Focusable { return p.view }

// Owns implements [shell.Side].
func (p *Pane) Owns(w fyne.Focusable) bool {
	return w == p.view || w == p.find.Entry || w == p.comment.entry
}

func (p *Pane) isWide() bool {
	return p.view.Size().Width >= bothSidesWidth*p.services.Preferences.PageScale()
}

// Update implements [shell.Side].
func (p *Pane) Update() {
	p.comment.update()
	p.keepUpToDate()
	p.view.ShowBothSides(p.isWide() && !p.oneColumn)
	p.view.Update()
}

// Draw implements [shell.Side].
func (p *Pane) Draw() {
	state := p.state()
	var relayout widgets.Relayout
	relayout.Note(p.scopeButton.SetText(p.nameOf(p.scope)))
	relayout.Note(p.merge.SetText(p.mergeLabel(state.Worktree.Base)))
	relayout.SetVisible(p.merge, state.Worktree.IsOpen())
	widgets.SetEnabled(p.commit, state.CanCommit())
	widgets.SetEnabled(p.merge, state.CanMerge())
	relayout.Note(p.notes.Set(p.notesText(), widgets.ColorQuietText))
	relayout.SetVisible(p.notesBox, len(p.review.Notes) > 0)
	relayout.Note(p.empty.Set(p.emptyText(), widgets.ColorQuietText))
	relayout.SetVisible(p.empty, len(p.review.Files) == 0)
	if relayout.Needed {
		p.content.Refresh()
	}
	p.hint.Set(widgets.Quiet(p.hintText()))
	p.find.ShowCount(p.view.Matches(), false)
	p.typeface.Apply(p.services.Preferences, p.view)
}

// mergeLabel leaves a narrow header the room for the scope's name.
func (p *Pane) mergeLabel(base string) string {
	const leastWidth = 500
	if p.content.Size().Width < leastWidth {
		return "Merge…"
	}
	return "Merge into " + client.Shorten(base, 12) + "…"
}

// notesText has only the latest of many, since they take the room of the changes.
func (p *Pane) notesText() string {
	const maxNotes, maxNote = 3, 200
	var lines []string
	for _, note := range p.review.Notes[max(len(p.review.Notes)-maxNotes, 0):] {
		lines = append(lines, client.Shorten(note, maxNote))
	}
	return strings.Join(lines, "\n")
}

func (p *Pane) hintText() string {
	switch {
	case p.comment.Visible():
		return "Enter keeps it. Shift+Enter adds a line."
	case len(p.review.Files) == 0:
		return " "
	case !p.loading.hasRead:
		return "Reading the other files…"
	case p.services.Focus.Is(p.view):
		return "Enter comments · Space marks as reviewed · Delete reverts"
	default:
		return "Click a line's number to comment on it."
	}
}
