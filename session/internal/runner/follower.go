package runner

import (
	"errors"
	"time"

	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/item"
	"turnview/session/store"
)

// After a holder has hung up, its lock is free within deathWait, and the store then knows its turn as interrupted.
const (
	deathWait = 2 * time.Second
	deathPoll = 10 * time.Millisecond
)

// A Follower shows a guest's updates with no gap and no repeat. A guest that falls behind gets a
// new snapshot in place of what it has missed; the Follower shows only what is new in that, and
// takes from the store whatever has ended meanwhile.
type Follower struct {
	Store        *store.Store
	Conversation string
	// Next is the first turn that has not been shown. With 0 it starts wherever the engine is.
	Next int
	Show func(engine.Update) error

	// running is the turn that has been begun and not ended, or 0. shown describes its items.
	running int
	shown   []shownItem
}

type shownItem struct {
	bytes int
	ended bool
}

// Take shows what is new in an update.
func (f *Follower) Take(u engine.Update) error {
	switch {
	case !f.hasPlaceFor(u):
		return errOutOfOrder
	case u.Start != nil && u.Start.Turn == f.running:
		return f.showNew(u.Start.Items)
	case u.Start != nil:
		if err := f.catchUp(u.Start.Turn); err != nil {
			return err
		}
		return f.start(u.Start)
	case u.Change != nil:
		f.note(*u.Change)
	case u.End != nil:
		f.running = 0
	case IsLast(u):
		if err := f.Finish(); err != nil {
			return err
		}
	case u.Status != nil && u.Status.Type == control.Ready:
		if err := f.catchUp(u.Status.Turn); err != nil {
			return err
		}
	}
	return f.Show(u)
}

var errOutOfOrder = errors.New("the process that holds the conversation has sent an update that fits no turn")

// hasPlaceFor reports whether an update names a turn or an item that can come next.
func (f *Follower) hasPlaceFor(u engine.Update) bool {
	if u.Start != nil {
		return u.Start.Turn > 0
	}
	return u.Change == nil || f.running != 0 && u.Change.Position > 0 && u.Change.Position <= len(f.shown)+1
}

// Finish shows the rest of the stored turns, once the engine has ended or died.
func (f *Follower) Finish() error {
	if f.Next == 0 {
		return nil
	}
	c, err := f.Store.Get(f.Conversation)
	for deadline := time.Now().Add(deathWait); err == nil && f.running == c.Turns && c.Last == store.Running && time.Now().Before(deadline); {
		time.Sleep(deathPoll)
		c, err = f.Store.Get(f.Conversation)
	}
	if err != nil {
		return nil // the conversation or its store has gone, and the engine's own last words say more
	}
	if c.Last == store.Running && f.running != c.Turns {
		c.Turns-- // that turn is another holder's
	}
	return f.catchUp(c.Turns + 1)
}

// catchUp shows, from the store, all that comes before a turn.
func (f *Follower) catchUp(turn int) error {
	if f.Next == 0 {
		f.Next = turn
	}
	first := f.Next
	if f.running != 0 {
		first = f.running
	}
	for number := first; number < turn; number++ {
		if err := f.showStored(number); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) showStored(number int) error {
	turn, err := f.Store.Turn(f.Conversation, number)
	if err != nil {
		return err
	}
	if turn.Status == store.Running {
		turn.Status = store.Interrupted
	}
	start, end := engine.Replay(f.Conversation, turn)
	if number == f.running {
		err = f.showNew(start.Items)
	} else {
		err = f.start(start)
	}
	if err != nil {
		return err
	}
	f.running = 0
	return f.Show(engine.Update{End: end})
}

func (f *Follower) start(start *engine.Start) error {
	f.running = start.Turn
	f.Next = start.Turn + 1
	f.shown = nil
	for i, it := range start.Items {
		f.note(item.Change{Position: i + 1, Item: it})
	}
	return f.Show(engine.Update{Start: start})
}

func (f *Follower) note(change item.Change) {
	if change.Position > len(f.shown) {
		f.shown = append(f.shown, shownItem{})
	}
	shown := &f.shown[change.Position-1]
	shown.bytes += len(change.Item.Text)
	shown.ended = change.Item.Result != ""
}

// showNew brings the running turn up to a later state of its items.
func (f *Follower) showNew(items []item.Item) error {
	for i, it := range items {
		change, differs := f.difference(i+1, it)
		if !differs {
			continue
		}
		f.note(change)
		if err := f.Show(engine.Update{Change: &change}); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) difference(position int, it item.Item) (change item.Change, differs bool) {
	change = item.Change{Position: position, Item: it}
	if position > len(f.shown) {
		return change, true
	}
	shown := f.shown[position-1]
	switch it.Kind {
	case item.Answer, item.Thinking:
		// After a crash the store may have less than was shown.
		change.Item.Text = it.Text[min(shown.bytes, len(it.Text)):]
		return change, change.Item.Text != ""
	case item.Tool, item.Plan:
		change.Replace = true
		return change, !shown.ended
	default:
		return change, false
	}
}
