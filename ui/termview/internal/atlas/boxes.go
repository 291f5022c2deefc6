package atlas

import "image"

// arms gives the weight of a box character's strokes: left, right, up, down.
var arms = map[rune][4]int{
	'─': {1, 1, 0, 0}, '│': {0, 0, 1, 1}, '┌': {0, 1, 0, 1}, '┐': {1, 0, 0, 1}, '└': {0, 1, 1, 0}, '┘': {1, 0, 1, 0},
	'├': {0, 1, 1, 1}, '┤': {1, 0, 1, 1}, '┬': {1, 1, 0, 1}, '┴': {1, 1, 1, 0}, '┼': {1, 1, 1, 1},
	'━': {2, 2, 0, 0}, '┃': {0, 0, 2, 2}, '┏': {0, 2, 0, 2}, '┓': {2, 0, 0, 2}, '┗': {0, 2, 2, 0}, '┛': {2, 0, 2, 0},
	'┣': {0, 2, 2, 2}, '┫': {2, 0, 2, 2}, '┳': {2, 2, 0, 2}, '┻': {2, 2, 2, 0}, '╋': {2, 2, 2, 2},
	'╭': {0, 1, 0, 1}, '╮': {1, 0, 0, 1}, '╰': {0, 1, 1, 0}, '╯': {1, 0, 1, 0},
}

// boxParts returns the rectangles of a line or block character, or nil. A font's
// own would not fill our cells, and so would not join.
func (a *Atlas) boxParts(r rune) []image.Rectangle {
	w, h := a.Cell.X, a.Cell.Y
	switch {
	case r == '▀':
		return []image.Rectangle{image.Rect(0, 0, w, h/2)}
	case r >= '▁' && r <= '█':
		return []image.Rectangle{image.Rect(0, h*int('█'-r)/8, w, h)}
	case r >= '▉' && r <= '▏':
		return []image.Rectangle{image.Rect(0, 0, max(w*int('▐'-r)/8, 1), h)}
	case r == '▐':
		return []image.Rectangle{image.Rect(w/2, 0, w, h)}
	}
	var parts []image.Rectangle
	for side, weight := range arms[r] {
		if weight == 0 {
			continue
		}
		thickness := weight * a.Stroke
		x, y := (w-thickness)/2, (h-thickness)/2
		parts = append(parts, [4]image.Rectangle{
			image.Rect(0, y, x+thickness, y+thickness), image.Rect(x, y, w, y+thickness),
			image.Rect(x, 0, x+thickness, y+thickness), image.Rect(x, y, x+thickness, h),
		}[side])
	}
	return parts
}

// missingParts outlines a cell whose character no font has.
func (a *Atlas) missingParts(cell image.Rectangle) []image.Rectangle {
	s := a.Stroke
	left, right, top, bottom := s, cell.Dx()-s, cell.Dy()/5, a.Baseline
	return []image.Rectangle{
		image.Rect(left, top, right, top+s), image.Rect(left, bottom-s, right, bottom),
		image.Rect(left, top, left+s, bottom), image.Rect(right-s, top, right, bottom),
	}
}
