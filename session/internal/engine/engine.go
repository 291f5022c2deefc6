// Package engine owns a conversation: its running turn, its queue, its open questions and
// its agent's runtime. One goroutine does all of that. It has no screen: clients send it
// requests, and it sends them updates.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/idle"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// indexTime bounds the indexing after a turn. Search still finds what is left.
const indexTime = 200 * time.Millisecond

// An Agent is an adapter with the options that a conversation's choices come to.
type Agent struct {
	Title   string
	Adapter agent.Adapter
	Options agent.Options
}

// Rules answer what depends on the person's settings and on which agents there are.
// The engine asks again for each prompt, so a change needs no new engine.
type Rules interface {
	Agent(store.Conversation) (Agent, error)
	// CheckPrompt says why a text cannot be a prompt or a steer.
	CheckPrompt(text string) error
	// Obstacle says why a conversation's session cannot be resumed. With needsFresh, a fresh session would do.
	Obstacle(store.Conversation) (needsFresh bool, err error)
	// StopsAfterEachTurn reports whether the person wants no runtime kept between turns.
	StopsAfterEachTurn() bool
}

// Limits bound an engine. They are explained in package session.
type Limits struct {
	Turns, TurnBytes      int
	TurnTime, Grace, Idle time.Duration
	InMemory              bool
}

// An Owner is the client in the engine's own process. The engine keeps to its pace, and its failure fails the turn.
type Owner interface {
	Show(Update) error
	// Sync waits until all that it was given is known to show.
	Sync() error
}

// Config says how to run an engine.
type Config struct {
	Store  *store.Store
	Rules  Rules
	Limits Limits
	// Who is how another writer is told of this one, unless it is a runner.
	Who string
	// Conversation is the id of a stored one. Without it, the first prompt makes one with Choices.
	Conversation string
	Choices      store.Choices

	// Owner is nil in a runner, which ends by itself once it has nothing to do and no guest.
	Owner Owner
	// Unattended denies whatever the agent asks.
	Unattended bool
	// OnStop, if set, is called from any goroutine when a guest asks for the turn to stop. It is for an owner that may be waiting to write.
	OnStop func()
	// Serve, if set, lets guests in once the conversation is held. The engine calls stop before it lets go.
	Serve func(e *Engine, conversation string) (stop func(), err error)
	// Log, if set, takes a line that is for whoever looks into a fault.
	Log func(line string)
	// Alert, if set, is called once for each question that waits while no window is there.
	Alert func()
}

// The reasons for an orderly end.
var (
	errQuit      = errors.New("session ended by user")
	errLastTurn  = errors.New("trial round limit reached")
	errNotNeeded = errors.New("the runner has nothing left to do")
	errYielded   = errors.New("the conversation was handed to another process")
	errTurnDone  = errors.New("the one turn of its holder is over")
)

// An Engine is the one writer of a conversation.
type Engine struct {
	config   Config
	feed     *feed
	requests chan request
	// ended is closed when no more requests are taken.
	ended       chan struct{}
	stopServing func()

	// id and writer are empty for a new conversation, until its first prompt.
	id      string
	writer  *store.Writer
	runtime runtime

	// deferred is a request that came just as the agent began a turn.
	deferred *request
	// quitBy is when the agent must be gone. It is zero until somebody has asked for the end.
	quitBy time.Time
	// rest fires when the runtime has been idle for long enough. With reload it is to stop at once.
	rest   <-chan time.Time
	reload bool
	// announcedResident is whether the clients have been told of a live runtime.
	announcedResident bool
	// leaving is set by a Leave request, until the next turn.
	leaving bool
	// once is set by RunOnce.
	once bool
	// goalActive is whether the agent will begin another turn as soon as one ends.
	goalActive bool
	// nextFiles is a snapshot for that turn. It is taken before the last one's changes are, so that none falls between the two.
	nextFiles *workspace.Tracker
	lastEnded time.Time
	// stopped is set from a cancel until the next prompt.
	stopped bool
	// asked counts the questions so far, so that no id is used twice.
	asked int
}

// A request is a Request with its sender, who is nil for the owner.
type request struct {
	Request
	from *Guest
}

// Open holds the conversation, if it is a stored one. The caller must then call Run, RunOnce or Abandon.
func Open(ctx context.Context, config Config) (*Engine, error) {
	e := &Engine{config: config, feed: newFeed(), requests: make(chan request, 1), ended: make(chan struct{}), stopServing: func() {}}
	if config.Conversation == "" {
		return e, nil
	}
	return e, e.hold(ctx, config.Conversation)
}

func (e *Engine) hold(ctx context.Context, id string) (err error) {
	var writer *store.Writer
	if e.config.Owner == nil {
		writer, err = e.config.Store.HoldAsRunner(ctx, id)
	} else {
		writer, err = e.config.Store.Hold(ctx, id, e.config.Who)
	}
	if err != nil {
		return err
	}
	if err := workspace.Recover(ctx, e.config.Store, id, true); err != nil && e.config.Log != nil {
		e.config.Log("what an earlier turn changed could not be worked out: " + err.Error())
	}
	if e.config.Serve != nil {
		stop, err := e.config.Serve(e, id)
		if err != nil {
			return errors.Join(err, writer.Close())
		}
		e.stopServing = stop
	}
	e.id = id
	e.writer = writer
	e.runtime = runtime{writer: writer, grace: e.config.Limits.Grace}
	return nil
}

// Ask hands the engine a request of the owner's.
func (e *Engine) Ask(r Request) error { return e.submit(request{Request: r}) }

func (e *Engine) submit(r request) error {
	select {
	case e.requests <- r:
		return nil
	case <-e.ended:
		return ErrEnded
	}
}

// Run takes turns until the engine ends, and returns nil if that end was orderly. A turn
// that fails ends it too. When Run returns, no runtime is left and the conversation is free.
func (e *Engine) Run(ctx context.Context) error { return e.close(ctx, e.takeTurns(ctx)) }

func (e *Engine) takeTurns(ctx context.Context) error {
	limits := e.config.Limits
	for count := 0; limits.Turns == 0 || count < limits.Turns; count++ {
		next, err := e.awaitTurn(ctx)
		if err != nil {
			return err
		}
		if _, err := e.runTurn(ctx, next); err != nil {
			return err
		}
		e.index(ctx)
		idle.TrimSoon()
		if !e.quitBy.IsZero() {
			return errQuit
		}
		e.reload = e.reload || e.config.Rules.StopsAfterEachTurn()
		e.rest = time.After(limits.Idle)
		if err := e.updateRuntime(ctx); err != nil {
			return err
		}
	}
	return errLastTurn
}

// RunOnce is Run for one prompt. The End has the turn number 0 if no turn began. What guests queue meanwhile stays queued.
func (e *Engine) RunOnce(ctx context.Context, prompt store.Prompt) (End, error) {
	e.once = true
	next, _, err := e.accept(ctx, prompt, false)
	if err != nil {
		return End{}, errors.Join(err, e.close(ctx, errTurnDone))
	}
	end, err := e.runTurn(ctx, next)
	e.runtime.passName(ctx)
	e.index(ctx)
	if !e.quitBy.IsZero() {
		err = cmp.Or(err, errQuit)
	}
	return end, e.close(ctx, cmp.Or(err, errTurnDone))
}

// Abandon ends an engine that is not going to run.
func (e *Engine) Abandon(ctx context.Context) {
	e.config.Owner = nil
	_ = e.close(ctx, errTurnDone) // it has no agent that could fail to stop
}

func (e *Engine) index(ctx context.Context) {
	if e.config.Limits.InMemory {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, indexTime)
	defer cancel()
	_ = e.config.Store.Index(ctx) // it only makes search quicker
}

func isOrderly(reason error) bool {
	for _, orderly := range []error{errQuit, errLastTurn, errNotNeeded, errYielded, errTurnDone} {
		if errors.Is(reason, orderly) {
			return true
		}
	}
	return false
}

// close lets go of the conversation only when no runtime is left, and then tells the clients why it has ended.
func (e *Engine) close(ctx context.Context, reason error) error {
	close(e.ended)
	e.stopServing()
	e.dropNextFiles()
	// After a failure the deadline is the zero time, which has passed, so the agent is killed at once.
	var deadline time.Time
	if isOrderly(reason) {
		deadline = e.startQuitting()
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := e.runtime.close(ctx)
	if e.writer != nil {
		// The next reader or writer finishes whatever cannot be written here.
		if !errors.Is(reason, errTurnDone) {
			_ = e.config.Store.HoldQueue(e.id)
		}
		_ = e.writer.Close()
	}
	if !isOrderly(reason) {
		err = errors.Join(reason, err)
	}
	if err != nil {
		e.feed.close(FailureStatus(err))
		return err
	}
	ended := control.Status{Type: control.Ended, Text: reason.Error(), Resumable: !errors.Is(reason, errQuit) && !errors.Is(reason, errLastTurn)}
	e.feed.close(ended)
	return e.showOwner(Update{Status: &ended})
}

func (e *Engine) startQuitting() time.Time {
	if e.quitBy.IsZero() {
		e.quitBy = time.Now().Add(e.config.Limits.Grace)
	}
	return e.quitBy
}

// storedID is the conversation's id, unless there is none by which it could be opened again.
func (e *Engine) storedID() string {
	if e.config.Limits.InMemory {
		return ""
	}
	return e.id
}

func (e *Engine) showOwner(u Update) error {
	if e.config.Owner == nil {
		return nil
	}
	return e.config.Owner.Show(u)
}

// publish tells every client. Only the owner can make it fail.
func (e *Engine) publish(u Update) error {
	e.feed.publish(u, nil)
	return e.showOwner(u)
}

func (e *Engine) announce(status control.Status) error { return e.publish(Update{Status: &status}) }

// tell gives an update to the sender of a request alone.
func (e *Engine) tell(to request, u Update) error {
	if to.from == nil {
		return e.showOwner(u)
	}
	e.feed.tell(to.from, u)
	return nil
}

func (e *Engine) reply(to request, status control.Status) error {
	return e.tell(to, Update{Status: &status, Reply: true})
}

// acknowledge is the reply to a request that has been carried out.
func (e *Engine) acknowledge(to request) error { return e.tell(to, Update{Reply: true}) }

func (e *Engine) decline(to request, reason string) error {
	return e.reply(to, control.Status{Type: control.Declined, Text: reason})
}

// WithDeadline is [context.WithTimeout] with a cause that names what took too long. A limit of 0 is none.
func WithDeadline(ctx context.Context, limit time.Duration, what string) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s passed its deadline of %g s", what, limit.Seconds()))
}
