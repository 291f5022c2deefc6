package exchange

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"turnview/session"
	"turnview/session/internal/diff"
	"turnview/session/store"
)

// ExportMarkdown writes a conversation for reading. Answers stay Markdown, and
// all else is text; nothing in either becomes HTML or acts on a terminal.
func ExportMarkdown(from *store.Store, id string, to io.Writer) error {
	c, err := from.Get(id)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(to)
	paragraph := func(text string) { _, _ = out.WriteString("\n" + session.Labelled(text) + "\n") } // Flush has the error
	_, _ = fmt.Fprintf(out, "# %s\n", escape(cmp.Or(c.Name, "Untitled")))
	paragraph(escape(strings.Join(slices.DeleteFunc([]string{c.Agent, c.Model, c.Effort, c.Project}, func(s string) bool { return s == "" }), " · ")))
	for number := 1; number <= c.Turns; number++ {
		t, err := from.Turn(id, number)
		if err != nil {
			return err
		}
		paragraph(fmt.Sprintf("## Turn %d · %s", number, t.Started.Format("2006-01-02 15:04")))
		if t.ByAgent {
			paragraph("**The agent began this turn by itself.**")
		} else {
			paragraph("**You**\n\n" + fenced("text", t.Prompt))
		}
		for _, item := range t.Items {
			paragraph(itemMarkdown(item))
		}
		if t.Undone != "" {
			paragraph("**These changes have been undone" + map[store.Extent]string{store.Partly: " in part"}[t.Undone] + ".**")
		}
		if t.Status != store.Completed {
			paragraph(strings.TrimSpace(fmt.Sprintf("**This turn: %s.** %s", t.Status, escape(t.Cause))))
		}
	}
	return out.Flush()
}

func itemMarkdown(item store.Item) string {
	switch item.Kind {
	case store.Answer:
		return contained(session.Labelled(item.Text))
	case store.Steer:
		return "**You, during the turn**\n\n" + fenced("text", item.Text)
	case store.Image:
		return "**Image:** " + escape(path.Base(item.Subject))
	case store.Plan:
		return "**Plan**\n\n" + fenced("text", item.Text)
	case store.Changes:
		return changesMarkdown(diff.ParseSummary(item.Text))
	case store.Thinking:
		return "**Thinking**\n\n" + fenced("text", item.Text)
	case store.Tool:
		heading, language := "**Tool: "+escape(item.Tool)+"**", "text"
		switch item.Result {
		case store.Diff:
			language = "diff"
		case store.Error:
			heading += " (failed)"
		case "":
			heading += " (not finished)"
		}
		if item.Subject != "" {
			heading += "\n\n" + fenced("text", item.Subject)
		}
		if item.Text != "" {
			heading += "\n\n" + fenced(language, store.WithoutColours(item.Text))
		}
		return heading
	default:
		return "**Notice:** " + escape(item.Text)
	}
}

func changesMarkdown(summary diff.Summary) string {
	var list strings.Builder
	for _, e := range summary.Entries {
		list.WriteString("\n- " + strings.TrimSpace(escape(fmt.Sprintf("%s %s +%d −%d %s", e.Verb, e.Path, e.Added, e.Removed, e.Remark))))
	}
	for _, e := range summary.Meanwhile {
		list.WriteString("\n- " + strings.TrimSpace(escape(fmt.Sprintf("changed meanwhile: %s %s", e.Path, e.Remark))))
	}
	for _, note := range summary.Notes {
		list.WriteString("\n\n**Notice:** " + escape(note))
	}
	return "**Changes:** " + summary.Totals() + "\n" + list.String()
}

var (
	markup    = regexp.MustCompile("[\\\\`*_~<>\\[\\]|&#]")
	backticks = regexp.MustCompile("`{3,}")
	tildes    = regexp.MustCompile("~{3,}")
)

// escape makes one line of plain text.
func escape(plain string) string {
	return markup.ReplaceAllString(strings.Join(strings.Split(session.Labelled(plain), "\n"), " "), `\$0`)
}

// longestFence returns a fence that is at least as long as any in the text.
func longestFence(runs *regexp.Regexp, shortest, in string) string {
	return slices.MaxFunc(append(runs.FindAllString(in, -1), shortest), func(a, b string) int { return len(a) - len(b) })
}

func fenced(language, content string) string {
	fence := longestFence(backticks, "``", content) + "`"
	return fence + language + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence
}

// contained escapes an answer's HTML, which the window shows as typed, and
// closes a fence that was left open and would swallow the turns after it.
func contained(answer string) string {
	source := []byte(strings.TrimRight(answer, "\n"))
	// Text that was inside a block of HTML is parsed anew once that is escaped.
	for tags := htmlIn(source); len(tags) > 0; tags = htmlIn(source) {
		var escaped []byte
		from := 0
		for _, at := range tags {
			escaped, from = append(append(escaped, source[from:at]...), "&lt;"...), at+1
		}
		source = append(escaped, source[from:]...)
	}
	for _, closing := range []string{"", "\n" + longestFence(backticks, "```", answer), "\n" + longestFence(tildes, "~~~", answer)} {
		if _, open := parse([]byte(string(source) + closing + "\n\nnext")).LastChild().(*ast.FencedCodeBlock); !open {
			return string(source) + closing
		}
	}
	return string(source)
}

func parse(source []byte) ast.Node { return goldmark.DefaultParser().Parse(text.NewReader(source)) }

// htmlIn returns the offset of each "<" that is a part of HTML, in order.
func htmlIn(source []byte) (offsets []int) {
	_ = ast.Walk(parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var segments *text.Segments
		if raw, ok := node.(*ast.RawHTML); ok {
			segments = raw.Segments
		} else if node.Kind() == ast.KindHTMLBlock {
			segments = node.Lines()
		}
		for i := 0; entering && segments != nil && i < segments.Len(); i++ {
			for s := segments.At(i); ; s.Start++ {
				next := bytes.IndexByte(source[s.Start:s.Stop], '<')
				if next < 0 {
					break
				}
				s.Start += next
				offsets = append(offsets, s.Start)
			}
		}
		return ast.WalkContinue, nil
	})
	slices.Sort(offsets)
	return slices.Compact(offsets)
}
