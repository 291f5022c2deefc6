package diffview

// A shown is a row on view, with its top and bottom in pixels.
type shown struct {
	place
	top, bottom int
}

func (v *View) heightAt(p place) int {
	return v.layout.height(v.files[p.file], v.rowAt(p), v.bothSides)
}

// isLaidOut reports whether there is anything to scroll, and a size to go by.
func (v *View) isLaidOut() bool { return v.layout != nil && len(v.files) > 0 }

func (v *View) shownRows() (rows []shown) {
	if !v.isLaidOut() {
		return nil
	}
	v.shift = min(v.shift, v.heightAt(v.top)-1)
	for p, y, more := v.top, -v.shift, true; more && y < v.layout.size.Y; p, more = v.step(p, 1) {
		rows = append(rows, shown{p, y, y + v.heightAt(p)})
		y = rows[len(rows)-1].bottom
	}
	return rows
}

// move scrolls by pixels, with no regard for the end.
func (v *View) move(distance int) {
	v.shift += distance
	for more := true; v.shift < 0 && more; {
		if v.top, more = v.step(v.top, -1); more {
			v.shift += v.heightAt(v.top)
		}
	}
	for more := true; v.shift >= v.heightAt(v.top) && more; {
		height := v.heightAt(v.top)
		if v.top, more = v.step(v.top, 1); more {
			v.shift -= height
		}
	}
	v.shift = max(v.shift, 0)
}

// scroll stops once the end is on view. A view that is past that, as after a fold, stays where it is.
func (v *View) scroll(distance int) {
	if !v.isLaidOut() {
		return
	}
	top, shift := v.top, v.shift
	if v.move(distance); distance <= 0 {
		return
	}
	if v.fill(); v.top.compare(top) < 0 || v.top == top && v.shift < shift {
		v.top, v.shift = top, shift
	}
}

// fill scrolls back until there is no empty room under the end.
func (v *View) fill() {
	rows := v.shownRows()
	if end := rows[len(rows)-1]; end.file == len(v.files)-1 && end.place == v.last() {
		v.move(min(end.bottom+v.layout.pixels(margin)-v.layout.size.Y, 0))
	}
}

// reveal scrolls as little as brings a row on view, clear of the file's heading.
func (v *View) reveal(p place) {
	if !v.isLaidOut() {
		v.top = p.rowStart()
		return
	}
	p = p.rowStart()
	covered := v.layout.pixels(headerHeight)
	if p.row == 0 {
		covered = 0
	}
	for _, r := range v.shownRows() {
		if r.place == p && r.top >= covered && r.bottom <= v.layout.size.Y {
			return
		}
	}
	isAbove := p.compare(v.top) <= 0 || p.file == v.top.file && p.row <= v.top.row+2
	v.top, v.shift = p, 0
	if isAbove {
		v.move(-covered)
	} else {
		v.move(min(v.heightAt(p)+v.layout.pixels(margin)-v.layout.size.Y, -covered))
	}
}

// centre is reveal for a row that may be far away.
func (v *View) centre(p place) {
	before := v.top
	if v.reveal(p); v.top != before && v.isLaidOut() {
		v.top, v.shift = p.rowStart(), 0
		v.move(-v.layout.size.Y / 3)
	}
}

// weights returns the weight of the files before one, and that of all.
func (v *View) weights(file int) (before, all float64) {
	for i, f := range v.files {
		if i == file {
			before = all
		}
		all += f.weight()
	}
	return before, all
}

// thumb returns the scrollbar's, as its top and its height. It has no height while all is on view.
func (v *View) thumb(rows []shown) (top, height int) {
	if len(rows) == 0 {
		return 0, 0
	}
	room, end := v.layout.size.Y, rows[len(rows)-1]
	atEnd := end.file == len(v.files)-1 && end.place == v.last() && end.bottom <= room
	if atEnd && v.top == (place{}) && v.shift == 0 {
		return 0, 0
	}
	before, all := v.weights(v.top.file)
	before += v.files[v.top.file].weight() * float64(v.top.row) / float64(len(v.rowsOf(v.top.file)))
	page := min(float64(room/v.layout.code.Cell.Y), all*0.9)
	height = max(int(float64(room)*page/all), v.layout.pixels(28))
	if atEnd {
		return room - height, height
	}
	return int(min(before/(all-page), 1) * float64(room-height)), height
}

// scrollTo takes a share of the whole, from 0 to 1.
func (v *View) scrollTo(share float64) {
	_, all := v.weights(0)
	rest := max(share, 0) * (all - min(float64(v.layout.size.Y/v.layout.code.Cell.Y), all*0.9))
	v.top, v.shift = v.last(), 0
	for i, f := range v.files {
		if rest < f.weight() && share < 1 {
			v.top = place{i, int(rest / f.weight() * float64(len(v.rowsOf(i)))), 0}
			break
		}
		rest -= f.weight()
	}
	v.fill()
}
