package review

import (
	"cmp"
	"fmt"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

func (p *Pane) nameOf(scope client.Scope) string {
	switch scope.Kind {
	case client.Unreviewed:
		return "Since I last reviewed"
	case client.OneTurn:
		return fmt.Sprint("Turn ", scope.Turn)
	case client.AllTurns:
		return "This conversation"
	case client.AllUncommitted:
		return "All uncommitted work"
	default:
		return "This branch against " + cmp.Or(p.review.Base, p.state().Worktree.Base, "its base")
	}
}

func (p *Pane) emptyText() string {
	switch {
	case p.problem != nil:
		return "The changes cannot be shown. " + words.Sentence(p.problem.Error()) + "."
	case !p.loading.hasRead:
		return ""
	case p.scope.Kind == client.OneTurn:
		return fmt.Sprintf("Turn %d has no recorded changes.", p.scope.Turn)
	case p.scope.Kind == client.AllUncommitted:
		return "Everything is committed."
	case p.scope.Kind == client.WholeBranch:
		return "This branch does not differ from " + p.review.Base + "."
	default:
		return "The files have no changes from this conversation."
	}
}

// chooseScope may be called after the pane has closed, since a pop-up menu outlasts it.
func (p *Pane) chooseScope(scope client.Scope) {
	if p.subject != nil {
		p.Open(p.subject, scope, "")
	}
}

func (p *Pane) scopeActions() (actions []*shell.Action) {
	scopes := []client.Scope{{Kind: client.Unreviewed}, {Kind: client.OneTurn, Turn: p.state().StoredTurns}}
	if p.scope.Kind == client.OneTurn && p.scope != scopes[1] {
		scopes = append(scopes, p.scope)
	}
	scopes = append(scopes, client.Scope{Kind: client.AllTurns}, client.Scope{Kind: client.AllUncommitted}, client.Scope{Kind: client.WholeBranch})
	for _, scope := range scopes {
		actions = append(actions, shell.Act(p.nameOf(scope), func() { p.chooseScope(scope) }).Ticked(scope == p.scope))
	}
	return actions
}

// stepTurn shows the changes of the turn after the one on view, or before it. From any other scope it goes to the latest.
func (p *Pane) stepTurn(direction int) {
	turn := p.state().StoredTurns
	if p.scope.Kind == client.OneTurn {
		turn = min(max(p.scope.Turn+direction, 1), turn)
	}
	p.chooseScope(client.Scope{Kind: client.OneTurn, Turn: turn})
}
