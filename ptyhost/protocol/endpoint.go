package protocol

import (
	"crypto/sha256"
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// What an Endpoint remembers is bounded by these, however long it runs.
const (
	rememberedReplies = 4096
	maxOpenContexts   = 4096
	maxOperationIDs   = 1 << 22 // in all open Contexts together
)

// A Display is where an [Endpoint] puts Blocks. It gets only valid operations.
//
// A Display or DisplayBlock refuses an operation by returning an [*Error], and
// must then have changed nothing. Any other error stops the Endpoint.
type Display interface {
	// Append adds a Block at the end of the history.
	Append(contextID, blockID string, content Content) (DisplayBlock, error)
}

// A DisplayBlock is one Block of a [Display].
type DisplayBlock interface {
	// Update replaces all content; the type may change.
	Update(content Content) error
	// Splice removes the last drop scalars and then adds content of the Block's
	// type. The first of several lines joins the Block's last, if it has one.
	Splice(drop int, content Content) error
}

// An Endpoint is the terminal's side of one connection. It is not safe for
// concurrent use.
type Endpoint struct {
	display     Display
	opened      int
	open        map[string]*openContext
	invalidated map[string]bool
	operations  int
	replies     map[digest]reply
	replyOrder  []digest
	stopped     error
}

// A digest stands in for an ID, whose length the protocol does not limit.
type digest [16]byte

func digestOf(text string) digest {
	sum := sha256.Sum256([]byte(text))
	return digest(sum[:])
}

type openContext struct {
	operations map[digest]struct{}
	blocks     map[digest]*blockState
}

type reply struct {
	request digest
	opened  string
	body    object
}

// NewEndpoint returns an Endpoint that offers all three content types.
func NewEndpoint(display Display) *Endpoint {
	return &Endpoint{
		display:     display,
		open:        map[string]*openContext{},
		invalidated: map[string]bool{},
		replies:     map[digest]reply{},
	}
}

// Handle applies one message and returns the message to send back, or nil.
// An error means that the Display may be half changed: the Endpoint has
// stopped for good, and the caller should end the connection.
func (e *Endpoint) Handle(data []byte) ([]byte, error) {
	r := receive(data, applicationKinds)
	if r == nil || e.stopped != nil {
		return nil, e.stopped
	}
	if r.Request != "" {
		return e.answer(r)
	}
	err := e.operate(r)
	if refusal, ok := errors.AsType[*Error](err); ok {
		return message{Kind: kindError, Operation: r.Operation, Context: r.Context, Body: refusal.body()}.encode()
	}
	e.stopped = err
	return nil, err
}

// Contexts returns the ID of every Context so far, in opening order.
func (e *Endpoint) Contexts() []string {
	ids := make([]string, e.opened)
	for i := range ids {
		ids[i] = contextName(i + 1)
	}
	return ids
}

// IsOpen reports whether a Context is neither closed nor invalidated.
func (e *Endpoint) IsOpen(contextID string) bool { return e.open[contextID] != nil }

// Invalidate ends an open Context without notice. A terminal calls it when
// ordinary output has overwritten or cleared one of the Context's Blocks.
func (e *Endpoint) Invalidate(contextID string) {
	if e.forget(contextID) {
		e.invalidated[contextID] = true
	}
}

func (e *Endpoint) forget(contextID string) bool {
	context := e.open[contextID]
	if context != nil {
		e.operations -= len(context.operations)
		delete(e.open, contextID)
	}
	return context != nil
}

func contextName(n int) string { return "context-" + strconv.Itoa(n) }

// wasClosed needs no record of closed Contexts, since names count up.
func (e *Endpoint) wasClosed(contextID string) bool {
	n := decimal([]byte(strings.TrimPrefix(contextID, "context-")), e.opened)
	return n > 0 && contextID == contextName(n) && !e.invalidated[contextID]
}

func (e *Endpoint) answer(r *received) ([]byte, error) {
	canonical, err := json.Marshal(r.fields, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	key, request := digestOf(r.Request), digestOf(string(canonical))
	answer, seen := e.replies[key]
	if !seen {
		answer = e.serve(r)
		answer.request = request
		e.remember(key, answer)
	} else if answer.request != request {
		answer = failure(refuse(RequestIDConflict, "this request_id was used for another request"))
	}
	response := message{Kind: responseKinds[r.Kind], Request: r.Request, Context: r.Context, Body: answer.body}
	if answer.opened != "" {
		response.Context = answer.opened
	}
	return response.encode()
}

func (e *Endpoint) remember(key digest, answer reply) {
	if len(e.replyOrder) == rememberedReplies {
		delete(e.replies, e.replyOrder[0])
		e.replyOrder = e.replyOrder[1:]
	}
	e.replies[key] = answer
	e.replyOrder = append(e.replyOrder, key)
}

func failure(refusal *Error) reply {
	return reply{body: object{"outcome": "error", "error": refusal.body()}}
}

func (e *Endpoint) serve(r *received) reply {
	r.object(r.Body, "body")
	switch {
	case r.structure != nil:
		return failure(r.structure)
	case r.Kind == kindQuery:
		return reply{body: object{"outcome": "supported", "optional_content_types": []ContentType{TextLines, TextStyled}}}
	case r.Kind == kindOpen && len(e.open) == maxOpenContexts:
		return failure(refuse(ResourceExhausted, "%d Contexts are open already", maxOpenContexts))
	case r.Kind == kindOpen:
		e.opened++
		id := contextName(e.opened)
		e.open[id] = &openContext{operations: map[digest]struct{}{}, blocks: map[digest]*blockState{}}
		return reply{opened: id, body: object{"outcome": "opened"}}
	case e.forget(r.Context) || e.wasClosed(r.Context):
		return reply{body: object{"outcome": "closed"}}
	default:
		return failure(refuse(ContextNotOpen, "the Context is unknown or invalidated"))
	}
}
