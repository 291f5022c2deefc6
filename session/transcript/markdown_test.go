package transcript

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

func answered(tb testing.TB, cols int, pieces ...string) *screen {
	s := newScreen(cols, Start{Prompt: "hi"})
	testkit.Check(tb, s.play(control.Completed, answerIn(pieces...)...))
	return s
}

// fenced lets test cases write a fence as three apostrophes.
func fenced(text string) string { return strings.ReplaceAll(text, "'''", "```") }

var looks = map[string]string{
	"# Title\ntext\n\n\n\nSub\n---":                           "Title\n\ntext\n\nSub",
	"**a** *b* ~~c~~ `d*` \\*e\nnext":                         "a b c d* *e\nnext",
	"- one two three four five\n  - six seven eight nine":     "• one two three four\n  five\n  ◦ six seven eight\n    nine",
	"Steps:\n\n9. a\n10. b\n\n11. c":                          "Steps:\n\n9. a\n10. b\n\n11. c",
	"Do:\n- [x] a\n- [ ] b":                                   "Do:\n• ☑ a\n• ☐ b",
	"> one two three four five\n>\n> > deep":                  "│ one two three four\n│ five\n│ \n│ │ deep",
	"a\n\n***\nb":                                             "a\n\n────────────────────\n\nb",
	"<div>\n<b>x</b> &amp;\n</div>\n\n<!-- c -->":             "<div>\n<b>x</b> &amp;\n</div>\n\n<!-- c -->",
	"[a](https://x) [b](./f.go)\n\n[c]: /d":                   "a b (./f.go)\n\n[c]: /d",
	"a\n'''go\n\n*x*\n'''\nb":                                 "a\n\ngo\n\n*x*\n\nb",
	"````\n'''\n````":                                         "code\n```",
	"~~~\nopen":                                               "code\nopen",
	"~5 or (~9) a~1..a~3":                                     "~5 or (~9) a~1..a~3",
	"a/**/*.go b/**/*.c\n**x/** __init__.py":                  "a/**/*.go b/**/*.c\nx/ __init__.py",
	"> - a":                                                   "│ • a",
	"Do:\n- '''sh\n  x\n  '''":                                "Do:\n\n• \n\nsh\nx",
	"1. a\n   '''\ndef f():\n    x\n   '''":                   "1. a\n\ncode\ndef f():\n    x",
	"    indented":                                            "code\nindented",
	"> '''\n> quoted\n> '''":                                  "code\nquoted",
	"- '''\n  on the marker\n  '''\n- b":                      "• \n\ncode\non the marker\n\n• b",
	"1. a\n   - b\n     '''\n      x\n     '''\n     c\n2. d": "1. a\n   ◦ b\n\ncode\n x\n\n     c\n2. d",
}

func TestMarkdownLooks(t *testing.T) {
	for source, want := range looks {
		if got := answered(t, 20, fenced(source)).bodyText(); got != want {
			t.Errorf("%q shows as\n%q, want\n%q", source, got, want)
		}
	}
}

func TestMarkdownStyles(t *testing.T) {
	s := answered(t, 80, fenced("## Head\n***both*** ~~gone~~ `span` [link](http://x)\n'''go\nreturn \"text\" // note\n'''"))
	for text, want := range map[string]protocol.Style{
		"Head": {Bold: true, Foreground: rich.Magenta}, "both": {Bold: true, Italic: true}, "gone": {Strikethrough: true},
		"span": {Foreground: rich.Cyan}, "link": {Underline: true, Foreground: rich.Blue},
		"return": {Foreground: rich.Magenta}, `"text"`: {Foreground: rich.Green}, "// note": {Faint: true, Italic: true},
	} {
		if got := s.styleOf(t, text); got != want {
			t.Errorf("%s has the style %+v, want %+v", text, got, want)
		}
	}
}

func TestATableForAPageAndForAnotherTerminal(t *testing.T) {
	const narrow = "|a|b|c|\n|-|-:|:-:|\n|語語|123|abc|\n|x|"
	long := strings.Repeat("word ", 20) + "end"
	for source, want := range map[string]string{
		narrow:                                "a    │   b │  c\n─────┼─────┼────\n語語 │ 123 │ abc\nx    │     │  ",
		"|File|Fix|\n|-|-|\n|a|" + long + "|": "File │ Fix\na │ " + long[:64] + "\n  " + long[65:],
	} {
		s := newScreen(70, Start{Prompt: "hi", SpellLinks: true})
		testkit.Check(t, s.play(control.Completed, answerIn(source)...))
		if got := s.bodyText(); got != want {
			t.Errorf("shown as %q, want %q", got, want)
		}
	}
	s := answered(t, 70, narrow)
	want := []control.Region{
		{Kind: control.TableHeading, Line: 1, Target: "|a|b|c|\n|-|-:|:-:|"},
		{Kind: control.TableRow, Line: 2, Target: "|語語|123|abc|"}, {Kind: control.TableRow, Line: 3, Target: "|x|"},
	}
	if got := s.history.Blocks()[1].Text; got != "\na\tb\tc\n語語\t123\tabc\nx\t\t" || !slices.Equal(s.blocks[1].regions, want) {
		t.Errorf("a page gets %q, with %+v", got, s.blocks[1].regions)
	}
}

func TestALongTableHasOneHeading(t *testing.T) {
	s := answered(t, 80, shaped(shapes["table"], 50_000)...)
	text := s.history.Blocks()[1].Text
	if rows := len(s.blocks[1].regions); strings.Count(text, "a\tb") != 1 || rows != strings.Count(text, "\n") {
		t.Errorf("%d of %d lines are rows, with %d headings", rows, strings.Count(text, "\n"), strings.Count(text, "a\tb"))
	}
}

func TestLinks(t *testing.T) {
	const source = "- 語 [a **b**](https://one) www.two.example\n\n|x|y|\n|-|-|\n|1|<http://three>|\n\n[no](javascript:alert) [no](file:///etc) [`a.go:3`](/p/a.go:3) [a.go](/p/b.go) [c.go:5-9](/p/c.go#L5-L9)"
	s := answered(t, 80, source)
	lines := strings.Split(s.history.Blocks()[1].Text, "\n")
	var got []string
	for _, r := range s.blocks[1].regions {
		if r.Kind == control.Link {
			got = append(got, lines[r.Line][r.From:r.To]+" → "+r.Target)
		}
	}
	if want := []string{"a b → https://one", "www.two.example → http://www.two.example", "http://three → http://three", "a.go:3 → /p/a.go:3", "c.go:5-9 → /p/c.go#L5-L9"}; !slices.Equal(got, want) {
		t.Errorf("links = %q", got)
	}
	spelled := newScreen(80, Start{Prompt: "hi", SpellLinks: true})
	testkit.Check(t, spelled.play(control.Completed, answerIn(source)...))
	if !strings.Contains(spelled.bodyText(), "a b (https://one)") || s.blocks[1].source != source {
		t.Errorf("shown as %q, from the source %q", spelled.bodyText(), s.blocks[1].source)
	}
}

func TestCodeIsWhatTheModelWrote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := []string{"\t", " ", "\n", "``", "~~~", "*", "\"", "/*", "# ", "- ", "> ", "\\", "語", "<b>", "func", strings.Repeat("long ", 900)}
		code := "x" + strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "code"), ".")
		list := rapid.SampledFrom([][2]string{{"", ""}, {"1. item\n", "   "}, {"- a\n  - b\n\n", "    "}}).Draw(t, "list")
		language := rapid.SampledFrom([]string{"", "go", "make", "python", "nonsense"}).Draw(t, "language")
		block := "```" + language + "\n" + code + "\n```"
		s := newScreen(40, Start{Prompt: "hi"})
		if err := s.play(control.Completed, answerIn(list[0]+list[1]+strings.ReplaceAll(block, "\n", "\n"+list[1])+"\nafter")...); err != nil {
			t.Fatal(err)
		}
		lines, edges := strings.Split(s.history.Blocks()[1].Text, "\n"), s.blocks[1].regions
		if got := strings.Join(lines[edges[0].Line+1:edges[1].Line], "\n"); got != code {
			t.Fatalf("the code became %.200q", got)
		}
	})
}

func streamedEqualsWhole(t *rapid.T) {
	parts := []string{
		"\n", "\n", "\n\n", "\r", "\r\n", " ", "  ", "    ", "\t", "word", "語", "# ", "- ", "1. ", "> ", "*", "**", "`", "```", "```go\n", "~~~",
		"---", "===", "|", "|a|b|\n|-|-|\n", "[x](http://y)", "https://z ", "<b>", "\\", "\x1b", "[ ] ",
		"$$", "$", "<div>", "<pre>", "</pre>", "\\[", "+ ", "_",
	}
	var pieces []string
	for _, part := range rapid.SliceOfN(rapid.SampledFrom(parts), 0, 40).Draw(t, "parts") {
		// Now and then enough to pass the limits on a line and a segment.
		if rapid.IntRange(0, 80).Draw(t, "repeat") == 41 {
			part = strings.Repeat(part+"some text here ", 1200)
		}
		runes := []rune(part)
		at := rapid.IntRange(0, len(runes)).Draw(t, "cut")
		if len(pieces) > 0 && rapid.Bool().Draw(t, "join") {
			pieces[len(pieces)-1] += string(runes[:at])
			pieces = append(pieces, string(runes[at:]))
		} else {
			pieces = append(pieces, string(runes[:at]), string(runes[at:]))
		}
	}
	streamed, whole := newScreen(30, Start{}), newScreen(30, Start{})
	for s, pieces := range map[*screen][]string{streamed: pieces, whole: {strings.Join(pieces, "")}} {
		if err := s.play(control.Completed, answerIn(pieces...)...); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := streamed.history.Text(), whole.history.Text(); got != want {
		t.Fatalf("streamed %.300q, whole %.300q", got, want)
	}
	if !reflect.DeepEqual(streamed.history.Frame(), whole.history.Frame()) {
		t.Fatal("styles or wrapping differ")
	}
	if a, b := streamed.blocks[1], whole.blocks[1]; !slices.Equal(a.regions, b.regions) || a.source != b.source {
		t.Fatalf("streamed has the regions %v, whole %v", a.regions, b.regions)
	}
}

func TestStreamedEqualsWhole(t *testing.T) { rapid.Check(t, streamedEqualsWhole) }

func FuzzMarkdown(f *testing.F) {
	for source := range looks {
		f.Add(fenced(source))
	}
	f.Fuzz(func(t *testing.T, source string) {
		source = strings.ToValidUTF8(source, "")
		if streamed, whole := answered(t, 30, strings.Split(source, "")...), answered(t, 30, source); streamed.history.Text() != whole.history.Text() {
			t.Errorf("streamed %q, whole %q", streamed.history.Text(), whole.history.Text())
		}
	})
}

// shapes are answers with no end to the construct that they are made of: an opening, and what repeats.
var shapes = map[string][2]string{
	"paragraphs":    {"", "Some **bold** words, `code` and a [link](https://x/%d).\n\n"},
	"one paragraph": {"", "Line %d of some *plain* words\n"},
	"one line":      {"", "word %d "},
	"list":          {"", "- item %d\n  - with a part\n"},
	"quote":         {"", "> line %d of a quote\n"},
	"table":         {"|a|b|\n|-|-|\n", "|row|%d|\n"},
	"code":          {"```go\n", "\tfmt.Println(\"line\", %d)\n"},
}

func shaped(shape [2]string, size int) (pieces []string) {
	text := []byte(shape[0])
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, shape[1], i)
	}
	for piece := range slices.Chunk(text, 1000) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

func TestWireBytesGrowWithTheAnswer(t *testing.T) {
	for name, shape := range shapes {
		small, large := answered(t, 80, shaped(shape, 20_000)...), answered(t, 80, shaped(shape, 80_000)...)
		if large.wire > small.wire*9/2 {
			t.Errorf("%s: %d bytes on the wire, and %d for four times the text", name, small.wire, large.wire)
		}
		if text := large.history.Text(); strings.ContainsAny(text, "|*`") || strings.Contains(text, "- ") {
			t.Errorf("%s: some of it is shown as typed", name)
		}
	}
}

// BenchmarkAnswer streams in pieces of 1,000 bytes, through the protocol into a History.
func BenchmarkAnswer(b *testing.B) {
	for name, shape := range shapes {
		for _, size := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				pieces := shaped(shape, size)
				for b.Loop() {
					b.ReportMetric(float64(answered(b, 80, pieces...).wire)/float64(size), "wire-B/B")
				}
			})
		}
	}
}
