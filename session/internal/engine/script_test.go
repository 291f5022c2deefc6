package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
)

// A puppet is an agent, its session and the engine's Rules in one. The test plays each turn's part itself.
type puppet struct {
	agent.Adapter
	agent.Session
	turns   chan agent.Turn
	results chan error
	begins  chan struct{}
	// starting, if set, holds a turn up before its prompt is sent.
	starting      chan struct{}
	ignoresCancel bool
}

func (p *puppet) Agent(store.Conversation) (Agent, error) {
	return Agent{Title: "Puppet", Adapter: p, Options: agent.Options{Access: agent.Ask}}, nil
}
func (*puppet) Obstacle(store.Conversation) (bool, error)   { return false, nil }
func (*puppet) StopsAfterEachTurn() bool                    { return false }
func (p *puppet) Open(agent.Options) (agent.Session, error) { return p, nil }
func (*puppet) Native() agent.Native                        { return agent.Native{ID: "puppet"} }
func (*puppet) SetName(context.Context, string) error       { return nil }
func (*puppet) Live() bool                                  { return true }
func (*puppet) HasJobs() bool                               { return false }
func (*puppet) Close(context.Context) error                 { return nil }

func (*puppet) CheckPrompt(text string) error {
	if text == "" {
		return errors.New("the prompt is empty")
	}
	return nil
}

func (p *puppet) Start(context.Context, agent.Turn) error {
	if p.starting != nil {
		<-p.starting
	}
	return nil
}

func (p *puppet) Run(ctx context.Context, turn agent.Turn) error {
	turn.Emit(agent.Event{Kind: agent.Sent})
	if p.ignoresCancel {
		turn.Cancel = nil
	}
	p.turns <- turn
	select {
	case err := <-p.results:
		return err
	case <-turn.Cancel:
		return agent.ErrCancelled
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *puppet) Follow(ctx context.Context, turn agent.Turn) error { return p.Run(ctx, turn) }

func (p *puppet) Listen(ctx context.Context) bool {
	select {
	case <-p.begins:
		return true
	case <-ctx.Done():
		return false
	}
}

// A stage is an engine as a runner has it, with no socket and no process.
type stage struct {
	*puppet
	t      *testing.T
	engine *Engine
	store  *store.Store
	id     string
	alerts chan struct{}
	ended  chan error
}

func newStage(t *testing.T) *stage {
	s, err := store.Open(testkit.TempDir(t))
	testkit.Check(t, err)
	id, err := s.Create("", "", store.Choices{Agent: "puppet"})
	testkit.Check(t, err)
	st := &stage{
		puppet: &puppet{turns: make(chan agent.Turn, 1), results: make(chan error), begins: make(chan struct{})},
		t:      t, store: s, id: id, alerts: make(chan struct{}, 8), ended: make(chan error, 1),
	}
	st.engine, err = Open(t.Context(), Config{
		Store: s, Rules: st.puppet, Who: "a test", Conversation: id,
		Limits: Limits{TurnBytes: 1 << 30, Grace: testkit.Patience, Idle: time.Hour},
		Alert:  func() { st.alerts <- struct{}{} },
	})
	testkit.Check(t, err)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		st.ended <- st.engine.Run(t.Context())
	}()
	t.Cleanup(func() {
		<-stopped
		testkit.Check(t, s.Close())
	})
	return st
}

func receive[T any](t *testing.T, what string, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(testkit.Patience):
		t.Fatal("gave up waiting for " + what)
		panic("unreachable")
	}
}

func (s *stage) nextTurn() agent.Turn {
	s.t.Helper()
	return receive(s.t, "a turn", s.turns)
}

// wantTurns takes each turn as its prompt, a colon and its status.
func (s *stage) wantTurns(want ...string) {
	s.t.Helper()
	testkit.Eventually(s.t, fmt.Sprintf("the turns %q", want), func() bool {
		var got []string
		for number := 1; ; number++ {
			turn, err := s.store.Turn(s.id, number)
			if err != nil {
				return strings.Join(got, ",") == strings.Join(want, ",")
			}
			got = append(got, turn.Prompt+":"+string(turn.Status))
		}
	})
}

type visitor struct {
	*Guest
	t      *testing.T
	unread []Update
}

func (s *stage) join(role Role) *visitor {
	guest, err := s.engine.Join(role)
	testkit.Check(s.t, err)
	return &visitor{Guest: guest, t: s.t}
}

// until passes over updates, and returns the first that fits.
func (v *visitor) until(fits func(Update) bool) Update {
	v.t.Helper()
	ctx, cancel := context.WithTimeout(v.t.Context(), testkit.Patience)
	defer cancel()
	for {
		if len(v.unread) == 0 {
			var err error
			v.unread, err = v.Next(ctx)
			testkit.Check(v.t, err)
		}
		u := v.unread[0]
		v.unread = v.unread[1:]
		if fits(u) {
			return u
		}
	}
}

// asks checks the type of the reply's status, which is empty for a plain acknowledgement.
func (v *visitor) asks(r Request, want control.StatusType) {
	v.t.Helper()
	testkit.Check(v.t, v.Ask(r))
	var got control.Status
	if status := v.until(func(u Update) bool { return u.Reply }).Status; status != nil {
		got = *status
	}
	if got.Type != want {
		v.t.Fatalf("the reply to %+v is %+v, want %q", r, got, want)
	}
}
