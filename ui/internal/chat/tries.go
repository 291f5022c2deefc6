package chat

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

func isTry(state conversation.State) bool { return state.Contest != "" }

// A tryBar says that a conversation is one of several tries, until one has been kept.
type tryBar struct{ *fyne.Container }

func newTryBar(p *Pane) *tryBar {
	keys := p.services.Keys
	text := widgets.NewLine(theme.SizeNameText)
	text.Set(widgets.Quiet("One of several tries"))
	return &tryBar{noticeBar(text, widgets.FlatButton("Compare…", nil, keys.Guarded(p.compareTries)), widgets.FlatButton("Keep this one…", nil, keys.Guarded(p.askToKeepShown)))}
}

// draw reports whether the layout has changed.
func (b *tryBar) draw(state conversation.State) bool {
	return widgets.SetVisible(b.Container, isTry(state))
}

func (p *Pane) askToKeepShown() { p.askToKeep(p.conversation.ID(), p.state().Title()) }

func (p *Pane) askToKeep(id, name string) {
	s := p.services
	s.Dialogs.Confirm(shell.Confirmation{
		Title: "Keep this try?", Yes: "Keep it",
		Text: "“" + client.Shorten(name, 60) + "” goes on in its worktree, from which you can merge it. The others are stopped and archived, and can be brought back whole.",
		Then: func() {
			s.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
				err := c.KeepTry(ctx, id)
				row, _ := c.Get(id) // opening it reports a failure
				row.ID = id
				return func() {
					p.links.GoTo(row)
					s.Dialogs.Complain("Not every other try was archived", err)
				}
			})
		},
	})
}

func canTry(state conversation.State) bool {
	return state.Stored && state.ProjectFolder != "" && !state.InTurn() && !state.BusyElsewhere
}

// offerTries asks for the agents that are to get a turn's prompt, or with 0 the draft.
func (p *Pane) offerTries(turn int) {
	if turn == 0 && !p.hasDraft() {
		p.services.Dialogs.Tell("There is no prompt to try", "Write one first. To try an earlier one, right-click it.")
		return
	}
	var chosen []client.Candidate
	picker := &candidatePicker{pane: p}
	picker.note = func() string {
		return fmt.Sprintf("%d of up to %d chosen. Each works in a worktree of its own. %s+Enter starts them.", len(chosen), client.MaxTries, shell.CtrlName())
	}
	picker.finish = func(candidate client.Candidate, pick shell.Pick) shell.Pick {
		at := slices.Index(chosen, candidate)
		if at >= 0 {
			pick.Mark, pick.Note = theme.ColorNamePrimary, "chosen"
		}
		pick.Stays = true
		pick.Choose = func() {
			if at >= 0 {
				chosen = slices.Delete(chosen, at, at+1)
			} else if len(chosen) < client.MaxTries {
				chosen = append(chosen, candidate)
			}
			picker.renew()
			p.services.Focus.Set(picker.Query)
			picker.Query.SelectAll()
		}
		return pick
	}
	picker.open("Try with")
	picker.AddButton("Start", func() {
		if len(chosen) > 0 {
			picker.Hide()
			p.startTries(turn, chosen)
		}
	})
	picker.MakeStrong(1)
}

func (p *Pane) startTries(turn int, candidates []client.Candidate) {
	from, s := p.conversation, p.services
	doc, kept := from.Draft(), from.State().StoredTurns
	s.Remarks.SayFor("Making "+words.Plural(len(candidates), "worktree")+"…", time.Hour)
	s.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		prompt, err := promptOf(c, from.ID(), doc)
		if turn > 0 {
			kept = turn - 1
			prompt, err = c.PromptOf(from.ID(), turn)
		}
		var ids []string
		if err == nil {
			ids, err = c.TryWith(ctx, from.ID(), kept, prompt, candidates)
		}
		var first client.Conversation
		if len(ids) > 0 {
			first, _ = c.Get(ids[0]) // then the list shows them
		}
		return func() {
			s.Remarks.Drop()
			if turn == 0 && err == nil {
				takeFromDraft(from, doc)
			}
			if first.ID != "" && from == p.conversation && !s.Dialogs.IsOpen() {
				p.links.GoTo(first)
				p.compareTries()
			}
			s.Dialogs.Complain("Not every try was started", err)
		}
	})
}
