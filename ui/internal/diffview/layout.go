package diffview

import (
	"fmt"
	"image"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"turnview/ui/internal/atlas"
	"turnview/ui/internal/typeset"
)

// Lengths in units, at the usual text size.
const (
	usualTextSize                   = 13.5
	codeSize, proseSize, smallSize  = 12.5, 13, 12
	headerHeight, gapHeight         = 30, 24
	proseHeight, imageHeight        = 19, 170
	margin, commentInset, scrollbar = 10, 9, 12
)

// maxShown is how many bytes of one line are set. The rest is only counted.
const maxShown = 4000

// A layout turns rows into pixels, for one size of text and one width.
type layout struct {
	// unit is the pixels to one of the lengths above.
	unit               float32
	code, prose, small *atlas.Atlas
	size               image.Point
	// set keeps lines that have been wrapped, and is emptied when it grows large.
	set map[setKey]*setLine
}

type setKey struct {
	line  *line
	width int
}

// A setLine is a line as it is drawn.
type setLine struct {
	span    typeset.Span
	parts   []typeset.Line
	changed []stretch
}

func newLayout(fonts *atlas.Fonts, textSize float32) *layout {
	unit := textSize / usualTextSize
	return &layout{
		unit: unit, code: atlas.New(fonts, codeSize*unit), prose: atlas.New(fonts, proseSize*unit), small: atlas.New(fonts, smallSize*unit),
		set: map[setKey]*setLine{},
	}
}

func (l *layout) pixels(units float32) int { return int(math.Round(float64(units * l.unit))) }

// width leaves out the scrollbar.
func (l *layout) width() int { return l.size.X - l.pixels(scrollbar) }

// A column is where one side's lines go. Its numbers end at each of numbers, which has two for lines of both sides.
type column struct {
	left, mark, text, right int
	numbers                 []int
}

// columnsOf returns the old side's and the new side's, which are the same unless both sides are shown.
func (l *layout) columnsOf(f *File, bothSides bool) [2]column {
	cell := l.code.Cell.X
	between := func(left, right, numbers int) column {
		c := column{left: left, right: right}
		for x := left + cell/2; len(c.numbers) < numbers; {
			x += (f.digits + 1) * cell
			c.numbers = append(c.numbers, x)
		}
		c.mark = c.numbers[numbers-1] + cell
		c.text = c.mark + 2*cell
		return c
	}
	if bothSides {
		return [2]column{between(0, l.width()/2, 1), between(l.width()/2, l.width(), 1)}
	}
	whole := between(0, l.width(), 2)
	return [2]column{whole, whole}
}

// printable replaces what cannot be set, and keeps every offset.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\r") {
		return text
	}
	shown := []byte(text)
	for i, r := range text {
		if r == '\r' || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			shown[i] = '?'
		}
	}
	return string(shown)
}

func (l *layout) setLine(source *line, c column) *setLine {
	key := setKey{source, c.right - c.text}
	if set := l.set[key]; set != nil {
		return set
	}
	if len(l.set) > 2000 {
		clear(l.set)
	}
	text := source.bare()
	text = printable(text[:min(len(text), maxShown)])
	set := &setLine{span: typeset.Span{End: len(text), Atlas: l.code, Fixed: true}}
	set.parts = typeset.Shape(text, 0, len(text), []typeset.Span{set.span}, true).Wrap(typeset.Wrapping{Width: float32(max(key.width, 4*l.code.Cell.X)), Anywhere: true})
	if partner := source.partner; partner != nil && len(partner.text) <= maxShown {
		set.changed = changedWords(text, printable(partner.bare()))
	}
	l.set[key] = set
	return set
}

// afterword names what a line has that cannot be seen in it.
func afterword(f *File, source *line) string {
	var words []string
	text := source.bare()
	if len(text) > maxShown {
		words = append(words, fmt.Sprintf("and %d more bytes", len(text)-maxShown))
		text = text[:maxShown]
	} else if !utf8.ValidString(text) {
		words = append(words, "not UTF-8")
	}
	if strings.Contains(text, "\r") {
		words = append(words, "has a CR")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) || r == '\u200B' || r == '\uFEFF' }) {
		words = append(words, "has invisible characters")
	}
	if f.showsCR && strings.HasSuffix(source.text, "\r\n") {
		words = append(words, "CRLF")
	} else if !strings.HasSuffix(source.text, "\n") && !f.headerHas(" 120000\n") {
		words = append(words, "no line end")
	}
	return strings.Join(words, ", ")
}

// linesHigh also counts a row for an afterword that does not fit after the text.
func (l *layout) linesHigh(f *File, source *line, c column) int {
	if source == nil {
		return 1
	}
	parts := l.setLine(source, c).parts
	if words := afterword(f, source); words != "" && int(parts[len(parts)-1].Width+l.words(words, l.small, false).Width)+l.pixels(margin) > c.right-c.text {
		return len(parts) + 1
	}
	return len(parts)
}

// A phrase is prose that has been set in one line.
type phrase struct {
	typeset.Line
	span typeset.Span
}

func (l *layout) shape(text string, a *atlas.Atlas, fixed bool) (typeset.Text, typeset.Span) {
	text = printable(text)
	span := typeset.Span{End: len(text), Atlas: a, Fixed: fixed}
	return typeset.Shape(text, 0, len(text), []typeset.Span{span}, fixed), span
}

func (l *layout) words(text string, a *atlas.Atlas, fixed bool) phrase {
	shaped, span := l.shape(text, a, fixed)
	return phrase{shaped.Cut(math.MaxInt32), span}
}

// commentBox returns the left and right of a comment's box.
func (l *layout) commentBox(f *File, bothSides bool) (left, right int) {
	return l.columnsOf(f, bothSides)[newSide].text, l.width() - l.pixels(4)
}

func (l *layout) commentLines(f *File, r row, bothSides bool) (lines []phrase) {
	left, right := l.commentBox(f, bothSides)
	for paragraph := range strings.SplitSeq(strings.TrimSpace(r.comment.Text), "\n") {
		shaped, span := l.shape(paragraph, l.prose, false)
		for _, wrapped := range shaped.Wrap(typeset.Wrapping{Width: float32(max(right-left-2*l.pixels(commentInset), l.pixels(40)))}) {
			lines = append(lines, phrase{wrapped, span})
		}
	}
	return lines
}

func (l *layout) height(f *File, r row, bothSides bool) int {
	switch r.kind {
	case headerRow:
		return l.pixels(headerHeight)
	case imageRow:
		return l.pixels(imageHeight)
	case commentRow:
		return (len(l.commentLines(f, r, bothSides))+1)*l.pixels(proseHeight) + l.pixels(22)
	case lineRow:
		columns := l.columnsOf(f, bothSides)
		return max(l.linesHigh(f, r.left, columns[oldSide]), l.linesHigh(f, r.right, columns[newSide])) * l.code.Cell.Y
	default:
		return l.pixels(gapHeight)
	}
}
