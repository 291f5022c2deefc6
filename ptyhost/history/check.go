package history

import (
	"fmt"
	"unicode/utf8"
)

// Check goes through everything, and says what is wrong if the totals or positions do not fit the text. It is for tests.
func (h *History) Check() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var size, lines int
	for b := h.blocks.front(); b != nil; b = h.blocks.at(b.seq + 1) {
		size, lines = size+b.size()-b.stored+b.sizeFrom(0), lines+b.amount().lines
	}
	for _, p := range h.blocks.pages {
		lines -= p.amount.lines
	}
	if size != h.size || lines != 0 || size > h.limit && h.blocks.end-h.blocks.first > 1 {
		return fmt.Errorf("the History holds %d bytes, counts %d and may hold %d; its count of lines is off by %d", size, h.size, h.limit, lines)
	}
	for p := range h.readersPlaces() {
		if h.search != nil && p == &h.search.origin || h.blocks.front() == nil {
			continue // it only says where to look
		}
		b := h.blocks.at(p.block)
		if b == nil || p.offset < b.start() || p.offset > b.end() {
			return fmt.Errorf("the position %+v is outside the text", *p)
		} else if c := b.chunks[b.chunkIndex(p.offset)]; p.offset < c.end() && !utf8.RuneStart(c.data[p.offset-c.start]) {
			return fmt.Errorf("the position %+v is inside a character", *p)
		}
	}
	return nil
}
