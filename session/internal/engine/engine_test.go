package engine

import (
	"errors"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
)

func prompt(text string) Request {
	return Request{Type: control.Prompt, Text: text, Operation: "for " + text}
}

func queued(text string) Request {
	r := prompt(text)
	r.Queue = true
	return r
}

func say(turn agent.Turn, text string) { turn.Emit(agent.Event{Kind: agent.Answer, Text: text}) }

func hasStart(u Update) bool    { return u.Start != nil }
func hasChange(u Update) bool   { return u.Change != nil }
func hasQuestion(u Update) bool { return u.Questions != nil && len(u.Questions.Open) > 0 }

func TestAQueueIsSentOnceEachInOrder(t *testing.T) {
	s := newStage(t)
	guest := s.join(Role{})
	guest.asks(prompt("one"), control.Accepted)
	s.nextTurn()
	guest.asks(prompt("too early"), control.Refused)
	guest.asks(queued(""), control.Refused)
	for _, text := range []string{"two", "three", "two"} { // the last is a retry
		guest.asks(queued(text), control.Queued)
	}
	for _, want := range []string{"two", "three"} {
		s.results <- nil
		if turn := s.nextTurn(); turn.Prompt != want {
			t.Fatalf("the agent got %q, want %q", turn.Prompt, want)
		}
	}
	guest.asks(queued("two"), control.Repeated)
	s.results <- nil
	s.wantTurns("one:completed", "two:completed", "three:completed")
}

func TestAQueueWaitsUnlessTheTurnCompletes(t *testing.T) {
	for status, end := range map[string]func(*stage, *visitor){
		"cancelled":   func(_ *stage, guest *visitor) { guest.asks(Request{Type: control.Cancel}, "") },
		"failed":      func(s *stage, _ *visitor) { s.results <- errors.New("the model is down") },
		"interrupted": func(_ *stage, guest *visitor) { testkit.Check(t, guest.Ask(Request{Type: Interrupt})) },
	} {
		s := newStage(t)
		guest := s.join(Role{})
		guest.asks(prompt("one"), control.Accepted)
		s.nextTurn()
		guest.asks(queued("two"), control.Queued)
		end(s, guest)
		guest.until(func(u Update) bool {
			return u.Status != nil && (u.Status.Type == control.Ready || u.Status.Type == control.Failure)
		})
		s.wantTurns("one:" + status)
		if queue, err := s.store.Queue(s.id); len(queue) != 1 || !queue[0].Held {
			t.Errorf("after a turn that was %s the queue is %+v, %v", status, queue, err)
		}
		if status == "cancelled" {
			guest.asks(Request{Type: RunQueue}, "")
			s.wantTurns("one:cancelled", "two:running")
		}
	}
}

func TestTheAgentsOwnTurnIsGatedAndCancelled(t *testing.T) {
	s := newStage(t)
	guest := s.join(Role{Window: true})
	guest.asks(prompt("one"), control.Accepted)
	s.nextTurn()
	s.results <- nil
	s.begins <- struct{}{}
	if start := guest.until(hasStart).Start; !start.ByAgent || start.Turn != 2 {
		t.Errorf("start = %+v", start)
	}
	s.nextTurn().Emit(agent.Event{Kind: agent.Asked, Item: "call", Question: &agent.Question{Form: agent.RunCommand, Detail: "rm x"}})
	guest.until(hasQuestion)
	guest.asks(Request{Type: control.Cancel}, "")
	s.wantTurns("one:completed", ":cancelled")
}

func TestAQuestionWaitsAndTheFirstAnswerCounts(t *testing.T) {
	s := newStage(t)
	window := s.join(Role{Window: true})
	window.asks(prompt("one"), control.Accepted)
	turn := s.nextTurn()
	turn.Emit(agent.Event{Kind: agent.Asked, Item: "call", Question: &agent.Question{Form: agent.RunCommand, Detail: "make"}})
	window.until(hasQuestion)
	if len(s.alerts) > 0 {
		t.Error("there was an alert beside a window")
	}
	window.Leave()
	receive(t, "an alert", s.alerts)

	first, second := s.join(Role{}), s.join(Role{})
	id := first.until(hasQuestion).Questions.Open[0].ID
	first.asks(Request{Type: control.Answer, Question: id, Decision: control.Deny, Text: "no"}, "")
	second.asks(Request{Type: control.Answer, Question: id, Decision: control.Allow}, control.Declined)
	if reply := receive(t, "the reply", turn.Replies); reply.Yes || reply.Item != "call" || reply.Text != "no" || len(s.alerts) > 0 {
		t.Errorf("the agent got %+v, after %d more alerts", reply, len(s.alerts))
	}
}

func TestAGuestGetsTheWholeTurnHoweverLateOrSlow(t *testing.T) {
	s := newStage(t)
	sender, slow := s.join(Role{}), s.join(Role{})
	sender.asks(prompt("one"), control.Accepted)
	turn := s.nextTurn()
	piece := strings.Repeat("x", 1<<20)
	pieces := maxBacklog/len(piece) + 2
	for range pieces {
		say(turn, piece)
		sender.until(hasChange)
	}
	late := s.join(Role{})
	for _, guest := range []*visitor{late, slow} {
		var list item.List
		list.Apply(item.Change{Position: 1, Item: guest.until(hasStart).Start.Items[0]})
		if got := len(list.Items()[0].Text); got != pieces*len(piece) {
			t.Errorf("the snapshot has %d bytes", got)
		}
	}
	say(turn, "live")
	for _, guest := range []*visitor{late, slow} {
		if change := guest.until(hasChange).Change; change.Item.Text != "live" {
			t.Errorf("after the snapshot come %d bytes", len(change.Item.Text))
		}
	}
}

func TestARunnerEndsOnlyAfterItsTurnAndItsLastGuest(t *testing.T) {
	s := newStage(t)
	guest := s.join(Role{})
	guest.asks(prompt("one"), control.Accepted)
	turn := s.nextTurn()
	guest.asks(Request{Type: Yield}, control.Declined)
	guest.asks(Request{Type: control.Detach}, control.Detached)
	guest.Leave()
	say(turn, "to nobody")
	s.results <- nil
	testkit.Check(t, receive(t, "the engine's end", s.ended))
	s.wantTurns("one:completed")
	if _, err := s.engine.Join(Role{}); !errors.Is(err, ErrEnded) {
		t.Errorf("joining afterwards: %v", err)
	}
}

func TestACancelThatComesLateUsesUpNoQueuedPrompt(t *testing.T) {
	wantHeld := func(s *stage, guest *visitor) {
		guest.until(func(u Update) bool { return u.Status != nil && u.Status.Type == control.Ready })
		queue, err := s.store.Queue(s.id)
		if len(queue) != 2 || queue[0].Text != "two" || !queue[0].Held || !queue[1].Held {
			t.Errorf("the queue is %+v, %v", queue, err)
		}
	}
	begin := func() (*stage, *visitor) {
		s := newStage(t)
		s.ignoresCancel = true
		guest := s.join(Role{})
		guest.asks(prompt("one"), control.Accepted)
		s.nextTurn()
		guest.asks(queued("two"), control.Queued)
		guest.asks(queued("three"), control.Queued)
		return s, guest
	}

	s, guest := begin()
	guest.asks(Request{Type: control.Cancel}, "")
	s.results <- nil
	wantHeld(s, guest)
	s.wantTurns("one:completed")

	s, guest = begin()
	s.starting = make(chan struct{})
	s.results <- nil
	guest.until(hasStart)
	guest.asks(Request{Type: control.Cancel}, "")
	close(s.starting)
	wantHeld(s, guest)
	s.wantTurns("one:completed", "two:cancelled")
}

func TestATurnEndsWithTheDurationThatIsStored(t *testing.T) {
	s := newStage(t)
	guest := s.join(Role{})
	guest.asks(prompt("one"), control.Accepted)
	s.nextTurn()
	s.results <- nil
	end := guest.until(func(u Update) bool { return u.End != nil }).End
	if stored, err := s.store.Turn(s.id, 1); stored.Duration != end.Duration {
		t.Errorf("the turn took %v, and the store has %v, %v", end.Duration, stored.Duration, err)
	}
}
