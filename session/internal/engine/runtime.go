package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/store"
)

// imageCheckTime bounds the start of a runtime that is asked about its model. The turn starts it again.
const imageCheckTime = 30 * time.Second

// A runtime is the conversation's agent session, which is nil until the first prompt.
type runtime struct {
	writer *store.Writer
	grace  time.Duration

	// agent is what session was opened with.
	agent   Agent
	session agent.Session
	// conversation is as it was at the last prompt.
	conversation store.Conversation
	// resident is what the store has been told.
	resident bool
	// early holds the notices of a start that came before its turn.
	early []agent.Event
}

// open keeps the session that it has, unless a fresh one is wanted or the choices have changed.
func (r *runtime) open(ctx context.Context, rules Rules, c store.Conversation, fresh bool) error {
	wanted, err := rules.Agent(c)
	if err != nil {
		return err
	}
	r.conversation = c
	if c.Native.Record != "" && wanted.Adapter.CheckRecord(c.Native.Record) != nil {
		fresh = true
	}
	if r.session != nil && !fresh && (reflect.DeepEqual(wanted, r.agent) || r.switchTo(ctx, wanted)) {
		return nil
	}
	if err := r.close(ctx); err != nil {
		return err
	}
	options := wanted.Options
	options.Home = r.writer.Home()
	options.Resume = c.Native
	if fresh || c.Native.Record == "" {
		options.Resume = agent.Native{ID: store.NewID()}
	}
	session, err := wanted.Adapter.Open(options)
	if err != nil {
		return err
	}
	r.agent = wanted
	r.session = session
	return nil
}

// switchTo reports whether the live runtime has taken another model, effort or mode, if that is all that differs.
func (r *runtime) switchTo(ctx context.Context, wanted Agent) bool {
	switched := r.agent
	switched.Options.Model = wanted.Options.Model
	switched.Options.Effort = wanted.Options.Effort
	switched.Options.Mode = wanted.Options.Mode
	switcher, can := r.session.(agent.Switcher)
	if !can || !r.live() || !reflect.DeepEqual(wanted, switched) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, r.grace)
	defer cancel()
	if !switcher.Switch(ctx, wanted.Options) {
		return false
	}
	r.agent = wanted
	return true
}

// checkPrompt refuses a prompt that the open agent cannot take.
func (r *runtime) checkPrompt(ctx context.Context, c store.Conversation, prompt store.Prompt, inMemory bool) error {
	if prompt.Compact && (!r.agent.CanCompact() || !c.Prompted) {
		return store.Refusal(r.agent.Title + " has nothing here that it can compact")
	}
	if checker, ok := r.agent.Adapter.(agent.TrustChecker); ok {
		if err := checker.CheckTrust(r.agent.Options); err != nil {
			return store.Refusal(err.Error())
		}
	}
	if len(prompt.Images) == 0 {
		return nil
	}
	if err := r.agent.CheckImages(inMemory); err != nil {
		return err
	}
	return r.checkModelTakesImages(ctx)
}

// CanCompact reports whether the agent can summarise the conversation under its options.
func (a Agent) CanCompact() bool {
	_, compacts := a.Adapter.(agent.Compactor)
	return compacts && !a.Options.NoRetries
}

// CheckImages says why a conversation with this agent takes no images, whatever its model.
func (a Agent) CheckImages(inMemory bool) error {
	if _, takes := a.Adapter.(agent.ImageTaker); !takes {
		return store.Refusal(a.Title + " takes no images")
	}
	if inMemory {
		return store.Refusal("a trial conversation takes no images")
	}
	return nil
}

func (r *runtime) modelTakesImages() bool {
	taker, ok := r.agent.Adapter.(agent.ImageTaker)
	return ok && taker.ModelTakesImages(r.session)
}

// checkModelTakesImages starts the runtime early, since only that knows its model. If it does not start, the turn fails as any would.
func (r *runtime) checkModelTakesImages(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, imageCheckTime)
	defer cancel()
	model := "the model"
	err := r.session.Start(ctx, agent.Turn{Emit: func(event agent.Event) {
		switch event.Kind {
		case agent.Notice, agent.ModeTaken:
			r.early = append(r.early, event)
		case agent.ModelChosen:
			model = strings.TrimSpace("the model " + event.Text)
		}
	}})
	if err == nil && !r.modelTakesImages() {
		return store.Refusal(model + " takes no images; remove them, or choose another model")
	}
	return nil
}

// start brings the runtime up and commits its session, so that any process can resume that after a crash.
func (r *runtime) start(ctx context.Context, turn agent.Turn) (store.Conversation, error) {
	for _, event := range r.early {
		turn.Emit(event)
	}
	r.early = nil
	if err := r.session.Start(ctx, turn); err != nil {
		return store.Conversation{}, err
	}
	if len(turn.Images) > 0 && !r.modelTakesImages() {
		return store.Conversation{}, errors.New("the model takes no images")
	}
	c, err := r.writer.Conversation()
	if err != nil {
		return c, err
	}
	// Naming it is also how some agents come to write an empty session.
	if err := r.session.SetName(ctx, c.Name); err != nil {
		return c, err
	}
	return c, r.saveNative(&c)
}

// saveNative stores what the agent says of its session, if that differs from c, and updates c.
func (r *runtime) saveNative(c *store.Conversation) error {
	native := r.session.Native()
	if native == c.Native {
		return nil
	}
	if c.Prompted && c.Native.ID != "" && native.Record == c.Native.Record {
		return fmt.Errorf("%s came back with the session %q in place of %q", r.agent.Title, native.ID, c.Native.ID)
	}
	c.Native = native
	return r.writer.SetNative(native)
}

func (r *runtime) live() bool { return r.session != nil && r.session.Live() }

func (r *runtime) hasJobs() bool { return r.session != nil && r.session.HasJobs() }

// A listener reads the agent between turns. Its done channel is nil if the agent cannot begin a turn.
type listener struct {
	done chan struct{}
	// stop ends the listening, and reports whether the agent has begun a turn.
	stop func() bool
}

func (r *runtime) listen(ctx context.Context) listener {
	initiator, ok := r.session.(agent.Initiator)
	if !ok || !r.live() {
		return listener{stop: func() bool { return false }}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	var began bool
	go func() {
		defer close(done)
		began = initiator.Listen(ctx)
	}()
	return listener{done: done, stop: func() bool {
		cancel()
		<-done
		return began
	}}
}

// passName gives a live runtime the stored name. Any other gets it when it starts.
func (r *runtime) passName(ctx context.Context) {
	if !r.live() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, r.grace)
	defer cancel()
	if c, err := r.writer.Conversation(); err == nil && r.session.SetName(ctx, c.Name) != nil {
		r.session.Stop(ctx)
	}
}

// storeResidency tells other processes whether a runtime is live.
func (r *runtime) storeResidency() {
	if live := r.live(); live != r.resident {
		r.resident = live
		_ = r.writer.SetResident(live) // it only tells idle from dormant
	}
}

// stop ends the runtime and keeps the session, which the next prompt resumes.
func (r *runtime) stop(ctx context.Context) {
	if r.session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, r.grace)
	defer cancel()
	r.session.Stop(ctx)
}

func (r *runtime) close(ctx context.Context) error {
	if r.session == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, r.grace)
	defer cancel()
	session := r.session
	r.session = nil
	return session.Close(ctx)
}

// PrepareOwnUI returns the command that takes a held conversation up in its agent's own UI. It starts a
// runtime for a moment, which checks the choices and makes a session of a record that is only a copy.
func PrepareOwnUI(ctx context.Context, writer *store.Writer, rules Rules, grace time.Duration) (launch agent.Launch, native agent.Native, err error) {
	r := runtime{writer: writer, grace: grace}
	defer func() { err = errors.Join(err, r.close(context.WithoutCancel(ctx))) }()
	c, err := writer.Conversation()
	if err != nil {
		return launch, native, err
	}
	if err := r.open(ctx, rules, c, false); err != nil {
		return launch, native, err
	}
	provider, ok := r.agent.Adapter.(agent.UIProvider)
	if !ok {
		return launch, native, store.Refusal(r.agent.Title + " has no UI of its own")
	}
	if _, err := r.start(ctx, agent.Turn{Emit: func(agent.Event) {}}); err != nil {
		return launch, native, err
	}
	return provider.UIFor(r.session), r.session.Native(), nil
}
