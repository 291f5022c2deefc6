// Package typeset shapes a paragraph of styled text, breaks it into lines, and orders each line by its directions.
// It draws nothing. Its lengths are pixels, and its offsets count bytes.
package typeset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/segmenter"

	"turnview/ui/internal/atlas"
)

const tabColumns = 4

// A Span gives a font to the text up to End.
type Span struct {
	End   int
	Atlas *atlas.Atlas
	Style atlas.Style
	// Fixed keeps to the Atlas's cells, except in a script that cannot be read that way.
	Fixed bool
	// Unbroken keeps a line from ending inside the Span, if it can end anywhere else.
	Unbroken bool
	// Before and After are room at the Span's ends.
	Before, After float32
}

// A Cluster is the least text that can be selected or wrapped: a grapheme, or several that share their glyphs.
type Cluster struct {
	From, To int
	// Span is the index of its Span.
	Span int
	// X is set by wrapping, and counts from the left of the line. Its glyphs start Inset further right.
	X, Width, Inset float32

	// A Cluster is drawn as Glyphs of a Face, or else as Cells, which is a grapheme of that many Columns, or with IsLabel a control's label.
	Face    *font.Face
	Glyphs  []atlas.Shaped
	Cells   string
	Columns int
	IsLabel bool

	// level is its depth of embedding, which is odd in right-to-left text.
	level uint8
	// mayBreak reports whether a line may end after it.
	isSpace, mayBreak bool
}

// RightToLeft reports whether the Cluster's start is at its right.
func (c *Cluster) RightToLeft() bool { return c.level%2 == 1 }

// A Text is a shaped paragraph.
type Text struct {
	From, To int
	// Clusters are in logical order.
	Clusters    []Cluster
	RightToLeft bool
}

// Shape shapes the part of a text between two offsets. The spans cover all of the text. With code, the paragraph runs from left to right whatever is in it.
func Shape(text string, from, to int, spans []Span, code bool) Text {
	s := shaper{text: text, spans: spans}
	s.split(from, to)
	shaped := Text{From: from, To: to, RightToLeft: !code && s.isMostlyRightToLeft()}
	s.setLevels(shaped.RightToLeft)
	if !code {
		s.findBreaks()
	}
	s.chooseFaces()
	shaped.Clusters = make([]Cluster, 0, len(s.graphemes))
	for start := 0; start < len(s.graphemes); {
		end := start + 1
		for end < len(s.graphemes) && s.graphemes[start].sharesRunWith(&s.graphemes[end]) {
			end++
		}
		shaped.Clusters = s.appendRun(shaped.Clusters, s.graphemes[start:end])
		start = end
	}
	s.pad(shaped.Clusters)
	return shaped
}

type shaper struct {
	text      string
	spans     []Span
	runes     []rune
	graphemes []grapheme
}

type grapheme struct {
	Cluster
	// firstRune and endRune are indexes in the shaper's runes.
	firstRune, endRune int
	script             language.Script
	atlas              *atlas.Atlas
}

func (g *grapheme) sharesRunWith(next *grapheme) bool {
	return g.Face == next.Face && g.level == next.level && g.script == next.script && g.atlas == next.atlas
}

// split makes the graphemes, each as it would be drawn in cells.
func (s *shaper) split(from, to int) {
	s.graphemes = make([]grapheme, 0, to-from)
	s.runes = make([]rune, 0, to-from)
	span, column := 0, 0
	for at := from; at < to; {
		for s.spans[span].End <= at {
			span++
		}
		cells, columns := firstGrapheme(s.text[at:to])
		g := grapheme{Cluster: Cluster{From: at, To: at + len(cells), Span: span}, firstRune: len(s.runes), atlas: s.spans[span].Atlas}
		for _, r := range cells {
			s.runes = append(s.runes, r)
		}
		g.endRune = len(s.runes)
		switch first := s.runes[g.firstRune]; {
		case first == '\t':
			cells, columns = " ", tabColumns-column%tabColumns
		case unicode.IsControl(first):
			cells = fmt.Sprintf("<U+%04X>", first)
			columns = len(cells)
			g.IsLabel = true
		}
		g.Cells, g.Columns, g.isSpace = cells, columns, cells == " "
		g.Width = float32(columns * g.atlas.Cell.X)
		s.graphemes = append(s.graphemes, g)
		at = g.To
		column += columns
	}
}

func firstGrapheme(text string) (grapheme string, columns int) {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return text[:1], 1
	}
	graphemes := displaywidth.StringGraphemes(text)
	graphemes.Next()
	return graphemes.Value(), graphemes.Width()
}

func (s *shaper) findBreaks() {
	var lines segmenter.Segmenter
	lines.Init(s.runes)
	next := 0
	for each := lines.LineIterator(); each.Next(); {
		end := each.Line().Offset + len(each.Line().Text)
		for ; next < len(s.graphemes) && s.graphemes[next].endRune <= end; next++ {
			g := &s.graphemes[next]
			span := s.spans[g.Span]
			g.mayBreak = g.endRune == end && (!span.Unbroken || g.To >= span.End)
		}
	}
}

// cellScripts can be read with each grapheme in cells of its own.
var cellScripts = []language.Script{
	language.Latin, language.Greek, language.Cyrillic, language.Armenian, language.Georgian,
	language.Han, language.Hiragana, language.Katakana, language.Hangul, language.Bopomofo, language.Braille,
}

// chooseFaces leaves the face nil for what is drawn in cells.
func (s *shaper) chooseFaces() {
	script := language.Latin
	for i := range s.graphemes {
		g := &s.graphemes[i]
		first, span := s.runes[g.firstRune], s.spans[g.Span]
		own := language.Latin
		if first >= utf8.RuneSelf || !unicode.IsLetter(first) {
			own = language.LookupScript(first)
		}
		if own.Strong() {
			script = own
		}
		g.script = script
		// Brackets in right-to-left text have to be mirrored, which shaping does.
		needsShaping := own.Strong() && !slices.Contains(cellScripts, own) || g.RightToLeft()
		isPicture := g.Columns > 1 && unicode.Is(unicode.So, first) || strings.Contains(g.Cells, "\uFE0F") || first >= '─' && first <= '▟'
		isInvisible := unicode.In(first, unicode.Cc, unicode.Cf)
		if !isPicture && !isInvisible && (!span.Fixed || needsShaping) {
			g.Face = g.atlas.FaceFor(g.Cells, span.Style)
		}
	}
}

// appendRun shapes graphemes that share a face. Those that share a glyph become one Cluster.
func (s *shaper) appendRun(clusters []Cluster, run []grapheme) []Cluster {
	first := &run[0]
	if first.Face == nil {
		for i := range run {
			clusters = append(clusters, run[i].Cluster)
		}
		return clusters
	}
	glyphs := first.atlas.Shape(atlas.Run{
		Text: s.runes, From: first.firstRune, To: run[len(run)-1].endRune, Face: first.Face, Script: first.script, RightToLeft: first.RightToLeft(),
	})
	for i := range run {
		g := &run[i]
		var own []atlas.Shaped
		own, glyphs = takeGlyphs(glyphs, g.endRune, first.RightToLeft())
		if len(own) == 0 && i > 0 {
			joined := &clusters[len(clusters)-1]
			joined.To = g.To
			joined.mayBreak = g.mayBreak
			continue
		}
		g.Glyphs = own
		g.Width = 0
		for _, glyph := range own {
			g.Width += glyph.Advance
		}
		clusters = append(clusters, g.Cluster)
	}
	return clusters
}

// takeGlyphs takes those of the runes before endRune from the logical start of a run's glyphs.
func takeGlyphs(glyphs []atlas.Shaped, endRune int, rightToLeft bool) (taken, rest []atlas.Shaped) {
	if rightToLeft {
		cut := len(glyphs)
		for cut > 0 && glyphs[cut-1].Rune < endRune {
			cut--
		}
		return glyphs[cut:], glyphs[:cut]
	}
	cut := 0
	for cut < len(glyphs) && glyphs[cut].Rune < endRune {
		cut++
	}
	return glyphs[:cut], glyphs[cut:]
}

// pad gives each span the room at its ends.
func (s *shaper) pad(clusters []Cluster) {
	for i := range clusters {
		c := &clusters[i]
		span := s.spans[c.Span]
		if i == 0 || clusters[i-1].Span != c.Span {
			c.Width += span.Before
			c.Inset = span.Before
		}
		if c.To >= span.End {
			c.Width += span.After
		}
	}
}
