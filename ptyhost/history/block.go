package history

import (
	"math"

	"turnview/ptyhost/protocol"
)

// blockOverhead is roughly what an empty Block costs, in bytes.
const blockOverhead = 224

// A Block is an editable piece of a History. It is a [protocol.DisplayBlock].
type Block struct {
	text
	history     *History
	seq         int64
	context, id string
	ordinary    bool
	annotation  Annotation

	hideFrom, hideTo int // line numbers

	checkpoints []checkpoint
	wrappedAt   int // the width for which checkpoints hold
}

// An Annotation is what is known of a Block beyond the protocol.
type Annotation struct {
	// Turn is the number of the turn that the Block belongs to, or 0.
	Turn int
	Role Role
}

// A Role is a Block's part in a turn. Others than those named here are kept too.
type Role string

// A turn starts with its RolePrompt Block.
const (
	RolePrompt Role = "prompt"
	RoleTool   Role = "tool"
)

var errTrimmed = &protocol.Error{Code: protocol.ResourceExhausted, Message: "that text has been trimmed from the history"}

func (b *Block) at(offset int) pos { return pos{block: b.seq, offset: offset} }

func (b *Block) size() int { return blockOverhead + len(b.context) + len(b.id) + b.stored }

func (b *Block) evicted() bool { return b.chunks == nil }

// Update replaces all of the Block's content.
func (b *Block) Update(content protocol.Content) error {
	h := b.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if b.evicted() {
		return errTrimmed
	}
	h.remove(span{b.at(0), b.at(math.MaxInt)}, b.at(0))
	h.search.forget(b.chunks...)
	h.account(b, -1)
	b.reset(content)
	b.checkpoints = nil
	h.admit(b)
	return nil
}

// Splice removes the last drop scalars and adds content of the Block's type.
func (b *Block) Splice(drop int, content protocol.Content) error {
	h := b.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if b.evicted() {
		return errTrimmed
	}
	cut, ok := b.offsetFromEnd(drop)
	if !ok {
		return errTrimmed
	}
	h.edit(b, cut, content)
	return nil
}

// Annotate sets what is known of the Block beyond its content.
func (b *Block) Annotate(annotation Annotation) {
	b.history.mu.Lock()
	defer b.history.mu.Unlock()
	b.annotation = annotation
}

// Hide folds away the lines from up to to, counted from 0; an empty range
// unfolds. The first line always shows. Copy and find include hidden text.
func (b *Block) Hide(from, to int) {
	b.history.mu.Lock()
	defer b.history.mu.Unlock()
	b.hideFrom, b.hideTo = from, to
}

func (b *Block) hides(number int) bool {
	return number >= b.hideFrom && number < b.hideTo && number > b.firstLine()
}

// shownLine returns the line with the given number, or the nearest one before
// it that is on show.
func (b *Block) shownLine(number int) line {
	number = min(number, b.lastLine())
	if b.hides(number) {
		number = max(b.hideFrom-1, b.firstLine())
	}
	return b.line(number)
}

// edit replaces everything from cut onward.
func (h *History) edit(b *Block, cut int, content protocol.Content) {
	if end := b.end(); cut < end {
		h.remove(span{b.at(cut), b.at(end)}, b.at(cut))
	}
	h.search.forget(b.chunks[b.chunkIndex(cut)+1:]...)
	b.dropCheckpointsFrom(cut)
	h.account(b, -1)
	b.truncate(cut)
	b.add(content)
	h.account(b, 1)
	h.search.rescan(b, cut)
	h.trim()
}

// remove fixes up every position for text that is about to go. Offsets outside
// that text never change, so nothing else needs to move.
func (h *History) remove(gone span, refuge pos) {
	// A place at the very end of a removed suffix goes with it.
	lost := func(p pos) bool { return !p.before(gone.from) && !gone.to.before(p) }
	if h.anchor != nil && lost(h.anchor.at) {
		h.anchor.at = refuge
	}
	if h.selection.overlaps(gone) || lost(h.selection.from) {
		h.selection = span{}
	}
	if h.drag != nil && (lost(h.drag.origin.from) || lost(h.drag.origin.to)) {
		h.drag.lost = true
	}
	h.search.lose(gone, refuge)
}

func (h *History) trim() {
	for h.size > h.limit {
		b := h.blocks.front()
		first := b.chunks[0]
		h.search.forget(first)
		h.account(b, -1)
		// Cutting a long line means wrapping it anew, so take a good piece at a time.
		cut := max(h.size+b.size()-h.limit, len(first.data)/8)
		isAll := len(b.chunks) == 1 && b == h.blocks.back()
		switch {
		case cut < len(first.data) && (first.long() || isAll):
			b.cutFront(cut)
			b.dropCheckpointsBefore(b.lineAt(b.start()).end)
			h.account(b, 1)
			h.search.count(b, first)
		case len(b.chunks) > 1:
			b.dropFirstChunk()
			b.dropCheckpointsBefore(b.start())
			h.account(b, 1)
		default:
			h.blocks.popFront()
			b.text, b.checkpoints, b.context, b.id = text{}, nil, "", "" // its owner may hold on to it
		}
		h.trimPositions()
	}
	h.search.settle(h)
}

func (h *History) trimPositions() {
	start := pos{block: h.blocks.first}
	if b := h.blocks.front(); b != nil {
		start.offset = b.start()
	}
	if h.anchor != nil && h.anchor.at.before(start) {
		h.anchor.row = 0
	}
	justBefore := pos{start.block, start.offset, -1}
	h.remove(span{pos{block: math.MinInt64}, justBefore}, start)
}
