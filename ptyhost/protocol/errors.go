package protocol

import "fmt"

// A Code names the reason for which a terminal refused a message.
type Code string

// The protocol's error codes.
const (
	InvalidMessage         Code = "invalid_message"
	RequestIDConflict      Code = "request_id_conflict"
	ContextNotOpen         Code = "context_not_open"
	OperationIDReused      Code = "operation_id_reused"
	BlockIDReused          Code = "block_id_reused"
	BlockNotFound          Code = "block_not_found"
	BlockSealed            Code = "block_sealed"
	UnsupportedContentType Code = "unsupported_content_type"
	InvalidContent         Code = "invalid_content"
	ContentStateMismatch   Code = "content_state_mismatch"
	InvalidContentBoundary Code = "invalid_content_boundary"
	ResourceExhausted      Code = "resource_exhausted"
	InternalError          Code = "internal_error"
)

// An Error is a terminal's refusal of a request or an operation.
type Error struct {
	Code Code
	// Message is free text from the terminal, and may be empty.
	Message string
}

func (e *Error) Error() string {
	if e.Message == "" {
		return string(e.Code)
	}
	return string(e.Code) + ": " + e.Message
}

func refuse(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (c Code) answersRequest() bool {
	switch c {
	case InvalidMessage, RequestIDConflict, ContextNotOpen, ResourceExhausted, InternalError:
		return true
	default:
		return false
	}
}

func (c Code) answersOperation() bool {
	switch c {
	case OperationIDReused, BlockIDReused, BlockNotFound, BlockSealed, UnsupportedContentType,
		InvalidContent, ContentStateMismatch, InvalidContentBoundary:
		return true
	default:
		return c != RequestIDConflict && c.answersRequest()
	}
}
