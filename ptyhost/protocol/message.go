package protocol

import (
	"errors"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	kindQuery         = "capability.query"
	kindOpen          = "context.open"
	kindClose         = "context.close"
	kindAppend        = "block.append"
	kindUpdate        = "block.update"
	kindExtend        = "block.extend"
	kindReplaceSuffix = "block.replace_suffix"
	kindSeal          = "block.seal"
	kindCapabilities  = "capability.response"
	kindOpened        = "context.open.response"
	kindClosed        = "context.close.response"
	kindError         = "protocol.error"

	requestID   = "request_id"
	operationID = "operation_id"
	contextID   = "context_id"
)

// The IDs that each kind needs, by direction.
var (
	applicationKinds = map[string][]string{
		kindQuery:         {requestID},
		kindOpen:          {requestID},
		kindClose:         {requestID, contextID},
		kindAppend:        {operationID, contextID},
		kindUpdate:        {operationID, contextID},
		kindExtend:        {operationID, contextID},
		kindReplaceSuffix: {operationID, contextID},
		kindSeal:          {operationID, contextID},
	}
	terminalKinds = map[string][]string{
		kindCapabilities: {requestID},
		kindOpened:       {requestID},
		kindClosed:       {requestID, contextID},
		kindError:        {operationID, contextID},
	}
	responseKinds = map[string]string{kindQuery: kindCapabilities, kindOpen: kindOpened, kindClose: kindClosed}
)

type message struct {
	Version   int    `json:"version"`
	Kind      string `json:"kind"`
	Request   string `json:"request_id,omitempty"`
	Operation string `json:"operation_id,omitempty"`
	Context   string `json:"context_id,omitempty"`
	Body      any    `json:"body"`
}

// encode replaces invalid UTF-8, which JSON cannot carry, with U+FFFD.
func (m message) encode() ([]byte, error) {
	m.Version = 1
	return json.Marshal(m, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// clampNumbers is the slow way to read a number like 1e999, which is valid JSON
// and so is owed a reply.
var clampNumbers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, value *any) error {
	if *value = nil; d.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	text, err := d.ReadValue()
	number, _ := strconv.ParseFloat(string(text), 64)
	*value = max(min(number, math.MaxFloat64), -math.MaxFloat64)
	return err
}))

// received is a message that is whole enough to be answered.
type received struct {
	message
	schema
	fields object
}

// receive returns nil for a message that is dropped without a reply. The JSON
// library refuses invalid UTF-8, duplicate keys, lone surrogates and trailing data.
func receive(data []byte, kinds map[string][]string) *received {
	var value any
	if json.Unmarshal(data, &value) != nil && json.Unmarshal(data, &value, clampNumbers) != nil {
		return nil
	}
	fields, _ := value.(object)
	kind, _ := fields["kind"].(string)
	ids := kinds[kind]
	if fields["version"] != 1.0 || ids == nil {
		return nil
	}
	if _, named := fields[contextID]; named && kind == kindOpened {
		ids = []string{requestID, contextID}
	}
	r := &received{message: message{Kind: kind, Body: fields["body"]}, fields: fields}
	targets := map[string]*string{requestID: &r.Request, operationID: &r.Operation, contextID: &r.Context}
	for _, name := range ids {
		*targets[name] = r.id(fields, name)
	}
	if r.structure != nil {
		return nil
	}
	r.object(value, "the message", append([]string{"version", "kind", "body"}, ids...)...)
	return r
}

func (e *Error) body() object {
	if e.Message == "" {
		return object{"code": e.Code}
	}
	return object{"code": e.Code, "message": e.Message}
}

const maxRetain = 1<<53 - 1

// operation is the body of a block.* message.
type operation struct {
	block, base string
	sealed      bool
	retain      int64
	content     Content
}

func (r *received) operation() operation {
	var op operation
	var body object
	switch r.Kind {
	case kindAppend:
		body = r.object(r.Body, "body", "block_id", "lifecycle", "content")
		op.content = r.typedContent(body["content"])
		if op.sealed = body["lifecycle"] == "sealed"; !op.sealed && body["lifecycle"] != "mutable" {
			r.malformed("lifecycle must be mutable or sealed")
		}
	case kindUpdate:
		body = r.object(r.Body, "body", "block_id", "content")
		op.content = r.typedContent(body["content"])
	case kindExtend:
		body = r.object(r.Body, "body", "block_id", "base_operation_id", "fragment")
		op.base = r.id(body, "base_operation_id")
		op.content = r.piece(body["fragment"], "fragment")
		if op.content.Type == "" || body["fragment"] == "" {
			r.malformed("fragment must not be empty")
		}
	case kindReplaceSuffix:
		body = r.object(r.Body, "body", "block_id", "base_operation_id", "retain", "replacement")
		op.base = r.id(body, "base_operation_id")
		op.content = r.piece(body["replacement"], "replacement")
		var ok bool
		if op.retain, ok = integer(body["retain"], maxRetain); !ok {
			r.malformed("retain must be an integer from 0 to 2^53-1")
		}
	default:
		body = r.object(r.Body, "body", "block_id")
	}
	op.block = r.id(body, "block_id")
	return op
}
