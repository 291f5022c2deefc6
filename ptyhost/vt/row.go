package vt

import (
	"slices"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

// A row has cells only as far as it needs them. The rest is blank, with fill as its background.
type row struct {
	cells []cell
	fill  protocol.Color
	// wrapped is whether the line goes on in the next row.
	wrapped bool
	// start is the row's place in its Block, while that is a program's.
	start history.Location
}

func (r *row) clear(fill protocol.Color) { r.cells, r.fill, r.wrapped = r.cells[:0], fill, false }

func (r *row) extend(n int) {
	for len(r.cells) < n {
		r.cells = append(r.cells, cell{bg: r.fill})
	}
}

// split blanks a wide character that lies across the boundary before column x.
func (r *row) split(x int) {
	if x < len(r.cells) && r.cells[x].shape&spacer != 0 {
		r.cells[x-1], r.cells[x] = cell{bg: r.cells[x].bg}, cell{bg: r.cells[x].bg}
	}
}

// claim returns n cells from column x on, all of which the caller must set.
func (r *row) claim(x, n int) []cell {
	if x < len(r.cells) {
		r.split(x)
		r.split(x + n)
	} else {
		r.extend(x)
	}
	if missing := x + n - len(r.cells); missing > 0 {
		r.cells = slices.Grow(r.cells, missing)[:x+n]
	}
	return r.cells[x : x+n]
}

func (r *row) erase(x, n int, bg protocol.Color) {
	cells := r.claim(x, n)
	for i := range cells {
		cells[i] = cell{bg: bg}
	}
}

func (r *row) eraseFrom(x int, bg protocol.Color) {
	if bg != r.fill {
		r.extend(x)
	}
	r.crop(x)
	r.fill, r.wrapped = bg, false
}

func (r *row) crop(cols int) {
	r.split(cols)
	r.cells = r.cells[:min(len(r.cells), cols)]
}

func (r *row) insert(x, n, cols int, bg protocol.Color) {
	r.extend(x)
	r.split(x)
	r.crop(cols - n)
	kept := len(r.cells)
	r.extend(kept + n)
	copy(r.cells[x+n:], r.cells[x:kept])
	for i := range n {
		r.cells[x+i] = cell{bg: bg}
	}
}

func (r *row) delete(x, n, cols int, bg protocol.Color) {
	r.split(x)
	if r.split(x + n); x < len(r.cells) {
		r.cells = slices.Delete(r.cells, x, min(x+n, len(r.cells)))
	}
	r.eraseFrom(cols-n, bg)
}

// written returns the cells less any blank end, and that end's background.
func (r *row) written(cols int) (cells []cell, fill protocol.Color) {
	if cells, fill = r.cells, r.fill; len(cells) >= cols {
		if fill = 0; cells[len(cells)-1].char == 0 {
			fill = cells[len(cells)-1].bg
		}
	}
	for len(cells) > 0 && cells[len(cells)-1].char == 0 && cells[len(cells)-1].bg == fill {
		cells = cells[:len(cells)-1]
	}
	return cells, fill
}

func (r *row) blank(cols int) bool {
	cells, fill := r.written(cols)
	return len(cells) == 0 && fill == 0
}
