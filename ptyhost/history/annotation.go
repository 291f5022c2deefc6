package history

import (
	"sort"
	"unsafe"
)

// An Annotation says what part a Block plays in a conversation.
type Annotation struct {
	// Turn is the number of the turn that the Block belongs to, or 0.
	Turn int
	Role Role
}

// A Role is a Block's part in a turn. Others than those named here are kept too.
type Role string

// A turn starts with its RolePrompt Block.
const (
	RolePrompt    Role = "prompt"
	RoleSteer     Role = "steer"
	RoleImage     Role = "image"
	RoleThinking  Role = "thinking"
	RoleTool      Role = "tool"
	RoleCancelled Role = "cancelled"
	RoleError     Role = "error"
)

// A Fold is a run of lines that can be put away behind the line before them.
// Copy and find include them either way.
type Fold struct {
	// From and To count lines from 0, and To is not included. From is at least 1.
	From, To int
	// Summary is shown, but never copied, while the Fold is closed.
	Summary string
}

// A Region gives a meaning to part of a Block.
type Region struct {
	Kind RegionKind
	// Line counts from 0. A link or an action covers the bytes From up to To of that line.
	Line, From, To int
	Target         string
}

// A RegionKind says what a [Region] is.
type RegionKind string

// Code runs from the line after CodeStart, which is its heading, up to the line
// of the next CodeEnd or else the end of the Block. An Action is like a Link, and its Target is for the History's owner.
const (
	Action    RegionKind = "action"
	Link      RegionKind = "link"
	CodeStart RegionKind = "code_start"
	CodeEnd   RegionKind = "code_end"
)

// notes is what most Blocks have none of.
type notes struct {
	fold            Fold
	closed, toggled bool
	regions         []Region // in order of lines
	fences          []Region // those at the edges of code
	source          []byte
	regionBytes     int
}

func (n *notes) size() int {
	if n == nil {
		return 0
	}
	return int(unsafe.Sizeof(*n)) + len(n.source) + n.regionBytes
}

func (r Region) isFence() bool { return r.Kind == CodeStart || r.Kind == CodeEnd }

func (r Region) size() int { return 2*int(unsafe.Sizeof(r)) + len(r.Target) }

// Annotate sets the Block's part in its conversation.
func (b *Block) Annotate(annotation Annotation) {
	h := b.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if !b.evicted() {
		h.account(b, -1)
		b.annotation = annotation
		h.account(b, 1)
	}
}

func (b *Block) note(change func(*notes)) {
	h := b.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if b.evicted() {
		return
	}
	h.account(b, -1)
	if b.notes == nil {
		b.notes = &notes{}
	}
	change(b.notes)
	h.account(b, 1)
	h.trim()
}

// SetFold sets the Block's Fold. It starts closed, unless that would take text
// from under a reader's eyes.
func (b *Block) SetFold(fold Fold) {
	b.note(func(n *notes) {
		if n.fold.From == 0 && !n.toggled {
			n.closed = fold.From > b.lastLine() || !b.history.isBeingRead(b)
		}
		n.fold = fold
	})
}

func (h *History) toggleFold(b *Block) {
	h.account(b, -1)
	b.notes.closed, b.notes.toggled = !b.notes.closed, true
	h.account(b, 1)
}

func (h *History) isBeingRead(b *Block) bool {
	if h.anchor == nil {
		return false
	}
	rows := h.rowsFrom(h.top())
	return rows[0].block.seq <= b.seq && b.seq <= rows[len(rows)-1].block.seq
}

// SetRegions keeps the Block's first keep Regions, and adds more after them.
func (b *Block) SetRegions(keep int, more []Region) {
	b.note(func(n *notes) {
		keep = min(max(keep, 0), len(n.regions))
		for _, r := range n.regions[keep:] {
			if n.regionBytes -= r.size(); r.isFence() {
				n.fences = n.fences[:len(n.fences)-1]
			}
		}
		n.regions = append(n.regions[:keep], more...)
		for _, r := range more {
			if n.regionBytes += r.size(); r.isFence() {
				n.fences = append(n.fences, r)
			}
		}
	})
}

// AddSource adds to the Markdown from which the Block was made.
func (b *Block) AddSource(markdown string) {
	b.note(func(n *notes) { n.source = append(n.source, markdown...) })
}

func (b *Block) hides(number int) bool {
	n := b.notes
	return n != nil && n.closed && number >= n.fold.From && number < n.fold.To && number > b.firstLine()
}

// headsFold reports whether a line is the one behind which the Fold closes.
func (b *Block) headsFold(number int) bool {
	n := b.notes
	return n != nil && number == max(n.fold.From-1, b.firstLine()) && number+1 < n.fold.To
}

// shownLine returns the line with the given number, or the nearest one before
// it that is on show.
func (b *Block) shownLine(number int) line {
	number = min(number, b.lastLine())
	if b.hides(number) {
		number = max(b.notes.fold.From-1, b.firstLine())
	}
	return b.line(number)
}

func regionsBefore(regions []Region, line int) int {
	return sort.Search(len(regions), func(i int) bool { return regions[i].Line >= line })
}

// codeAround returns the heading line and the end of the code that a line is part of.
func (b *Block) codeAround(number int) (heading, end int, ok bool) {
	if b.notes == nil {
		return 0, 0, false
	}
	fences := b.notes.fences
	next := regionsBefore(fences, number+1)
	if next == 0 || fences[next-1].Kind != CodeStart {
		return 0, 0, false
	}
	if end = b.lastLine() + 1; next < len(fences) {
		end = min(end, fences[next].Line)
	}
	return fences[next-1].Line, end, true
}

func (b *Block) targetAt(kind RegionKind, l line, offset int) string {
	if b.notes == nil {
		return ""
	}
	regions := b.notes.regions
	for _, r := range regions[regionsBefore(regions, l.number):] {
		if r.Line > l.number {
			break
		}
		if r.Kind == kind && offset-l.start >= r.From && offset-l.start < r.To {
			return r.Target
		}
	}
	return ""
}
