package composer

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"turnview/session/client"
	"turnview/ui/internal/atlas"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/typeset"
	"turnview/ui/internal/words"
)

const (
	// pieceBytes is how much of a paragraph is set at a time, so that a key costs the same however long that is.
	// A longer one starts a new row about this often, after a space if one comes within pieceSlack.
	pieceBytes, pieceSlack = 4 << 10, 128
	maxPieces              = 64
	chipPadding            = 7
	maxChipName            = 48
)

// A setter breaks a document into rows, only where it is asked. Its lengths are pixels.
type setter struct {
	font, chipFont *atlas.Atlas
	monospace      bool
	// unit is one of Fyne's, with the zoom.
	unit, width float32
	pieces      map[string][]typeset.Line
	labels      map[draft.Chip]typeset.Line
}

// A row is one line on the screen.
type row struct {
	typeset.Line
	// base is the offset in the document from which the Line's offsets count, and after that of the next row, or -1.
	base, after int
	left        float32
}

func (r row) start() int { return r.base + r.From }

func (s *setter) spans(text string, font *atlas.Atlas) []typeset.Span {
	return []typeset.Span{{End: len(text), Atlas: font, Fixed: s.monospace}}
}

func nameOf(chip *draft.Chip) string {
	switch {
	case chip.Kind == draft.File:
		if runes := []rune(chip.Text); len(runes) > maxChipName {
			return "…" + string(runes[len(runes)-maxChipName:])
		}
		return chip.Text
	case chip.Kind == draft.Image && chip.Image == "":
		return "Image…"
	case chip.Kind == draft.Image:
		return client.Shorten(path.Base(chip.Image), maxChipName)
	case strings.Contains(strings.TrimSuffix(chip.Text, "\n"), "\n"):
		return "Pasted, " + words.Lines(chip.Text)
	default:
		return "Pasted, " + words.Bytes(len(chip.Text))
	}
}

func (s *setter) labelOf(chip *draft.Chip) typeset.Line {
	label, known := s.labels[*chip]
	if !known {
		name := nameOf(chip)
		label = typeset.Shape(name, 0, len(name), s.spans(name, s.chipFont), true).Cut(s.width - 2*chipPadding*s.unit)
		if s.labels == nil || len(s.labels) > maxPieces {
			s.labels = map[draft.Chip]typeset.Line{}
		}
		s.labels[*chip] = label
	}
	return label
}

func (s *setter) set(piece draft.Document) []typeset.Line {
	key := piece.Typed
	var widths []float32
	for _, chip := range piece.Chips {
		widths = append(widths, s.labelOf(chip).Width+2*chipPadding*s.unit)
		key += "\n" + string(rune(widths[len(widths)-1]))
	}
	if lines := s.pieces[key]; lines != nil {
		return lines
	}
	text := typeset.Shape(piece.Typed, 0, len(piece.Typed), s.spans(piece.Typed, s.font), false)
	for i := range text.Clusters {
		c := &text.Clusters[i]
		if strings.HasPrefix(piece.Typed[c.From:], draft.Mark) {
			c.Width = widths[piece.ChipsBefore(c.From)]
		}
	}
	if s.pieces == nil || len(s.pieces) > maxPieces {
		s.pieces = map[string][]typeset.Line{}
	}
	s.pieces[key] = text.Wrap(typeset.Wrapping{Width: s.width})
	return s.pieces[key]
}

// pieceStart returns where the nth piece of a paragraph starts.
func pieceStart(paragraph string, n int) int {
	at := n * pieceBytes
	switch {
	case n == 0:
		return 0
	case at+pieceSlack >= len(paragraph):
		return len(paragraph)
	}
	if gap := strings.IndexByte(paragraph[at:at+pieceSlack], ' '); gap >= 0 {
		return at + gap + 1
	}
	for !utf8.RuneStart(paragraph[at]) {
		at++
	}
	return at
}

func (s *setter) rowAt(doc draft.Document, offset int) row {
	start, end := paragraphAround(doc.Typed, offset)
	paragraph := doc.Typed[start:end]
	n := (offset - start) / pieceBytes
	for n > 0 && (offset-start < pieceStart(paragraph, n) || pieceStart(paragraph, n) == len(paragraph)) {
		n--
	}
	base := start + pieceStart(paragraph, n)
	lines := s.set(doc.Slice(base, start+pieceStart(paragraph, n+1)))
	index := slices.IndexFunc(lines, func(l typeset.Line) bool { return base+l.Next > offset })
	if index < 0 {
		index = len(lines) - 1
	}
	r := row{Line: lines[index], base: base, after: base + lines[index].Next}
	if r.after == len(doc.Typed) {
		r.after = -1
	} else if r.after == end {
		r.after++
	}
	if r.RightToLeft {
		r.left = s.width - r.Width
	}
	return r
}

// rowsFrom returns up to so many rows, from the one that has an offset.
func (s *setter) rowsFrom(doc draft.Document, offset, count int) (rows []row) {
	for offset >= 0 && len(rows) < count {
		rows = append(rows, s.rowAt(doc, offset))
		offset = rows[len(rows)-1].after
	}
	return rows
}

// rowsAbove returns the start of the row that is so many above the one with an offset, or else 0.
func (s *setter) rowsAbove(doc draft.Document, offset, count int) int {
	start := s.rowAt(doc, offset).start()
	for ; count > 0 && start > 0; count-- {
		start = s.rowAt(doc, start-1).start()
	}
	return start
}

// end is the last place for a caret that is drawn in the row.
func (r row) end(text string) int {
	if end := r.base + r.End; end != r.after {
		return end
	}
	return previousGrapheme(text, r.after)
}

func (r row) placeAt(text string, x float32) int {
	_, edge := r.Locate(x - r.left)
	return min(r.base+edge, r.end(text))
}

func (r row) xOf(offset int) float32 { return r.left + r.Caret(offset-r.base) }
