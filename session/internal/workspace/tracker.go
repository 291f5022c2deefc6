package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/git"
	"turnview/session/internal/snapshot"
	"turnview/session/store"
)

const (
	// snapshotTime bounds the look at a project before a turn, and again after it.
	snapshotTime = 30 * time.Second
	// During a turn the project is looked at every lookPeriod, or less often if that would take more than one part in lookShare of the time.
	lookPeriod = time.Second
	lookShare  = 100
)

// A Tracker finds out what one turn does to the project's files.
type Tracker struct {
	store        *store.Store
	conversation store.Conversation
	turn         int

	began  time.Time
	before *snapshot.Snapshot
	// snapshotErr is why there is no Snapshot.
	snapshotErr error
	// stopLooking returns when the Snapshot is no longer in use in the background.
	stopLooking func()
	// running has the calls that have not ended, the oldest first.
	running []runningCall
	// cancelled is set once the agent has been asked to stop.
	cancelled bool
}

type runningCall struct {
	position int
	subject  string
	began    time.Time
	// question is the text of the approval that it waits for, if any.
	question string
}

// NewTracker returns the Tracker for one turn. The caller must call Close.
func NewTracker(s *store.Store, c store.Conversation, turn int) *Tracker {
	return &Tracker{store: s, conversation: c, turn: turn, stopLooking: func() {}}
}

func withSnapshotTime(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, snapshotTime, fmt.Errorf("looking at the files took more than %g s", snapshotTime.Seconds()))
}

func dataFolder(s *store.Store) string      { return filepath.Dir(s.Path()) }
func snapshotsFolder(s *store.Store) string { return filepath.Join(dataFolder(s), "snapshots") }

func cacheOf(s *store.Store, c store.Conversation) snapshot.Cache {
	return snapshot.CacheOf(snapshotsFolder(s), c.Project)
}

func snapshotName(conversation string, turn int) string { return fmt.Sprint(conversation, "-", turn) }

// Begin takes a snapshot, just before the agent gets the prompt. It gives up when cancelled is closed. A second call does nothing.
func (t *Tracker) Begin(ctx context.Context, cancelled <-chan struct{}) {
	c := t.conversation
	if !t.began.IsZero() || c.Project == "" {
		return
	}
	t.began = time.Now()
	_ = os.RemoveAll(releasedSnapshots(t.store, c.ID)) // they only made that version's next snapshot quick
	ctx, cancel := withSnapshotTime(ctx)
	defer cancel()
	defer untilClosed(cancelled, cancel)()
	t.before, t.snapshotErr = cacheOf(t.store, c).Take(ctx, snapshot.Request{Folder: c.Folder, Without: dataFolder(t.store), Name: snapshotName(c.ID, t.turn)})
	if t.snapshotErr == nil {
		t.keepLooking()
	} else if ctx.Err() == nil {
		t.snapshotErr = cmp.Or(git.CheckVersion(ctx), t.snapshotErr)
	}
}

// HasBegun reports whether there is anything for End to work out.
func (t *Tracker) HasBegun() bool { return !t.began.IsZero() }

// untilClosed calls cancel if a channel is closed before stop is called.
func untilClosed(closed <-chan struct{}, cancel func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		select {
		case <-closed:
			cancel()
		case <-stopped:
		}
	}()
	return func() { close(stopped) }
}

func (t *Tracker) keepLooking() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	t.stopLooking = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		for wait := lookPeriod; ; {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return
			}
			began := time.Now()
			_ = t.before.Look(ctx) // the last look reports what is wrong
			wait = max(lookPeriod, lookShare*time.Since(began))
		}
	}()
}

// Time notes when a call begins or ends, for this turn and for other conversations in the folder. The event may be as old as earliest.
func (t *Tracker) Time(recorder *store.Recorder, event agent.Event, position int, earliest time.Time) {
	switch i := slices.IndexFunc(t.running, func(c runningCall) bool { return c.position == position }); {
	case event.Kind == agent.ToolStarted:
		t.running = append(t.running, runningCall{position: position, subject: event.Text, began: earliest})
		recorder.SetCallTime(position, earliest, time.Time{})
	case event.Kind == agent.ToolEnded && i >= 0:
		call := t.running[i]
		t.running = slices.Delete(t.running, i, i+1)
		switch {
		// A call that is denied or cancelled while it waits for approval has never run.
		// One that ends by itself was running all along, so the question was about something else.
		case call.question != "" && event.Cause != "":
			recorder.SetCallTime(position, putOff(), time.Now())
		// An agent may report a call as cancelled before its processes have gone, so that call lasts until the turn's end.
		case t.cancelled && event.Cause == agent.Cancelled:
		default:
			recorder.SetCallTime(position, call.began, time.Now())
		}
	}
}

// Cancelled notes that the agent has been asked to stop.
func (t *Tracker) Cancelled() { t.cancelled = true }

// putOff returns a time that no question stays open until.
func putOff() time.Time { return time.Now().AddDate(100, 0, 0) }

// Asked puts the time of a call off until it is approved. So one that a kill or a cancel ends first has not run at all.
func (t *Tracker) Asked(recorder *store.Recorder, q agent.Question) {
	if call := t.callAbout(q); call != nil {
		call.question = textOf(q)
		recorder.SetCallTime(call.position, putOff(), time.Time{})
	}
}

// Approved starts the time of a call anew, since it did nothing while the person was asked.
func (t *Tracker) Approved(recorder *store.Recorder, q agent.Question) {
	call := t.callAbout(q)
	if i := slices.IndexFunc(t.running, func(c runningCall) bool { return c.question == textOf(q) }); i >= 0 {
		call = &t.running[i]
	}
	if call != nil {
		call.question = ""
		// With this, not even the allowance for a late report reaches back into the wait.
		call.began = time.Now().Add(reportDelay - clockGrain)
		recorder.SetCallTime(call.position, call.began, time.Time{})
	}
}

func textOf(q agent.Question) string { return q.Title + "\n" + q.Detail }

// callAbout has to guess, since agents do not say which call a question is about. It returns nil if it cannot.
func (t *Tracker) callAbout(q agent.Question) *runningCall {
	for i, call := range slices.Backward(t.running) {
		isEdit := q.Form == agent.ChangeFiles && strings.Contains(textOf(q), call.subject)
		if call.question == "" && (isEdit || call.subject == q.Detail || len(t.running) == 1) {
			return &t.running[i]
		}
	}
	return nil
}

// clockGrain is how far a file's time may be behind ours.
const clockGrain = 20 * time.Millisecond

// End sums the turn's changes up, once the agent has stopped and its calls are stored. The event has no Text if there is nothing to tell.
func (t *Tracker) End(ctx context.Context, hasJobs bool) agent.Event {
	t.stopLooking()
	r := reckoning{store: t.store, conversation: t.conversation, turn: t.turn, began: t.began, before: t.before, problem: t.snapshotErr, hasJobs: hasJobs}
	record, summary := r.sumUp(ctx)
	return agent.Event{Kind: agent.Changed, Item: record, Text: summary.String()}
}

// Close gives the snapshot up. Unless the turn's changes have been saved, it stays for [Recover].
func (t *Tracker) Close(saved bool) {
	t.stopLooking()
	switch {
	case t.before == nil:
	case saved:
		t.before.Close()
		tidy(t.store, false)
	default:
		t.before.Release()
	}
}

// Recover works out what a conversation's turns had changed when they were cut off, and ends any undo that was.
// It is cheap if there is nothing to do. Unless the caller is the holder, it leaves the turns to any that there is.
func Recover(ctx context.Context, s *store.Store, id string, isHolder bool) error {
	c, err := s.Get(id)
	if err != nil || c.Project == "" || s.CheckWritable() != nil {
		return err
	}
	for _, name := range cacheOf(s, c).Open() {
		var turn int
		if _, other := fmt.Sscanf(name, id+"-%d", &turn); other == nil && (isHolder || c.Holder == "") {
			err = errors.Join(err, recoverTurn(ctx, s, c, turn))
		}
	}
	return errors.Join(err, finishUndos(ctx, s, c))
}

func recoverTurn(ctx context.Context, s *store.Store, c store.Conversation, number int) error {
	cache, name := cacheOf(s, c), snapshotName(c.ID, number)
	// The list may have been read before another process began the turn.
	if now, err := s.Get(c.ID); err != nil || now.Holder != c.Holder {
		return err
	}
	if number > c.Turns {
		cache.Drop(name)
		return nil
	}
	turn, err := s.Turn(c.ID, number)
	if err != nil {
		return err
	}
	if turn.Delivery == store.Unsent || changesItem(turn) != nil {
		cache.Drop(name)
		return nil
	}
	agentEnded, err := s.AwaitAgent(ctx, c.ID)
	if err != nil {
		return err
	}
	before, problem := cache.Reopen(name, turn.Started)
	r := reckoning{store: s, conversation: c, turn: number, began: turn.Started, problem: problem, agentEnded: cmp.Or(agentEnded, turn.Started)}
	if problem == nil {
		r.before = before
	}
	record, summary := r.sumUp(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if text := summary.String(); text != "" {
		if err := s.AddChanges(c.ID, number, record, text); err != nil {
			return err
		}
	}
	before.Close()
	return nil
}
