package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Each calls use with each line of a file that is not blank, trimmed, and with
// whether it has a line end. It stops at the first error.
func Each(file io.Reader, limit int, use func(line []byte, number int, ended bool) error) error {
	reader := bufio.NewReaderSize(io.MultiReader(file, strings.NewReader("\n")), 64<<10)
	for number := 1; ; number++ {
		line, err := Read(reader, limit)
		if line = bytes.TrimSpace(line); len(line) > 0 {
			more, _ := reader.Peek(1)
			err = use(line, number, len(more) > 0)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, ErrTooLong):
			return fmt.Errorf("line %d has more than %d MiB", number, limit>>20)
		case err != nil:
			return err
		}
	}
}

// Skipped lists line numbers by the reason for leaving them out.
type Skipped map[string][]int

// Add notes one line.
func (s Skipped) Add(reason string, line int) { s[reason] = append(s[reason], line) }

// AddBad notes a line that cannot be read, which was torn if it has no end.
func (s Skipped) AddBad(reason string, line int, ended bool) {
	if !ended {
		reason = "cut short, at the end of the file"
	}
	s.Add(reason, line)
}

// Report says it for people, with one note a reason.
func (s Skipped) Report() (notes []string) {
	const maxNamed = 5
	for _, reason := range slices.Sorted(maps.Keys(s)) {
		var numbers []string
		lines := slices.Compact(slices.Sorted(slices.Values(s[reason])))
		for _, line := range lines[:min(len(lines), maxNamed)] {
			numbers = append(numbers, strconv.Itoa(line))
		}
		where := "line " + numbers[0]
		if len(lines) > 1 {
			where = "lines " + strings.Join(numbers, ", ")
		}
		if len(lines) > maxNamed {
			where += fmt.Sprintf(" and %d more", len(lines)-maxNamed)
		}
		notes = append(notes, where+": "+reason)
	}
	return notes
}
