package atlas

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
)

const firstLine, firstBlock, lastBlock = '─', '▀', '▟'

// arms gives the strokes of each character from firstLine on: left, right, up, down. They are
// light (1), heavy (2) or double (3). One with none is left to the font.
var arms = strings.Fields(`
	1100 2200 0011 0022 0000 0000 0000 0000 0000 0000 0000 0000 0101 0201 0102 0202
	1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112
	0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201
	1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211
	1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 0000 0000 0000 0000
	3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133
	0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010
	0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021`)

// quadrants has a bit for each quarter, in reading order, of the characters from ▖ on.
var quadrants = [...]int{4, 8, 1, 13, 9, 7, 11, 2, 6, 14}

// box draws a line or block character, or returns nil. A font's own would not fill our cells, and so would not join.
func (a *Atlas) box(r rune) *image.Alpha {
	if r < firstLine || r > lastBlock || r < firstBlock && arms[r-firstLine] == "0000" {
		return nil
	}
	mask := image.NewAlpha(image.Rectangle{Max: a.Cell})
	switch {
	case r >= '░' && r <= '▓':
		fill(mask, mask.Rect, uint8(r-'░'+1)*0x40)
	case r >= firstBlock:
		for _, part := range a.blockParts(r) {
			fill(mask, part, 0xFF)
		}
	case r >= '╭' && r <= '╰':
		a.drawArc(mask, arms[r-firstLine])
	default:
		a.drawArms(mask, arms[r-firstLine])
	}
	return mask
}

func fill(mask *image.Alpha, area image.Rectangle, alpha uint8) {
	draw.Draw(mask, area, image.NewUniform(color.Alpha{A: alpha}), image.Point{}, draw.Src)
}

func (a *Atlas) blockParts(r rune) (parts []image.Rectangle) {
	w, h := a.Cell.X, a.Cell.Y
	switch {
	case r == '▀':
		return []image.Rectangle{image.Rect(0, 0, w, h/2)}
	case r <= '█':
		return []image.Rectangle{image.Rect(0, h*int('█'-r)/8, w, h)}
	case r <= '▏':
		return []image.Rectangle{image.Rect(0, 0, max(w*int('▐'-r)/8, 1), h)}
	case r == '▐':
		return []image.Rectangle{image.Rect(w/2, 0, w, h)}
	case r == '▔':
		return []image.Rectangle{image.Rect(0, 0, w, max(h/8, 1))}
	case r == '▕':
		return []image.Rectangle{image.Rect(w-max(w/8, 1), 0, w, h)}
	}
	for i := range 4 {
		if x, y := i%2, i/2; quadrants[r-'▖']&(1<<i) != 0 {
			parts = append(parts, image.Rect(x*w/2, y*h/2, (x+1)*w/2, (y+1)*h/2))
		}
	}
	return parts
}

// drawArms makes a double stroke by taking the middle out of a triple one.
func (a *Atlas) drawArms(mask *image.Alpha, weights string) {
	weight := func(side int) int { return int(weights[side] - '0') }
	// reach is the thickness of what it crosses at the centre.
	arm := func(side, thickness, reach int) image.Rectangle {
		w, h := a.Cell.X, a.Cell.Y
		thickness, reach = thickness*a.Stroke, reach*a.Stroke
		x, y, nearX, nearY := (w-thickness)/2, (h-thickness)/2, (w-reach)/2, (h-reach)/2
		return [4]image.Rectangle{
			image.Rect(0, y, nearX+reach, y+thickness), image.Rect(nearX, y, w, y+thickness),
			image.Rect(x, 0, x+thickness, nearY+reach), image.Rect(x, nearY, x+thickness, h),
		}[side]
	}
	for side := range weights {
		if across := 2 - side/2*2; weight(side) > 0 {
			fill(mask, arm(side, weight(side), max(weight(across), weight(across+1), 1)), 0xFF)
		}
	}
	for side := range weights {
		if weight(side) == 3 {
			fill(mask, arm(side, 1, 1), 0)
		}
	}
}

func (a *Atlas) drawArc(mask *image.Alpha, weights string) {
	half := float64(a.Stroke) / 2
	centreX, centreY := float64((a.Cell.X-a.Stroke)/2)+half, float64((a.Cell.Y-a.Stroke)/2)+half
	radius := float64(a.Cell.X-a.Stroke) / 2
	for y := range a.Cell.Y {
		for x := range a.Cell.X {
			// These grow toward the two arms.
			u, v := float64(x)+0.5-centreX, float64(y)+0.5-centreY
			if weights[0] != '0' {
				u = -u
			}
			if weights[2] != '0' {
				v = -v
			}
			off := math.Abs(math.Hypot(max(radius-u, 0), max(radius-v, 0)) - radius)
			mask.SetAlpha(x, y, color.Alpha{A: uint8(255 * min(max(half+0.5-off, 0), 1))})
		}
	}
}

// missing outlines a cell whose character no font has.
func (a *Atlas) missing(cell image.Rectangle) *image.Alpha {
	mask, outline := image.NewAlpha(cell), image.Rect(a.Stroke, cell.Dy()/5, cell.Dx()-a.Stroke, a.Baseline)
	fill(mask, outline, 0xFF)
	fill(mask, outline.Inset(a.Stroke), 0)
	return mask
}
