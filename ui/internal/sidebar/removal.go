package sidebar

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

// ToggleArchived puts a conversation away with its worktree, or brings them back.
func (s *Sidebar) ToggleArchived(id string) {
	c, stored := s.Stored(id)
	switch {
	case !stored:
	case c.Archived:
		s.change(func(ctx context.Context, c *client.Client) error { return c.Restore(ctx, id) }, func(err error) {
			s.services.Dialogs.Complain("The conversation was not brought back", err)
		})
	default:
		s.archive(id, client.Consent{})
	}
}

func (s *Sidebar) archive(id string, consent client.Consent) {
	s.change(func(ctx context.Context, c *client.Client) error { return c.Archive(ctx, id, consent) }, func(err error) {
		unsaved, asks := errors.AsType[client.Unsaved](err)
		switch {
		case err == nil:
			s.links.Leave(id)
		case !asks:
			s.services.Dialogs.Tell("The conversation was not archived", words.Sentence(err.Error())+".")
		default:
			text := "These were made or edited in the worktree, and git ignores them:\n\n" + client.Names(unsaved.Names) + "\n\nIf you keep them, they take up room, and come back with the worktree."
			s.services.Dialogs.Offer("Keep the ignored files?", shell.ScrollingText(text),
				shell.Labelled{Label: "Cancel"},
				shell.Labelled{Label: "Discard them", Run: func() { s.archive(id, client.Consent{Discard: unsaved.Names}) }},
				shell.Labelled{Label: "Keep them", Run: func() { s.archive(id, client.Consent{Keep: true}) }})
		}
	})
}

// AskToDelete deletes a conversation if the person confirms it.
func (s *Sidebar) AskToDelete(id string) {
	c, stored := s.Stored(id)
	open, _ := s.live.open(id)
	text := "“" + client.Shorten(cmp.Or(c.Name, conversation.Unnamed), 60) + "”, with its " + words.Plural(c.Turns, "turn") + " and any unsent prompt, goes for good. " +
		"Your project's files, and any session that it was imported from, stay."
	busy := open.Busy || c.Last == client.Running
	switch {
	case open.Trial:
		text = "This trial conversation goes for good."
	case !stored:
		return
	case c.Worktree.Branch != "" && busy:
		s.services.Dialogs.Tell(notDeleted, "A turn is running in its worktree. Wait for its end, or cancel it.")
		return
	case c.Worktree.Branch != "":
		text += " Its worktree goes too, unless a fork has that. Any work there that " + c.Worktree.Base + " lacks is kept on a branch."
	}
	if busy {
		text += " The running turn is cancelled."
	}
	title := "Delete this conversation?"
	if count := s.CountBranches(c.Tree); count > 1 {
		title = "Delete this branch?"
		text += fmt.Sprintf(" It is one of %d branches, and the others stay.", count)
	}
	s.services.Dialogs.Confirm(shell.Confirmation{
		Title: title, Yes: "Delete", No: "Keep it", Text: text, Then: func() { s.delete(id, open.Trial, client.Consent{}) },
	})
}

const notDeleted = "The conversation was not deleted"

func (s *Sidebar) delete(id string, trial bool, consent client.Consent) {
	if c, _ := s.Stored(id); c.Worktree.Branch == "" {
		s.deleteRecord(id, trial, "")
		return
	}
	// The conversation stays on view, with its terminal, for as long as its worktree may refuse.
	var kept string
	s.change(func(ctx context.Context, c *client.Client) (err error) {
		kept, err = c.RemoveWorktree(ctx, id, consent)
		return err
	}, func(err error) {
		unsaved, asks := errors.AsType[client.Unsaved](err)
		switch {
		case err == nil:
			s.deleteRecord(id, false, kept)
		case !asks:
			s.services.Dialogs.Tell(notDeleted, words.Sentence(err.Error())+".")
		default:
			s.services.Dialogs.Confirm(shell.Confirmation{
				Title: "Delete these files too?", Yes: "Delete them", No: "Keep everything", Cautious: true,
				Content: shell.ScrollingText("The worktree has these, and git has no copy of them:\n\n" + client.Names(unsaved.Names)),
				Then:    func() { s.delete(id, false, client.Consent{Discard: unsaved.Names}) },
			})
		}
	})
}

// deleteRecord tells where a worktree's work is kept, unless that is empty.
func (s *Sidebar) deleteRecord(id string, trial bool, kept string) {
	s.links.Leave(id)
	closed := s.links.Close(id)
	if trial {
		return
	}
	s.change(func(ctx context.Context, c *client.Client) error {
		if closed != nil {
			<-closed
		}
		return c.Delete(ctx, id)
	}, func(err error) {
		s.services.Dialogs.Complain(notDeleted, err)
		if err != nil {
			return
		}
		s.links.Leave(id) // it may have been opened again meanwhile
		if kept != "" {
			s.services.Dialogs.Tell("The conversation is deleted", kept)
		}
	})
}
