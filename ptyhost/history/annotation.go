package history

import (
	"sort"
	"unsafe"

	"turnview/ptyhost/protocol"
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
	RoleAnswer    Role = "answer"
	RoleChanges   Role = "changes"
	RolePlan      Role = "plan"
	RoleToolImage Role = "tool_image"
)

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

// These tell a page how to set a line. CodeSpan is code inside prose, and a Heading's Target is its level.
// A TableHeading starts a table, and TableRows follow it. Tabs divide their cells, and their Targets are their Markdown.
const (
	CodeSpan     RegionKind = "code_span"
	Heading      RegionKind = "heading"
	TableHeading RegionKind = "table_heading"
	TableRow     RegionKind = "table_row"
)

// notes is what most Blocks have none of.
type notes struct {
	fold            Fold
	closed, toggled bool
	// wantedTo is where the Fold is to end. It ends sooner while that would hide lines from a reader.
	wantedTo    int
	label       []protocol.Span
	regions     []Region // in order of lines
	fences      []Region // those at the edges of code, and the headings of tables
	source      []byte
	regionBytes int
}

func (n *notes) size() int {
	if n == nil {
		return 0
	}
	return int(unsafe.Sizeof(*n)) + len(n.source) + n.regionBytes
}

func (r Region) isFence() bool {
	return r.Kind == CodeStart || r.Kind == CodeEnd || r.Kind == TableHeading
}

func (r Region) size() int { return 2*int(unsafe.Sizeof(r)) + len(r.Target) }

// Annotate sets the Block's part in its conversation.
func (b *Block) Annotate(annotation Annotation) {
	h := b.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if !b.evicted() {
		h.account(b, -1)
		b.annotation = annotation
		if b.firstRole == "" {
			b.firstRole = annotation.Role
		}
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

func (b *Block) regionsOf(number int) []Region {
	if b.notes == nil {
		return nil
	}
	regions := b.notes.regions
	first := regionsBefore(regions, number)
	return regions[first:max(regionsBefore(regions, number+1), first)]
}

func (b *Block) targetAt(kind RegionKind, l line, offset int) string {
	for _, r := range b.regionsOf(l.number) {
		if r.Kind == kind && offset-l.start >= r.From && offset-l.start < r.To {
			return r.Target
		}
	}
	return ""
}
