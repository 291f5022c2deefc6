package store

import (
	"database/sql"
	"sync"
	"time"

	"turnview/session/agent"
)

// SavePeriod is how long anything may wait to be written. With the write
// itself, that keeps the loss in a crash under a second.
const SavePeriod = 400 * time.Millisecond

// A Recorder stores a running turn. It writes from a goroutine of its own, so
// that neither a slow disk nor a slow terminal holds the other up.
type Recorder struct {
	// Number and Started are the turn's.
	Number  int
	Started time.Time

	store        *Store
	conversation string
	id           int64

	mu       sync.Mutex
	gatherer gatherer
	delivery Delivery
	model    string
	mark     Mark
	usage    *agent.Usage

	// saving keeps writes in order. After err, more would leave a gap in the text.
	saving sync.Mutex
	err    error

	changed, urgent, finished, stopped chan struct{}
	failed                             chan error
}

func newRecorder(s *Store, conversation string, id int64, turn Turn) *Recorder {
	r := &Recorder{
		Number: turn.Number, Started: turn.Started, store: s, conversation: conversation, id: id, delivery: turn.Delivery, gatherer: gatherer{items: len(turn.Items)},
		changed: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		finished: make(chan struct{}), stopped: make(chan struct{}), failed: make(chan error, 1),
	}
	go r.keepSaving()
	return r
}

// Add takes the turn's next event, and does not wait for the disk.
func (r *Recorder) Add(event agent.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch r.gatherer.add(event); event.Kind {
	case agent.ModelChosen:
		r.model = event.Text
	case agent.Used:
		r.usage = event.Usage
	case agent.Sent:
		r.delivery = Received
		notify(r.urgent)
	case agent.ToolStarted:
		notify(r.urgent) // whoever resends after a crash needs to know that it ran
	}
	notify(r.changed)
}

func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Failed gives the error if a write in the background fails.
func (r *Recorder) Failed() <-chan error { return r.failed }

// Hand commits that the agent may have the prompt from now on.
func (r *Recorder) Hand(mark Mark) error {
	r.mu.Lock()
	r.delivery, r.mark = Handed, Mark{r.store.portable(r.conversation, mark.Record), mark.Lines}
	r.mu.Unlock()
	return r.Save()
}

// Save commits all that has been added.
func (r *Recorder) Save() error { return r.save(Running, "") }

// Delivery returns how far the prompt is known to have come.
func (r *Recorder) Delivery() Delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.delivery
}

// Finish commits the rest of the turn and its end. With unsent, the agent is known not to have the prompt.
func (r *Recorder) Finish(status Status, cause string, unsent bool) error {
	close(r.finished)
	<-r.stopped
	if unsent {
		r.delivery = Unsent
	}
	if r.err != nil {
		// What has room may still say why the rest is missing.
		_ = r.store.change(func(tx *sql.Tx) error {
			return exec(tx, "UPDATE turns SET status = ?, cause = ? WHERE id = ?", Failed, "the turn could not be saved: "+r.err.Error(), r.id)
		})
	}
	return r.save(status, cause)
}

func (r *Recorder) keepSaving() {
	defer close(r.stopped)
	for {
		select {
		case <-r.changed:
		case <-r.finished:
			return
		}
		select {
		case <-time.After(SavePeriod):
		case <-r.urgent:
		case <-r.finished:
			return
		}
		if err := r.Save(); err != nil {
			r.failed <- err
			return
		}
	}
}

func (r *Recorder) save(status Status, cause string) error {
	r.saving.Lock()
	defer r.saving.Unlock()
	if r.err != nil {
		return r.err
	}
	r.mu.Lock()
	edits, delivery, model, mark, usage := r.gatherer.take(), r.delivery, r.model, r.mark, r.usage
	r.mu.Unlock()
	commit := r.store.change
	if status == Running {
		commit = r.store.write
	}
	r.err = commit(func(tx *sql.Tx) error {
		for _, e := range edits {
			if err := e.apply(tx, r.id); err != nil {
				return err
			}
		}
		if usage != nil {
			err := exec(tx, "UPDATE conversations SET tokens = ?, cost = ?, context = ?, context_window = ? WHERE id = ?",
				usage.Tokens, usage.Cost, usage.Context, usage.Window, r.conversation)
			if err != nil {
				return err
			}
		}
		return exec(tx, "UPDATE turns SET status = ?, cause = ?, delivery = ?, model = ?, mark_record = ?, mark_lines = ?, duration = ? WHERE id = ?",
			status, cause, delivery, model, mark.Record, mark.Lines, time.Since(r.Started).Milliseconds(), r.id)
	})
	return r.err
}
