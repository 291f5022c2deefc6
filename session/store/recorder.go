package store

import (
	"database/sql"
	"errors"
	"sync"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/item"
)

// SavePeriod is how long anything may wait to be written. With the write
// itself, that keeps the loss in a crash under a second.
const SavePeriod = 400 * time.Millisecond

// A Recorder stores a running turn. It writes from a goroutine of its own, so a slow
// disk holds nobody up. While the store is busy it keeps what it has, and tries again.
type Recorder struct {
	// Number and Started are the turn's.
	Number  int
	Started time.Time

	writer *Writer
	id     int64

	mu sync.Mutex
	// builder numbers the turn's items.
	builder item.Builder
	backlog backlog
	facts   turnFacts
	// saved is closed when the next save has been committed.
	saved chan struct{}

	// saving keeps writes in order. After err, more would leave a gap in the text.
	saving sync.Mutex
	err    error
	// duration is how long the turn had taken at the last save.
	duration time.Duration

	changed, urgent, finished, stopped chan struct{}
	failed                             chan error
}

// turnFacts is what a save writes beside the items.
type turnFacts struct {
	delivery Delivery
	model    string
	mark     Mark
	usage    *agent.Usage
	// question is the title of the question that waits. It is nil if that has not changed.
	question *string
	grants   []string
	// goal and limits are nil if they have not changed.
	goal   *Goal
	limits []agent.Limit
	times  []callTime
}

func newRecorder(w *Writer, id int64, turn Turn) *Recorder {
	r := &Recorder{
		Number:   turn.Number,
		Started:  turn.Started,
		writer:   w,
		id:       id,
		builder:  item.Builder{Count: len(turn.Items)},
		facts:    turnFacts{delivery: turn.Delivery},
		saved:    make(chan struct{}),
		changed:  make(chan struct{}, 1),
		urgent:   make(chan struct{}, 1),
		finished: make(chan struct{}),
		stopped:  make(chan struct{}),
		failed:   make(chan error, 1),
	}
	go r.keepSaving()
	return r
}

// Add is [Recorder.Record] for a caller that has no use for the result.
func (r *Recorder) Add(event agent.Event) { _, _ = r.Record(event) }

// Record takes the turn's next event, and does not wait for the disk. It returns
// the change that the event makes to the turn's items, if any, for the screen to make too.
func (r *Recorder) Record(event agent.Event) (*item.Change, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change, err := r.builder.Add(event)
	if change != nil {
		r.backlog.add(*change)
	}
	switch event.Kind {
	case agent.ModelChosen:
		r.facts.model = event.Text
	case agent.Used:
		r.facts.usage = event.Usage
	case agent.Metered:
		r.facts.limits = event.Limits
	case agent.GoalChanged:
		r.facts.goal = &Goal{event.Text, agent.GoalState(event.Item)}
		notify(r.urgent)
	case agent.Sent:
		r.facts.delivery = Received
		notify(r.urgent)
	case agent.ToolStarted:
		notify(r.urgent) // whoever resends after a crash needs to know that it ran
	}
	notify(r.changed)
	return change, err
}

// SetQuestion stores the title of the question that waits, or "" if none does.
func (r *Recorder) SetQuestion(title string) {
	r.mu.Lock()
	r.facts.question = &title
	r.mu.Unlock()
	r.SaveSoon()
}

// Grant is [Writer.Grant], but does not wait for the disk.
func (r *Recorder) Grant(key string) {
	r.mu.Lock()
	r.facts.grants = append(r.facts.grants, key)
	r.mu.Unlock()
	r.SaveSoon()
}

// SaveSoon starts a save, and returns a channel that is closed once all that has been added is committed.
func (r *Recorder) SaveSoon() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	notify(r.urgent)
	notify(r.changed)
	return r.saved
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
	r.facts.delivery = Handed
	r.mu.Unlock()
	return r.SetMark(mark)
}

// SetMark commits where the agent's record stood before the turn.
func (r *Recorder) SetMark(mark Mark) error {
	mark.Record = r.writer.store.portable(r.writer.id, mark.Record)
	r.mu.Lock()
	r.facts.mark = mark
	r.mu.Unlock()
	return r.Save()
}

// Save commits all that has been added.
func (r *Recorder) Save() error { return r.save(Running, "") }

// Delivery returns how far the prompt is known to have come.
func (r *Recorder) Delivery() Delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.facts.delivery
}

// Finish commits the rest of the turn and its end. With unsent, the agent is known not to have the prompt.
func (r *Recorder) Finish(status Status, cause string, unsent bool) error {
	close(r.finished)
	<-r.stopped
	if unsent {
		r.facts.delivery = Unsent
	}
	r.facts.question = new("")
	if r.err != nil {
		// A write this small may still find room, and says why the rest is missing.
		_ = r.writer.change(func(tx *sql.Tx) error {
			return exec(tx, "UPDATE turns SET status = ?, cause = ? WHERE id = ?", Failed, "the turn could not be saved: "+r.err.Error(), r.id)
		})
	}
	return r.save(status, cause)
}

// Duration returns how long the turn took, as Finish has stored it.
func (r *Recorder) Duration() time.Duration { return r.duration }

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
	r.duration = time.Since(r.Started).Truncate(time.Millisecond)
	if r.err != nil {
		return r.err
	}
	r.mu.Lock()
	items := itemWriter{turn: r.id, pending: r.backlog.take()}
	facts, saved := r.facts, r.saved
	r.facts.question = nil
	r.facts.grants = nil
	r.facts.goal = nil
	r.facts.limits = nil
	r.facts.times = nil
	r.saved = make(chan struct{})
	r.mu.Unlock()

	finish := func(tx *sql.Tx) error { return r.writeFacts(tx, facts, status, cause) }
	if status != Running || facts.question != nil || facts.goal != nil {
		finish = listed(finish)
	}
	r.err = r.writer.writeItems(&items, finish)
	if r.err == nil {
		close(saved)
	}
	return r.err
}

func (r *Recorder) writeFacts(tx *sql.Tx, facts turnFacts, status Status, cause string) error {
	conversation := r.writer.id
	if usage := facts.usage; usage != nil {
		err := exec(tx, "UPDATE conversations SET tokens = ?, cost = ?, context = ?, context_window = ? WHERE id = ?",
			usage.Tokens, usage.Cost, usage.Context, usage.Window, conversation)
		if err != nil {
			return err
		}
	}
	if facts.question != nil {
		if err := setQuestion(tx, conversation, *facts.question); err != nil {
			return err
		}
	}
	if err := errors.Join(setGoal(tx, conversation, facts.goal), setAllowance(tx, conversation, facts.limits), setCallTimes(tx, r.id, facts.times)); err != nil {
		return err
	}
	for _, key := range facts.grants {
		if err := grant(tx, conversation, key); err != nil {
			return err
		}
	}
	return exec(tx, "UPDATE turns SET status = ?, cause = ?, delivery = ?, model = ?, mark_record = ?, mark_lines = ?, duration = ? WHERE id = ?",
		status, cause, facts.delivery, facts.model, facts.mark.Record, facts.mark.Lines, r.duration.Milliseconds(), r.id)
}

func setQuestion(tx *sql.Tx, conversation, title string) error {
	if title == "" {
		return exec(tx, "DELETE FROM questions WHERE conversation = ?", conversation)
	}
	return exec(tx, "INSERT OR REPLACE INTO questions VALUES (?, ?)", conversation, title)
}
