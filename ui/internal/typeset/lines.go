package typeset

// A Line is a part of a Text that has been given its places.
type Line struct {
	// From is where it starts, End where what it shows ends, and Next where the next Line starts. Spaces at a break lie between the last two.
	From, End, Next int
	// Clusters are in logical order.
	Clusters    []Cluster
	Width       float32
	RightToLeft bool
}

// Wrapping says how a Text is broken into Lines.
type Wrapping struct {
	// Width is the room for the first Line. The others have Indent less.
	Width, Indent float32
	// Anywhere fills each Line, as for code, where otherwise it ends between words.
	Anywhere bool
}

// Wrap returns at least one Line. They share their Clusters with the Text.
func (t Text) Wrap(w Wrapping) (lines []Line) {
	for rest := t.Clusters; ; {
		shown, taken := fill(rest, w.Width, w.Anywhere)
		lines = append(lines, t.line(rest, shown, taken))
		if rest = rest[taken:]; len(rest) == 0 {
			return lines
		}
		if len(lines) == 1 {
			w.Width -= w.Indent
		}
	}
}

// Cut returns as much of the Text as fits in one Line, whose Next is the Text's end.
func (t Text) Cut(width float32) Line {
	shown, _ := fill(t.Clusters, width, true)
	return t.line(t.Clusters, shown, len(t.Clusters))
}

// Widths returns the width of the widest word, and that of the whole Text in one Line.
func (t Text) Widths() (word, whole float32) {
	var current float32
	for _, c := range t.Clusters {
		whole += c.Width
		if !c.isSpace {
			current += c.Width
		}
		word = max(word, current)
		if c.mayBreak {
			current = 0
		}
	}
	return word, whole
}

// fill returns how many clusters a line shows, and how many it takes with the spaces at its break. It takes at least one.
func fill(clusters []Cluster, width float32, anywhere bool) (shown, taken int) {
	var used float32
	lastBreak := 0
	for i, c := range clusters {
		used += c.Width
		overflows := used > width+0.01 && i > 0 && c.Width > 0
		switch {
		case overflows && anywhere:
			return i, i
		case overflows && c.isSpace && (c.mayBreak || lastBreak == 0):
			return withSpaces(clusters, i)
		case overflows && lastBreak > 0:
			return withSpaces(clusters, lastBreak)
		case overflows:
			return i, i
		case c.mayBreak:
			lastBreak = i + 1
		}
	}
	return len(clusters), len(clusters)
}

// withSpaces returns the ends of the spaces around a break.
func withSpaces(clusters []Cluster, at int) (from, to int) {
	from, to = at, at
	for from > 0 && clusters[from-1].isSpace {
		from--
	}
	for to < len(clusters) && clusters[to].isSpace {
		to++
	}
	return from, to
}

func (t Text) line(rest []Cluster, shown, taken int) Line {
	startOf := func(i int) int {
		if i < len(rest) {
			return rest[i].From
		}
		return t.To
	}
	l := Line{From: startOf(0), End: startOf(shown), Next: startOf(taken), Clusters: rest[:shown], RightToLeft: t.RightToLeft}
	for _, i := range visualOrder(l.Clusters) {
		l.Clusters[i].X = l.Width
		l.Width += l.Clusters[i].Width
	}
	return l
}

// Locate returns the Cluster at a distance from the Line's left, or nil, and the offset of the nearest place between Clusters.
func (l Line) Locate(x float32) (under *Cluster, edge int) {
	for i := range l.Clusters {
		c := &l.Clusters[i]
		if x < c.X || x >= c.X+c.Width {
			continue
		}
		if inLeftHalf := x < c.X+c.Width/2; inLeftHalf != c.RightToLeft() {
			return c, c.From
		}
		return c, c.To
	}
	if isLeft := x < 0; isLeft != l.RightToLeft {
		return nil, l.From
	}
	return nil, l.End
}

// Caret returns how far from the Line's left the place before an offset is.
func (l Line) Caret(offset int) float32 {
	for i := range l.Clusters {
		if c := &l.Clusters[i]; offset < c.To && c.RightToLeft() {
			return c.X + c.Width
		} else if offset < c.To {
			return c.X
		}
	}
	if l.RightToLeft {
		return 0
	}
	return l.Width
}
