// Package history retains a terminal's text, and owns what a reader does with
// it: the reading position, wrapping, selection and find.
//
// Text is stored once, as UTF-8 in chunks of whole lines. Rows and cells are
// worked out only for what is on view. All methods are safe for concurrent use.
package history

import (
	"sync"

	"turnview/ptyhost/protocol"
)

// DefaultLimit is the memory that a History may hold before it trims its oldest text.
const DefaultLimit = 256 << 20

// A History is a series of Blocks with ordinary output between them, and one
// viewport onto it.
type History struct {
	mu     sync.Mutex
	blocks blockList
	size   int
	limit  int
	// trimmed is whether any text has been dropped to stay within limit.
	trimmed bool
	screen  *Screen // nil until a terminal writes here

	cols, rows int
	page       *typesetting // nil for a grid
	anchor     *anchor      // nil while following the tail
	selection  span
	// origin is where the selection began, or the last click was.
	origin *span
	drag   *drag
	search *search
	// newLines counts the lines added since the reader left the tail.
	newLines   int
	linesAdded int
	overview   overview

	// lagging holds the Blocks whose Folds have not grown, for the sake of a reader.
	lagging []*Block
	// waiting holds the groups that would have disturbed a reader. groupsOpen is how a group starts.
	waiting    []*group
	groupsOpen bool
}

// A pos is a place in the text. The anchor, the selection and matches all use it.
type pos struct {
	block  int64
	offset int // in bytes, from the Block's start before any trimming
	cell   int // inside a tab or a control's label; negative for the heading of a group; else 0
}

func (p pos) before(q pos) bool {
	return p.block < q.block || p.block == q.block && (p.offset < q.offset || p.offset == q.offset && p.cell < q.cell)
}

// A span runs up to, but not including, its end.
type span struct{ from, to pos }

func (s span) empty() bool { return !s.from.before(s.to) }

func (s span) overlaps(o span) bool { return s.from.before(o.to) && o.from.before(s.to) }

// New returns an empty History with a viewport of the given size, which trims
// its oldest text to stay within limit bytes.
func New(cols, rows, limit int) *History {
	return &History{cols: max(cols, 1), rows: max(rows, 1), limit: limit, blocks: blockList{pages: map[int64]*page{}}}
}

// Append adds a Block at the end.
func (h *History) Append(contextID, id string, content protocol.Content) *Block {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.newBlock(contextID, id, content)
	if h.screen.inView() {
		h.screen.append(b)
	} else {
		h.push(b)
	}
	return b
}

func (h *History) push(b *Block) {
	// The Block before has most likely stopped growing.
	if previous := h.blocks.back(); previous != nil && !previous.tail().long() {
		previous.tail().compact()
	}
	h.newLines += b.amount().lines
	h.linesAdded += b.amount().lines
	h.blocks.pushBack(b)
	h.admit(b)
}

// AppendAll moves every Block of other to the end, and PrependAll to the start.
// Neither moves any position, and each does nothing and reports false if the
// Blocks would not fit. Nobody else may be using other, which is spent.
func (h *History) AppendAll(other *History) bool { return h.absorb(other, other.blocks.first, 1) }

// PrependAll is described with [History.AppendAll].
func (h *History) PrependAll(other *History) bool { return h.absorb(other, other.blocks.end-1, -1) }

func (h *History) absorb(other *History, seq, step int64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.size+other.size > h.limit || h.trimmed && step < 0 {
		return false
	}
	for b := other.blocks.at(seq); b != nil; b = other.blocks.at(seq) {
		for _, g := range b.groups {
			if g != nil {
				g.closed = !h.groupsOpen
			}
		}
		if b.history, seq = h, seq+step; !b.tail().long() {
			b.tail().compact()
		}
		if step < 0 {
			h.blocks.pushFront(b)
		} else {
			h.blocks.pushBack(b)
		}
		h.admit(b)
	}
	return true
}

func (h *History) newBlock(contextID, id string, content protocol.Content) *Block {
	b := &Block{history: h, context: contextID, id: id}
	b.reset(content)
	return b
}

func (h *History) admit(b *Block) {
	h.account(b, 1)
	h.search.rescan(b, 0)
	h.trim()
}

// account adds a Block to the totals, or with sign -1 takes it out.
func (h *History) account(b *Block, sign int) {
	h.size += sign * b.size()
	h.blocks.resize(b, sign)
	h.page.forget()
}

// Bytes returns about how much memory the text takes.
func (h *History) Bytes() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.size
}

// LinesAdded grows with each line of output, whatever has been trimmed since.
func (h *History) LinesAdded() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.linesAdded
}

// A Record is a Block as it stands, with its raw text: line terminators and
// controls are as they were sent.
type Record struct {
	Context, ID string
	Type        protocol.ContentType
	Text        string
}

// Blocks returns every retained Block in order, without ordinary output.
func (h *History) Blocks() []Record {
	h.mu.Lock()
	defer h.mu.Unlock()
	var records []Record
	for b := h.blocks.front(); b != nil; b = h.blocks.at(b.seq + 1) {
		if !b.ordinary {
			records = append(records, Record{b.context, b.id, b.kind, b.raw()})
		}
	}
	return records
}

// written is whole, less a last row that has only a cursor.
func (h *History) written() span {
	all := h.whole()
	if last := h.blocks.back(); last != nil && last.open && last.empty() && last != h.blocks.front() {
		previous := h.blocks.at(last.seq - 1)
		all.to = previous.at(previous.end())
	}
	return all
}

// whole returns the span of all retained text.
func (h *History) whole() span {
	first, last := h.blocks.front(), h.blocks.back()
	if first == nil {
		return span{}
	}
	return span{first.at(first.start()), last.at(last.end())}
}
