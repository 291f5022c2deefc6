package control

import "iter"

// Even fully escaped, a message of this much stays under a terminal's 1 MiB.
const (
	sourcePerMessage = 64 << 10
	// regionBytesPerMessage counts each region's target, and regionOverhead for the rest of it.
	regionBytesPerMessage, regionOverhead = 48 << 10, 32
)

// Notes say what OSC 9002 has no field for. Each field is a change, and an
// empty one changes nothing. Lines count from 0 in the Block.
type Notes struct {
	Role    string   `json:"role,omitzero"`
	Fold    *Fold    `json:"fold,omitzero"`
	Regions *Regions `json:"regions,omitzero"`
	// Source continues the Markdown from which the Block is made.
	Source string `json:"source,omitzero"`
	// Done comes before the last change of a tool call's Block.
	Done bool `json:"done,omitzero"`
	// Label replaces what is shown after the heading of the Block's Fold.
	Label *Phrase `json:"label,omitzero"`
	// Group makes the Block the last of a group.
	Group *Group `json:"group,omitzero"`
}

// A Phrase is shown beside a Block's text, and is no part of it.
type Phrase []Words

// Words are a part of a [Phrase].
type Words struct {
	Text string `json:"text"`
	Tone Tone   `json:"tone,omitzero"`
}

// A Tone says what kind of news some [Words] are. Most have none.
type Tone string

// The tones.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
)

// A Group is a run of Blocks that a Heading can stand in for.
type Group struct {
	// First is the id of its first Block. A later Group with the same First and Inner replaces it.
	First string `json:"first"`
	// Inner is set for a run of reads and searches, which may lie inside a turn's work.
	Inner   bool   `json:"inner,omitzero"`
	Heading Phrase `json:"heading"`
}

// A Fold is the lines From up to To, which a Summary can stand in for.
type Fold struct {
	From    int    `json:"from"`
	To      int    `json:"to"`
	Summary string `json:"summary"`
}

// Regions keeps the first Keep of a Block's regions, and adds others after them.
type Regions struct {
	Keep int      `json:"keep"`
	Add  []Region `json:"add"`
}

// A Region is a link or an action over the bytes From up to To of a line, or an edge of some code.
type Region struct {
	Kind   RegionKind `json:"kind"`
	Line   int        `json:"line"`
	From   int        `json:"from,omitzero"`
	To     int        `json:"to,omitzero"`
	Target string     `json:"target,omitzero"`
}

// A RegionKind says what a [Region] is.
type RegionKind string

// CodeStart is on the heading above the code, and CodeEnd on the line after it.
// An Action is something for the window to do. No text of a model's or a tool's ever becomes one.
const (
	Action    RegionKind = "action"
	Link      RegionKind = "link"
	CodeStart RegionKind = "code_start"
	CodeEnd   RegionKind = "code_end"
)

// CodeSpan covers code inside prose. A Heading's target is its level. A TableHeading starts a table, and TableRows
// follow it. Tabs divide their cells, and their targets are their Markdown.
const (
	CodeSpan     RegionKind = "code_span"
	Heading      RegionKind = "heading"
	TableHeading RegionKind = "table_heading"
	TableRow     RegionKind = "table_row"
)

// The target of an Action is one of these, a colon, and what it is done to.
const (
	// ShowImage takes the name of an attachment.
	ShowImage = "image"
	// ShowDiff takes a file's path, or nothing for the start of the diff. Both are of the Block's turn.
	ShowDiff = "diff"
	Undo     = "undo"
	Redo     = "redo"
)

// Split yields Notes that each fit one message, and together make the same change.
func (n Notes) Split() iter.Seq[Notes] {
	return func(yield func(Notes) bool) {
		for rest := n; rest != (Notes{}); {
			part := rest
			rest = Notes{}
			if len(part.Source) > sourcePerMessage {
				size := fitting(part.Source)
				part.Source, rest.Source = part.Source[:size], part.Source[size:]
			}
			if r := part.Regions; r != nil && r.fitting() < len(r.Add) {
				count := r.fitting()
				part.Regions = &Regions{r.Keep, r.Add[:count]}
				rest.Regions = &Regions{r.Keep + count, r.Add[count:]}
			}
			if !yield(part) {
				return
			}
		}
	}
}

// fitting returns how many of the added regions go in one message.
func (r *Regions) fitting() int {
	size := 0
	for i, region := range r.Add {
		size += regionOverhead + len(region.Target)
		if size > regionBytesPerMessage && i > 0 {
			return i
		}
	}
	return len(r.Add)
}
