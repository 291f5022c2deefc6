package sidebar

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// Menu returns what can be done with a conversation or a terminal.
func (s *Sidebar) Menu(id string) []*shell.Action {
	if actions := s.links.TerminalMenu(id); actions != nil {
		return actions
	}
	c, stored := s.Stored(id)
	act := func(label string, run func(id string)) *shell.Action { return shell.Act(label, func() { run(id) }) }
	archive := "Archive"
	if c.Archived {
		archive = "Unarchive"
	}
	pin := "Pin"
	if c.Pinned {
		pin = "Unpin"
	}
	actions := []*shell.Action{act("Rename…", s.Rename).If(stored), act(pin, s.TogglePinned).If(stored), act(archive, s.ToggleArchived).If(stored)}
	if offer := s.offerFor(c); offer.Can.OpenOwnUI {
		actions = append(actions, act("Open in "+offer.Title+"'s own UI", s.links.OpenOwnUI).If(c.Prompted && c.Last != client.Running))
	}
	return append(actions,
		act("Show all its changes", s.links.ShowChanges).If(c.Turns > 0),
		act("Commit…", s.links.Commit).If(c.Turns > 0 && c.Project != ""),
		act("Merge into…", s.links.Merge).If(c.Worktree.IsOpen()),
		act("Export as Markdown…", s.ExportMarkdown).If(stored),
		act("Export as JSON…", s.ExportJSON).If(stored),
		shell.Separator(),
		act("Delete…", s.AskToDelete))
}

// offerFor prefers an offer of the conversation's very model, which may be another agent in all but name.
func (s *Sidebar) offerFor(c client.Conversation) client.Setup {
	for _, model := range []string{c.Model, ""} {
		if i := slices.IndexFunc(s.offers, func(o client.Setup) bool { return o.Options.Agent == c.Agent && o.Options.Model == model }); i >= 0 {
			return s.offers[i]
		}
	}
	return client.Setup{}
}

// change runs work after all earlier changes, and shows its result in the list before it calls done.
func (s *Sidebar) change(work func(context.Context, *client.Client) error, done func(error)) {
	s.services.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		err := work(ctx, c)
		list, listErr := c.List() // the window's next look at the store reports a failure
		return func() {
			if listErr == nil {
				s.SetList(list)
			}
			done(err)
		}
	})
}

// Rename asks for a conversation's new name.
func (s *Sidebar) Rename(id string) {
	if c, stored := s.Stored(id); stored {
		s.askForName(id, c.Name, nil)
	}
}

// askForName asks again, with the text as it was, for as long as there is a problem.
func (s *Sidebar) askForName(id, text string, problem error) {
	entry := widgets.NewLineEntry(s.services.Keys, "Name")
	entry.SetText(text)
	note := widgets.NewCaption().Wrapped()
	note.Set("The agent gets the name too.", widgets.ColorQuietText)
	if problem != nil {
		note.Set("Not renamed: "+problem.Error()+".", theme.ColorNameError)
	}
	s.services.Dialogs.Confirm(shell.Confirmation{
		Title: "Rename conversation", Yes: "Rename", Content: widgets.TightColumn(entry, note), Then: func() { s.rename(id, entry.Text) },
	})
	s.services.Focus.Set(entry)
	entry.SelectAll()
}

func (s *Sidebar) rename(id, name string) {
	s.change(func(ctx context.Context, c *client.Client) error { return c.Rename(ctx, id, name) }, func(err error) {
		if err != nil {
			s.askForName(id, name, err)
		}
	})
}

// TogglePinned keeps a conversation at the top of the list, or lets it go.
func (s *Sidebar) TogglePinned(id string) {
	c, _ := s.Stored(id)
	s.change(func(_ context.Context, cl *client.Client) error { return cl.SetPinned(id, !c.Pinned) }, func(err error) {
		s.services.Dialogs.Complain("The conversation was not changed", err)
	})
}

// Fork copies a conversation up to a turn, and then shows the copy.
func (s *Sidebar) Fork(id string, turn int) {
	if turn == 0 {
		return
	}
	s.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		fork, err := c.Fork(ctx, id, turn)
		list, listErr := c.List()
		s.services.Tasks.Post(func() {
			s.services.Dialogs.Complain("The conversation was not forked", cmp.Or(err, listErr))
			if err == nil && listErr == nil {
				s.SetList(list)
				s.links.GoTo(fork)
			}
		})
		c.Index(ctx)
		return nil
	})
}
