package ptyhost

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

type vectorBlock struct{ ID, Type, Text string }

type vectorContext struct {
	ID     string
	Blocks []vectorBlock
}

type vector struct {
	Name  string
	Steps []struct {
		Send  string
		Reply map[string]any
	}
	Contexts []vectorContext
}

func readVectors(tb testing.TB) []vector {
	tb.Helper()
	data, err := os.ReadFile("../fixtures/protocol-vectors.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	var vectors []vector
	for line := range bytes.Lines(data) {
		var v vector
		if err := json.Unmarshal(line, &v); err != nil {
			tb.Fatal(err)
		}
		vectors = append(vectors, v)
	}
	return vectors
}

// The vectors leave free the wording of messages and the order of content types.
func normalise(value any) {
	fields, _ := value.(map[string]any)
	delete(fields, "message")
	if types, ok := fields["optional_content_types"].([]any); ok {
		slices.SortFunc(types, func(a, b any) int { return bytes.Compare([]byte(a.(string)), []byte(b.(string))) })
	}
	for _, field := range fields {
		normalise(field)
	}
}

func TestVectors(t *testing.T) {
	vectors := readVectors(t)
	if len(vectors) != 24 {
		t.Fatalf("read %d vectors, want 24", len(vectors))
	}
	for _, v := range vectors {
		t.Run(v.Name+"/whole", func(t *testing.T) { playVector(t, v, 1<<30) })
		t.Run(v.Name+"/bytewise", func(t *testing.T) { playVector(t, v, 1) })
	}
}

func playVector(t *testing.T, v vector, pieceSize int) {
	h := history.New(40, 8, history.DefaultLimit)
	endpoint := protocol.NewEndpoint(display{Config{History: h}})
	var got map[string]any
	decoder := protocol.Decoder{
		Ordinary: func(p []byte) { t.Errorf("ordinary bytes %q", p) },
		Message: func(message []byte) {
			reply, err := endpoint.Handle(message)
			if err == nil && reply != nil {
				err = json.Unmarshal(reply, &got)
			}
			if err != nil {
				t.Fatal(err)
			}
		},
	}
	var encoder protocol.Encoder
	for _, step := range v.Steps {
		frames, err := encoder.Encode([]byte(step.Send))
		if err != nil {
			t.Fatal(err)
		}
		got = nil
		for piece := range slices.Chunk(frames, pieceSize) {
			_, _ = decoder.Write(piece)
		}
		normalise(got)
		normalise(step.Reply)
		if diff := cmp.Diff(step.Reply, got); diff != "" {
			t.Fatalf("reply to %s (-want +got):\n%s", step.Send, diff)
		}
	}
	var contexts []vectorContext
	for _, id := range endpoint.Contexts() {
		context := vectorContext{ID: id, Blocks: []vectorBlock{}}
		for _, b := range h.Blocks() {
			if b.Context == id {
				context.Blocks = append(context.Blocks, vectorBlock{b.ID, string(b.Type), b.Text})
			}
		}
		contexts = append(contexts, context)
	}
	if diff := cmp.Diff(v.Contexts, contexts); diff != "" {
		t.Errorf("contexts (-want +got):\n%s", diff)
	}
}

// FuzzMessages sends one message a line, into a History small enough to trim.
func FuzzMessages(f *testing.F) {
	for _, v := range readVectors(f) {
		var lines []byte
		for _, step := range v.Steps {
			lines = append(append(lines, step.Send...), '\n')
		}
		f.Add(lines)
	}
	f.Fuzz(func(t *testing.T, lines []byte) {
		h := history.New(7, 3, 2000)
		endpoint := protocol.NewEndpoint(display{Config{History: h}})
		for message := range bytes.Lines(lines) {
			reply, err := endpoint.Handle(message)
			if err != nil || reply != nil && !json.Valid(reply) {
				t.Fatalf("Handle(%q) = %q, %v", message, reply, err)
			}
			if rows := len(h.Frame().Rows); rows > 3 {
				t.Fatalf("%d rows in a viewport of 3", rows)
			}
		}
	})
}
