package history

import (
	"bytes"

	"turnview/ptyhost/protocol"
)

// A Screen is the end of a History that a terminal can still change. The terminal works on cells of its
// own, and stores them here as text, so that copy, find and reflow treat them as any other. After a resize or a
// change to a Block it loads them again.
type Screen struct {
	history *History
	guarded bool
	// hasRegion is whether it is in region mode.
	hasRegion bool
	// top and cursor are the normal screen's. Unless guarded, its last Block is an open one.
	top    pos
	cursor caret
	// alternate holds the alternate screen, after all else, for as long as that is in use.
	alternate       *Block
	alternateCursor caret
	shape           CursorShape
}

// A caret is the cursor's place: a number of columns beyond a position.
type caret struct {
	at     pos
	beyond int
}

// A CursorShape is how a terminal's cursor is drawn.
type CursorShape uint8

// The shapes.
const (
	NoCursor CursorShape = iota
	BlockCursor
	UnderlineCursor
	BarCursor
)

// NewScreen starts a screen under the text that there is, in place of any earlier one. A guarded
// screen only adds lines between Blocks: the view does not keep to it, and it has no cursor.
func (h *History) NewScreen(guarded bool) *Screen {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.screen = &Screen{history: h, guarded: guarded, top: pos{block: h.blocks.end}}
	if !guarded {
		h.screen.cursor.at = h.pushOrdinary(true).at(0)
		h.trim()
	}
	return h.screen
}

// A Picture is what a terminal shows.
type Picture struct {
	// Parts is the normal screen, from the top of the last Picture or Load on. With none it is unchanged.
	Parts       []Part
	Top, Cursor Location
	// Merged lists, the last first, the Blocks whose rows have joined the last Part.
	Merged []*Block
	// DropScrollback removes all that comes before the Parts.
	DropScrollback bool
	// DropRegionScrollback removes only what the last Part's Block has above the screen.
	DropRegionScrollback bool
	// Alternate is the alternate screen, if that is in use.
	Alternate       *Output
	AlternateCursor Location
	Shape           CursorShape
}

// A Part is the rows of one Block.
type Part struct {
	// Block is nil for the last Part if that is new. Store fills it in.
	Block *Block
	// Output takes the place of the rows, which makes a program's Block ordinary. With nil they stay.
	Output *Output
}

// A Location is a place in a Part's Output, or else in its Block.
type Location struct {
	Part, Offset int
	// Cell counts inside a tab or a label. Beyond is how many columns further a cursor is.
	Cell, Beyond int
}

// Store takes a Picture, and returns the Contexts whose Blocks have been overwritten or removed.
func (s *Screen) Store(p *Picture) (invalidated []string) {
	h := s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	lose := func(b *Block) {
		if n := len(invalidated); !b.ordinary && b.context != "" && (n == 0 || invalidated[n-1] != b.context) {
			invalidated = append(invalidated, b.context)
		}
	}
	if p.Alternate == nil || len(p.Parts) > 0 {
		s.takeAlternate()
	}
	for _, b := range p.Merged {
		if b != nil && b == h.blocks.back() {
			lose(b)
			h.popBack()
		}
	}
	if p.DropScrollback && p.Parts[0].Block != nil {
		for first := p.Parts[0].Block; !first.evicted() && h.blocks.front() != first; {
			lose(h.blocks.front())
			h.dropFront()
		}
		h.trimPositions()
		s.top = h.whole().from
	}
	if last := h.blocks.back(); p.DropRegionScrollback && last != nil && s.top.block == last.seq {
		s.top = last.at(last.start())
	}
	s.storeParts(p, lose)
	if s.shape = p.Shape; p.Alternate != nil {
		if s.alternate == nil || s.alternate.evicted() {
			s.alternate = h.pushOrdinary(true)
		}
		start := h.rewrite(s.alternate, s.alternate.at(s.alternate.start()), p.Alternate)
		s.alternateCursor = p.AlternateCursor.in(s.alternate, start)
	}
	if p.DropScrollback {
		h.followIfAtTail()
	}
	h.trim()
	return invalidated
}

func (l Location) in(b *Block, start int) caret {
	return caret{pos{b.seq, start + l.Offset, l.Cell}, l.Beyond}
}

func (s *Screen) storeParts(p *Picture, lose func(*Block)) {
	h, top := s.history, s.top
	for i, part := range p.Parts {
		b, last, start := part.Block, i == len(p.Parts)-1, 0
		if b == nil || b.evicted() {
			if !last || s.guarded && len(bytes.TrimSpace(part.Output.Text)) == 0 {
				continue
			}
			b = h.pushOrdinary(!s.guarded)
			p.Parts[i].Block = b
		} else if last && !s.guarded {
			h.setOpen(b, true)
		}
		if part.Output != nil {
			cut := b.at(b.start())
			if top.block == b.seq && b == part.Block {
				cut = top
			}
			lose(b)
			start = h.rewrite(b, cut, part.Output)
		}
		if i == p.Top.Part {
			s.top = p.Top.in(b, start).at
		}
		if i == p.Cursor.Part {
			s.cursor = p.Cursor.in(b, start)
		}
	}
}

func (h *History) pushOrdinary(open bool) *Block {
	b := h.newBlock("", "", protocol.Styled())
	b.ordinary, b.open = true, open
	h.blocks.pushBack(b)
	h.account(b, 1)
	return b
}

func (h *History) setOpen(b *Block, open bool) {
	h.account(b, -1)
	b.open = open
	h.account(b, 1)
}

// popBack takes the last Block out whole. A reader who was in it follows the tail.
func (h *History) popBack() {
	b, refuge := h.blocks.back(), pos{block: h.blocks.end - 1}
	if previous := h.blocks.at(b.seq - 1); previous != nil {
		refuge = previous.at(previous.end())
	}
	if !b.empty() && h.selection.to.block == b.seq {
		h.selection, h.origin = span{}, nil
	}
	if !b.empty() && h.anchor != nil && h.anchor.at.block == b.seq {
		h.anchor = nil
	}
	h.search.lose(span{b.at(b.start()), b.at(b.end())}, refuge)
	for p := range h.readersPlaces() {
		if p.block == b.seq {
			*p = refuge
		}
	}
	h.search.forget(b.chunks...)
	h.account(b, -1)
	h.blocks.popBack()
}

func (s *Screen) takeAlternate() *Block {
	b := s.alternate
	if s.alternate = nil; b == nil || b.evicted() {
		return nil
	}
	s.history.popBack()
	return b
}

// append puts a Block above the region, or else under the normal screen's text.
func (s *Screen) append(b *Block) {
	h, alternate := s.history, s.takeAlternate()
	if last := h.blocks.back(); s.hasRegion && last != nil && last.open {
		s.insertAboveRegion(b, last)
	} else {
		s.appendUnderText(b)
	}
	if s.alternate = alternate; alternate != nil {
		h.blocks.pushBack(alternate)
		s.alternateCursor.at.block = alternate.seq
		h.admit(alternate)
	}
	h.trim()
}

// appendUnderText puts the cursor on the row after the Block, or with nil after the text.
func (s *Screen) appendUnderText(b *Block) {
	h := s.history
	if last := h.blocks.back(); last != nil && last.open {
		onLastRow := !s.top.before(last.at(last.end()))
		if last.empty() {
			h.popBack()
		} else {
			h.setOpen(last, false)
		}
		if onLastRow {
			s.top = pos{block: h.blocks.end}
		}
	}
	if b != nil {
		h.push(b)
	}
	s.cursor = caret{at: h.pushOrdinary(true).at(0)}
}

func (s *Screen) lose(lost func(pos) bool, refuge pos) {
	if s == nil {
		return
	}
	for _, p := range []*pos{&s.top, &s.cursor.at, &s.alternateCursor.at} {
		if lost(*p) {
			*p = refuge
		}
	}
}

// inView reports whether the view is a terminal's. Screen's other methods may then be called.
func (s *Screen) inView() bool { return s != nil && !s.guarded }

// lowered returns top, or the row at which the screen in use starts if that is further down.
func (s *Screen) lowered(top view) view {
	h, start := s.history, s.top
	if s.alternate != nil && !s.alternate.evicted() {
		start = s.alternate.at(s.alternate.start())
	}
	if b := h.blocks.at(start.block); b != nil && top.start().before(start) && start.offset <= b.end() {
		return view{row: h.rowAt(start)}
	}
	return top
}

// columnIn returns the cursor's column, if it is in the row.
func (c caret) columnIn(r row) (column int, ok bool) {
	if c.at.before(r.start()) || r.last && r.block.at(r.line.end).before(c.at) || !r.last && !c.at.before(r.next.in(r.block)) {
		return 0, false
	}
	column, _, _ = r.around(c.at)
	return column + c.beyond, true
}

func (s *Screen) drawCursor(r row, look *Look) {
	cursor := s.cursor
	if s.alternate != nil {
		cursor = s.alternateCursor
	}
	if column, ok := cursor.columnIn(r); ok && s.shape != NoCursor {
		look.Cursor, look.CursorColumn = s.shape, min(column, s.history.cols-1)
	}
}
