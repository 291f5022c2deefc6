package ui

import (
	"context"
	"encoding/json"
	"fmt"

	"fyne.io/fyne/v2"

	"turnview/session/client"
	"turnview/ui/internal/termtab"
)

// The names under which the store remembers how the window was left.
const (
	lastConversation = "conversation"
	lastSize         = "size"
)

// A start is what the window needs for its first frame.
type start struct {
	size    fyne.Size
	last    string
	list    []client.Conversation
	listErr error
	offers  []client.Setup
	// fresh has the options of a new conversation, if the Opening asks for one.
	fresh *client.Setup
}

func readStart(c *client.Client, opening Opening) (start, error) {
	s := start{size: fyne.NewSize(1160, 740), last: c.Recall(lastConversation), offers: c.Offers("")}
	_, _ = fmt.Sscan(c.Recall(lastSize), &s.size.Width, &s.size.Height) // at the first start there is none
	s.list, s.listErr = c.List()
	if opening.Conversation == nil {
		return s, nil
	}
	setup, err := c.Fit(*opening.Conversation)
	s.fresh = &setup
	return s, err
}

// restore opens a new conversation, or the one that was left on view, and any terminal in front of it.
func (w *window) restore(s start, opening Opening) {
	w.Window.Resize(s.size)
	w.sidebar.SetList(s.list)
	w.listProblem = s.listErr
	w.remembered = s.last
	_, lastExists := w.sidebar.Stored(s.last)
	switch {
	case s.fresh != nil:
		w.makeCurrent(w.begin(*s.fresh))
	case lastExists:
		w.makeCurrent(w.open(s.last))
	case len(s.list) == 0:
		w.makeCurrent(w.begin(s.offers[0]))
	default:
		w.makeCurrent(w.mostRecent(""))
	}
	if opening.Folder != "" {
		w.terminals.Open(termtab.Launch{Folder: opening.Folder, Command: opening.Command})
		return
	}
	w.show(w.chat)
	w.sidebar.OfferImportOnce()
}

// rememberCurrent has the next start show the conversation that is current now.
func (w *window) rememberCurrent() {
	current := w.conversations.Current()
	id := current.ID()
	if id == "" || id == w.remembered || !current.State().Stored {
		return
	}
	w.remembered = id
	w.remember(lastConversation, id)
	if _, listed := w.sidebar.Stored(id); !listed {
		w.watcher.lookNow()
	}
}

func (w *window) remember(name, value string) {
	w.Tasks.InOrder(func(_ context.Context, c *client.Client) func() {
		c.Remember(name, value)
		return nil
	})
}

// answerLaunch does what a second start of the program has asked for.
func (w *window) answerLaunch(request string) {
	w.Window.RequestFocus()
	var opening Opening
	if err := json.Unmarshal([]byte(request), &opening); err != nil || opening.Conversation == nil && opening.Folder == "" {
		return
	}
	w.Dialogs.MakeRoom()
	if opening.Conversation != nil {
		w.beginWith(*opening.Conversation)
	} else {
		w.terminals.Open(termtab.Launch{Folder: opening.Folder, Command: opening.Command})
	}
}
