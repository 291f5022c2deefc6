package history

import "sort"

// A Tick says what a slice of the scrollbar has in it.
type Tick struct{ Turn, Match bool }

// overview is the last result of Overview, and what it was made from.
type overview struct {
	ticks  []Tick
	weight int
	basis  overviewBasis
}

type overviewBasis struct {
	search                 *search
	first                  int64
	cols, prompts, matches int
}

// Overview divides the history into n equal slices, and says which hold the
// start of a turn or a match. It looks inside a stretch of text only if that
// spans several slices. The caller must not change the result.
func (h *History) Overview(n int) []Tick {
	h.mu.Lock()
	defer h.mu.Unlock()
	basis, weight := overviewBasis{search: h.search, first: h.blocks.first, cols: h.cols}, 0
	for _, p := range h.blocks.pages {
		basis.prompts, weight = basis.prompts+p.amount.prompts, weight+h.weigh(p.amount)
	}
	if h.search != nil {
		basis.matches = h.search.total
	}
	o := &h.overview
	if drift := weight - o.weight; len(o.ticks) != n || basis != o.basis || max(drift, -drift)*2*n > weight {
		*o = overview{ticks: make([]Tick, n), weight: weight, basis: basis}
		if n > 0 && basis.prompts+basis.matches > 0 {
			h.survey()
		}
	}
	return o.ticks
}

func (o *overview) slice(weight int) int {
	return min(weight*len(o.ticks)/max(o.weight, 1), len(o.ticks)-1)
}

func (h *History) survey() {
	o, passed := &h.overview, 0
	var inBlock, inPage map[int64]int
	if h.search != nil {
		inBlock, inPage = h.search.inBlock, h.search.inPage
	}
	for key := h.blocks.first >> pageBits; key <= (h.blocks.end-1)>>pageBits; key++ {
		p := h.blocks.pages[key]
		start := passed
		passed += h.weigh(p.amount)
		if tick := &o.ticks[o.slice(start)]; p.amount.prompts+inPage[key] == 0 || o.slice(passed)-o.slice(start) <= 1 {
			tick.Turn, tick.Match = tick.Turn || p.amount.prompts > 0, tick.Match || inPage[key] > 0
			continue
		}
		for _, b := range p.blocks {
			if b == nil {
				continue
			}
			if b.annotation.Role == RolePrompt {
				o.ticks[o.slice(start)].Turn = true
			}
			if inBlock[b.seq] > 0 {
				h.surveyMatches(b, start)
			}
			start += h.weigh(b.amount())
		}
	}
}

func (h *History) surveyMatches(b *Block, start int) {
	o := &h.overview
	for _, c := range b.chunks {
		t := h.search.tallies[c]
		if t == nil || t.count == 0 {
			continue
		}
		slice := func(offset int) int { return o.slice(start + h.weightIn(b, c.start+offset)) }
		// A chunk that kept only its count is marked from end to end.
		for i := slice(0); t.matches == nil && i <= slice(len(c.data)); i++ {
			o.ticks[i].Match = true
		}
		for rest := t.matches; len(rest) > 0; {
			index := slice(int(rest[0].from.offset))
			o.ticks[index].Match = true
			rest = rest[sort.Search(len(rest), func(i int) bool { return slice(int(rest[i].from.offset)) > index }):]
		}
	}
}
