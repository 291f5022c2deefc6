package transcript

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
	"turnview/session/agent"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20261225")
	os.Exit(m.Run())
}

type textBlock struct{ text []rune }

func (b *textBlock) Extend(c protocol.Content) error { return b.ReplaceSuffix(len(b.text), c) }

func (b *textBlock) ReplaceSuffix(retain int, c protocol.Content) error {
	b.text = append(b.text[:retain], []rune(c.As(protocol.TextPlain).Text)...)
	return nil
}

type textSink []*textBlock

func (s *textSink) Append(_ string, role Role, c protocol.Content) (Block, error) {
	b := &textBlock{[]rune("<" + role + ">")}
	*s = append(*s, b)
	return offsetBlock{b, len(b.text)}, b.Extend(c)
}

// offsetBlock hides the role that textSink puts first.
type offsetBlock struct {
	*textBlock
	offset int
}

func (b offsetBlock) ReplaceSuffix(retain int, c protocol.Content) error {
	return b.textBlock.ReplaceSuffix(b.offset+retain, c)
}

func render(flushing bool, events ...agent.Event) (string, error) {
	var sink textSink
	turn, err := Begin(&sink, 1, "hi")
	for _, event := range events {
		if err = errors.Join(err, turn.Add(event)); flushing {
			err = errors.Join(err, turn.Flush())
		}
	}
	err = errors.Join(err, turn.End())
	var text strings.Builder
	for _, b := range sink[1:] {
		text.WriteString(string(b.text))
	}
	return text.String(), err
}

func TestBlocksOfATurn(t *testing.T) {
	got, err := render(false,
		agent.Event{Kind: agent.Thinking, Item: "0", Text: "hmm"},
		agent.Event{Kind: agent.Answer, Item: "1", Text: "Let me "},
		agent.Event{Kind: agent.Answer, Item: "1", Text: "look."},
		agent.Event{Kind: agent.ToolStarted, Item: "a", Tool: "first", Text: `{"語":1}`},
		agent.Event{Kind: agent.ToolStarted, Item: "b", Tool: "second"},
		agent.Event{Kind: agent.ToolEnded, Item: "a", Text: "out\n"},
	)
	testkit.Check(t, err)
	want := "<thinking>\nhmm<answer>\nLet me look.<tool>\n● first\n{\"語\":1}\nout<tool>\n● second\nFailed: the turn ended before the tool did."
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStreamedEqualsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a語\r\n\t\x1b")))).Draw(t, "pieces")
		var events []agent.Event
		for _, piece := range pieces {
			events = append(events, agent.Event{Kind: agent.Answer, Text: piece})
		}
		streamed, err := render(true, events...)
		if whole, _ := render(false, agent.Event{Kind: agent.Answer, Text: strings.Join(pieces, "")}); err != nil || streamed != whole {
			t.Fatalf("streamed %q, whole %q, %v", streamed, whole, err)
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
