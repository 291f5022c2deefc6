package engine

import (
	"fmt"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/store"
)

func TestHandoverKeepsTheNewestTurns(t *testing.T) {
	s, err := store.InMemory()
	testkit.Check(t, err)
	var in store.Import
	for n := 1; n <= 30; n++ {
		in.Turns = append(in.Turns, store.Turn{Prompt: fmt.Sprintf("prompt %d.", n), Status: store.Completed, Items: []store.Item{
			{Kind: store.Thinking, Text: "private"}, {Kind: store.Tool, Text: strings.Repeat("o", 50_000)}, {Kind: store.Answer, Text: strings.Repeat("a", 10_000)},
		}})
	}
	in.Turns[28].Delivery = store.Unsent
	id, _, err := s.Import(t.Context(), in)
	testkit.Check(t, err)
	text, err := lastTurns(s, id, 30, agent.AllTurns)
	testkit.Check(t, err)
	for piece, want := range map[string]bool{"[Turns 1 to 13 are left out.]\n\n[User]\nprompt 14.": true, "prompt 30.": true, "prompt 29.": false, "private": false} {
		if strings.Contains(text, piece) != want || len(text) > handoverBytes+1000 {
			t.Errorf("%d bytes, in which %q should be: %v", len(text), piece, want)
		}
	}
}
