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
	told, err := newRetelling(s, id, 30, agent.AllTurns)
	testkit.Check(t, err)
	text := told.text
	for piece, want := range map[string]bool{"[User]\nprompt 1.\n[The rest of turns 1 to 13 is left out.]\n\n[User]\nprompt 14.": true, "prompt 30.": true, "prompt 29.": false, "private": false} {
		if strings.Contains(text, piece) != want || len(text) > handoverBytes+1000 {
			t.Errorf("%d bytes, in which %q should be: %v", len(text), piece, want)
		}
	}
	if account := told.account(); !strings.Contains(account, "the first request and turns 14 to 30") || !strings.Contains(account, "Left out: the rest of turns 1 to 13") {
		t.Errorf("the history says %q", account)
	}
}

func TestHandoverCutsNoMessage(t *testing.T) {
	s, err := store.InMemory()
	testkit.Check(t, err)
	long := strings.Repeat("a", handoverBytes*3/4)
	id, _, err := s.Import(t.Context(), store.Import{Turns: []store.Turn{{Prompt: "fix it", Status: store.Completed, Items: []store.Item{
		{Kind: store.Answer, Text: "early " + long},
		{Kind: store.Tool, Tool: "shell", Subject: "make", Result: store.Error, ExitStatus: 2},
		{Kind: store.Answer, Text: "late " + long},
		{Kind: store.Changes, Text: "edited\t3\t1\tmain.go\t\n"},
	}}}})
	testkit.Check(t, err)
	told, err := newRetelling(s, id, 1, agent.AllTurns)
	testkit.Check(t, err)
	want := "[User]\nfix it\n[Some of this turn is left out.]\n[Tool shell, failed with exit status 2]\nmake\n[Assistant]\nlate " + long + "\n[Files changed: edited main.go (+3 −1)]\n"
	if told.text != want || !strings.Contains(told.account(), "1 of the last turn's messages") {
		t.Errorf("told %.200q, and the history says %q", told.text, told.account())
	}
}
