package review

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"turnview/session/client"
	"turnview/ui/internal/editor"
	"turnview/ui/internal/platform"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

// Actions implements [shell.Side].
func (p *Pane) Actions() []*shell.Action {
	v := p.view
	scope := func(kind client.ScopeKind) func() { return func() { p.chooseScope(client.Scope{Kind: kind}) } }
	return slices.Concat(p.moreActions(), p.contextMenu(), []*shell.Action{
		shell.Act("Review what has changed since I last reviewed", scope(client.Unreviewed), shell.Alt(fyne.Key1)),
		shell.Act("Review this conversation", scope(client.AllTurns), shell.Alt(fyne.Key2)),
		shell.Act("Review all uncommitted work", scope(client.AllUncommitted), shell.Alt(fyne.Key3)),
		shell.Act("Review this branch against its base", scope(client.WholeBranch), shell.Alt(fyne.Key4)),
		shell.Act("Review the turn before", func() { p.stepTurn(-1) }, shell.Alt(fyne.KeyLeft)),
		shell.Act("Review the turn after", func() { p.stepTurn(1) }, shell.Alt(fyne.KeyRight)),
		shell.Act("Next match in the changes", func() { p.find.step(1) }, shell.Ctrl(fyne.KeyG)),
		shell.Act("Previous match in the changes", func() { p.find.step(-1) }, shell.CtrlShift(fyne.KeyG)),
		shell.Act("Page up in the changes", func() { v.Page(-1) }, shell.Bare(fyne.KeyPageUp)),
		shell.Act("Page down in the changes", func() { v.Page(1) }, shell.Bare(fyne.KeyPageDown)),
		shell.Act("First changed file", v.GoToStart, shell.Ctrl(fyne.KeyHome)),
		shell.Act("End of the changes", v.GoToEnd, shell.Ctrl(fyne.KeyEnd)),
		shell.Act("Select all changes", v.SelectAll, shell.CtrlShift(fyne.KeyA)),
		shell.Act("Finish the comment", p.comment.done, shell.Ctrl(fyne.KeyReturn), shell.Ctrl(fyne.KeyEnter)).When(p.comment.Visible),
		shell.Act("Leave the review for the prompt", p.escape, shell.Bare(fyne.KeyEscape)),
	})
}

// moreActions are those of the header's menu.
func (p *Pane) moreActions() []*shell.Action {
	v := p.view
	return []*shell.Action{
		shell.Act("Find in the changes…", p.find.Open, shell.Ctrl(fyne.KeyF)),
		shell.Act("Go to a changed file…", p.pickFile, shell.Ctrl(fyne.KeyP)).When(p.hasFiles),
		shell.Act("Next file", func() { v.StepFile(1) }, shell.Alt(fyne.KeyDown)),
		shell.Act("Previous file", func() { v.StepFile(-1) }, shell.Alt(fyne.KeyUp)),
		shell.Act("Next change", func() { v.StepChange(1) }, shell.Ctrl(fyne.KeyDown)),
		shell.Act("Previous change", func() { v.StepChange(-1) }, shell.Ctrl(fyne.KeyUp)),
		shell.Separator(),
		shell.Act("Fold or unfold all files", v.FoldAll),
		shell.Act("Widen or narrow the review", p.links.ToggleWide, shell.CtrlShift(fyne.KeyX)),
		shell.Act("One column, or both sides", func() { p.oneColumn = !p.oneColumn }).When(p.isWide),
		shell.Act("Read the changes again", p.Reload, shell.Bare(fyne.KeyF5)),
		shell.Separator(),
		shell.Act("Copy the whole diff", p.copyAll).When(func() bool { return p.hasFiles() && p.loading.hasRead }),
		shell.Act("Bring back the last revert…", p.offerUnrevert),
		shell.Act("Close the review", p.Close, shell.Ctrl(fyne.KeyW)),
	}
}

// contextMenu is about the place of the cursor.
func (p *Pane) contextMenu() []*shell.Action {
	v := p.view
	revert := func(wholeFile bool) func() {
		return func() {
			f, hunk, _ := v.Here()
			if wholeFile {
				hunk = 0
			}
			p.offerRevert(f, hunk)
		}
	}
	isInHunk := func() bool {
		_, hunk, _ := v.Here()
		return hunk > 0
	}
	return []*shell.Action{
		shell.Act("Copy these lines", func() { shell.Copy(v.Selection()) }, shell.CtrlShift(fyne.KeyC)).When(v.HasSelection),
		shell.Act("Find the selected text", p.findSelection, shell.Ctrl(fyne.KeyE)).When(v.HasSelection),
		shell.Act("Comment", v.Comment).When(p.hasFiles),
		shell.Act("Open in the editor", p.openInEditor, shell.Ctrl(fyne.KeyO)).When(p.hasFiles),
		shell.Separator(),
		shell.Act("Revert this hunk…", revert(false)).When(isInHunk),
		shell.Act("Revert this file…", revert(true)).When(p.hasFiles),
	}
}

func (p *Pane) hasFiles() bool { return len(p.review.Files) > 0 }

// escape closes what is open. With nothing to close it leaves the pane on view, since the prompt is often about that.
func (p *Pane) escape() {
	switch {
	case p.comment.Visible():
		p.comment.done()
	case p.find.Visible():
		p.find.close()
	case p.view.HasSelection():
		p.view.ClearSelection()
	default:
		p.links.GoToPrompt()
	}
}

func (p *Pane) findSelection() {
	if line := words.FirstLine(p.view.Selection()); line != "" {
		p.view.ClearSelection() // it would cover the match
		p.find.OpenWith(line)
	}
}

func (p *Pane) offerSelection() { platform.SetPrimary(p.view.Selection()) }

func (p *Pane) openInEditor() {
	if f, _, line := p.view.Here(); f != nil {
		p.files.Open(editor.Place{File: f.Name(), Line: line})
	}
}

// copyAll copies the diff as git has it.
func (p *Pane) copyAll() {
	var text strings.Builder
	for _, f := range p.review.Files {
		text.WriteString(f.Text)
	}
	shell.Copy(text.String())
}

func (p *Pane) pickFile() {
	var entries []shell.Entry
	for _, f := range p.review.Files {
		entries = append(entries, shell.Entry{ID: f.Path, Name: f.Path})
	}
	p.services.Dialogs.PickByName("Go to a changed file", "file", entries, func(path string) {
		p.view.GoToFile(path)
		p.services.Focus.Set(p.view)
	})
}
