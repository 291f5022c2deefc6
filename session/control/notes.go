package control

import "iter"

// Even fully escaped, a message of this much stays under a terminal's 1 MiB.
const (
	sourcePerMessage  = 64 << 10
	regionsPerMessage = 24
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

// The target of an Action is one of these, a colon, and what it is done to.
const (
	// ShowImage takes the name of an attachment.
	ShowImage = "image"
	// ShowDiff takes a file's path, or nothing for the start of the diff. Both are of the Block's turn.
	ShowDiff = "diff"
	Undo     = "undo"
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
			if r := part.Regions; r != nil && len(r.Add) > regionsPerMessage {
				part.Regions = &Regions{r.Keep, r.Add[:regionsPerMessage]}
				rest.Regions = &Regions{r.Keep + regionsPerMessage, r.Add[regionsPerMessage:]}
			}
			if !yield(part) {
				return
			}
		}
	}
}
