package page

import (
	"image"
	"math"

	"turnview/ptyhost/protocol"
	"turnview/ui/internal/typeset"
)

// A Row is a [history.SetRow], with all that a painter needs. Its x counts from the page's left, and its y from its own top. It never changes.
type Row struct {
	// Shapes lie under the Lines, the first lowest.
	Shapes []Shape
	// Lines has the row's text in order, and Labels what is shown beside that.
	Lines, Labels []Line
	// Paper is the colour under the text.
	Paper Tone

	height, from, end, next int
	// cut is set if text after end is left out.
	cut bool
}

// A Line is a line of text in its place.
type Line struct {
	typeset.Line
	// Looks has one for each of the Spans, which its Clusters refer to.
	Spans                 []typeset.Span
	Looks                 []Look
	Left                  float32
	Top, Height, Baseline int
	// cellLeft and cellRight bound what counts as on the line, in a table.
	cellLeft, cellRight float32
}

// A Look is what a span has beside its font.
type Look struct {
	Style protocol.Style
	// Tinted is set for code inside prose.
	Tinted bool
}

// A Tone is a colour, by what it is for.
type Tone uint8

// The tones.
const (
	PageTone Tone = iota
	PromptTone
	CodeTone
	RuleTone
	CancelledTone
	ErrorTone
)

// A Shape is something on the page that is no text.
type Shape struct {
	Kind ShapeKind
	Area image.Rectangle
	Tone Tone
	// Opens and Closes round a Box's or a Border's top and bottom. Without them it goes on in the next row.
	Opens, Closes bool
	// Action is the target of a Thumbnail.
	Action string
}

// A ShapeKind says what a [Shape] is.
type ShapeKind uint8

// The kinds of Shape.
const (
	Box ShapeKind = iota
	Border
	ClosedArrow
	OpenArrow
	// WrapMark stands after a row of code that goes on in the next.
	WrapMark
	CopyButton
	Thumbnail
	// PromptButtons is the room for a prompt's buttons, before its heading.
	PromptButtons
)

// Extent implements [history.SetRow].
func (r *Row) Extent() (from, end, next int) { return r.from, r.end, r.next }

// Height implements [history.SetRow].
func (r *Row) Height() int { return r.height }

// Locate implements [history.SetRow].
func (r *Row) Locate(x, y float64) (from, to, edge int) {
	if len(r.Lines) == 0 {
		return r.from, r.from, r.from
	}
	l := r.nearestLine(float32(x), float32(y))
	under, edge := l.Locate(float32(x) - l.Left)
	if under == nil {
		return edge, edge, edge
	}
	return under.From, under.To, edge
}

// nearestLine goes by the column first, so that the room under a short cell belongs to that cell.
func (r *Row) nearestLine(x, y float32) (nearest *Line) {
	leastX, leastY := float32(math.MaxFloat32), float32(0)
	for i := range r.Lines {
		l := &r.Lines[i]
		dx := max(l.cellLeft-x, x-l.cellRight, 0)
		dy := max(float32(l.Top)-y, y-float32(l.Top+l.Height-1), 0)
		if dx < leastX || dx == leastX && dy < leastY {
			nearest, leastX, leastY = l, dx, dy
		}
	}
	return nearest
}

// Caret implements [history.SetRow].
func (r *Row) Caret(offset int) (x float64, top, bottom int, shown bool) {
	if len(r.Lines) == 0 {
		return 0, 0, r.height, true
	}
	l := &r.Lines[0]
	for i := range r.Lines {
		if r.Lines[i].From <= offset {
			l = &r.Lines[i]
		}
	}
	return float64(l.Left + l.Caret(offset)), l.Top, l.Top + l.Height, !r.cut || offset < r.end
}

// ShapeAt returns the topmost Shape at a point, or nil.
func (r *Row) ShapeAt(at image.Point) (found *Shape) {
	for i := range r.Shapes {
		if at.In(r.Shapes[i].Area) {
			found = &r.Shapes[i]
		}
	}
	return found
}
