package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A candidatePicker lists the models of the agents that are ready, as each becomes known.
type candidatePicker struct {
	*shell.Picker
	pane *Pane
	// finish makes a Pick of a candidate do something, and note says what.
	finish func(client.Candidate, shell.Pick) shell.Pick
	note   func() string
}

func (c *candidatePicker) open(title string) {
	p := c.pane
	c.Picker = p.services.Dialogs.NewPicker(title, "An agent or a model")
	c.Query.OnChanged = func(string) {
		picks, summary := c.picks()
		c.SetPicks(picks, summary, false)
	}
	p.agents.onExamined = c.renew
	c.SetOnClosed(func() { p.agents.onExamined = nil })
	c.Query.OnChanged("")
}

func (c *candidatePicker) renew() { c.RenewPicks(c.picks()) }

func (c *candidatePicker) picks() (picks []shell.Pick, summary widgets.Run) {
	summary = widgets.Quiet(c.note())
	for _, offer := range c.pane.agents.installable() {
		found := c.pane.agents.examine(offer.Options.Agent)
		if !found.done {
			summary = widgets.Quiet("Asking " + offer.Title + " for its models…")
		}
		if !found.Ready {
			continue
		}
		add := func(model, name string) {
			if shell.HasWords(offer.Title+" "+name, c.Query.Text) {
				pick := shell.Pick{Key: offer.Options.Agent + " " + model, Title: []widgets.Run{widgets.Plain(offer.Title), widgets.Quiet("   " + name)}}
				picks = append(picks, c.finish(client.Candidate{Agent: offer.Options.Agent, Model: model}, pick))
			}
		}
		add("", "its default model")
		for _, model := range found.Listed() {
			add(model.ID, cmp.Or(client.NameFrom(model.Name), model.ID))
		}
	}
	return picks, summary
}

// offerHandOver asks which agent is to go on with the conversation.
func (p *Pane) offerHandOver() {
	(&candidatePicker{
		pane: p,
		note: func() string { return "It goes on in a new branch, and gets the first request and the latest turns." },
		finish: func(to client.Candidate, pick shell.Pick) shell.Pick {
			pick.Choose = func() { p.handOver(to) }
			return pick
		},
	}).open("Continue with")
}

func (p *Pane) handOver(to client.Candidate) {
	from := p.conversation
	doc := from.Draft()
	p.services.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		id, err := c.HandOver(ctx, from.ID(), to)
		if id == "" {
			return func() { p.services.Dialogs.Complain("The conversation was not handed over", err) }
		}
		moved := copyDraft(c, doc, from.ID(), id) == nil // if not, it stays where it is
		row, _ := c.Get(id)                              // opening it reports a failure
		row.ID = id
		return func() {
			if moved {
				takeFromDraft(from, doc)
			}
			p.links.GoTo(row)
			p.services.Dialogs.Complain("The comments were not handed over", err)
		}
	})
}

func promptOf(c *client.Client, id string, doc draft.Document) (client.Prompt, error) {
	prompt := client.Prompt{Text: doc.Text()}
	for _, name := range doc.Images() {
		image, err := c.Image(id, name)
		if err != nil {
			return prompt, err
		}
		prompt.Images = append(prompt.Images, image)
	}
	return prompt, nil
}

func copyDraft(c *client.Client, doc draft.Document, from, to string) error {
	prompt, err := promptOf(c, from, doc)
	for _, image := range prompt.Images {
		err = errors.Join(err, c.AddImage(to, image))
	}
	if err != nil {
		return err
	}
	return c.SaveDraft(to, doc.Stored(client.NewID()))
}

// takeFromDraft leaves what has been typed since.
func takeFromDraft(c *conversation.Conversation, doc draft.Document) {
	if rest, found := c.Draft().CutPrefix(doc); found {
		c.SetDraft(rest)
	}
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
