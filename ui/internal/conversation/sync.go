package conversation

import (
	"errors"
	"strings"

	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
	"turnview/session/store"
)

// Sync takes up what other processes have stored. It waits for the disk, so it is not for the UI thread.
func (c *Conversation) Sync() {
	if !c.Stored() {
		return
	}
	c.syncing.Lock()
	defer c.syncing.Unlock()
	c.mu.Lock()
	connections, offline, known := c.connections, c.link == nil, c.state.Unfinished
	c.mu.Unlock()
	stored, err := c.config.Store.Get(c.config.ID)
	if err != nil {
		return // the window's list reports it
	}
	obstacle, unfinished := session.Obstacle(stored), c.unfinished(stored, known)
	c.change(func() {
		// While we are or were connected, the holder that was read is our own child.
		if offline && connections == c.connections {
			c.adopt(stored)
		}
		c.useChoices(stored.Choices)
		c.noteObstacle(obstacle)
		if c.state.Unfinished = nil; !c.running && stored.Turns >= c.ended {
			c.state.Unfinished = unfinished
		}
	})
}

func (c *Conversation) adopt(stored store.Conversation) {
	c.state.Holder, c.state.BusyElsewhere = stored.Holder, stored.Last == store.Running
	if c.ended = stored.Turns; c.state.BusyElsewhere {
		c.ended--
	}
	c.state.Turn, c.state.Usage, c.state.Model = c.ended+1, control.Usage(stored.Usage), stored.LastModel
	if stored.Edition != c.edition {
		c.edition = stored.Edition
		c.redraw()
	}
	c.fill(c.shown)
}

// redraw replaces the sheet by one from the store, at the same place.
func (c *Conversation) redraw() {
	var place history.Place
	if c.next != nil {
		place = history.Place(c.desk.place)
	} else if !c.shown.Following() {
		place = c.shown.Top()
	}
	c.open(place.Turn, place)
}

func (c *Conversation) noteObstacle(obstacle error) {
	if c.state.Obstacle = ""; c.barred != nil {
		obstacle = errors.New("nothing can be sent while the store is damaged")
	}
	lost, isLost := errors.AsType[session.Lost](obstacle)
	if c.state.Lost, c.state.FolderGone = isLost, lost.Folder; obstacle != nil {
		c.state.Obstacle = Sentence(obstacle.Error())
	}
}

// An Unfinished is a last turn that failed or was interrupted.
type Unfinished struct {
	Turn    int
	Outcome control.Outcome
	// Tools counts the tool calls that had begun.
	Tools int
	// Prompt is the turn's, and Continuation one that asks the model to go on with it.
	Prompt, Continuation string
	// Images are the Prompt's, and Unseen is whether the Continuation needs them too.
	Images []string
	Unseen bool
}

// quotedAnswer is how many characters of a cut answer remind the model, which has not kept it.
const quotedAnswer = 400

func (c *Conversation) unfinished(stored store.Conversation, known *Unfinished) *Unfinished {
	if stored.Last != store.Failed && stored.Last != store.Interrupted {
		return nil
	} else if known != nil && known.Turn == stored.Turns {
		return known
	}
	turn, err := c.config.Store.Turn(stored.ID, stored.Turns)
	if err != nil {
		return nil
	}
	u := &Unfinished{Turn: turn.Number, Outcome: control.Outcome(turn.Status), Prompt: turn.Prompt, Images: turn.Images(), Unseen: turn.Delivery != store.Received}
	var cut []rune
	for _, item := range turn.Items {
		if item.Kind == store.Changes {
			continue
		} else if cut = nil; item.Kind == store.Tool {
			u.Tools++
		} else if item.Kind == store.Answer {
			cut = []rune(strings.ToValidUTF8(item.Text[max(len(item.Text)-4*quotedAnswer, 0):], ""))
		}
	}
	u.Continuation = "The last turn was cut off. Continue from where it stopped."
	switch {
	case turn.Delivery == store.Unsent:
		u.Continuation = turn.Prompt
	case turn.Delivery == store.Handed:
		u.Continuation += " My request was:\n\n" + turn.Prompt
	case len(cut) > 0:
		u.Continuation += " Your answer ended with:\n\n" + string(cut[max(len(cut)-quotedAnswer, 0):])
	}
	return u
}

// Prompt returns the prompt of a stored turn.
func (c *Conversation) Prompt(number int) (store.Form, error) {
	turn, err := c.config.Store.Turn(c.config.ID, number)
	return store.Form{Typed: turn.Prompt, Images: turn.Images()}, err
}
