package protocol

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// recorder is a Display that keeps the pieces it is given, and can be made to fail.
type recorder struct {
	pieces []Content
	err    error
}

func (r *recorder) Append(_, _ string, c Content) (DisplayBlock, error) { return r, r.Splice(0, c) }
func (r *recorder) Update(c Content) error                              { return r.Splice(0, c) }

func (r *recorder) Splice(_ int, c Content) error {
	if r.err == nil {
		r.pieces = append(r.pieces, c)
	}
	return r.err
}

// verdict returns a reply's error code, else its outcome and Context; "" for silence.
func verdict(t *testing.T, e *Endpoint, message string) string {
	t.Helper()
	reply, err := e.Handle([]byte(message))
	if err != nil {
		t.Fatal(err)
	}
	if reply == nil {
		return ""
	}
	res := parseResponse(reply)
	if res == nil {
		t.Fatalf("invalid reply %s", reply)
	}
	if res.refusal != nil {
		return string(res.refusal.Code)
	}
	return strings.TrimSpace(res.outcome + " " + res.Context)
}

func openRequest(id string) string {
	return `{"version":1,"kind":"context.open","request_id":"` + id + `","body":{}}`
}

func closeRequest(id, context string) string {
	return `{"version":1,"kind":"context.close","request_id":"` + id + `","context_id":"` + context + `","body":{}}`
}

func op(id, kind, body string) string {
	return `{"version":1,"kind":"block.` + kind + `","operation_id":"` + id + `","context_id":"context-1","body":{"block_id":"b"` + body + `}}`
}

func appendOp(id, kind, data string) string {
	return op(id, "append", `,"lifecycle":"mutable","content":{"type":"`+kind+`","data":`+data+`}`)
}

func cutOp(id, base, retain, replacement string) string {
	return op(id, "replace_suffix", `,"base_operation_id":"`+base+`","retain":`+retain+`,"replacement":`+replacement)
}

func play(t *testing.T, e *Endpoint, messagesAndVerdicts ...string) {
	t.Helper()
	for i := 0; i < len(messagesAndVerdicts); i += 2 {
		message, want := messagesAndVerdicts[i], messagesAndVerdicts[i+1]
		if got := verdict(t, e, message); got != want {
			t.Errorf("%s\ngot %q, want %q", message, got, want)
		}
	}
}

func opened(t *testing.T, d Display) *Endpoint {
	e := NewEndpoint(d)
	play(t, e, openRequest("first"), "opened context-1")
	return e
}

func TestRulesBeyondTheVectors(t *testing.T) {
	const text = `[{"spans":[{"text":"x"}]}]`
	for name, steps := range map[string][]string{
		"unknown type":     {appendOp("1", "image/png", `"x"`), "unsupported_content_type"},
		"null data":        {appendOp("1", "image/png", `null`), "invalid_message"},
		"null in a style":  {appendOp("1", "text/styled", `[{"text":"x","style":{"bold":null}}]`), "invalid_content"},
		"null style":       {appendOp("1", "text/styled", `[{"text":"x","style":null}]`), "invalid_message"},
		"fill false":       {appendOp("1", "text/lines", `[{"spans":[{"text":"-"}],"fill":false}]`), "invalid_content"},
		"fill with wrap":   {appendOp("1", "text/lines", `[{"spans":[{"text":"-"}],"fill":true,"wrap":"word"}]`), "invalid_content"},
		"fill of an emoji": {appendOp("1", "text/lines", `[{"spans":[{"text":"👩‍💻"}],"fill":true}]`), ""},
		"invalid UTF-8":    {openRequest("\xff"), ""},
		"deep duplicate":   {appendOp("1", "text/styled", `[{"text":"","t\u0065xt":""}]`), ""},
		"wrong direction":  {`{"version":1,"kind":"context.open.response","request_id":"r","body":{}}`, ""},
		"an ID too many":   {`{"version":1,"kind":"context.open","request_id":"r","context_id":"c","body":{}}`, "invalid_message"},
		"numbers by value": {appendOp("1", "text/plain", `"abc"`), "", cutOp("2", "1", "1e0", `""`), "", cutOp("3", "2", "1.0", `""`), "invalid_content_boundary"},
		"huge number":      {cutOp("1", "0", "1e999", `""`), "invalid_message"},
		"empty array":      {appendOp("1", "text/plain", `"abc"`), "", cutOp("2", "1", "1", `[]`), "invalid_content"},
		"a bad schema consumes the ID": {
			op("1", "seal", `,"x":1`), "invalid_message", op("1", "seal", `,"x":1`), "operation_id_reused",
		},
		"an error is replayed": {
			`{"version":1,"kind":"context.open","request_id":"r","body":1}`, "invalid_message",
			`{"body":1.0,"version":1,"kind":"context.open","request_id":"r"}`, "invalid_message",
			openRequest("r"), "request_id_conflict",
		},
		"a cut fill line stays a fill": {
			appendOp("1", "text/lines", `[{"spans":[{"text":"a"}]},{"spans":[{"text":"-"}],"fill":true},{"spans":[]}]`), "",
			cutOp("2", "1", "3", text), "invalid_content",
			cutOp("3", "1", "2", text), "invalid_content",
			cutOp("4", "1", "2", `[{"spans":[]},{"spans":[{"text":"after"}]}]`), "",
			cutOp("5", "4", "3", text), "",
			cutOp("6", "5", "1", text), "",
		},
		"no lines yet": {
			appendOp("1", "text/lines", `[]`), "",
			op("2", "extend", `,"base_operation_id":"1","fragment":[{"spans":[],"wrap":"char"}]`), "",
			op("3", "extend", `,"base_operation_id":"2","fragment":[{"spans":[],"wrap":"char"}]`), "invalid_content",
		},
		"names that were never given": {closeRequest("a", "context-2"), "context_not_open", closeRequest("b", "1"), "context_not_open"},
	} {
		t.Run(name, func(t *testing.T) { play(t, opened(t, &recorder{}), steps...) })
	}
}

func TestInvalidatedContext(t *testing.T) {
	e := opened(t, &recorder{})
	e.Invalidate("context-1")
	play(t, e, appendOp("1", "text/plain", `""`), "context_not_open", closeRequest("r", "context-1"), "context_not_open")
}

func TestDisplayFailures(t *testing.T) {
	d := &recorder{err: &Error{Code: ResourceExhausted}}
	e := opened(t, d)
	play(t, e, appendOp("1", "text/plain", `""`), "resource_exhausted", op("2", "seal", ""), "block_not_found")
	d.err = errors.New("half done")
	for _, message := range []string{appendOp("3", "text/plain", `""`), closeRequest("r", "context-1")} {
		if reply, err := e.Handle([]byte(message)); reply != nil || !errors.Is(err, d.err) {
			t.Errorf("a stopped Endpoint answered %s, %v", reply, err)
		}
	}
}

func TestEndpointStateIsBounded(t *testing.T) {
	e := opened(t, &recorder{})
	play(t, e, appendOp("1", "text/plain", `""`), "", closeRequest("c", "context-1"), "closed context-1")
	const turns = 3000
	for n := 2; n <= turns; n++ {
		name := contextName(n)
		play(t, e, openRequest(fmt.Sprint("o", n)), "opened "+name, closeRequest(fmt.Sprint("c", n), name), "closed "+name)
	}
	if len(e.replies) != rememberedReplies || len(e.open) != 0 || e.operations != 0 {
		t.Errorf("holds %d replies, %d Contexts and %d operations", len(e.replies), len(e.open), e.operations)
	}
	play(t, e, openRequest("o2000"), "opened context-2000", closeRequest("again", "context-1"), "closed context-1")
}
