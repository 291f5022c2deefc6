package history

import (
	"slices"

	"turnview/ptyhost/protocol"
)

// A Group is a run of Blocks under a heading of one row, behind which they can be put away.
// Copy and find include the Blocks either way, and never the heading.
type Group struct {
	// First is the id of the first Block.
	First string
	// Inner is set for a Group that may lie inside another.
	Inner   bool
	Heading []protocol.Span
}

// groupLevels counts the outer and the inner level.
const groupLevels = 2

type group struct {
	first, last *Block
	level       int
	heading     []protocol.Span
	closed      bool
}

// headingCell is the cell of a heading's position. Being negative, it comes before all the text of the first Block.
func headingCell(level int) int { return level - groupLevels }

// EndGroup makes b the last Block of a Group, which is new or grows. A new one starts closed.
// If that would take text from under a reader's eyes, it waits until they have moved on.
func (b *Block) EndGroup(g Group) {
	h := b.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if b.evicted() {
		return
	}
	wanted := &group{last: b, heading: g.Heading}
	if g.Inner {
		wanted.level = 1
	}
	wanted.first = h.findFirst(wanted, g.First)
	h.waiting = slices.DeleteFunc(h.waiting, func(old *group) bool { return old.first == wanted.first && old.level == wanted.level })
	h.waiting = append(h.waiting, wanted)
	h.formGroups(false)
}

// findFirst looks back from a group's last Block. It takes the oldest of the turn if the one with the id has been trimmed.
func (h *History) findFirst(g *group, id string) *Block {
	for _, old := range h.waiting {
		if old.first.id == id && old.level == g.level {
			return old.first
		}
	}
	for b := g.last; ; {
		if old := b.groups[g.level]; old != nil {
			return old.first
		}
		previous := h.blocks.at(b.seq - 1)
		if b.id == id || previous == nil || previous.annotation.Turn != b.annotation.Turn {
			return b
		}
		b = previous
	}
}

// formGroups makes the waiting groups that disturb no reader, or with force all of them.
func (h *History) formGroups(force bool) {
	h.waiting = slices.DeleteFunc(h.waiting, func(wanted *group) bool {
		return wanted.last.evicted() || h.form(wanted, force)
	})
}

func (h *History) form(wanted *group, force bool) (formed bool) {
	g := h.firstOf(wanted).groups[wanted.level]
	var joining *Block
	if g == nil {
		joining = h.firstOf(wanted)
	} else if g.last.seq < wanted.last.seq {
		joining = h.blocks.at(g.last.seq + 1)
	}
	// A call joins its run before it has any text, when nobody can be reading it.
	lastRead := wanted.last
	if lastRead.start() == lastRead.end() {
		lastRead = h.blocks.at(lastRead.seq - 1)
	}
	disturbs := joining != nil && lastRead != nil && joining.seq <= lastRead.seq && h.isBeingRead(joining, lastRead)
	if disturbs && !force && (g == nil || g.closed) {
		return false
	}
	if g == nil {
		g = &group{first: wanted.first, level: wanted.level, closed: !h.groupsOpen}
	}
	g.heading = wanted.heading
	h.page.forget()
	for b := joining; b != nil && b.seq <= wanted.last.seq; b = h.blocks.at(b.seq + 1) {
		h.account(b, -1)
		b.groups[g.level] = g
		g.last = b
		h.account(b, 1)
	}
	return true
}

// firstOf returns the first Block of a group that has not been trimmed.
func (h *History) firstOf(g *group) *Block {
	if g.first.evicted() {
		return h.blocks.front()
	}
	return g.first
}

func (h *History) extentOf(g *group) span { return extent(h.firstOf(g), g.last) }

func extent(first, last *Block) span { return span{first.at(first.start()), last.at(last.end())} }

// closedGroup returns the outermost group that hides the Block, or nil.
func (b *Block) closedGroup() *group {
	for _, g := range b.groups {
		if g != nil && g.closed {
			return g
		}
	}
	return nil
}

func (h *History) setClosed(g *group, closed bool) {
	if g.closed == closed {
		return
	}
	accountAll := func(sign int) {
		for b := h.firstOf(g); b != nil && b.seq <= g.last.seq; b = h.blocks.at(b.seq + 1) {
			h.account(b, sign)
		}
	}
	accountAll(-1)
	g.closed = closed
	accountAll(1)
}

// ToggleGroups opens every Group, or closes every one if it opened them the last time. Later Groups follow suit.
func (h *History) ToggleGroups() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.blocks.front() == nil {
		return
	}
	h.groupsOpen = !h.groupsOpen
	h.formGroups(true)
	for b := h.blocks.front(); b != nil; b = h.blocks.at(b.seq + 1) {
		for _, g := range b.groups {
			if g != nil {
				h.setClosed(g, !h.groupsOpen)
			}
		}
	}
	if a := h.anchor; a != nil && h.blocks.at(a.at.block).closedGroup() != nil {
		a.at = h.rowAt(a.at).start()
		a.y = max(a.y, 0)
	}
	if h.anchor != nil && h.tailTop().before(h.top()) {
		h.hold(h.tailTop())
	}
}

// headingAt returns the group whose heading stands for a position, or nil.
func (h *History) headingAt(b *Block, p pos) *group {
	for level, g := range b.groups {
		if g != nil && (g.closed || p.cell <= headingCell(level) && b == h.firstOf(g)) {
			return g
		}
	}
	return nil
}

func (h *History) headingRow(g *group) row {
	b := h.firstOf(g)
	l := b.line(b.firstLine())
	l.end = l.start
	at := cursor{offset: l.start, cell: headingCell(g.level)}
	r := row{block: b, line: l, from: at, end: at, last: true, heads: g}
	if h.page != nil {
		r.set = h.page.heading(g, b)
	}
	return r
}

// unfold opens whatever hides a position.
func (h *History) unfold(p pos) {
	b := h.blocks.at(p.block)
	for level, g := range b.groups {
		if g == nil {
			continue
		}
		if p.cell <= headingCell(level) && b == h.firstOf(g) {
			return
		}
		h.setClosed(g, false)
	}
	if b.hides(b.lineAt(p.offset).number) || b.isClosed() && h.rowAt(p).cutsOff(p) {
		h.toggleFold(b)
	}
}
