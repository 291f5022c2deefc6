package history

import (
	"bytes"
	"iter"

	"turnview/ptyhost/protocol"
)

// Concealed is the foreground of text that is there to be copied and found, but not seen.
const Concealed protocol.Color = 1 << 26

// Output is ordinary text, as a terminal's rows give it.
type Output struct {
	// Text must be valid UTF-8, with no control but LF and tab. The background at a line's end fills the rest of its row.
	Text []byte
	// Runs are in order. Text before the first has the default style.
	Runs []Run
}

// A Run gives a style, and perhaps a link, to the text from Start up to the next Run.
type Run struct {
	Start int
	Style protocol.Style
	Link  string
}

func (t *text) addOutput(out *Output) {
	tail := len(t.chunks) - 1
	t.stored -= t.sizeFrom(tail)
	var run Run
	for _, next := range out.Runs {
		t.addRun(out.Text[run.Start:next.Start], run)
		run = next
	}
	t.addRun(out.Text[run.Start:], run)
	t.tail().setStyle(run.Style)
	t.stored += t.sizeFrom(tail)
}

func (t *text) addRun(text []byte, run Run) {
	for line := range bytes.Lines(text) {
		c := t.tail()
		c.setStyle(run.Style)
		c.addLink(len(line), run.Link)
		if c.data = append(c.data, line...); c.endsWith('\n') {
			t.startLine()
		}
	}
}

// rewrite replaces an ordinary Block's text from cut onward, and returns where the new text starts.
// Most of a screen is written again as it was, so positions keep their lines and are not lost with the old text.
func (h *History) rewrite(b *Block, cut pos, out *Output) (start int) {
	replaced := span{b.at(cut.offset), b.at(b.end())}
	selected := func() string {
		return h.copy(h.selection.within(span{replaced.from, b.at(b.end())}))
	}
	before, restore := selected(), h.keepLines(b, cut.offset)
	h.replace(b, cut.offset, func() {
		if !b.ordinary {
			b.becomeOrdinary()
		} else if cut.cell > 0 { // the row starts inside a tab
			b.addOutput(&Output{Text: bytes.Repeat(space, cut.cell)})
		}
		start = b.end()
		b.addOutput(out)
	})
	if restore(); h.drag == nil && selected() != before {
		h.selection, h.origin = span{}, nil
		h.followIfAtTail()
	}
	return start
}

// becomeOrdinary ends the last line, whose row may have been cut at a word. From then on all wrap as a terminal's do.
func (b *Block) becomeOrdinary() {
	if !b.empty() && !b.tail().endsWith('\n') {
		b.addOutput(&Output{Text: []byte{'\n'}})
	}
	for _, c := range b.chunks {
		for i := range c.lines {
			c.lines[i].layout = byCell
		}
	}
	b.ordinary, b.kind, b.context, b.id, b.annotation, b.notes, b.checkpoints = true, protocol.TextStyled, "", "", Annotation{}, nil, nil
}

func (s span) within(o span) span {
	if s.from.before(o.from) {
		s.from = o.from
	}
	if o.to.before(s.to) {
		s.to = o.to
	}
	return s
}

// readersPlaces yields every position that a reader has, but the current match.
func (h *History) readersPlaces() iter.Seq[*pos] {
	return func(yield func(*pos) bool) {
		_ = (h.anchor == nil || yield(&h.anchor.at)) &&
			(h.selection.empty() || yield(&h.selection.from) && yield(&h.selection.to)) &&
			(h.origin == nil || yield(&h.origin.from) && yield(&h.origin.to)) &&
			(h.search == nil || yield(&h.search.origin))
	}
}

// keepLines notes the line of each position from offset on, and returns what puts them on those lines again.
func (h *History) keepLines(b *Block, offset int) (restore func()) {
	if s := h.search; s != nil && !s.current.empty() && s.current.to.block == b.seq && s.current.to.offset >= offset {
		s.current, s.origin = span{}, s.current.from // from where it is found again
	}
	type place struct {
		at           *pos
		line, offset int
	}
	var places []place
	for p := range h.readersPlaces() {
		if p.block == b.seq && p.offset >= offset {
			l := b.lineAt(p.offset)
			places = append(places, place{p, l.number, p.offset - l.start})
		}
	}
	return func() {
		for _, p := range places {
			l := b.line(min(p.line, b.lastLine()))
			text := l.bytes()
			at := runeStart(text, min(p.offset, len(text)))
			if p.at.offset = l.start + at; at == len(text) || text[at] != '\t' {
				p.at.cell = 0
			}
		}
	}
}
