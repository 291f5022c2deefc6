package transcript

import (
	"slices"
	"unicode/utf8"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

// A liveBlock is a Block with a settled part and a tail that may still change.
// It sends only what differs, which also lets a selection in the rest survive.
type liveBlock struct {
	Block
	settled extent
	tail    rich.Piece
	// stale counts the scalars that rewind has given up, which the next edit removes.
	stale int
}

// An extent is a length in scalars, line breaks and regions.
type extent struct{ scalars, breaks, regions int }

func extentOf(p rich.Piece) extent {
	return extent{protocol.Lines(p.Lines...).Len(), p.Breaks(), len(p.Regions)}
}

// rewind unsettles all that was settled after mark.
func (b *liveBlock) rewind(mark extent) {
	b.stale += b.settled.scalars - mark.scalars + extentOf(b.tail).scalars
	b.settled, b.tail = mark, rich.Piece{}
}

// set settles one piece, and replaces the tail with another after it.
func (b *liveBlock) set(settled, tail rich.Piece) error {
	var next rich.Piece
	next.Append(settled)
	next.Append(tail)
	old, before, added := b.tail, b.settled, extentOf(settled)
	oldLength := extentOf(old).scalars + b.stale
	b.settled = extent{before.scalars + added.scalars, before.breaks + added.breaks, before.regions + added.regions}
	b.tail, b.stale = tail, 0

	var err error
	if kept, rest := difference(old.Lines, next.Lines); kept < oldLength {
		err = b.ReplaceSuffix(before.scalars+kept, protocol.Lines(rest...))
	} else if content := protocol.Lines(rest...); content.Len() > 0 {
		err = b.Extend(content)
	}
	same := commonPrefix(old.Regions, next.Regions, func(a, b control.Region) bool { return a == b })
	if err != nil || same == len(old.Regions) && same == len(next.Regions) {
		return err
	}
	changed := next.Regions[same:]
	for i := range changed {
		changed[i].Line += before.breaks
	}
	return b.Note(control.Notes{Regions: &control.Regions{Keep: before.regions + same, Add: changed}})
}

func commonPrefix[T any](a, b []T, equal func(T, T) bool) (n int) {
	for n < len(a) && n < len(b) && equal(a[n], b[n]) {
		n++
	}
	return n
}

func sameAttributes(a, b protocol.Line) bool {
	return a.Wrap == b.Wrap && a.Fill == b.Fill && slices.Equal(a.Continuation, b.Continuation)
}

// difference returns how many scalars of old can stay, and the lines that then extend it to next.
func difference(old, next []protocol.Line) (kept int, rest []protocol.Line) {
	n := commonPrefix(old, next, func(a, b protocol.Line) bool { return sameAttributes(a, b) && slices.Equal(a.Spans, b.Spans) })
	switch {
	case n < len(old) && n < len(next) && sameAttributes(old[n], next[n]) && !next[n].Fill:
		same, after := splitSpans(old[n].Spans, next[n].Spans)
		kept = protocol.Lines(slices.Concat(old[:n], []protocol.Line{{Spans: same}})...).Len()
		return kept, slices.Concat([]protocol.Line{{Spans: after}}, next[n+1:])
	case n == 0:
		return 0, next
	default:
		return protocol.Lines(old[:n]...).Len(), slices.Concat([]protocol.Line{{}}, next[n:])
	}
}

// splitSpans divides next where it stops being like old.
func splitSpans(old, next []protocol.Span) (same, after []protocol.Span) {
	n := commonPrefix(old, next, func(a, b protocol.Span) bool { return a == b })
	same, after = slices.Clone(next[:n]), slices.Clone(next[n:])
	if n == len(old) || n == len(next) || old[n].Style != next[n].Style {
		return same, after
	}
	text := next[n].Text
	size := commonPrefix([]byte(old[n].Text), []byte(text), func(a, b byte) bool { return a == b })
	for size < len(text) && !utf8.RuneStart(text[size]) {
		size--
	}
	if after[0].Text = text[size:]; size == len(text) {
		after = after[1:]
	}
	return append(same, protocol.Span{Text: text[:size]}), after
}
