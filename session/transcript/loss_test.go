package transcript

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"turnview/session/control"
	"turnview/session/internal/markdown"
)

// asTyped has no markup in it.
var asTyped = []string{
	"5*6*7 is 210", "2**3**4", "a * b * c", "(a+b)*(c+d)*e", "x[i]*y[j]*z", "长*宽*高", "f(*args, **kwargs)", "char *p = a*b;", "*.go and a.*", "**/vendor/**", "src/**/*.go",
	`D:\app\_build\.cache`, `\\host\share`, `src\*.go`, `dir\*`, `^\d+\.\d+$`, `a\|b`, `\(x_i\)`, `$\{a\}_k$`, `$a_{1} * b_{2} *c* d$`, `$$x *y* z$$`, `\[a *b* c\]`,
	"{a}_k + {b}_j", "snake_case_name", "__init__", "HEAD~1..HEAD~3", "handlers[name](event)", "m[0][1](x)", "a < b > c", "x &amp; y", "7 - 3 + 1 = 5",
	"std::vector<std::string>", "Option<io::Error>", "-name '*test*'", "char **argv, char** env", "*args and a char* here", "_id and class_ fields", "**kwargs, then 2**-1", "长**2 加 宽**2",
}

func TestWhatIsNoMarkupStays(t *testing.T) {
	whole := []string{
		"$5 or $10", ">= 3 of them", ">>> 1 + 1", "+ added\n- removed", "make \\\nall", "x\n=\ny", "3. a\n7. b\n12. c", "1) a\n1) b\n3) c", "007. a",
		"$$\na *b* c\n=\n- b\n$$", "\\[\n- x_1\n\\]", "\\begin{align*}\n- a \\\\\n\n- b\n\\end{align*}", "So: $$\n- a\n$$",
		"<div>\n  *a* `b`\n\n      **c**\n</div>", "<pre>\n\n# a\n\n- b\n</pre>",
		"$$ x = a\n- b\n$$", "So: \\[\n- x\n\\]", "$ a *b* c $", "<project>\n  <v>*a*</v>\n\n    <x/>\n</project>", "<xsl:template>\n *a*",
	}
	for _, source := range append(whole, asTyped...) {
		if got := markdown.Shown(source); got != source {
			t.Errorf("%q is shown as %q", source, got)
		}
	}
}

func TestWhatIsMarkupGoesAlone(t *testing.T) {
	for source, want := range map[string]string{
		"**read**/**write** <https://a.b>":  "read/write https://a.b",
		"The PID is $$\n\n**a**":            "The PID is $$\n\na",
		"<script> tags go.\n\n**a**":        "<script> tags go.\n\na",
		"<PRE>x</pre>\n\n**a**":             "<PRE>x</pre>\n\na",
		"- [x](http://a.b)":                 "• x",
		"1. |a|b|\n   |-|-|":                "1. \na\tb",
		"**先备份。**然后运行":                      "先备份。然后运行",
		"请**「注意」**这个":                       "请「注意」这个",
		"**Note:**The *End.* _a_ **b *c***": "Note:The End. a b c",
		"**$HOME** and **$PATH**, **$5**":   "$HOME and $PATH, $5",
		`5 \* 6, \*not bold\*`:              "5 * 6, *not bold*",
		`**C:\dir\**`:                       `C:\dir\`,
		"1. a\n\n1. b\n1. c":                "1. a\n\n2. b\n3. c",
		"1. a\n   ```\n   x\n   ```\n1. b":  "1. a\n\ncode\nx\n\n2. b",
		"    a\n\n\n    b":                  "code\na\n\n\nb",
		`[a](https://x "The title")`:        `a "The title"`,
		"```go title=\"a.go\"\nx\n```":      "go title=\"a.go\"\nx",
		"<div>\n</div>\n\n**after**":        "<div>\n</div>\n\nafter",
		"|a|b|\n|-|-|\n|`x|y`|z|":           "a\tb\nx|y\tz",
		"|a|b|\n|-|-|\n|$|x|$|p \\| q|":     "a\tb\n$|x|$\tp | q",
		"|a|b|\n|-|-|\n|`x\\|y`|z|":         "a\tb\nx|y\tz",
		"|a|b|\n|-|-|\n|1|2|3|\nafter":      "a\tb\n1\t2\t3\n\nafter",
		"|a|b|c|\n|-|-|\n|`|x|":             "a\tb\tc\n`\tx",
	} {
		if got := markdown.Shown(source); got != want {
			t.Errorf("%q is shown as %q, want %q", source, got, want)
		}
	}
}

func keeping(text string, keep func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		return -1
	}, text)
}

// shownInPieces streams a text, cut at random, and checks that it ends as it does whole.
func shownInPieces(t *rapid.T, source string, spellLinks bool) string {
	var pieces []string
	for rest := []rune(source); len(rest) > 0; {
		n := min(rapid.IntRange(1, 30).Draw(t, "piece"), len(rest))
		pieces, rest = append(pieces, string(rest[:n])), rest[n:]
	}
	shown := func(pieces ...string) string {
		s := newScreen(40, Start{SpellLinks: spellLinks})
		if err := s.play(control.Completed, answerIn(pieces...)...); err != nil {
			t.Fatal(err)
		}
		return s.history.Blocks()[1].Text
	}
	streamed, whole := shown(pieces...), shown(source)
	if streamed != whole {
		t.Fatalf("%q is %q when streamed, and %q whole", source, streamed, whole)
	}
	return whole
}

func TestNoLetterDigitOrOperatorIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var source, want strings.Builder
		sentence := func() {
			source.WriteString("so ")
			want.WriteString("so")
			for _, text := range rapid.SliceOfN(rapid.SampledFrom(asTyped), 1, 4).Draw(t, "texts") {
				mark := rapid.SampledFrom([]string{"", "**", "*", "_", "~~", "`"}).Draw(t, "mark")
				source.WriteString(text + " " + mark + "word" + mark + " ")
				want.WriteString(text + "word")
			}
		}
		for range rapid.IntRange(1, 5).Draw(t, "blocks") {
			source.WriteString(rapid.SampledFrom([]string{"", "## ", "- ", "> ", "> - "}).Draw(t, "block"))
			sentence()
			source.WriteString(rapid.SampledFrom([]string{"\n", "\n\n"}).Draw(t, "gap"))
		}
		isContent := func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("•│", r) }
		if got := shownInPieces(t, source.String(), false); keeping(got, isContent) != keeping(want.String(), isContent) {
			t.Fatalf("%q is shown as %q", source.String(), got)
		}
	})
}

func TestNoLetterOrDigitIsLostFromAnyMarkup(t *testing.T) {
	parts := strings.Split("\n,\n\n, ,    ,\t,a,語,42,# ,- ,> ,*,**,_,`,```,```go t=1\n,~~,---,===,|,|h|i|\n|-|-|\n,[,],(,),[l](u \"t\"),![,<,>,<div>,<pre>,$,$$,\\,\\[,:,&", ",")
	rapid.Check(t, func(t *rapid.T) {
		source := "start " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 30).Draw(t, "parts"), "")
		isContent := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
		shown := shownInPieces(t, source, true)
		rest := keeping(shown, isContent)
		for _, r := range keeping(source, isContent) {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("%q is shown as %q", source, shown)
			}
		}
	})
}

func TestALongAnswerIsShownWhole(t *testing.T) {
	const times = 30_000
	if got := markdown.Shown(strings.Repeat("some **bold** words\n\n", times) + "end"); got != strings.Repeat("some bold words\n\n", times)+"end" {
		t.Errorf("%d bytes are shown", len(got))
	}
}
