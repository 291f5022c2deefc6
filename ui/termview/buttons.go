package termview

import (
	"image"
	"slices"

	"turnview/ptyhost/protocol"
	"turnview/ui/termview/internal/page"
)

// A Button is shown beside the text, and is no part of it. A click gives its Action to OnAction.
type Button struct {
	Label, Action string
	// Strong draws it as a link, where otherwise it is faint.
	Strong bool
}

// buttonGap is in Fyne's units.
const buttonGap = 12

// setButtons sets them at the right of an area, in their order.
func (p *painter) setButtons(buttons []Button, area image.Rectangle) []page.Line {
	lines := make([]page.Line, len(buttons))
	for i, b := range slices.Backward(buttons) {
		style := protocol.Style{Faint: true}
		if b.Strong {
			style = protocol.Style{Foreground: protocol.Palette(ansiBlue)}
		}
		area.Max.X = max(area.Max.X-p.setter.Pixels(buttonGap), area.Min.X)
		lines[i] = p.setter.Words(protocol.Span{Text: b.Label, Style: style}, area)
		area.Max.X = int(lines[i].Left)
	}
	return lines
}

// promptButtonAt returns the action of the button under a pixel, or "".
func (p *painter) promptButtonAt(at image.Point) string {
	shape := p.shapeAt(at)
	if shape == nil || shape.Kind != page.PromptButtons {
		return ""
	}
	row := p.drawnPage[slices.IndexFunc(p.drawnPage, func(r pageRow) bool { return at.Y < r.bottom() })]
	reach := float32(p.setter.Pixels(buttonGap / 2))
	for i, line := range p.setButtons(row.buttons, shape.Area) {
		if x := float32(at.X); x >= line.Left-reach && x < line.Left+line.Width+reach {
			return row.buttons[i].Action
		}
	}
	return ""
}
