package history

import "strings"

// Selection returns the selected text: line breaks are LF, wrapping adds
// nothing, and controls appear as their labels.
func (h *History) Selection() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.copy(h.selection)
}

// Text returns all retained text as Selection would.
func (h *History) Text() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.copy(h.written())
}

func (h *History) copy(s span) string {
	if s.empty() {
		return ""
	}
	var out strings.Builder
	for seq := s.from.block; seq <= s.to.block; seq++ {
		b := h.blocks.at(seq)
		part := span{b.at(b.start()), b.at(b.end())}
		if seq == s.from.block {
			part.from = s.from
		}
		if seq == s.to.block {
			part.to = s.to
		}
		b.copy(&out, part.from, part.to)
		if seq < s.to.block && !b.endsWithBreak() {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func (b *Block) copy(out *strings.Builder, from, to pos) {
	if from.cell > 0 {
		cells, size := b.cellsAt(from.offset)
		if to.offset == from.offset {
			cells = cells[:min(to.cell, len(cells))]
		}
		out.Write(cells[min(from.cell, len(cells)):])
		from.offset += size
	}
	for _, c := range b.chunks[b.chunkIndex(from.offset) : b.chunkIndex(max(from.offset, to.offset))+1] {
		c.copy(out, max(from.offset-c.start, 0), min(to.offset-c.start, len(c.data)))
	}
	if to.cell > 0 && to.offset >= from.offset {
		cells, _ := b.cellsAt(to.offset)
		out.Write(cells[:min(to.cell, len(cells))])
	}
}

// cellsAt returns the cells of the tab or control at offset, and its size in the text.
func (b *Block) cellsAt(offset int) (cells []byte, size int) {
	l := b.lineAt(offset)
	if text, size := label(l.from(offset)); text != nil {
		return text, size
	}
	c := cursor{offset: l.start}
	for c.offset < offset {
		_, c = l.step(c)
	}
	return []byte(strings.Repeat(" ", tabWidth-c.column%tabWidth)), 1
}

func (c *chunk) copy(out *strings.Builder, from, to int) {
	for i := from; i < to; i++ {
		b := c.data[i]
		if b >= ' ' && b != 0x7F && b != 0xC2 {
			continue
		}
		text, size := label(c.data[i:])
		switch {
		case b == '\r':
			text, size = []byte{'\n'}, 1
		case b == '\n' && i > 0 && c.data[i-1] == '\r':
			size = 1
		case text == nil:
			continue
		}
		out.Write(c.data[from:i])
		out.Write(text)
		from = i + size
		i = from - 1
	}
	if from < to {
		out.Write(c.data[from:to])
	}
}
