package history

import (
	"slices"

	"turnview/ptyhost/protocol"
)

// A Fold is a run of lines that can be put away behind the line before them.
// Copy and find include them either way.
type Fold struct {
	// From and To count lines from 0, and To is not included. From is at least 1.
	From, To int
	// Summary is shown, but never copied, while the Fold is closed.
	Summary string
}

// SetFold sets the Block's Fold. It starts closed, and grows, unless that would take text from under a reader's eyes.
func (b *Block) SetFold(fold Fold) {
	b.note(func(n *notes) {
		n.wantedTo = fold.To
		hidesMore := min(fold.To, b.lastLine()+1) > max(n.fold.To, fold.From)
		switch {
		case n.fold.From == 0 && !n.toggled:
			n.closed = fold.From > b.lastLine() || !b.history.isBeingRead(b, b)
		case n.closed && hidesMore && b.history.isBeingRead(b, b):
			fold.To = n.fold.To
			if !slices.Contains(b.history.lagging, b) {
				b.history.lagging = append(b.history.lagging, b)
			}
		}
		n.fold = fold
	})
}

// catchUpFolds lets the Folds grow that a reader has held back, and has now left.
func (h *History) catchUpFolds() {
	h.lagging = slices.DeleteFunc(h.lagging, func(b *Block) bool {
		if b.evicted() {
			return true
		}
		if h.isBeingRead(b, b) {
			return false
		}
		h.account(b, -1)
		b.notes.fold.To = b.notes.wantedTo
		h.account(b, 1)
		return true
	})
}

// SetLabel sets what is shown, but never copied, after the heading of the Block's Fold.
func (b *Block) SetLabel(label []protocol.Span) {
	b.note(func(n *notes) { n.label = label })
}

func (b *Block) labelOfFold() []protocol.Span {
	n := b.notes
	if !n.closed || n.fold.Summary == "" {
		return n.label
	}
	return append(slices.Clip(n.label), protocol.Span{Text: "  " + n.fold.Summary, Style: protocol.Style{Faint: true}})
}

func (h *History) toggleFold(b *Block) {
	h.account(b, -1)
	n := b.notes
	n.closed = !n.closed
	n.toggled = true
	n.fold.To = n.wantedTo
	h.account(b, 1)
}

// isBeingRead reports whether a run of Blocks has any of the selection or the current match, or is in a view that is held still.
func (h *History) isBeingRead(first, last *Block) bool {
	if h.isMarked(extent(first, last)) {
		return true
	}
	if h.anchor == nil {
		return false
	}
	rows := h.rowsFrom(h.top())
	return rows[0].block.seq <= last.seq && first.seq <= rows[len(rows)-1].block.seq
}

// isMarked reports whether some text has any of the selection or the current match.
func (h *History) isMarked(text span) bool {
	return !h.selection.empty() && h.selection.overlaps(text) || h.search != nil && !h.search.current.empty() && h.search.current.overlaps(text)
}

func (b *Block) isClosed() bool { return b.notes != nil && b.notes.closed }

// isStep reports whether the Block is a step of a turn's work, which is meant to take little room.
func (b *Block) isStep() bool { return b.firstRole == RoleTool || b.firstRole == RoleThinking }

// keepsToOneRow reports whether a page gives each line of the Block one row, however long it is.
func (b *Block) keepsToOneRow() bool { return b.isStep() && b.isClosed() }

func (b *Block) hides(number int) bool {
	n := b.notes
	return b.isClosed() && number >= n.fold.From && number < n.fold.To && number > b.firstLine()
}

// headsFold reports whether a line is the one behind which the Fold closes. A step's Fold needs no lines, since opening it also shows long ones whole.
func (b *Block) headsFold(number int) bool {
	n := b.notes
	return n != nil && n.fold.From > 0 && number == max(n.fold.From-1, b.firstLine()) && (number+1 < n.wantedTo || b.isStep())
}

// shownLine returns the line with the given number, or the nearest one before
// it that is on show.
func (b *Block) shownLine(number int) line {
	number = min(number, b.lastLine())
	if b.hides(number) {
		number = max(b.notes.fold.From-1, b.firstLine())
	}
	return b.line(number)
}

// shownAfter returns the number of the next line on show, which may be past the last.
func (b *Block) shownAfter(number int) int {
	if b.hides(number + 1) {
		return b.notes.fold.To
	}
	return number + 1
}
