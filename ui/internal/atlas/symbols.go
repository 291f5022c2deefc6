package atlas

import (
	"image"
	"image/color"
	"math"
)

// The separators of Powerline, which have to fill their cells.
const firstSeparator, lastSeparator = '\uE0B0', '\uE0B7'

// IsSeparator reports whether a character is one of those.
func IsSeparator(r rune) bool { return r >= firstSeparator && r <= lastSeparator }

// A figure gives the distance in pixels from a point to its edge, which is negative inside it. Points count from the cell's centre.
type figure func(x, y float64) float64

// symbol draws a separator, or a symbol of a player that most systems have only as an emoji. It returns nil for any other character.
func (a *Atlas) symbol(r rune) *image.Alpha {
	distance := a.playerSymbol(r)
	if IsSeparator(r) {
		distance = a.separator(r)
	}
	if distance == nil {
		return nil
	}
	mask := image.NewAlpha(image.Rectangle{Max: a.Cell})
	for y := range a.Cell.Y {
		for x := range a.Cell.X {
			off := distance(float64(x)+0.5-float64(a.Cell.X)/2, float64(y)+0.5-float64(a.Cell.Y)/2)
			mask.SetAlpha(x, y, color.Alpha{A: uint8(255 * min(max(0.5-off, 0), 1))})
		}
	}
	return mask
}

// pointingRight has the two slanted edges of a triangle, which reaches so far to each side.
func pointingRight(across, up float64) figure {
	return func(x, y float64) float64 {
		return ((x-across)*up + math.Abs(y)*2*across) / math.Hypot(up, 2*across)
	}
}

// separator has the characters in the order solid, thin, and both again for the left. First come arrows, and then half circles.
func (a *Atlas) separator(r rune) figure {
	index, width, height := r-firstSeparator, float64(a.Cell.X), float64(a.Cell.Y)
	isThin, isLeft, isRound := index&1 != 0, index&2 != 0, index&4 != 0
	edge := pointingRight(width/2, height/2)
	if isRound {
		edge = func(x, y float64) float64 { return (math.Hypot((x+width/2)/width, y/(height/2)) - 1) * width }
	}
	half := float64(a.Stroke) / 2
	return func(x, y float64) float64 {
		if isLeft {
			x = -x
		}
		if isThin {
			return math.Abs(edge(x, y)+half) - half
		}
		return edge(x, y)
	}
}

func (a *Atlas) playerSymbol(r rune) figure {
	radius := float64(a.Cell.X) * 0.42
	triangle := func(x, y float64) float64 { return max(pointingRight(radius, radius)(x, y), -x-radius) }
	switch r {
	case '⏴':
		return func(x, y float64) float64 { return triangle(-x, y) }
	case '⏵':
		return triangle
	case '⏸':
		return func(x, y float64) float64 { return max(math.Abs(math.Abs(x)-radius*0.6)-radius/3, math.Abs(y)-radius) }
	case '⏹':
		return func(x, y float64) float64 { return max(math.Abs(x), math.Abs(y)) - radius }
	case '⏺':
		return func(x, y float64) float64 { return math.Hypot(x, y) - radius }
	default:
		return nil
	}
}
