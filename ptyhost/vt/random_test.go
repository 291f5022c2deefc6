//go:build linux

package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const randomCols, randomRows = 20, 6

// Each # stands for a number or for none.
var (
	commonPieces = []string{
		"a", "word ", "0123456789", "the quick brown fox jumps over", "\r", "\n", "\r\n", "\b", "\t", "é",
		"\x1b[#A", "\x1b[#B", "\x1b[#C", "\x1b[#D", "\x1b[#E", "\x1b[#F", "\x1b[#G", "\x1b[#;#H", "\x1b[#;#f", "\x1b[#d", "\x1b[#`",
		"\x1b[J", "\x1b[1J", "\x1b[2J", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[#X", "\x1b[#P", "\x1b[#S", "\x1b[#T",
		"\x1bD", "\x1bE", "\x1bM", "\x1b7", "\x1b8", "\x1bH", "\x1b[g", "\x1b[3g", "\x1b[#Z", "\x1b[#;#r",
		"\x1b[m", "\x1b[1;31m", "\x1b[2;3;94m", "\x1b[4;7;42m", "\x1b[9;105m", "\x1b[22;23m", "\x1b[24;27;29m", "\x1b[39;49m",
		"\x1b[38;5;200m", "\x1b[48;2;1;2;3m", "\x1b[38:2::9:8:7m",
	}
	tmuxPieces = []string{"\x1b[#L\r", "\x1b[#M\r", "\x1b[r"}
	// tmux lacks these, or departs from xterm in them.
	xtermPieces = []string{
		"e\u0301", "\x1b[#@", "\x1b[#L", "\x1b[#M", "\x1b[#a", "\x1b[#e", "\x1b[#I", "x\x1b[#b", "\x1b[s", "\x1b[u", "\v", "\x1b#8", "\x1b[!p",
		"\x1b[4h", "\x1b[4l", "\x1b[20h", "\x1b[20l", "\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h", "\x1b(0lqk\x1b(B", "\x1b)0\x0ex\x0f",
		"\x1b[?47h", "\x1b[?47l", "\x1b[?1047h", "\x1b[?1047l", "\x1b[?1048h", "\x1b[?1048l", "\x1b[?1049h", "\x1b[?1049l",
	}
)

func drawPiece(t *rapid.T, pieces []string) string {
	piece := rapid.SampledFrom(pieces).Draw(t, "piece")
	for strings.Contains(piece, "#") && piece != "\x1b#8" {
		piece = strings.Replace(piece, "#", strings.TrimPrefix(fmt.Sprint(rapid.SampledFrom([]int{-1, 0, 1, 2, 3, 4, 5, 7, 18, 19, 20, 99}).Draw(t, "n")), "-1"), 1)
	}
	return piece
}

// agrees tries random output. suits may change a piece, given the screen that it would come to.
func agrees(t *testing.T, p *peer, pieces []string, suits func(r rig, piece string) string) {
	rapid.Check(t, func(t *rapid.T) {
		scout := newRig(randomCols, randomRows)
		some := rapid.SliceOf(rapid.Custom(func(t *rapid.T) string { return drawPiece(t, pieces) }))
		// RIS leaves the alternate screen's text and the saved cursors in one peer or the other.
		output := "\x1b[?1049l\x1bc\x1b[?47h\x1b[2J\x1b7\x1b[?47l\x1b7"
		for _, piece := range slices.Concat(rapid.SliceOfN(some, 8, 8).Draw(t, "pieces")...) {
			piece = suits(scout, piece)
			scout.write(piece)
			output += piece
		}
		if difference := p.differs(newRig(randomCols, randomRows), output); difference != "" {
			t.Fatalf("after %q\n%s", output, difference)
		}
	})
}

func TestRandomOutputAgreesWithXterm(t *testing.T) {
	p, pieces := startXterm(t, randomCols, randomRows), slices.Concat(xtermPieces, commonPieces)
	agrees(t, p, pieces, func(_ rig, piece string) string { return piece })
	// xterm keeps a stray half of a wide character that is cut, so these go only where they stay whole.
	agrees(t, p, append(pieces, "語", "日本語の", "語e\u0301語"), func(r rig, piece string) string {
		onWide := slices.ContainsFunc(r.lines[r.y].cells, func(c cell) bool { return c.shape&wide != 0 })
		if onWide && (r.insert || r.x < len(r.lines[r.y].cells) && !r.pendingWrap) {
			return "\x1b[2K" + piece
		}
		return piece
	})
}

func TestRandomOutputAgreesWithTmux(t *testing.T) {
	agrees(t, startTmux(t, randomCols, randomRows), append(tmuxPieces, commonPieces...), func(r rig, piece string) string {
		switch {
		case piece == "\b" && (r.x == 0 || r.pendingWrap), piece == "\x1b[0T", strings.HasSuffix(piece, ";0r"):
			return "" // tmux goes back to a wrapped row, and reads these zeros as ones
		case strings.HasSuffix(piece, "\r") && (r.y < r.top || r.y > r.bottom):
			return "" // tmux inserts and deletes lines outside the scroll region too
		case r.pendingWrap && piece[0] < ' ':
			return "\r" + piece // tmux's cursor is then one column further
		}
		return piece
	})
}
