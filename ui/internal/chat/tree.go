package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
	"turnview/ui/termview"
)

// The actions of the buttons over a prompt. goToBranch is followed by a colon and an id.
const editPrompt, tryAgain, goToBranch, showTree = "edit-prompt", "try-again", "branch", "tree"

func canGoBack(state conversation.State) bool {
	return hasStoredTurns(state) && !state.InTurn() && !state.BusyElsewhere
}

// A treeLookup is the conversation's branches.
type treeLookup struct {
	// key changes when they may have.
	key  string
	tree client.Tree
	// partings holds those that have been worked out, by turn, since each frame asks for them.
	partings map[int]parting
}

// A parting is the ways in which a turn has gone, of which one is the conversation's own.
type parting struct {
	ways []client.Branch
	own  int
}

func (p parting) String() string { return fmt.Sprintf("%d of %d", p.own+1, len(p.ways)) }

// neighbour returns the id of the next way, or of the one before, and goes round.
func (p parting) neighbour(direction int) string {
	return p.ways[(p.own+direction+len(p.ways))%len(p.ways)].ID
}

func (p *Pane) lookUpTree(state conversation.State) {
	if state.Tree == "" {
		return
	}
	key := fmt.Sprint(state.Tree, state.StoredTurns, state.InTurn(), p.links.CountBranches(state.Tree))
	if key == p.tree.key {
		return
	}
	lookup, id := &treeLookup{key: key, tree: p.tree.tree}, p.conversation.ID()
	p.tree = lookup
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		tree, _ := c.Tree(id) // the window reports a store that cannot be read
		return func() { lookup.tree, lookup.partings = tree, nil }
	})
}

func (p *Pane) partingAt(turn int) parting {
	t := p.tree
	if t.partings == nil {
		t.partings = map[int]parting{}
	}
	found, known := t.partings[turn]
	if !known {
		found.ways, found.own = t.tree.Alternatives(p.conversation.ID(), turn)
		t.partings[turn] = found
	}
	return found
}

func (p *Pane) promptButtons(turn int) (buttons []termview.Button) {
	if p.conversation == nil || turn == 0 {
		return nil
	}
	if canGoBack(p.state()) {
		buttons = []termview.Button{{Label: "Edit", Action: editPrompt}, {Label: "Try again", Action: tryAgain}}
	}
	if at := p.partingAt(turn); len(at.ways) > 1 {
		buttons = slices.Insert(buttons, 0,
			termview.Button{Label: "‹", Action: goToBranch + ":" + at.neighbour(-1), Strong: true},
			termview.Button{Label: at.String(), Action: showTree, Strong: true},
			termview.Button{Label: "›", Action: goToBranch + ":" + at.neighbour(1), Strong: true})
	}
	return buttons
}

// A wayBar shows that branches part after the last turn, where there is no prompt to say so.
type wayBar struct {
	*fyne.Container
	pane  *Pane
	count *widgets.Button
}

func newWayBar(p *Pane) *wayBar {
	keys := p.services.Keys
	b := &wayBar{pane: p, count: widgets.FlatButton("", nil, keys.Guarded(p.showTree))}
	step := func(icon fyne.Resource, direction int) *widgets.Button {
		return widgets.IconButton(icon, keys.Guarded(func() { p.links.OfferMove(b.parting().neighbour(direction)) }))
	}
	text := widgets.NewLine(theme.SizeNameText)
	text.Set(widgets.Quiet("Branches part here"))
	b.Container = noticeBar(text, step(theme.NavigateBackIcon(), -1), b.count, step(theme.NavigateNextIcon(), 1))
	return b
}

func (b *wayBar) parting() parting { return b.pane.partingAt(b.pane.state().StoredTurns + 1) }

// draw reports whether the layout has changed.
func (b *wayBar) draw(state conversation.State) bool {
	var relayout widgets.Relayout
	at := b.parting()
	relayout.SetVisible(b.Container, len(at.ways) > 1 && !state.InTurn())
	relayout.Note(b.count.SetText(at.String()))
	return relayout.Needed
}

// showTree lists the branches, each under the one that it has parted from.
func (p *Pane) showTree() {
	picker := p.services.Dialogs.NewPicker("Branches", "Words of a prompt")
	picker.Query.OnChanged = func(query string) {
		picks := p.branchesFrom("", 0, query)
		picker.SetPicks(picks, widgets.Quiet(fmt.Sprintf("%d of %d branches", len(picks), len(p.tree.tree))), false)
		if query == "" {
			picker.Select(slices.IndexFunc(picks, func(pick shell.Pick) bool { return pick.Key == p.conversation.ID() }))
		}
	}
	picker.Query.OnChanged("")
}

func (p *Pane) branchesFrom(parent string, depth int, query string) (picks []shell.Pick) {
	const maxDepth = 8
	for _, branch := range p.tree.tree {
		turn, from := p.tree.tree.Parted(branch.ID)
		if from.ID != parent {
			continue
		}
		var prompts []string
		for _, step := range branch.Turns[turn-1:] {
			prompts = append(prompts, step.Heading)
		}
		if shell.HasWords(strings.Join(prompts, " "), query) {
			picks = append(picks, p.branchPick(branch, strings.Repeat("      ", min(depth, maxDepth)), turn, prompts))
		}
		picks = append(picks, p.branchesFrom(branch.ID, depth+1, query)...)
	}
	return picks
}

// branchPick takes the first turn that is the branch's own, and the prompts from there on.
func (p *Pane) branchPick(branch client.Branch, indent string, turn int, prompts []string) shell.Pick {
	title, detail := "No prompt of its own", fmt.Sprintf("From turn %d · %s", turn, p.agents.titleOf(branch.Agent))
	if len(prompts) > 0 {
		title, detail = prompts[0], detail+" · "+words.Plural(len(prompts), "turn")
	}
	if len(prompts) > 1 {
		detail += " · last: " + prompts[len(prompts)-1]
	}
	pick := shell.Pick{Key: branch.ID, Title: []widgets.Run{widgets.Plain(indent + title)}, Detail: []widgets.Run{widgets.Quiet(indent + " " + detail)}}
	pick.Choose = func() { p.links.OfferMove(branch.ID) }
	if branch.ID == p.conversation.ID() {
		pick.Mark, pick.Note, pick.Choose = theme.ColorNamePrimary, "on view", func() {}
	}
	return pick
}
