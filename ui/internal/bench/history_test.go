//go:build bench && linux

package bench

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

const frameTime = 1.0 / 60

// filled has Blocks of 100 lines.
func filled(text []byte) (h *history.History, blocks []*history.Block) {
	h = history.New(cols, rows, history.DefaultLimit)
	for ; len(text) > 0; text = text[100*100:] {
		blocks = append(blocks, h.Append("", "", protocol.Plain(string(text[:100*100]))))
	}
	return h, blocks
}

func BenchmarkFind(b *testing.B) {
	for _, c := range []struct{ kind, name, query string }{
		{"plain", "on every line", "Fox Jumps"}, {"plain", "on every thousandth", "000 THE"}, {"plain", "on the furthest line", "0000000 The"}, {"CJK", "in CJK, on every thousandth", "000 日本"},
	} {
		text := linesOf(c.kind, 1e6)
		file := testkit.NewHome(b).Write("text", string(text))
		h, _ := filled(text)
		find := func(upTo func()) func() float64 {
			return func() float64 {
				testkit.Check(b, h.Find(history.Query{}))
				h.Follow()
				return timed(func() {
					testkit.Check(b, h.Find(history.Query{Text: c.query}))
					upTo()
				})
			}
		}
		var output []byte
		times := medians(5, find(func() {
			h.Seek()
			h.Frame()
		}), find(h.Count), func() float64 {
			grep := exec.Command("grep", "-ciF", c.query, file)
			grep.Env = []string{"LANG=C.UTF-8"}
			return timed(func() { output, _ = grep.Output() })
		})
		if lines, _ := strconv.Atoi(strings.TrimSpace(string(output))); lines == 0 || h.Matches().Total%lines != 0 {
			b.Fatalf("%q: %d matches, on what grep counts as %d lines", c.query, h.Matches().Total, lines)
		}
		report("find, "+c.name+": first match", spell(times[0]), "a frame", times[0]/frameTime, atMost(1))
		report("the same: full count", spell(times[1]), "grep, "+spell(times[2]), times[1]/times[2], atMost(2))
	}
}

func BenchmarkAtAMillionLines(*testing.B) {
	small, smallBlocks := filled(linesOf("plain", 1000))
	large, largeBlocks := filled(linesOf("plain", 1e6))
	const steps = 200
	line := protocol.Plain(string(linesOf("plain", 1)))
	for _, op := range []struct {
		name string
		step func(h *history.History, blocks []*history.Block, i int)
	}{
		{"append", func(_ *history.History, blocks []*history.Block, i int) {
			_ = blocks[len(blocks)-1].Splice(map[bool]int{true: 100 * (steps - 1)}[i == steps-1], line) // the last takes the others back
		}},
		{"edit an old Block", func(_ *history.History, blocks []*history.Block, i int) {
			_ = blocks[i*37%len(blocks)].Splice(100, line)
		}},
		{"scroll", func(h *history.History, _ []*history.Block, i int) {
			h.ScrollTo(float64(i%97) / 97)
			h.Scroll(-3)
		}},
		{"resize", func(h *history.History, _ []*history.Block, i int) {
			h.Resize(cols-(steps-1-i)%60, rows)
			h.Frame()
		}},
		{"draw", func(h *history.History, _ []*history.Block, _ int) {
			h.Frame()
			h.Overview(200)
		}},
	} {
		on := func(h *history.History, blocks []*history.Block) func() float64 {
			return func() float64 {
				return timed(func() {
					for i := range steps {
						op.step(h, blocks, i)
					}
				}) / steps
			}
		}
		times := medians(7, on(large, largeBlocks), on(small, smallBlocks))
		report(op.name+", at a million lines", spell(times[0]), fmt.Sprint("at a thousand, ", spell(times[1])), times[0]/times[1], atMost(2))
	}
}
