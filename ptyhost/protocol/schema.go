package protocol

import (
	"math"
	"slices"
)

type object = map[string]any

// schema reads decoded JSON and remembers the first fault of each class. They
// are kept apart because other checks come between the two.
type schema struct {
	structure *Error // invalid_message
	content   *Error // invalid_content or unsupported_content_type
}

func (s *schema) malformed(format string, args ...any) {
	if s.structure == nil {
		s.structure = refuse(InvalidMessage, format, args...)
	}
}

func (s *schema) invalid(format string, args ...any) {
	if s.content == nil {
		s.content = refuse(InvalidContent, format, args...)
	}
}

// object returns value as an object that has no field but the allowed ones.
func (s *schema) object(value any, what string, allowed ...string) object {
	fields, ok := value.(object)
	if !ok {
		s.malformed("%s must be an object", what)
	}
	for name := range fields {
		if !slices.Contains(allowed, name) {
			s.malformed("%s has an unknown field %.40q", what, name)
		}
	}
	return fields
}

func (s *schema) array(value any, what string) []any {
	items, ok := value.([]any)
	if !ok {
		s.malformed("%s must be an array", what)
	}
	return items
}

func (s *schema) text(value any, what string) string {
	text, ok := value.(string)
	if !ok {
		s.malformed("%s must be a string", what)
	}
	return text
}

func (s *schema) id(fields object, name string) string {
	id := s.text(fields[name], name)
	if id == "" {
		s.malformed("%s must not be empty", name)
	}
	return id
}

// integer judges by value, so 1.0 and 1e0 count.
func integer(value any, limit int64) (int64, bool) {
	n, ok := value.(float64)
	if !ok || n < 0 || n > float64(limit) || n != math.Trunc(n) {
		return 0, false
	}
	return int64(n), true
}
