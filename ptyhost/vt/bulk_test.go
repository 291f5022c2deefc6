package vt

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAFloodEndsAsItWouldByteByByte(t *testing.T) {
	simple := []string{"a", "words ", " ", "語", "é", "\x1b[1;31m", "\x1b[m", "\x1b[38:5:9m", "\x1b[44mon blue\x1b[49m", "\r\n", "\r\n", "\r\n"}
	other := []string{
		"\t", "\n", "\r", "\u0301", "👩‍💻", "\xff", "\u0085", "\x1b[42m", "\x1b[K", "\x1b[A", "\x1b[3b", "\x1b[2;3r", "\x1b[r\x1b[99B", "\x1b[?7l", "\x1b[4h", "\x1b(0",
		"\x1b]8;;http://a\a", "\x1b[?1049h", "\x1b[?1049l", "\x1b[3J", "\x1b[",
	}
	taken := 0
	rapid.Check(t, func(t *rapid.T) {
		cols, rows := rapid.IntRange(1, 12).Draw(t, "cols"), rapid.IntRange(1, 5).Draw(t, "rows")
		whole, single := newRig(cols, rows), newRig(cols, rows)
		writeSingly := func(output string) {
			for i := range len(output) {
				single.skip = 2
				single.Feed([]byte{output[i]})
			}
			single.Flush()
		}
		for range 4 {
			output := strings.Repeat("\r\n", rapid.IntRange(0, 6).Draw(t, "blank")) + strings.Join(rapid.SliceOfN(rapid.SampledFrom(simple), 20, 120).Draw(t, "lines"), "") +
				strings.Join(rapid.SliceOfN(rapid.SampledFrom(other), 0, 2).Draw(t, "others"), "")
			if whole.skip = 0; whole.canTakeBulk() {
				size := whole.takeBulk([]byte(output))
				writeSingly(output[:size])
				taken, output = taken+min(size, 1), output[size:]
			}
			whole.write(output)
			writeSingly(output)
		}
		whole.h.Resize(cols, 2000)
		single.h.Resize(cols, 2000)
		whole.h.ScrollTo(0)
		single.h.ScrollTo(0)
		if whole.h.Text() != single.h.Text() || !reflect.DeepEqual(whole.h.Frame().Rows, single.h.Frame().Rows) {
			t.Fatalf("whole it gives\n%q\nand byte by byte\n%q", whole.h.Text(), single.h.Text())
		}
	})
	if taken == 0 {
		t.Error("the fast path was never taken")
	}
}
