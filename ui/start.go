package ui

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/termtab"
)

// firstSize is the size of the window until the person has chosen another.
var firstSize = fyne.NewSize(1160, 740)

// The names under which the store remembers how the window was left.
const (
	lastConversation = "conversation"
	lastSize         = "size"
	lastLayout       = "layout"
)

// A division is how the window was divided.
type division struct {
	shell.Sizes
	// Terminal is the id of the conversation on view, if its terminal was too.
	Terminal string `json:"terminal"`
}

// A start is what the window needs for its first frame.
type start struct {
	size         fyne.Size
	last, layout string
	list         []client.Conversation
	listErr      error
	offers       []client.Setup
	// fresh has the options of a new conversation, if the Opening asks for one.
	fresh *client.Setup
}

func readStart(c *client.Client, opening Opening) (start, error) {
	s := start{size: firstSize, last: c.Recall(lastConversation), layout: c.Recall(lastLayout), offers: c.Offers("")}
	_, _ = fmt.Sscan(c.Recall(lastSize), &s.size.Width, &s.size.Height) // at the first start there is none
	s.list, s.listErr = c.List()
	if opening.Conversation == nil || namesOnlyProject(*opening.Conversation) {
		return s, nil
	}
	setup, err := c.Fit(*opening.Conversation)
	s.fresh = &setup
	return s, err
}

// restore opens a new conversation, or the one that was left on view, and any terminal in front of it.
func (w *window) restore(s start, opening Opening) {
	w.Window.Resize(s.size)
	left := division{Sizes: w.Sizes}
	_ = json.Unmarshal([]byte(s.layout), &left) // at the first start there is none
	w.Sizes = left.Sizes
	w.dock.wanted[left.Terminal] = left.Terminal != ""
	w.sidebar.SetList(s.list)
	w.listProblem = s.listErr
	w.remembered = s.last
	last, lastExists := w.sidebar.Stored(s.last)
	switch {
	case s.fresh != nil:
		w.makeCurrent(w.begin(*s.fresh))
	case opening.Conversation != nil:
		w.newConversationIn(opening.Conversation.Project)
	case lastExists:
		w.makeCurrent(w.open(s.last))
		if last.Turns == 0 && last.Agent == w.demo { // an agent may have been installed since
			w.chat.FindAgent("")
		}
	case slices.ContainsFunc(s.list, func(c client.Conversation) bool { return !c.Archived }):
		w.makeCurrent(w.mostRecent(""))
	default:
		w.makeCurrent(w.begin(s.offers[0]))
		w.chat.FindAgent("")
	}
	if opening.Folder != "" {
		w.terminals.Open(termtab.Launch{Folder: opening.Folder, Command: opening.Command, Region: opening.Region})
		return
	}
	w.Show(w.chat)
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

func (w *window) rememberLayout() {
	now := division{Sizes: w.Sizes}
	if id := w.conversations.Current().ID(); w.dock.wanted[id] {
		now.Terminal = id
	}
	encoded, _ := json.Marshal(now) // numbers and strings cannot fail
	w.remember(lastLayout, string(encoded))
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
		w.terminals.Open(termtab.Launch{Folder: opening.Folder, Command: opening.Command, Region: opening.Region})
	}
}
