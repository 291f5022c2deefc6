package page

import (
	"image"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ui/internal/atlas"
	"turnview/ui/internal/typeset"
)

// This file flows a Paragraph's text into its box.

const (
	quoteBar = "│"
	// hangPitch is the width of each character of a bullet or a number, so that the items of a list line up.
	hangPitch = 9
	// tintPadding is the room between inline code and the edge of its tint.
	tintPadding = 3
	// paragraphGap is the height of a blank line of prose.
	paragraphGap = 10
	copyWidth    = 60
	// shortCode is in bytes. Inline code up to this long is not wrapped.
	shortCode = 24
)

// styled is text that is ready to be shaped.
type styled struct {
	text  string
	spans []typeset.Span
	looks []Look
}

func (s *Setter) styleRuns(p history.Paragraph, b box) styled {
	st := styled{text: p.Text}
	start := 0
	for _, run := range p.Runs {
		look := Look{Style: run.Style}
		span := typeset.Span{End: run.End, Atlas: s.atlases[b.size], Fixed: b.fixed || s.monospace}
		// Another terminal needs colours to tell headings and code from prose. A page has sizes and fonts.
		if p.Kind == history.HeadingText && !isLink(run.Style) {
			look.Style.Foreground = 0
			look.Style.Underline = false
		}
		if start < p.Hang || isSpoken(p.Role) && p.Line == 1 {
			look.Style = protocol.Style{Faint: true, Foreground: stateColour(p, run.Style)}
		}
		if run.Code {
			s.styleCode(&span, &look, p, b)
			span.Unbroken = run.End-start <= shortCode
		}
		start = run.End
		if p.Role == history.RoleTool && b.fixed && look.Style == (protocol.Style{Faint: true}) {
			look.Style.Faint = false
		}
		span.Style = atlas.Style{Bold: look.Style.Bold, Italic: look.Style.Italic}
		st.spans = append(st.spans, span)
		st.looks = append(st.looks, look)
	}
	return st
}

// stateColour keeps the colour of a mark only in a plan, where it says how a step stands.
func stateColour(p history.Paragraph, style protocol.Style) protocol.Color {
	if p.Role == history.RolePlan {
		return style.Foreground
	}
	return 0
}

func isLink(style protocol.Style) bool {
	return style.Underline && style.Foreground == protocol.Palette(4)
}

func (s *Setter) styleCode(span *typeset.Span, look *Look, p history.Paragraph, b box) {
	span.Fixed = true
	if b.size < heading1Size && !s.monospace {
		span.Atlas = s.atlases[codeSize]
	}
	if p.Role == history.RoleTool {
		return
	}
	look.Tinted = true
	span.Before = float32(s.Pixels(tintPadding))
	span.After = span.Before
	if isLink(look.Style) {
		look.Style.Underline = false
	} else {
		look.Style.Foreground = 0
	}
}

func (s *Setter) styleLabel(label []protocol.Span, size size) (st styled) {
	for _, span := range label {
		st.text += span.Text
		st.spans = append(st.spans, typeset.Span{End: len(st.text), Atlas: s.atlases[size], Fixed: s.monospace})
		st.looks = append(st.looks, Look{Style: span.Style})
	}
	return st
}

func (st styled) shape(code bool) typeset.Text {
	return typeset.Shape(st.text, 0, len(st.text), st.spans, code)
}

func (s *Setter) place(line typeset.Line, st styled, size size, left float32, top int) Line {
	height := s.lineHeight(size)
	a := s.atlases[size]
	return Line{Line: line, Spans: st.spans, Looks: st.looks, Left: left, Top: top, Height: height, Baseline: top + a.Baseline + (height-a.Cell.Y)/2}
}

// Words sets a few words of the page's own, such as a button's, against the right edge of an area.
func (s *Setter) Words(words protocol.Span, area image.Rectangle) Line {
	st := s.styleLabel([]protocol.Span{words}, captionSize)
	line := st.shape(true).Cut(float32(area.Dx()))
	return s.place(line, st, captionSize, float32(area.Max.X)-line.Width, area.Min.Y)
}

// hang gives a line's bullets and quote bars their widths. It returns the sum, and which of them are bars, which are drawn as shapes.
func (s *Setter) hang(text typeset.Text, p history.Paragraph) (indent float32, bars []*typeset.Cluster) {
	for i := range text.Clusters {
		c := &text.Clusters[i]
		if c.From >= p.Hang {
			break
		}
		if !s.monospace {
			c.Width = hangPitch * s.unit
		}
		if c.Cells == quoteBar {
			c.Cells = " "
			bars = append(bars, c)
		}
		indent += c.Width
	}
	return indent, bars
}

var ellipsis = protocol.Span{Text: "…", Style: protocol.Style{Faint: true}}

func (s *Setter) flow(p history.Paragraph, b box) (rows []*Row) {
	st := s.styleRuns(p, b)
	text := st.shape(b.fixed || isStep(p) && p.Line <= 1)
	room := float32(b.right - b.left - 2*b.inset)
	if p.Kind == history.CodeHeadingText {
		room -= copyWidth * s.unit
	}
	indent, bars := s.hang(text, p)
	indent = min(indent, room/2)
	lines, label, cut := s.breakLines(p, b, text, room, indent)

	for i, line := range lines {
		row := &Row{Paper: b.paper, from: line.From, end: line.End, next: line.Next, cut: cut}
		isFirst, isLast := i == 0, i == len(lines)-1
		left := float32(b.left + b.inset)
		switch {
		case b.toRight || line.RightToLeft && isFirst:
			left += room - line.Width
		case line.RightToLeft:
			left += room - line.Width - indent
		case !isFirst:
			left += indent
		}
		var top int
		if isFirst {
			top = b.above
		}
		placed := s.place(line, st, b.size, left, top)
		if !b.fixed && isBlank(p) {
			placed.Height = s.Pixels(paragraphGap)
		}
		row.Lines = []Line{placed}
		row.height = top + placed.Height
		if isLast {
			row.height += b.below
			s.addLabel(row, label, b, room)
		}
		rows = append(rows, row)
		s.addBox(row, b, isFirst, isLast)
		for _, bar := range bars {
			x := int(rows[0].Lines[0].Left+bar.X) + s.Pixels(2)
			row.Shapes = append(row.Shapes, Shape{Area: image.Rect(x, 0, x+s.Pixels(3), row.height), Tone: RuleTone})
		}
		if b.fixed && !isLast {
			x := b.right - b.inset + s.Pixels(3)
			row.Shapes = append(row.Shapes, Shape{Kind: WrapMark, Area: image.Rect(x, top, x+s.Pixels(6), top+placed.Height)})
		}
	}
	s.addControls(rows[0], p, b)
	return rows
}

// breakLines leaves room for the label on the last line. If the text is cut, the label starts with an ellipsis.
func (s *Setter) breakLines(p history.Paragraph, b box, text typeset.Text, room, indent float32) (lines []typeset.Line, label styled, cut bool) {
	labelSize := b.size
	if b.fixed {
		labelSize = stepSize
	}
	widthOf := func(label styled) float32 {
		_, width := label.shape(true).Widths()
		return min(width, room/2)
	}
	label = s.styleLabel(p.Label, labelSize)
	if !p.OneRow {
		return text.Wrap(typeset.Wrapping{Width: room - widthOf(label), Indent: indent, Anywhere: b.fixed}), label, false
	}
	_, whole := text.Widths()
	cut = p.More || whole > room-widthOf(label)
	if cut {
		label = s.styleLabel(append([]protocol.Span{ellipsis}, p.Label...), labelSize)
	}
	return []typeset.Line{text.Cut(room - widthOf(label))}, label, cut
}

func (s *Setter) addLabel(row *Row, label styled, b box, room float32) {
	if label.text == "" {
		return
	}
	after := row.Lines[0]
	left, spare := after.Left+after.Width, room-after.Width
	text := label.shape(true)
	line := text.Cut(spare)
	if line.End < text.To && len(line.Clusters) > 1 {
		shown := label.text[:line.Clusters[len(line.Clusters)-2].From]
		label.text = shown + ellipsis.Text
		label.spans[len(label.spans)-1].End = max(label.spans[len(label.spans)-1].End, len(label.text))
		line = label.shape(true).Cut(spare)
	}
	if after.RightToLeft {
		left = after.Left - line.Width
	}
	placed := s.place(line, label, b.size, left, after.Top)
	row.Labels = append(row.Labels, placed)
}

func (s *Setter) addBox(row *Row, b box, isFirst, isLast bool) {
	shape := Shape{Area: image.Rect(b.left, 0, b.right, row.height), Tone: b.paper, Opens: isFirst && b.above > 0, Closes: isLast && b.below > 0}
	if b.border {
		shape.Kind = Border
		shape.Tone = RuleTone
	}
	if shape.Tone != PageTone {
		row.Shapes = append(row.Shapes, shape)
	}
}

// addControls gives a first row its arrow or its copy button.
func (s *Setter) addControls(row *Row, p history.Paragraph, b box) {
	l := row.Lines[0]
	if p.Kind == history.CodeHeadingText && !p.Continues {
		right := b.right - b.inset
		row.Shapes = append(row.Shapes, Shape{Kind: CopyButton, Area: image.Rect(right-s.Pixels(copyWidth), l.Top, right, l.Top+l.Height)})
	}
	if !p.Folds || !p.HasBody && !row.cut && p.Closed {
		return
	}
	arrow := Shape{Kind: OpenArrow, Area: image.Rect(0, l.Top, s.Pixels(11), l.Top+l.Height).Add(image.Pt(b.left-s.Pixels(stepIndent), 0))}
	if p.Closed {
		arrow.Kind = ClosedArrow
	}
	row.Shapes = append(row.Shapes, arrow)
}
