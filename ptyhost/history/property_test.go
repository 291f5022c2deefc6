package history

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"turnview/ptyhost/protocol"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps runs alike; -rapid.seed on the command line overrides it.
	_ = flag.Set("rapid.seed", "20261225")
	os.Exit(m.Run())
}

// The twins below work on plain strings, with no chunks, checkpoints or tallies.

var breaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func twinCopy(raw string) string {
	var out strings.Builder
	for _, r := range breaks.Replace(raw) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func twinText(records []Record) string {
	var out strings.Builder
	for i, record := range records {
		text := twinCopy(record.Text)
		if out.WriteString(text); i+1 < len(records) && !strings.HasSuffix(text, "\n") {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func twinGlyphs(line string) (glyphs []string) {
	column := 0
	for g := displaywidth.StringGraphemes(line); g.Next(); {
		parts := []string{g.Value()}
		if g.Value() == "\t" {
			parts = strings.Split(strings.Repeat(" ", tabWidth-column%tabWidth), "")
		} else if label := twinCopy(g.Value()); label != g.Value() {
			parts = strings.Split(label, "")
		}
		for _, part := range parts {
			glyphs, column = append(glyphs, part), column+displaywidth.String(part)
		}
	}
	return glyphs
}

func twinWrap(glyphs []string, cols int, words bool) (rows []string) {
	isWide := func(i int) bool { return displaywidth.String(glyphs[i]) > 1 }
	for {
		fits, width := 0, 0
		for ; fits < len(glyphs); fits++ {
			w := displaywidth.String(glyphs[fits])
			if width > 0 && w > 0 && width+w > cols {
				break
			}
			width += w
		}
		end, next := fits, fits
		firstWord := slices.IndexFunc(glyphs[:fits], func(g string) bool { return g != " " })
		if words && fits < len(glyphs) && firstWord >= 0 {
			for next < len(glyphs) && glyphs[next] == " " {
				next++
			}
			for ; next > firstWord; next-- {
				if next == len(glyphs) || glyphs[next] != " " && (glyphs[next-1] == " " || isWide(next-1) && isWide(next)) {
					break
				}
			}
			if next == firstWord {
				next = fits
			}
			for end = next; glyphs[end-1] == " "; {
				end--
			}
		}
		drawn := slices.DeleteFunc(slices.Clone(glyphs[:end]), func(g string) bool { return displaywidth.String(g) == 0 })
		if rows, glyphs = append(rows, strings.Join(drawn, "")), glyphs[next:]; len(glyphs) == 0 {
			return rows
		}
	}
}

func twinRows(records []Record, cols int) (rows []string) {
	for _, record := range records {
		text := breaks.Replace(record.Text)
		words := record.Type == protocol.TextLines
		if !words {
			text = strings.TrimSuffix(text, "\n")
		}
		for line := range strings.SplitSeq(text, "\n") {
			rows = append(rows, twinWrap(twinGlyphs(line), cols, words)...)
		}
	}
	return rows
}

var pieces = []string{"a", "A", "ab", " ", "  ", "word ", "\n", "\r", "\t", "\x1b", "\u009b", "語", "é", "\u0301", "👩", "\u200d", "\u212a", "k", "ß", "E", "s"}

func drawText(t *rapid.T) string {
	text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "text"), "")
	// Now and then enough to cross a checkpoint, a chunk or a scan window.
	switch rapid.IntRange(0, 60).Draw(t, "size") {
	case 31, 32, 33, 34, 35:
		return strings.Repeat(text, 300)
	case 36:
		return strings.Repeat(text+"0123456789", 3000)
	default:
		return text
	}
}

func asContent(kind protocol.ContentType, text string) (content protocol.Content, logical string) {
	if kind == protocol.TextPlain {
		return protocol.Plain(text), text
	}
	content.Type, text = kind, strings.ReplaceAll(text, "\r", "")
	for part := range strings.SplitSeq(text, "\n") {
		content.Lines = append(content.Lines, protocol.Line{Spans: []protocol.Span{{Text: part, Style: protocol.Style{Bold: len(part)%2 == 0}}}})
	}
	return content, text
}

type machine struct {
	h      *History
	blocks []*Block
	texts  []string // untrimmed
	query  Query
	found  map[twinKey][]string // the twin is slow
}

type twinKey struct {
	line  string
	query Query
}

func (m *machine) put(t *rapid.T) (protocol.Content, string) {
	return asContent(rapid.SampledFrom([]protocol.ContentType{protocol.TextPlain, protocol.TextLines}).Draw(t, "type"), drawText(t))
}

func (m *machine) edit(t *rapid.T) {
	i := rapid.IntRange(-1, len(m.blocks)-1).Draw(t, "block")
	if i < 0 {
		content, text := m.put(t)
		m.blocks, m.texts = append(m.blocks, m.h.Append("c", fmt.Sprint(len(m.blocks)), content)), append(m.texts, text)
		return
	}
	b, old := m.blocks[i], []rune(m.texts[i])
	if rapid.IntRange(0, 9).Draw(t, "update") == 5 {
		if content, text := m.put(t); b.Update(content) == nil {
			m.texts[i] = text
		}
		return
	}
	drop := 0
	if rapid.Bool().Draw(t, "cut") {
		drop = rapid.IntRange(0, len(old)).Draw(t, "drop")
	}
	if content, text := asContent(b.kind, drawText(t)); b.Splice(drop, content) == nil {
		m.texts[i] = string(old[:len(old)-drop]) + text
	}
}

func (m *machine) look(t *rapid.T) {
	small := func() int { return rapid.IntRange(-2, 12).Draw(t, "n") }
	switch rapid.IntRange(-3, 9).Draw(t, "gesture") {
	case 0, -1, -2:
		m.query = Query{Case: rapid.Bool().Draw(t, "case"), Word: small() > 6, Regexp: small() > 6}
		parts := []string{"a", "B", "K", "0", ">", "語", " ", "ss", "e\u0301", "É", "word"}
		if m.query.Regexp {
			parts = append(parts, "(a|b){1,3}", "k?", `\d`)
		}
		m.query.Text = strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 2).Draw(t, "query"), "")
		if err := m.h.Find(m.query); err != nil {
			t.Fatal(err)
		}
		m.h.Count()
	case -3:
		m.h.MoveSelection(Motion(rapid.IntRange(0, int(RowEnd)).Draw(t, "motion")))
	case 6:
		m.h.Extend(Point{small(), float64(small())})
	case 7:
		m.h.Glide(float64(small()-5) / 3)
	case 8:
		m.h.Release()
	case 1:
		m.h.Resize(small(), small())
	case 2:
		m.h.Scroll(-small())
	case 3:
		m.h.ScrollTo(float64(small()) / 10)
	case 4:
		m.h.Press(Point{Row: small(), Column: float64(small())}, Unit(rapid.IntRange(0, int(Line)).Draw(t, "unit")))
	case 5:
		m.h.Drag(Point{Row: small(), Column: float64(small())})
	default:
		m.h.FindNext(small())
	}
}

func (m *machine) check(t *rapid.T) {
	h, records := m.h, m.h.Blocks()
	size := 0
	for i, record := range records {
		index := len(m.texts) - len(records) + i
		if want := m.texts[index]; record.Text != want && (i > 0 || !strings.HasSuffix(want, record.Text)) {
			t.Fatalf("Block %d holds %.80q, want %.80q", index, record.Text, want)
		}
		b := m.blocks[index]
		size += b.size() - b.stored + b.sizeFrom(0)
	}
	if size != h.size || size > h.limit {
		t.Fatalf("holds %d bytes, counts %d, may hold %d", size, h.size, h.limit)
	}
	text := twinText(records)
	if got := h.Text(); got != text {
		t.Fatalf("copy = %.80q, want %.80q", got, text)
	}
	if got := h.Selection(); !strings.Contains(text, strings.Trim(got, " ")) {
		t.Fatalf("selection %.80q is not in the text", got)
	}
	rows, shown := twinRows(records, h.cols), visible(h)
	if h.Following() && !slices.Equal(shown, rows[max(len(rows)-h.rows, 0):]) {
		t.Fatalf("tail = %q, want %q", shown, rows[max(len(rows)-h.rows, 0):])
	}
	if !strings.Contains("\n"+strings.Join(rows, "\n")+"\n", "\n"+strings.Join(shown, "\n")+"\n") {
		t.Fatalf("the view %q is not among the rows", shown)
	}
	if got := h.Screens()[:len(rows)]; !slices.Equal(got, rows) {
		t.Fatalf("rows = %.20q, want %.20q", got, rows)
	}
	if m.query.Text != "" {
		m.checkFind(t, records)
	}
}

// twinFind returns the text of each match in a line, trying every character in turn.
func twinFind(raw string, query Query) (found []string) {
	fold := func(text string) string {
		if !query.Case && !query.Regexp {
			text = cases.Fold().String(norm.NFD.String(text))
		}
		return norm.NFC.String(text)
	}
	var characters []string // as copied
	var starts []int        // of each in line, and then its end
	var line strings.Builder
	for raw != "" {
		r, size := utf8.DecodeRuneInString(raw)
		parts := strings.Split(twinCopy(raw[:size]), "")
		if !unicode.IsControl(r) {
			size = norm.NFC.NextBoundaryInString(raw, true)
			parts = []string{raw[:size]}
		}
		for _, part := range parts {
			characters, starts = append(characters, part), append(starts, line.Len())
			line.WriteString(fold(part))
		}
		raw = raw[size:]
	}
	text, needle, free := line.String(), fold(query.Text), 0
	starts = append(starts, len(text))
	take := func(from, to int) {
		first, wholeStart := slices.BinarySearch(starts, from)
		end, wholeEnd := slices.BinarySearch(starts, to)
		if !wholeStart {
			first--
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[to:])
		if from < to && first >= free && (wholeEnd || query.Regexp) && (!query.Word || !isWordRune(before) && !isWordRune(after)) {
			found, free = append(found, strings.Join(characters[first:end], "")), end
		}
	}
	if query.Regexp {
		if !query.Case {
			needle = "(?i)" + needle
		}
		for _, at := range regexp.MustCompile(needle).FindAllStringIndex(text, -1) {
			take(at[0], at[1])
		}
		return found
	}
	for _, start := range starts {
		if strings.HasPrefix(text[start:], needle) {
			take(start, start+len(needle))
		}
	}
	return found
}

func (m *machine) checkFind(t *rapid.T, records []Record) {
	h := m.h
	var want, got []string
	for _, record := range records {
		for line := range strings.FieldsFuncSeq(record.Text, func(r rune) bool { return r == '\r' || r == '\n' }) {
			key := twinKey{line, m.query}
			if _, ok := m.found[key]; !ok {
				m.found[key] = twinFind(line, m.query)
			}
			want = append(want, m.found[key]...)
		}
	}
	state, current := h.Matches(), 0
	for b, c := range h.chunksFrom(h.whole().from) {
		matches, _ := h.search.split(b, c, pos{})
		for _, found := range matches {
			if got = append(got, h.copy(found.in(b, c))); found.in(b, c) == h.search.current {
				current = len(got)
			}
		}
	}
	if !slices.Equal(got, want) || state.Total != len(want) {
		t.Fatalf("%+v: counted %d, found %d, want %d", m.query, state.Total, len(got), len(want))
	}
	// Trimming inside a line can shift the matches against the current one.
	if h.whole().from.offset == 0 && (state.Current != current || current == 0 && len(want) > 0) {
		t.Fatalf("%+v: the current match is numbered %d, and is number %d", m.query, state.Current, current)
	}
	if marked := slices.ContainsFunc(h.Overview(20), func(tick Tick) bool { return tick.Match }); marked != (len(want) > 0) {
		t.Fatalf("%d matches, but marks on the scrollbar: %v", len(want), marked)
	}
}

func agreesWithTwins(t *rapid.T) {
	limit := rapid.SampledFrom([]int{DefaultLimit, 1500, 90_000}).Draw(t, "limit")
	m := &machine{h: New(9, 4, limit), found: map[twinKey][]string{}}
	t.Repeat(map[string]func(*rapid.T){"edit": m.edit, "look": m.look, "": m.check})
}

func TestAgreesWithTwins(t *testing.T) { rapid.Check(t, agreesWithTwins) }

func FuzzHistory(f *testing.F) { f.Fuzz(rapid.MakeFuzz(agreesWithTwins)) }
