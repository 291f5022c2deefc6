package chat

import (
	"context"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// folder is where the conversation's files are now, or "" if it has no project.
func (p *Pane) folder() string { return p.state().ProjectFolder }

// A branchLookup is the branches that a project's worktree could start from.
type branchLookup struct {
	project  string
	branches []string
}

func (p *Pane) lookUpBranches() {
	project := p.options().Project
	if p.branches != nil && p.branches.project == project {
		return
	}
	lookup := &branchLookup{project: project}
	p.branches = lookup
	if project == "" {
		return
	}
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		branches := c.Branches(ctx, project, true)
		return func() { lookup.branches = branches }
	})
}

func (p *Pane) canChoosePlace() bool {
	return p.canChooseFolder() && p.state().Stored && p.branches != nil && len(p.branches.branches) > 0
}

func placeLabel(w client.Worktree) string {
	if w.Name == "" {
		return "This folder"
	}
	return "New worktree from " + client.Shorten(w.Base, 28)
}

func (p *Pane) placeActions() []*shell.Action {
	return []*shell.Action{
		shell.Act("This folder", p.workInProject).When(p.canChoosePlace),
		shell.Act("New worktree", func() { p.workInWorktree("") }, worktreeKey).When(p.canChoosePlace),
		shell.Act("New worktree from a branch…", p.pickBase).When(p.canChoosePlace),
	}
}

var worktreeKey = shell.CtrlShift(fyne.KeyW)

func (p *Pane) pickPlace() {
	actions, inWorktree := p.placeActions(), p.state().Worktree.Name != ""
	actions[0].Ticked(!inWorktree)
	actions[1].Ticked(inWorktree)
	p.services.Keys.PopUpUnder(p.start.place, actions)
}

func (p *Pane) pickBase() {
	var entries []shell.Entry
	for _, branch := range p.branches.branches {
		entries = append(entries, shell.Entry{ID: branch, Name: branch})
	}
	p.services.Dialogs.PickByName("Start the worktree from", "base", entries, p.workInWorktree)
}

func (p *Pane) workInProject() {
	p.conversation.Change(func(c *client.Client, row client.Conversation) error {
		return c.ChooseWorktree(row.ID, client.Worktree{})
	}, p.complain(nothingChanged))
}

// workInWorktree takes an empty base for what the project has checked out.
func (p *Pane) workInWorktree(base string) {
	p.conversation.Change(func(c *client.Client, row client.Conversation) error {
		planned, err := c.PlanWorktree(context.Background(), row.Project, base)
		if err != nil {
			return err
		}
		return c.ChooseWorktree(row.ID, planned)
	}, p.complain("There can be no worktree"))
}

func canRestore(state conversation.State) bool {
	return state.Holder == "" && !state.InTurn() && (state.WorktreeBroken || state.Worktree.State == client.WorktreeArchived)
}

func (p *Pane) restoreWorktree() {
	p.conversation.Change(func(c *client.Client, row client.Conversation) error {
		return c.Restore(context.Background(), row.ID)
	}, p.complain("The worktree was not restored"))
}

// clashAge is how long what is known of conflicts is taken to hold, if nothing of ours has changed it.
const clashAge = time.Minute

// A clashLookup is what a conversation's worktree would conflict with.
type clashLookup struct {
	// key changes when the answer may have.
	key      string
	asked    time.Time
	warnings string
}

// FilesChanged has the pane look again at what depends on the repository.
func (p *Pane) FilesChanged() {
	p.clashes.key = ""
	p.lines.key = ""
}

func (p *Pane) lookUpClashes(state conversation.State) {
	if !state.Worktree.IsOpen() || state.InTurn() {
		p.clashes = &clashLookup{}
		return
	}
	key := fmt.Sprint(state.Turn, p.links.WorktreesKey())
	if p.clashes.key == key && time.Since(p.clashes.asked) < clashAge {
		return
	}
	lookup, id := &clashLookup{key, time.Now(), p.clashes.warnings}, p.conversation.ID()
	p.clashes = lookup
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		warnings, _ := c.Clashes(ctx, id) // a merge reports what keeps them from being known
		return func() { lookup.warnings = strings.Join(warnings, "\n") }
	})
}

func (f *form) drawClashes(relayout *widgets.Relayout) {
	warnings := f.pane.clashes.warnings
	relayout.SetVisible(f.clashes, warnings != "")
	relayout.Note(f.clashes.Set(warnings, widgets.ColorWaiting))
}
