package page

import (
	"image"
	"slices"
	"strings"

	"turnview/ptyhost/history"
)

// This file says how each part of a turn looks.

// A box is how a Paragraph's text sits on the page. Its lengths are pixels.
type box struct {
	left, right int
	// inset is the room at the sides of the text. above and below are that over the first row and under the last.
	inset, above, below int
	size                size
	// fixed is for text that keeps its columns, and wraps anywhere.
	fixed bool
	// paper fills the box unless it is the page's own tone, and border outlines it.
	paper  Tone
	border bool
	// toRight sets the text against the right edge.
	toRight bool
}

func isStep(p history.Paragraph) bool {
	return p.Role == history.RoleTool || p.Role == history.RoleThinking || p.Kind == history.GroupHeadingText
}

func isSpoken(role history.Role) bool { return role == history.RolePrompt || role == history.RoleSteer }

func (s *Setter) rowsOf(p history.Paragraph, table columns) []*Row {
	b := s.boxOf(p)
	switch {
	case p.Kind == history.MarginText:
		return []*Row{{height: s.marginAbove(p.Role)}}
	case p.Kind == history.RuleText:
		return []*Row{s.rule(p, b)}
	case p.Table != nil:
		return []*Row{s.tableRow(p, table)}
	case p.Role == history.RoleImage || p.Role == history.RoleToolImage:
		return []*Row{s.thumbnail(p, b)}
	case p.Role == history.RolePrompt && p.Line == 1:
		rows := s.flow(p, b)
		heading := rows[0].Lines[0]
		room := image.Rect(b.left, heading.Top, max(int(heading.Left), b.left), heading.Top+heading.Height)
		rows[0].Shapes = append(rows[0].Shapes, Shape{Kind: PromptButtons, Area: room})
		return rows
	default:
		return s.flow(p, b)
	}
}

func (s *Setter) marginAbove(role history.Role) int {
	switch role {
	case history.RolePrompt:
		return s.Pixels(10)
	case history.RoleTool, history.RoleThinking:
		return s.Pixels(4)
	default:
		return s.Pixels(8)
	}
}

func (s *Setter) leftOf(p history.Paragraph) int { return s.left + s.Pixels(stepIndent)*p.Depth }

func (s *Setter) boxOf(p history.Paragraph) box {
	b := box{left: s.leftOf(p), right: s.right, size: s.sizeOf(p), fixed: p.Kind == history.CodeText || p.Kind == history.FixedText}
	pad := func(inset, vertical float32) {
		b.inset = s.Pixels(inset)
		if p.Opens {
			b.above = s.Pixels(vertical)
		}
		if p.Closes {
			b.below = s.Pixels(vertical)
		}
	}
	if isStep(p) || p.Role == history.RoleToolImage {
		b.left += s.Pixels(stepIndent)
	}
	switch {
	case p.Kind == history.GroupHeadingText:
		b.above = s.marginAbove(history.RoleTool)
	case isSpoken(p.Role) && p.Line == 1:
		b.toRight = true
		b.inset = s.Pixels(4)
	case isSpoken(p.Role):
		p.Opens = p.Line == 2 && !p.Continues
		b.paper = PromptTone
		pad(14, 8)
	case p.Role == history.RoleChanges:
		b.border = true
		b.inset = s.Pixels(12)
		if p.Line == 1 {
			b.above = s.Pixels(7)
		}
		if p.Last {
			b.below = s.Pixels(7)
		}
	case p.Kind == history.CodeHeadingText, p.Kind == history.CodeText, p.Kind == history.FixedText && p.Role == history.RoleTool:
		b.paper = CodeTone
		pad(12, 6)
	case p.Kind == history.HeadingText && p.Line > 1 && !p.Continues:
		b.above = s.Pixels(4)
	}
	return b
}

func (s *Setter) sizeOf(p history.Paragraph) size {
	switch {
	case p.Kind == history.CodeText || p.Kind == history.FixedText:
		return codeSize
	case p.Kind == history.CodeHeadingText, isSpoken(p.Role) && p.Line == 1, p.Role == history.RoleImage, p.Role == history.RoleToolImage:
		return captionSize
	case p.Role != history.RoleAnswer && !isSpoken(p.Role):
		return stepSize
	case p.Kind == history.HeadingText && p.Level >= 1 && p.Level <= 3:
		return heading1Size + size(p.Level-1)
	default:
		return proseSize
	}
}

func (s *Setter) stroke() int { return s.atlases[proseSize].Stroke }

func (s *Setter) rule(p history.Paragraph, b box) *Row {
	row := &Row{height: s.Pixels(11), end: len(p.Text), next: len(p.Text)}
	row.Shapes = []Shape{{Area: image.Rect(b.left, row.height/2, b.right, row.height/2+s.stroke()), Tone: RuleTone}}
	return row
}

// A thumbnail has its room from the start, so that nothing moves when the image has been read.
const thumbnailWidth, thumbnailHeight = 200, 112

func (s *Setter) thumbnail(p history.Paragraph, b box) *Row {
	gap := s.Pixels(6)
	area := image.Rect(b.left, gap, min(b.left+s.Pixels(thumbnailWidth), b.right), gap+s.Pixels(thumbnailHeight))
	b.above = area.Max.Y + s.Pixels(2)
	p.OneRow = true
	row := s.flow(p, b)[0]
	if p.Action != "" {
		row.Shapes = append(row.Shapes, Shape{Kind: Thumbnail, Area: area, Action: p.Action})
	}
	return row
}

// addMargins draws what lies to the left of the text: a line for each group around it, and one for an answer that was cut short.
func (s *Setter) addMargins(row *Row, p history.Paragraph) {
	upright := func(x, width int, tone Tone) {
		row.Shapes = slices.Insert(row.Shapes, 0, Shape{Area: image.Rect(x, 0, x+width, row.height), Tone: tone})
	}
	for depth := range p.Depth {
		upright(s.left+s.Pixels(stepIndent)*depth+s.Pixels(5), s.stroke(), RuleTone)
	}
	if p.Role != history.RoleAnswer || p.Ending == "" || p.Kind == history.MarginText {
		return
	}
	tone := CancelledTone
	if p.Ending == history.RoleError {
		tone = ErrorTone
	}
	upright(s.leftOf(p)-s.Pixels(10), 2*s.stroke(), tone)
}

// isBlank reports whether a line has nothing but the bars of its quotes.
func isBlank(p history.Paragraph) bool {
	return strings.Trim(p.Text, quoteBar+" ") == "" && len(p.Label) == 0
}
