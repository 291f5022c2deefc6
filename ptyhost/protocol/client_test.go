package protocol

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"turnview/fixtures/testkit"
)

// connect returns a Client whose terminal answers with handle, and the terminal's keyboard.
func connect(t *testing.T, handle func([]byte) ([]byte, error)) (*Client, *io.PipeWriter) {
	in, keyboard := io.Pipe()
	t.Cleanup(func() { _ = keyboard.Close() })
	var encoder Encoder
	return NewClient(in, &Decoder{Ordinary: func([]byte) {}, Message: func(message []byte) {
		reply, err := handle(message)
		testkit.Check(t, err)
		if frames, err := encoder.Encode(reply); err == nil {
			_, _ = keyboard.Write(frames)
		}
	}}), keyboard
}

func openBlock(t *testing.T, d Display, content Content) (*Context, *Block) {
	client, _ := connect(t, NewEndpoint(d).Handle)
	c, err := client.Open(t.Context())
	testkit.Check(t, err)
	b, err := c.Append("b", content)
	testkit.Check(t, err)
	return c, b
}

func TestContentSurvivesTheWire(t *testing.T) {
	loud := Style{Foreground: Palette(0), Background: RGB(0, 2, 255), Bold: true, Faint: true, Italic: true, Underline: true, Strikethrough: true, Inverse: true}
	sent := []Content{
		Plain("é😀\r\n\x1b"),
		Styled(Span{"a", loud}, Span{Text: "b"}),
		Lines(Line{Spans: []Span{{"a", loud}}, Wrap: WrapChar, Continuation: []Span{{Text: "> "}}}, Line{Spans: []Span{{Text: "─"}}, Fill: true}),
		Lines(Line{}, Line{}),
		Lines(),
	}
	d := &recorder{}
	c, b := openBlock(t, d, sent[0])
	testkit.Check(t, errors.Join(b.Update(sent[1]), b.Update(sent[2]), b.Extend(sent[3]), b.ReplaceSuffix(1, sent[4]), b.Seal(), c.Close(t.Context())))
	if diff := cmp.Diff(sent, d.pieces, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestLargeContentGoesAsSeveralMessages(t *testing.T) {
	huge := strings.Repeat("語\x01", 400_000)
	bold := Style{Bold: true}
	for name, content := range map[string]Content{
		"plain":      Plain(huge),
		"styled":     Styled(Span{Text: "a"}, Span{huge, bold}),
		"long lines": Lines(Line{Spans: []Span{{huge, bold}}, Wrap: WrapChar}, Line{Spans: []Span{{Text: huge}}, Wrap: WrapChar}),
		"many lines": Lines(slices.Repeat([]Line{{Spans: []Span{{Text: "-"}}, Fill: true}, {}}, 30_000)...),
	} {
		d := &recorder{}
		c, _ := openBlock(t, d, content)
		testkit.Check(t, c.Close(t.Context()))
		var got strings.Builder
		for _, piece := range d.pieces {
			got.WriteString(piece.As(TextPlain).Text)
		}
		if len(d.pieces) < 2 || got.String() != content.As(TextPlain).Text {
			t.Errorf("%s: %d pieces with %d bytes", name, len(d.pieces), got.Len())
		}
	}
}

func TestRejectionReachesTheContext(t *testing.T) {
	c, b := openBlock(t, &recorder{}, Plain("abc"))
	testkit.Check(t, c.Sync(t.Context()))
	testkit.Check(t, b.ReplaceSuffix(3, Plain("")))
	<-c.Rejected()
	for _, err := range []error{c.Sync(t.Context()), c.Close(t.Context())} {
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != InvalidContentBoundary {
			t.Errorf("err = %v", err)
		}
	}
}

func TestNegotiation(t *testing.T) {
	for body, want := range map[string]ContentType{
		`{"outcome":"supported","optional_content_types":[]}`:                           TextPlain,
		`{"outcome":"supported","optional_content_types":["x/y","text/styled"]}`:        TextStyled,
		`{"outcome":"supported","optional_content_types":["text/styled","text/lines"]}`: TextLines,
		`{"outcome":"supported","optional_content_types":["text/plain"]}`:               "",
		`{"outcome":"supported","optional_content_types":["a","a"]}`:                    "",
		`{"outcome":"supported"}`:                               "",
		`{"outcome":"unsupported"}`:                             "",
		`{"outcome":"error","error":{"code":"internal_error"}}`: "",
	} {
		var keyboard *io.PipeWriter
		var client *Client
		client, keyboard = connect(t, func(message []byte) ([]byte, error) {
			reply := `{"version":1,"kind":"capability.response","request_id":"` + receive(message, applicationKinds).Request + `","body":` + body + `}`
			_, err := keyboard.Write([]byte(framed("1;1;0;0", reply)))
			return nil, errors.Join(err, keyboard.Close())
		})
		offer, err := client.Negotiate(t.Context())
		if want == "" && !errors.Is(err, ErrUnsupported) || want != "" && (err != nil || offer.Richest() != want) {
			t.Errorf("%s: got %v, %v; want %q", body, offer, err, want)
		}
	}
}

func TestSilenceMeansUnsupported(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, _ := connect(t, func([]byte) ([]byte, error) { cancel(); return nil, nil })
	if _, err := client.Negotiate(ctx); !errors.Is(err, ErrUnsupported) {
		t.Errorf("err = %v", err)
	}
}

func TestUnreadInputDoesNotHoldUpReplies(t *testing.T) {
	client, keyboard := connect(t, NewEndpoint(&recorder{}).Handle)
	_, _ = keyboard.Write([]byte("typed \xe8"))
	_, err := client.Negotiate(t.Context())
	testkit.Check(t, err)
	_, _ = keyboard.Write([]byte("\xaa\x9e"))
	testkit.Check(t, keyboard.Close())
	if input, err := io.ReadAll(client.Input()); string(input) != "typed 語" || err != nil {
		t.Errorf("input = %q, %v", input, err)
	}
}

func TestSecondClientOnOneTerminalGetsItsOwnContext(t *testing.T) {
	e := NewEndpoint(&recorder{})
	for _, want := range []string{"context-1", "context-2"} {
		client, _ := connect(t, e.Handle)
		if c, err := client.Open(t.Context()); err != nil || c.ID() != want {
			t.Errorf("Open = %v, %v; want %s", c, err, want)
		}
	}
}
