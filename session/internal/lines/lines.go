// Package lines reads LF-terminated lines of bounded size.
package lines

import (
	"bufio"
	"bytes"
	"errors"
)

// ErrTooLong reports a line past its limit, as soon as it gets there.
var ErrTooLong = errors.New("line too long")

// Read returns the next line without its LF, which the limit does not count.
// A last line with no LF is cut short, so it is dropped in favour of the error.
func Read(r *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		if _, err := r.Peek(1); err != nil {
			return nil, err
		}
		ready, _ := r.Peek(r.Buffered())
		part, rest, whole := bytes.Cut(ready, []byte{'\n'})
		if len(line)+len(part) > limit {
			return nil, ErrTooLong
		}
		line = append(line, part...)
		_, _ = r.Discard(len(ready) - len(rest))
		if whole {
			return line, nil
		}
	}
}
