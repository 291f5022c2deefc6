package history

import (
	"math"

	"turnview/ptyhost/protocol"
)

// blockOverhead is roughly what an empty Block costs, in bytes.
const blockOverhead = 256

// A Block is an editable piece of a History. It is a [protocol.DisplayBlock].
type Block struct {
	text
	history     *History
	seq         int64
	context, id string
	ordinary    bool
	annotation  Annotation
	// firstRole outlasts the one that the Block gets when it is cut short.
	firstRole Role
	notes     *notes
	groups    [groupLevels]*group

	checkpoints []checkpoint
	wrappedAt   int // the width for which checkpoints hold
}

var errTrimmed = &protocol.Error{Code: protocol.ResourceExhausted, Message: "that text has been trimmed from the history"}

func (b *Block) at(offset int) pos { return pos{block: b.seq, offset: offset} }

func (b *Block) size() int {
	return blockOverhead + len(b.context) + len(b.id) + b.stored + b.notes.size()
}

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
	b.checkpoints, b.notes = nil, nil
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

// edit replaces everything from cut onward.
func (h *History) edit(b *Block, cut int, content protocol.Content) {
	if end := b.end(); cut < end {
		h.remove(span{b.at(cut), b.at(end)}, b.at(cut))
	}
	h.replace(b, cut, func() { b.add(content) })
	h.trim()
}

// replace keeps the totals and the find right. Positions are its caller's to fix.
func (h *History) replace(b *Block, cut int, add func()) {
	h.search.forget(b.chunks[b.chunkIndex(cut)+1:]...)
	b.dropCheckpointsFrom(cut)
	h.account(b, -1)
	before := b.lastLine()
	b.truncate(cut)
	add()
	h.newLines += b.lastLine() - before
	h.linesAdded += b.lastLine() - before
	h.account(b, 1)
	h.search.rescan(b, cut)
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
	if h.origin != nil && (lost(h.origin.from) || lost(h.origin.to)) {
		h.origin = nil
	}
	h.search.lose(gone, refuge)
	h.screen.lose(lost, refuge)
}

func (h *History) trim() {
	for h.size > h.limit {
		b := h.blocks.front()
		first := b.chunks[0]
		h.trimmed = true
		h.search.forget(first)
		h.account(b, -1)
		// Cutting a long line means wrapping it anew, so take a good piece at a time.
		cut := max(h.size+b.size()-h.limit, len(first.data)/8)
		isAll := len(b.chunks) == 1 && b == h.blocks.back()
		switch {
		case b.notes != nil && len(b.notes.source) > 0:
			b.notes.source = nil // it would no longer match the text
			h.account(b, 1)
			h.search.count(b, first, noBudget)
		case cut < len(first.data) && (first.long() || isAll):
			b.cutFront(cut)
			b.dropCheckpointsBefore(b.lineAt(b.start()).end)
			h.account(b, 1)
			h.search.count(b, first, noBudget)
		case len(b.chunks) > 1:
			b.dropFirstChunk()
			b.dropCheckpointsBefore(b.start())
			h.account(b, 1)
		default:
			h.evict(b)
		}
		h.trimPositions()
	}
	h.search.settle(h)
}

func (h *History) dropFront() {
	b := h.blocks.front()
	h.search.forget(b.chunks...)
	h.account(b, -1)
	h.evict(b)
}

// evict takes the first Block, which no longer counts in any total.
func (h *History) evict(b *Block) {
	h.blocks.popFront()
	b.text, b.checkpoints, b.notes, b.context, b.id = text{}, nil, nil, "", "" // its owner may hold on to it
	clear(b.groups[:])
}

func (h *History) trimPositions() {
	start := pos{block: h.blocks.first}
	if b := h.blocks.front(); b != nil {
		start.offset = b.start()
	}
	if h.anchor != nil && h.anchor.at.before(pos{start.block, start.offset, headingCell(0)}) {
		h.anchor.y = min(h.anchor.y, 0)
	}
	justBefore := pos{start.block, start.offset, headingCell(0) - 1}
	h.remove(span{pos{block: math.MinInt64}, justBefore}, start)
}
