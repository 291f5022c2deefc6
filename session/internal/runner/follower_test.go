package runner

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/item"
	"turnview/session/store"
)

// randomEvents returns a reply in which every call ends.
func randomEvents(random *rand.Rand) (events []agent.Event) {
	var running []string
	endCall := func() {
		events = append(events, agent.Event{Kind: agent.ToolEnded, Item: running[0], Text: "result", Failed: random.IntN(3) == 0})
		running = running[1:]
	}
	for n := range random.IntN(30) {
		text := fmt.Sprint("語", n, " ")
		switch choice := random.IntN(9); {
		case choice == 0:
			running = append(running, text)
			events = append(events, agent.Event{Kind: agent.ToolStarted, Item: text, Tool: "bash", Text: text})
		case choice == 1 && len(running) > 0:
			events = append(events, agent.Event{Kind: agent.ToolOutput, Item: running[0], Text: text, Replace: random.IntN(2) == 0})
		case choice == 2 && len(running) > 0:
			endCall()
		default:
			kinds := []agent.Kind{agent.Answer, agent.Answer, agent.Answer, agent.Thinking, agent.Thinking, agent.Notice, agent.Planned}
			events = append(events, agent.Event{Kind: kinds[random.IntN(len(kinds))], Text: text})
		}
	}
	for len(running) > 0 {
		endCall()
	}
	return events
}

// A screen keeps what a Follower shows, and fails the test if that comes out of order.
type screen struct {
	t       *testing.T
	turns   [][]item.Item
	running *item.List
}

func (s *screen) show(u engine.Update) error {
	switch {
	case u.Start != nil:
		if s.running != nil || u.Start.Turn != len(s.turns)+1 {
			s.t.Fatalf("turn %d starts after %d have ended", u.Start.Turn, len(s.turns))
		}
		s.running = &item.List{}
		for i, it := range u.Start.Items {
			s.running.Apply(item.Change{Position: i + 1, Item: it})
		}
	case u.Change != nil:
		s.running.Apply(*u.Change)
	case u.End != nil:
		s.turns = append(s.turns, s.running.Items())
		s.running = nil
	}
	return nil
}

// The guest falls behind and gets a snapshot at random moments, within a turn and across turns.
func TestAFollowerShowsNoGapAndNoRepeat(t *testing.T) {
	s, err := store.InMemory()
	testkit.Check(t, err)
	defer func() { _ = s.Close() }()
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 13))
		id, err := s.Create("", "", store.Choices{})
		testkit.Check(t, err)
		writer, err := s.Hold(t.Context(), id, "a test")
		testkit.Check(t, err)
		shown := &screen{t: t}
		follower := &Follower{Store: s, Conversation: id, Next: 1, Show: shown.show}
		behind := true
		deliver := func(live, snapshot engine.Update) {
			wasBehind := behind
			behind = behind != (random.IntN(8) == 0)
			if !behind && wasBehind {
				testkit.Check(t, follower.Take(snapshot))
			} else if !behind {
				testkit.Check(t, follower.Take(live))
			}
		}

		var want [][]item.Item
		for number := 1; number <= 4; number++ {
			recorder, err := writer.Accept(store.Prompt{Text: "prompt"})
			testkit.Check(t, err)
			var list item.List
			snapshot := func() engine.Update { return engine.Update{Start: &engine.Start{Turn: number, Items: list.Items()}} }
			deliver(snapshot(), snapshot())
			for _, event := range randomEvents(random) {
				change, err := recorder.Record(event)
				testkit.Check(t, err)
				list.Apply(*change)
				deliver(engine.Update{Change: change}, snapshot())
			}
			testkit.Check(t, recorder.Finish(store.Completed, "", false))
			deliver(engine.Update{End: &engine.End{Turn: number}}, engine.Update{Status: &control.Status{Type: control.Ready, Turn: number + 1}})
			want = append(want, list.Items())
		}
		testkit.Check(t, writer.Close())
		testkit.Check(t, follower.Finish())
		if !reflect.DeepEqual(shown.turns, want) {
			t.Fatalf("with the seed %d the turns are\n%+v\nand were shown as\n%+v", seed, want, shown.turns)
		}
	}
}
