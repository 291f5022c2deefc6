package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
)

func call(tool, subject string, end agent.Event) []agent.Event {
	end.Kind, end.Item = agent.ToolEnded, subject
	return []agent.Event{{Kind: agent.ToolStarted, Item: subject, Tool: tool, Text: subject}, end}
}

func say(kind agent.Kind, text string) []agent.Event {
	return []agent.Event{{Kind: kind, Item: text, Text: text}}
}

// groups lists what the turn's Blocks have been told, as “first: heading → last”.
func (s *screen) groups() (groups []string) {
	for i, b := range s.blocks {
		for _, group := range []string{b.inner, b.outer} {
			if group != "" {
				groups = append(groups, fmt.Sprint(strings.TrimPrefix(group, "turn-1-"), " → ", i+1))
			}
		}
	}
	return groups
}

func TestAFinishedTurnFoldsItsWork(t *testing.T) {
	done, bad := agent.Event{Text: "ok"}, agent.Event{Text: "no", Failed: true, ExitStatus: 1}
	for name, c := range map[string]struct {
		events []agent.Event
		want   []string
	}{
		"runs inside work": {
			slices.Concat(say(agent.Notice, "a warning"), say(agent.Answer, "I will look."), call("read", "a", done), say(agent.Thinking, "hm"), call("bash", "rg x | head", bad),
				call("edit", "a", done), call("edit", "b", bad), call("bash", "make", agent.Event{Failed: true, Cause: agent.Denied}), say(agent.Answer, "Done.")),
			[]string{"4: Read 1 file, searched once (1 failed) → 6", "3: Read 1 file, searched once, edited 1 file (2 failed) (1 denied) → 9"},
		},
		"one call":  {slices.Concat(call("bash", "make", done), say(agent.Answer, "Done.")), nil},
		"one run":   {slices.Concat(call("read", "a", done), call("bash", "cat a b", done), say(agent.Answer, "Done.")), []string{"2: Read 2 files → 3"}},
		"no work":   {slices.Concat(say(agent.Answer, "One."), say(agent.Notice, "then"), say(agent.Answer, "Two.")), nil},
		"a failure": {call("bash", "make", bad), []string{"2: Ran 1 command (1 failed) → 2"}},
		"a steer, and work after the last answer": {
			slices.Concat(call("bash", "a", done), call("mcp", "b", done), say(agent.Steered, "faster"), say(agent.Answer, "Yes."), call("bash", "c", done), call("bash", "d", done)),
			[]string{"2: Ran 1 command, made 1 other call → 3", "6: Ran 2 commands → 7"},
		},
	} {
		s := newScreen(80, Start{Prompt: "hi"})
		testkit.Check(t, s.play(control.Completed, c.events...))
		if got := s.groups(); !slices.Equal(got, c.want) {
			t.Errorf("%s: the groups are %q, want %q", name, got, c.want)
		}
	}
}

func TestACallIsALineInWords(t *testing.T) {
	for want, events := range map[string][]agent.Event{
		"Read a.go\nx|":                       call("read", "a.go", agent.Event{Text: "x"}),
		"Ran true|":                           call("bash", "true", agent.Event{Text: "(no output)"}),
		"Ran make\nno| exit 2":                call("bash", "make", agent.Event{Text: "no", Failed: true, ExitStatus: 2}),
		"Run rm x\nDenied.| denied":           call("bash", "rm x", agent.Event{Text: "Denied.", Failed: true, Cause: agent.Denied}),
		"Edit a.go\nFailed| failed":           call("edit", "a.go", agent.Event{Failed: true}),
		"Created a.go\n@@ -0,0 +1 @@\n+x| +1": call("edit", "a.go", agent.Event{Text: "--- /dev/null\n+++ a.go\n@@ -0,0 +1 @@\n+x\n", Diff: true}),
		"Used docs.find {}\ny|":               call("docs.find", "{}", agent.Event{Text: "y"}),
	} {
		s := newScreen(80, Start{Prompt: "hi"})
		testkit.Check(t, s.play(control.Completed, events...))
		if got := s.history.Blocks()[1].Text[1:] + "|" + s.blocks[1].label; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARunningCommandShowsItsLastLinesAndAFailedOneKeepsThem(t *testing.T) {
	output := strings.Repeat("line\n", 64)
	for failed, wantTo := range map[bool]int{true: 62, false: 66} {
		s := newScreen(80, Start{Prompt: "hi"})
		for _, event := range []agent.Event{tool(agent.ToolStarted, "a", "make"), tool(agent.ToolOutput, "a", output)} {
			testkit.Check(t, s.turn.Add(event))
		}
		testkit.Check(t, s.turn.Flush())
		running := s.blocks[1].fold
		testkit.Check(t, s.play(control.Completed, agent.Event{Kind: agent.ToolEnded, Item: "a", Text: output, Failed: failed}))
		if ended := s.blocks[1].fold; running.To != 62 || ended.To != wantTo {
			t.Errorf("the fold is %+v while it runs, and then %+v", running, ended)
		}
	}
}

func TestCommandsThatOnlyLook(t *testing.T) {
	for command, want := range map[string]string{
		"sed -n '1,200p' a.go":          "read [a.go]",
		"cd x && nl -ba a | head -n 20": "read [a]",
		"rg -n x 2>/dev/null | wc -l":   "search []",
		"sed -i s/a/b/ a.go":            "command []",
		"cat a >b":                      "command []",
		"cat $(rm x)":                   "command []",
		"find . -delete":                "command []",
		"ls; make":                      "command []",
		"cat 'a":                        "command []",
	} {
		if action, files := whatCommandDoes(command); fmt.Sprint(action, " ", files) != want {
			t.Errorf("%q: %s %q, want %s", command, action, files, want)
		}
	}
}
