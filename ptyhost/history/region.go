package history

import "slices"

// In region mode the last Block, which is the open one, is the program's own editor. New Blocks go above it.

// SetRegionMode switches that on or off. The region begins under the text that there is.
func (s *Screen) SetRegionMode(on bool) {
	h := s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if on && !s.hasRegion && !s.guarded {
		s.append(nil)
	}
	s.hasRegion = on
}

// insertAboveRegion moves the cursor, and a reader's places in the region, along with that.
func (s *Screen) insertAboveRegion(b, region *Block) {
	h, start := s.history, region.at(region.start())
	moved := []*pos{&s.cursor.at}
	if start.before(s.top) { // or else the screen begins with the new Block
		moved = append(moved, &s.top)
	} else if s.top.block == region.seq {
		s.top = pos{block: region.seq}
	}
	h.search.lose(span{start, region.at(region.end())}, start)
	moved = slices.AppendSeq(moved, h.readersPlaces())
	h.search.forget(region.chunks...)
	h.account(region, -1)
	h.blocks.popBack()

	// Both are in place before either counts, since making room for the first would trim what the places point into.
	h.newLines += b.amount().lines
	h.linesAdded += b.amount().lines
	h.blocks.pushBack(b)
	h.blocks.pushBack(region)
	for _, p := range moved {
		if p.block == start.block {
			p.block = region.seq
		}
	}
	h.account(region, 1)
	h.search.rescan(region, region.start())
	h.admit(b)
}

// Pull has the screen take rows back from above it until it is full, at a size. It does nothing while those would be the region's own.
func (s *Screen) Pull(cols, rows int) {
	h := s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if region := h.blocks.back(); region == nil || region.at(region.start()).before(s.top) {
		return
	}
	defer func(cols, rows int) { h.cols, h.rows = cols, rows }(h.cols, h.rows)
	defer h.asGrid()()
	h.cols, h.rows = cols, rows
	s.pull()
}
