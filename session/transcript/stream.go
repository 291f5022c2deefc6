package transcript

import (
	"fmt"
	"math"
	"strings"

	"turnview/session/control"
	"turnview/session/internal/item"
	"turnview/session/internal/markdown"
	"turnview/session/internal/rich"
)

// summaryLength is how many characters of thinking stand in for it.
const summaryLength = 64

// A stream is an answer or a piece of thinking that is still arriving.
type stream struct {
	role     Role
	position int
	block    *liveBlock
	pending  strings.Builder
	markdown markdown.Stream
	summary  string
}

func (t *Turn) startStream(role Role) {
	t.stream = &stream{role: role, position: t.items, markdown: markdown.Stream{SpellLinks: t.start.SpellLinks}}
}

func (t *Turn) continueStream(change item.Change) error {
	if t.stream == nil || t.stream.position != change.Position {
		return fmt.Errorf("text came for item %d, which has ended", change.Position)
	}
	t.stream.pending.WriteString(change.Item.Text)
	return nil
}

func (t *Turn) endStream() error {
	err := t.flushStream()
	t.stream = nil
	return err
}

func (t *Turn) flushStream() (err error) {
	s := t.stream
	if s == nil {
		return nil
	}
	text := s.pending.String()
	if text == "" {
		return nil
	}
	s.pending.Reset()
	if s.block == nil {
		var heading rich.Piece
		if s.role == Thinking {
			heading = paragraph("Thinking", thinkingStyle)
		}
		if s.block, err = t.appendAt(s.position, s.role, heading); err != nil {
			s.block = nil
			return err
		}
	}
	settled, tail := s.markdown.Write(text)
	notes := control.Notes{Source: text}
	if s.role == Thinking {
		notes = s.mute(settled, tail)
	}
	// Notes go first, so that a fold is closed before its text shows.
	if err := s.block.Note(notes); err != nil {
		return err
	}
	return s.block.set(settled, tail)
}

// mute makes thinking faint, and returns its fold if that has changed.
func (s *stream) mute(pieces ...rich.Piece) control.Notes {
	var opening []rune
	for _, piece := range pieces {
		for _, line := range piece.Lines {
			for i := range line.Spans {
				span := &line.Spans[i]
				if span.Style.Faint, span.Style.Foreground = true, 0; len(opening) <= summaryLength {
					opening = append(opening, []rune(span.Text)...)
				}
			}
			opening = append(opening, ' ')
		}
	}
	// Once anything has settled, the opening is no longer among the pieces.
	if s.block.settled.breaks > 1 {
		return control.Notes{}
	}
	if opening = []rune(strings.Join(strings.Fields(string(opening)), " ")); len(opening) > summaryLength {
		opening = append(opening[:summaryLength], '…')
	}
	if s.summary == string(opening) {
		return control.Notes{}
	}
	s.summary = string(opening)
	return control.Notes{Fold: &control.Fold{From: 2, To: math.MaxInt32, Summary: s.summary}}
}
