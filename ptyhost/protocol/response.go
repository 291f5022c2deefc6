package protocol

import "slices"

// response is a terminal's message as the Client sees it.
type response struct {
	message
	outcome string
	types   []ContentType
	refusal *Error
}

// parseResponse returns nil for anything but a valid message from a terminal.
func parseResponse(data []byte) *response {
	r := receive(data, terminalKinds)
	if r == nil {
		return nil
	}
	body, _ := r.Body.(object)
	res := &response{message: r.message}
	res.outcome, _ = body["outcome"].(string)
	switch {
	case r.Kind == kindError:
		res.refusal = r.refusal(r.Body, Code.answersOperation)
	case res.outcome == "error":
		r.object(r.Body, "body", "outcome", "error")
		res.refusal = r.refusal(body["error"], Code.answersRequest)
	case r.Kind == kindCapabilities && res.outcome == "supported":
		r.object(r.Body, "body", "outcome", "optional_content_types")
		res.types = r.optionalTypes(body["optional_content_types"])
	case r.Kind == kindCapabilities && res.outcome == "unsupported",
		r.Kind == kindOpened && res.outcome == "opened",
		r.Kind == kindClosed && res.outcome == "closed":
		r.object(r.Body, "body", "outcome")
	default:
		return nil
	}
	if r.structure != nil || r.Kind == kindOpened && (res.outcome == "opened") != (r.Context != "") {
		return nil
	}
	return res
}

func (s *schema) refusal(value any, allowed func(Code) bool) *Error {
	fields := s.object(value, "the error", "code", "message")
	refusal := &Error{Code: Code(s.id(fields, "code"))}
	if text, ok := fields["message"]; ok {
		refusal.Message = s.text(text, "message")
	}
	if !allowed(refusal.Code) {
		s.malformed("foreign error code")
	}
	return refusal
}

func (s *schema) optionalTypes(value any) []ContentType {
	var types []ContentType
	for _, item := range s.array(value, "optional_content_types") {
		kind := ContentType(s.text(item, "a content type"))
		if kind == "" || kind == TextPlain || slices.Contains(types, kind) {
			s.malformed("bad optional content type")
		}
		types = append(types, kind)
	}
	return types
}
