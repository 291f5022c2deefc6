package transcript

import (
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

func tool(kind agent.Kind, item, text string) agent.Event {
	return agent.Event{Kind: kind, Item: item, Tool: "bash", Text: text}
}

func TestBlocksOfATurn(t *testing.T) {
	s := newScreen(80, Start{Prompt: "*as typed*"})
	nine := strings.Repeat("out\n", 9)
	testkit.Check(t, s.play(control.Cancelled,
		agent.Event{Kind: agent.Thinking, Text: "**Plan**\n\nlook"},
		agent.Event{Kind: agent.Answer, Text: "\n\n"},
		tool(agent.ToolStarted, "a", "ls\n-l"),
		tool(agent.ToolStarted, "b", ""),
		agent.Event{Kind: agent.ToolStarted, Item: "c", Tool: "edit", Text: "f.go"},
		tool(agent.ToolStarted, "d", "false"),
		tool(agent.ToolOutput, "a", "ou"),
		tool(agent.ToolOutput, "b", "gone\n"),
		agent.Event{Kind: agent.ToolOutput, Item: "b", Text: "live", Replace: true},
		tool(agent.ToolEnded, "a", nine),
		agent.Event{Kind: agent.ToolEnded, Item: "c", Text: "--- a\n+++ b\n@@ -1 +1 @@\n-old\n+new\n", Diff: true},
		agent.Event{Kind: agent.ToolEnded, Item: "d", Text: "exit 1", Failed: true},
		agent.Event{Kind: agent.Answer, Text: "cut sh"},
	))
	want := "\nYou · 10:41\n*as typed*\n\nThinking\nPlan\n\nlook\n\nRan ls\n-l\n" + nine + "\nUsed bash\nlive\nNot finished\n\n" +
		"Edited f.go\n@@ -1 +1 @@\n-old\n+new\n\nRan false\nexit 1\n\ncut sh\n\n■ Cancelled after 1 min 2 s\n" + forgottenNote
	if got := s.history.Text(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := []Role{Prompt, Thinking, Tool, Cancelled, Tool, Error, Cancelled, Cancelled}; !slices.Equal(s.roles(), want) {
		t.Errorf("roles = %v", s.roles())
	}
	if thinking, long := s.blocks[1].fold, s.blocks[2].fold; thinking.From != 2 || thinking.Summary != "Plan look" ||
		long != (control.Fold{From: 2, To: 12}) || s.blocks[5].fold != (control.Fold{From: 2, To: 2}) || s.blocks[4].label != " +1 −1" {
		t.Errorf("folds: %+v and %+v", thinking, long)
	}
	if s.styleOf(t, "-old").Foreground != rich.Red || s.styleOf(t, "+new").Foreground != rich.Green || !s.styleOf(t, "look").Faint {
		t.Error("the diff is not coloured, or the thinking not faint")
	}
}

func TestLongPromptFolds(t *testing.T) {
	s := newScreen(80, Start{Prompt: strings.Repeat("line\n", 99) + "last"})
	testkit.Check(t, s.play(control.Completed))
	if got := s.blocks[0].fold; got != (control.Fold{From: 12, To: 102, Summary: "… and 90 lines"}) {
		t.Errorf("fold = %+v", got)
	}
}

func TestToolColoursBecomeStylesAndOtherEscapesStayInert(t *testing.T) {
	const output = "\x1b[1;31mA\x1b[22;104mB\x1b[0m\x1b[KC\x1b[38;5;200;4mD\x1b[48;2;1;2;3;24;39mE\x1b[m\x1b[38:2::4:5:6mF\x1b[0;58;5;1mG\r\n" +
		"\x1b[2J\x1b[6n\x1b]52;c;aGk=\a\u009b\x1b]\x1b[1"
	for _, pieces := range [][]string{{output}, strings.Split(output, "")} {
		s := newScreen(200, Start{Prompt: "hi"})
		events := []agent.Event{tool(agent.ToolStarted, "a", "")}
		for _, piece := range pieces {
			events = append(events, tool(agent.ToolOutput, "a", piece))
		}
		testkit.Check(t, s.play(control.Completed, append(events, tool(agent.ToolEnded, "a", output))...))
		if got := s.bodyText(); got != "Used bash\nABCDEFG\n<U+001B>[2J<U+001B>[6n<U+001B>]52;c;aGk=<U+0007><U+009B><U+001B>]<U+001B>[1" {
			t.Errorf("shown as %q", got)
		}
		for text, want := range map[string]protocol.Style{
			"A": {Bold: true, Foreground: rich.Red}, "B": {Foreground: rich.Red, Background: protocol.Palette(12)}, "C": rich.Quiet,
			"D": {Foreground: protocol.Palette(200), Underline: true}, "E": {Background: protocol.RGB(1, 2, 3)},
			"F": {Foreground: protocol.RGB(4, 5, 6)}, "G": rich.Quiet,
		} {
			if got := s.styleOf(t, text); got != want {
				t.Errorf("%s has the style %+v, want %+v", text, got, want)
			}
		}
	}
}

func FuzzToolOutput(f *testing.F) {
	f.Add("\x1b[38;5mA\r\x1b[48:2mB\n\x1b[")
	f.Fuzz(func(t *testing.T, output string) {
		var whole, streamed rich.Piece
		var atOnce, byRune terminalText
		whole.Append(atOnce.write(output))
		for _, piece := range strings.Split(output, "") {
			streamed.Append(byRune.write(piece))
		}
		whole.Append(atOnce.end())
		streamed.Append(byRune.end())
		if kept, rest := difference(whole.Lines, streamed.Lines); kept != extentOf(whole).scalars || protocol.Lines(rest...).Len() > 0 {
			t.Errorf("whole %v, streamed %v", whole, streamed)
		}
	})
}

func TestClip(t *testing.T) {
	for text, want := range map[string]string{
		"12345678":  "12345678",
		"123456789": "1234\n[… 1 bytes left out …]\n6789",
		"語語語語語":     "語\n[… 9 bytes left out …]\n語",
	} {
		if got := Clip(text, 8); got != want {
			t.Errorf("Clip(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestATurnOfAnotherDayShowsItsDate(t *testing.T) {
	at := time.Date(2026, 3, 2, 9, 5, 0, 0, time.UTC)
	for now, want := range map[time.Time]string{at.Add(time.Hour): "09:05", at.AddDate(0, 0, 1): "2 Mar, 09:05", at.AddDate(1, 0, 0): "2 Mar 2026, 09:05"} {
		if got := formatTime(at, now); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
