// Package review is the pane of a diff, and the dialogs that undo one.
package review

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/transcript"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// A Subject is the conversation whose changes are reviewed.
type Subject interface {
	ID() string
	State() conversation.State
	Setup() client.Setup
	Cancel()
}

// Links is what the pane asks of others.
type Links struct {
	// IsInFront reports whether the person is still looking at a conversation, or at its changes.
	IsInFront func(Subject) bool
	// Show puts this pane on view, and Leave goes back to the conversation.
	Show, Leave func()
	// Menu returns what can be done with the conversation as a whole.
	Menu          func() []*shell.Action
	RunInTerminal reader.RunInTerminal
	// AskAgent sends a prompt of ours, and FilesChanged tells of a commit or a merge.
	AskAgent     func(subject Subject, prompt string)
	FilesChanged func()
}

// A Pane shows one diff at a time.
type Pane struct {
	services shell.Services
	links    Links
	content  fyne.CanvasObject
	reader   *reader.Reader
	header   *widgets.Header
	status   *widgets.StatusLine
	undo     *widgets.Button

	subject Subject
	// turn is 0 for the whole conversation.
	turn  int
	diff  client.Diff
	parts []part
}

// A part is a file's heading, or one of its hunks by its number from 1.
type part struct {
	path string
	hunk int
}

// New returns a Pane with no diff.
func New(services shell.Services, links Links) *Pane {
	p := &Pane{services: services, links: links}
	keys := services.Keys
	p.reader = reader.New(services, reader.Config{
		Folder: func() string { return p.subject.State().ProjectFolder }, Menu: p.contextMenu, RunInTerminal: links.RunInTerminal, Static: true,
	})
	more := widgets.IconButton(theme.MoreHorizontalIcon(), nil)
	more.OnTapped = func() { keys.PopUpUnder(more, links.Menu()) }
	p.header = widgets.NewHeader(p.reader.FindButton(), more)
	p.undo = widgets.FlatButton("Undo this turn's changes…", theme.ContentUndoIcon(), keys.Guarded(p.undoShown))
	p.status = widgets.NewStatusLine(p.undo, widgets.FlatButton("Back to the conversation", theme.NavigateBackIcon(), keys.Guarded(links.Leave)))
	p.content = p.reader.Frame(p.header.Container, widgets.TightColumn(widget.NewSeparator(), widgets.Padded(p.status.Container, 3, 4)))
	return p
}

// Open works out a turn's changes, or with turn 0 the conversation's, and then shows them from a file or else from the top.
func (p *Pane) Open(subject Subject, turn int, file string) {
	id := subject.ID()
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		diff, err := c.Diff(ctx, id, turn)
		drawn, parts := draw(diff, file)
		return func() {
			switch {
			case !p.links.IsInFront(subject) || p.services.Dialogs.IsOpen():
			case err != nil:
				p.services.Dialogs.Complain("The changes cannot be shown", err)
			case len(diff.Patches) == 0:
				p.services.Remarks.Say(strings.TrimSpace(nameOf(turn) + " has no recorded changes. " + strings.Join(diff.Notes, " ")))
			default:
				p.subject, p.turn, p.diff = subject, turn, diff
				p.parts = parts
				p.reader.Show(reader.Whole{History: drawn}, drawn, nil)
				p.links.Show()
			}
		}
	})
}

// Close frees the diff, once the pane is no longer on view.
func (p *Pane) Close() {
	if p.subject == nil {
		return
	}
	empty := history.New(80, 24, history.DefaultLimit)
	p.reader.Show(reader.Whole{History: empty}, empty, nil)
	p.subject = nil
	p.diff = client.Diff{}
	p.parts = nil
}

func nameOf(turn int) string {
	if turn == 0 {
		return "This conversation"
	}
	return fmt.Sprint("Turn ", turn)
}

func draw(diff client.Diff, file string) (h *history.History, parts []part) {
	h = history.New(80, 24, history.DefaultLimit)
	start := history.Place{Block: "file-0"}
	if len(diff.Notes) > 0 {
		start.Block = "notes"
		h.Append("", start.Block, transcript.Remark(strings.Join(diff.Notes, "\n"), false))
	}
	found := false
	for i, patch := range diff.Patches {
		id := fmt.Sprint("file-", i)
		heading, _ := transcript.FilePatch(client.Patch{Entry: patch.Entry})
		parts = append(parts, part{patch.Path, 0})
		// As prompts, the headings are what the keys for turns go to, and are marked on the scrollbar.
		h.Append("", id, heading).Annotate(history.Annotation{Turn: len(parts), Role: history.RolePrompt})
		hunks := strings.Split(patch.Text, "\n@@")
		for number, text := range hunks {
			if number == 0 && len(hunks) > 1 {
				continue // git's own lines are shown only where there is nothing else
			}
			if number > 0 {
				text = "@@" + text
			}
			_, body := transcript.FilePatch(client.Patch{Text: text})
			parts = append(parts, part{patch.Path, number})
			h.Append("", fmt.Sprint(id, "-", number), body).Annotate(history.Annotation{Turn: len(parts)})
		}
		if patch.Path == file && !found {
			start.Block = id
			found = true
		}
	}
	h.GoTo(start)
	return h, parts
}

// copyAll copies the diff as git has it.
func (p *Pane) copyAll() {
	var text strings.Builder
	for _, patch := range p.diff.Patches {
		text.WriteString(patch.Text)
	}
	shell.Copy(text.String())
}

func (p *Pane) undoShown() { p.OfferUndo(p.subject, p.turn, false) }

func (p *Pane) escape() {
	if !p.reader.Escape() {
		p.links.Leave()
	}
}

func (p *Pane) contextMenu(spot history.Spot) []*shell.Action {
	return append(p.undoActions(func() history.Spot { return spot }), shell.Act("Copy the whole diff", p.copyAll), p.reader.FindSelectionAction())
}

// undoActions are about the part of the diff at a spot. There, a Block's Turn counts the parts.
func (p *Pane) undoActions(spot func() history.Spot) []*shell.Action {
	part := func() (client.UndoRequest, bool) {
		if i := spot().Turn - 1; p.diff.CanUndo && i >= 0 && i < len(p.parts) {
			return client.UndoRequest{Turn: p.turn, Files: []string{p.parts[i].path}, Hunk: p.parts[i].hunk}, true
		}
		return client.UndoRequest{}, false
	}
	undo := func(wholeFile bool) func() {
		return func() {
			request, found := part()
			if wholeFile {
				request.Hunk = 0
			}
			if found {
				p.offerUndo(p.subject, request)
			}
		}
	}
	return []*shell.Action{
		shell.Act("Undo this hunk…", undo(false)).When(func() bool { request, _ := part(); return request.Hunk > 0 }),
		shell.Act("Undo this file…", undo(true)).When(func() bool { _, found := part(); return found }),
		shell.Separator(),
	}
}

// Menus implements [shell.Pane].
func (p *Pane) Menus(common shell.Common) []shell.Menu {
	r := p.reader
	return []shell.Menu{
		shell.NewMenu("Changes", []*shell.Action{
			shell.Act("Back to the conversation", p.links.Leave, shell.Ctrl(fyne.KeyW), shell.Ctrl(fyne.KeyL)),
			shell.Act("Undo this turn's changes…", p.undoShown).When(func() bool { return p.diff.CanUndo }),
		}, p.undoActions(r.LastSpot), []*shell.Action{
			shell.Act("Commit…", func() { p.OfferCommit(p.subject) }, shell.CommitKey).When(func() bool { return p.subject.State().CanCommit() }),
			shell.Act("Merge into…", func() { p.OfferMerge(p.subject) }, shell.MergeKey).When(func() bool { return p.subject.State().CanMerge() }),
			shell.Act("Cancel turn", func() { p.subject.Cancel() }, shell.Ctrl(fyne.KeyPeriod)).When(func() bool { return p.subject.State().CanCancel() }),
			shell.Separator(),
			shell.Act("New conversation", common.NewConversation, shell.Ctrl(fyne.KeyN)),
			shell.Act("New terminal", common.NewTerminal, shell.CtrlShift(fyne.KeyT)),
			shell.Separator(),
		}, common.AppActions()),
		shell.NewMenu("Edit", []*shell.Action{
			shell.Act("Copy", r.CopySelection, shell.CtrlShift(fyne.KeyC)).When(r.HasSelection),
			shell.Act("Copy the whole diff", p.copyAll),
			shell.Separator(),
			shell.Act("Select all", r.SelectAll, shell.CtrlShift(fyne.KeyA)),
			shell.Act("Close find, clear selection, or go back", p.escape, shell.Bare(fyne.KeyEscape)),
		}),
		r.FindMenu(common, false),
		common.ViewMenu(),
		shell.NewMenu("Go", common.ListActions(), []*shell.Action{
			shell.Act("Previous file", func() { r.StepPrompt(-1) }, shell.Alt(fyne.KeyUp)),
			shell.Act("Next file", func() { r.StepPrompt(1) }, shell.Alt(fyne.KeyDown)),
		}, r.PageActions("End")),
		common.HelpMenu(),
	}
}

// Reader returns the view of the diff.
func (p *Pane) Reader() *reader.Reader { return p.reader }

// Content implements [shell.Pane].
func (p *Pane) Content() fyne.CanvasObject { return p.content }

// Title implements [shell.Pane].
func (p *Pane) Title() string { return "Changes of " + strings.ToLower(nameOf(p.turn)) }

// Home implements [shell.Pane].
func (p *Pane) Home() fyne.Focusable { return p.reader.View }

// TypingTarget implements [shell.Pane].
func (p *Pane) TypingTarget() fyne.Focusable { return p.reader.TypingTarget(p.Home()) }

// Drop does nothing, since a diff takes no files.
func (*Pane) Drop([]fyne.URI) {}

// LinesAdded implements [shell.Pane].
func (p *Pane) LinesAdded() int { return p.reader.LinesAdded() }

// Update implements [shell.Pane].
func (p *Pane) Update() { p.reader.Update() }

// Draw implements [shell.Pane].
func (p *Pane) Draw() {
	state := p.subject.State()
	p.header.Set(p.Title(), p.diff.Totals+" · "+state.Title())
	if widgets.SetVisible(p.undo, p.diff.CanUndo) {
		p.status.Refresh()
	}
	keys := widgets.Quiet(shell.Ctrl(fyne.KeyF).String() + " finds, " + shell.Alt(fyne.KeyDown).String() + " goes to the next file, Escape goes back")
	if state.Waiting {
		keys = widgets.Run{Text: "The agent is waiting for you in the conversation", Color: widgets.ColorWaiting}
	}
	p.status.Set(keys, p.reader.Aside(), "")
	p.reader.Draw()
}
