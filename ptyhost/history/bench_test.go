package history

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"turnview/ptyhost/protocol"
)

const benchLine = "the quick brown fox jumps over the lazy dog, again and again and again"

// filledWith returns a History of that many lines, in Blocks of perBlock, and its last Block.
func filledWith(lines, perBlock int, terminator string) (h *History, last *Block) {
	h = New(120, 40, 1<<30)
	for range lines / perBlock {
		last = h.Append("c", "b", protocol.Plain(strings.Repeat(benchLine+terminator, perBlock)))
	}
	return h, last
}

func benchShapes(b *testing.B, step func(h *History, last *Block, i int)) {
	for _, shape := range []struct{ lines, perBlock int }{{1000, 100}, {1e6, 100}, {1e6, 1}, {1e6, 1e6}} {
		b.Run(fmt.Sprintf("%d lines by %d", shape.lines, shape.perBlock), func(b *testing.B) {
			h, last := filledWith(shape.lines, shape.perBlock, "\n")
			for i := 0; b.Loop(); i++ {
				step(h, last, i)
			}
		})
	}
}

func streamAndDraw(h *History, last *Block, _ int) {
	_ = last.Splice(0, protocol.Plain(benchLine+"\n"))
	h.Frame()
}

func BenchmarkStreamAndDraw(b *testing.B) { benchShapes(b, streamAndDraw) }

func BenchmarkJumpResizeAndDraw(b *testing.B) {
	benchShapes(b, func(h *History, _ *Block, i int) {
		h.Resize(40+i%80, 40)
		h.ScrollTo(float64(i%97) / 97)
		h.Frame()
	})
}

func BenchmarkFind(b *testing.B) {
	benchShapes(b, func(h *History, _ *Block, _ int) { find(h, "Lazy") })
}

func BenchmarkStreamOneLongLine(b *testing.B) {
	h, last := filledWith(1e6, 1e6, " ")
	h.Frame()
	for b.Loop() {
		_ = last.Splice(0, protocol.Plain(benchLine))
		h.Frame()
	}
}

func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		h, _ := filledWith(1e6, 100, "\n")
		runtime.GC()
		runtime.ReadMemStats(&after)
		b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/1e6, "B/line")
		runtime.KeepAlive(h)
	}
}
