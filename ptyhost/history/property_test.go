package history

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/clipperhouse/displaywidth"
	"pgregory.net/rapid"

	"turnview/ptyhost/protocol"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps runs alike; -rapid.seed on the command line overrides it.
	_ = flag.Set("rapid.seed", "20261225")
	os.Exit(m.Run())
}

// The twins below work on plain strings, with no chunks, checkpoints or tallies.

func twinCopy(raw string) string {
	var out strings.Builder
	for _, r := range strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(raw) {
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
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(record.Text)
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

var pieces = []string{"a", "A", "ab", " ", "  ", "word ", "\n", "\r", "\t", "\x1b", "\u009b", "語", "é", "\u0301", "👩", "\u200d", "\u212a", "k"}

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
	query  string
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
	switch rapid.IntRange(0, 6).Draw(t, "gesture") {
	case 0:
		m.query = strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "B", "K", "0", ">", "語", " "}), 0, 2).Draw(t, "query"), "")
		find(m.h, m.query)
	case 1:
		m.h.Resize(small(), small())
	case 2:
		m.h.Scroll(-small())
	case 3:
		m.h.ScrollTo(float64(small()) / 10)
	case 4:
		m.h.Press(small(), small())
	case 5:
		m.h.Drag(small(), small())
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
	if m.query == "" {
		return
	}
	count := func(text string) int { return strings.Count(strings.ToLower(text), strings.ToLower(m.query)) }
	want := Matches{Total: count(text)}
	if want.Total > 0 {
		want.Current = min(count(h.copy(span{h.whole().from, h.search.current.from}))+1, want.Total)
		if got := h.copy(h.search.current); !strings.EqualFold(got, m.query) {
			t.Fatalf("the current match of %q is %q", m.query, got)
		}
	}
	// Trimming inside a run of repeats can shift the matches against the current one.
	if got := h.Matches(); got != want && (h.whole().from.offset == 0 || got.Total != want.Total) {
		t.Fatalf("matches of %q = %+v, want %+v", m.query, got, want)
	}
}

func agreesWithTwins(t *rapid.T) {
	limit := rapid.SampledFrom([]int{DefaultLimit, 1500, 90_000}).Draw(t, "limit")
	m := &machine{h: New(9, 4, limit)}
	t.Repeat(map[string]func(*rapid.T){"edit": m.edit, "look": m.look, "": m.check})
}

func TestAgreesWithTwins(t *testing.T) { rapid.Check(t, agreesWithTwins) }

func FuzzHistory(f *testing.F) { f.Fuzz(rapid.MakeFuzz(agreesWithTwins)) }
