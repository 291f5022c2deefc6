package history

import (
	"slices"
	"sort"
	"strings"
	"unsafe"
)

// A link is a stretch of a chunk that a terminal's program has given a target.
type link struct {
	start, end uint32
	target     string
}

// links is what most chunks have none of.
type links struct {
	all   []link
	bytes int
}

func (l link) size() int { return int(unsafe.Sizeof(l)) + len(l.target) }

func (l *links) size() int {
	if l == nil {
		return 0
	}
	return l.bytes
}

// addLink gives a target, unless it is empty, to the next n bytes.
func (c *chunk) addLink(n int, target string) {
	if target == "" {
		return
	} else if c.links == nil {
		c.links = &links{}
	}
	l, added := c.links, link{uint32(len(c.data)), uint32(len(c.data) + n), target}
	if last := len(l.all) - 1; last >= 0 && l.all[last].end == added.start && l.all[last].target == target {
		l.all[last].end = added.end
		return
	}
	l.all, l.bytes = append(l.all, added), l.bytes+added.size()
}

func (l *links) truncate(n uint32) {
	for l != nil && len(l.all) > 0 {
		last := &l.all[len(l.all)-1]
		if last.start < n {
			last.end = min(last.end, n)
			return
		}
		l.bytes -= last.size()
		l.all = slices.Delete(l.all, len(l.all)-1, len(l.all))
	}
}

func (l *links) cutFront(n uint32) {
	if l == nil {
		return
	}
	var kept links
	for _, old := range l.all {
		if old.end > n {
			kept.all, kept.bytes = append(kept.all, link{old.start - min(old.start, n), old.end - n, old.target}), kept.bytes+old.size()
		}
	}
	*l = kept
}

func (c *chunk) linkAt(offset int) string {
	if c.links == nil {
		return ""
	}
	all, at := c.links.all, uint32(offset-c.start)
	if i := sort.Search(len(all), func(i int) bool { return all[i].end > at }); i < len(all) && all[i].start <= at {
		return all[i].target
	}
	return ""
}

// linkIn returns the target that a cell has been given, or in ordinary output the web address that it is part of.
func (r row) linkIn(cell span) string {
	b := r.block
	if !b.ordinary {
		return b.targetAt(Link, r.line, cell.from.offset)
	} else if target := r.line.chunk.linkAt(cell.from.offset); target != "" {
		return target
	}
	if word := b.history.copy(r.wordAround(cell)); strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://") {
		return word
	}
	return ""
}
