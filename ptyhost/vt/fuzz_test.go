package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

// gridRows is the screen as the cells have it.
func (r rig) gridRows() (rows []string) {
	for _, line := range r.lines {
		var text strings.Builder
		for _, c := range line.cells {
			if c.shape&spacer == 0 {
				text.WriteString(c.text())
			}
		}
		rows = append(rows, text.String())
	}
	return rows
}

// drawn leaves out what has no width, since the History draws only some of that.
func drawn(rows []string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && classOf(r).width == 0 {
			return -1
		}
		return r
	}, strings.Join(trimmed(rows), "\n"))
}

// check compares the cells with what the History has made of them.
func (r rig) check() error {
	r.write("\x18\x1b[?25h")
	for _, line := range r.lines {
		for x, c := range line.cells {
			if isWide := c.shape&wide != 0; x >= r.cols || isWide != (x+1 < len(line.cells) && line.cells[x+1].shape&spacer != 0) {
				return fmt.Errorf("a row is too long, or has half a character: %+v", line.cells)
			}
		}
	}
	if got, want := trimmed(strings.Split(drawn(r.shown()), "\n")), trimmed(strings.Split(drawn(r.gridRows()), "\n")); !slices.Equal(got, want) {
		return fmt.Errorf("the History shows %q, but the cells are %q", got, want)
	}
	if x, y := r.shownCursor(); r.h.Following() && !r.pendingWrap && (x != r.x || y != r.y) {
		return fmt.Errorf("the History has the cursor at %d, %d, but it is at %d, %d", x, y, r.x, r.y)
	}
	return r.checkText()
}

func (r rig) checkText() error {
	text := r.h.Text()
	r.h.Frame()
	r.h.Overview(9)
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return fmt.Errorf("the text %q is not clean", text)
	} else if selection := r.h.Selection(); !strings.Contains(text+"\n", strings.Trim(selection, " ")) {
		return fmt.Errorf("the selection %q is not in the text %q", selection, text)
	} else if got, want := r.h.Matches(), strings.Count(text, "#"); got.Total != want && !strings.ContainsFunc(text, isMark) || got.Total > 0 && got.Current == 0 {
		return fmt.Errorf("find has %+v, but there are %d in %q", got, want, text)
	}
	return r.h.Check()
}

func isMark(r rune) bool { return r >= utf8.RuneSelf && classOf(r).shape&sticky != 0 }

func finding(cols, rows, limit int) rig {
	h := history.New(cols, rows, limit)
	_ = h.Find(history.Query{Text: "#"})
	h.Count()
	return rig{New(h, Options{}), h}
}

func FuzzOutput(f *testing.F) {
	for _, c := range copies {
		f.Add(c.output[:min(len(c.output), 100)], uint8(7))
	}
	f.Fuzz(func(t *testing.T, output string, width uint8) {
		output = output[:min(len(output), 1000)] // each few bytes can make 65,535 characters
		whole, pieces := finding(10, 4, history.DefaultLimit), finding(10, 4, history.DefaultLimit)
		whole.feedInPieces(output, len(output)+1)
		pieces.feedInPieces(output, 1)
		if a, b := drawn(whole.shown()), drawn(pieces.shown()); a != b {
			t.Errorf("whole, the screen is %q, and a byte at a time %q", a, b)
		}
		pieces.resize(2+int(width%20), 1+int(width%7))
		pieces.write(output)
		for _, r := range []rig{whole, pieces} {
			if err := r.check(); err != nil {
				t.Error(err)
			}
		}
	})
}

var fragments = []string{
	"#", "word ", "0123456789", "語", "e\u0301", "👩", "\u200d", "🇯", "❤", "\uFE0F", "\u200b", "\u0600", "\r", "\n", "\r\n", "\n\n\n", "\t", "\b",
	"\x1b[A", "\x1b[3A", "\x1b[B", "\x1b[3C", "\x1b[H", "\x1b[9;9H", "\x1b[J", "\x1b[1J", "\x1b[2J", "\x1b[3J", "\x1b[K", "\x1b[1K", "\x1b[L", "\x1b[M", "\x1b[2P", "\x1b[2@", "\x1b[X",
	"\x1b[S", "\x1bM", "\x1b[1;2r", "\x1b[2;3r", "\x1b[r", "\x1b7", "\x1b8", "\x1b[41m", "\x1b[m", "\x1b[4h", "\x1b[4l", "\x1b[?7l", "\x1b[?7h",
	"\x1b[?1049h", "\x1b[?1049l", "\x1b[?47h", "\x1b[?47l", "\x1b]8;;http://a\a", "\x1b]8;;\a", "\x1bc", "\x1b#8", "\x1b[400b", "\x1b[?2004h",
}

// staysWhole mixes output with all else that can happen to a History.
func staysWhole(t *rapid.T) {
	limit := rapid.SampledFrom([]int{history.DefaultLimit, history.DefaultLimit, 2000, 1}).Draw(t, "limit")
	r, blocks := finding(10, 4, limit), map[string]*history.Block{}
	r.SetRegionMode(rapid.Bool().Draw(t, "region"))
	small := func(t *rapid.T) int { return rapid.IntRange(1, 12).Draw(t, "n") }
	content := func(t *rapid.T) protocol.Content {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"#", "some words ", "\n", "\r", "\t", "\x1b", "語"}), 0, 8).Draw(t, "text"), "")
		if rapid.Bool().Draw(t, "plain") {
			return protocol.Plain(text)
		}
		return protocol.Lines(protocol.Line{Spans: []protocol.Span{{Text: strings.Join(strings.Fields(text), " ") + "."}}, Continuation: []protocol.Span{{Text: "> "}}})
	}
	write := func(t *rapid.T) {
		r.Feed([]byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 12).Draw(t, "output"), "")))
	}
	yield := func() {
		for _, context := range r.Yield() {
			delete(blocks, context)
		}
	}
	t.Repeat(map[string]func(*rapid.T){
		"write": write, "write more": write,
		"resize": func(t *rapid.T) { r.resize(1+small(t), small(t)) },
		"append": func(t *rapid.T) {
			yield()
			context := fmt.Sprint(small(t) % 4)
			blocks[context] = r.h.Append(context, "b", content(t))
		},
		"update": func(t *rapid.T) {
			yield()
			if b, content := blocks[fmt.Sprint(small(t)%4)], content(t); b != nil {
				_ = b.Update(content) // it may have been trimmed
			}
		},
		"read": func(t *rapid.T) {
			at := history.Point{Row: small(t) - 1, Column: float64(small(t) - 1)}
			[]func(){
				func() { r.h.Press(at, history.Unit(small(t)%3)) }, func() { r.h.Drag(at) }, r.h.Release, r.h.SelectAll, r.h.Follow,
				func() { r.h.Scroll(-at.Row) }, func() { r.h.FindNext(1) }, func() { r.h.SpotAt(at.Row, int(at.Column)) },
			}[small(t)%8]()
		},
		"compare": func(t *rapid.T) {
			if r.Flush(); limit == history.DefaultLimit {
				if err := r.check(); err != nil {
					t.Fatal(err)
				}
			}
		},
		"": func(t *rapid.T) {
			if err := r.checkText(); err != nil {
				t.Fatal(err)
			}
		},
	})
}

func TestTheHistoryStaysWhole(t *testing.T) { rapid.Check(t, staysWhole) }

func FuzzTerminalAndReader(f *testing.F) { f.Fuzz(rapid.MakeFuzz(staysWhole)) }

func BenchmarkFlood(b *testing.B) {
	for name, line := range map[string]string{
		"plain":   strings.Repeat("quick fox ", 10)[:98],
		"colours": strings.Repeat("\x1b[1;31mquick\x1b[m fox \x1b[38;5;99mjumps ", 3),
		"CJK":     strings.Repeat("日本語の", 8),
	} {
		b.Run(name, func(b *testing.B) {
			r, piece := newRig(120, 40), []byte(strings.Repeat(line+"\r\n", 40))
			b.SetBytes(int64(len(piece)))
			for b.Loop() {
				r.Feed(piece)
				r.Show()
			}
		})
	}
}
