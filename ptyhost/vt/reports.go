package vt

import (
	"fmt"
	"image/color"
)

// deviceAttributes is a VT220 with colour.
const deviceAttributes = "\x1b[?62;22c"

// Colors are what a program is told when it asks.
type Colors struct {
	Foreground, Background color.RGBA
	// Basic holds the first sixteen of the palette.
	Basic [16]color.RGBA
}

var defaultColors = func() Colors {
	c := Colors{Foreground: color.RGBA{0xE5, 0xE5, 0xE5, 0xFF}, Background: color.RGBA{A: 0xFF}}
	for i := range c.Basic {
		level := uint8(0xCD + i/8*0x32)
		c.Basic[i] = color.RGBA{uint8(i&1) * level, uint8(i>>1&1) * level, uint8(i>>2&1) * level, 0xFF}
	}
	c.Basic[8] = color.RGBA{0x7F, 0x7F, 0x7F, 0xFF}
	return c
}()

// At returns an entry of the 256-colour palette.
func (c *Colors) At(index uint8) color.RGBA {
	switch {
	case index < 16:
		return c.Basic[index]
	case index < 232:
		levels, cube := [6]uint8{0, 95, 135, 175, 215, 255}, index-16
		return color.RGBA{levels[cube/36], levels[cube/6%6], levels[cube%6], 0xFF}
	default:
		gray := 8 + 10*(index-232)
		return color.RGBA{gray, gray, gray, 0xFF}
	}
}

// SetColors says how the terminal is drawn. Until then it is light on black.
func (t *Terminal) SetColors(colors Colors) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.colors = colors
}

func (t *Terminal) answer(format string, values ...any) {
	t.reply = fmt.Appendf(t.reply, format, values...)
}

func (t *Terminal) answerColor(name string, c color.RGBA, terminator string) {
	t.answer("\x1b]%s;rgb:%02[2]x%02[2]x/%02[3]x%02[3]x/%02[4]x%02[4]x%s", name, c.R, c.G, c.B, terminator)
}

func (t *Terminal) query(final byte) {
	type question struct {
		private, intermediate, final byte
		param                        int
	}
	switch (question{t.private, t.intermediate, final, t.param(0)}) {
	case question{0, 0, 'c', 0}:
		t.answer(deviceAttributes)
	case question{'>', 0, 'c', 0}:
		t.answer("\x1b[>1;277;0c") // the xterm from which vim expects SGR mouse reports
	case question{'>', 0, 'q', 0}:
		t.answer("\x1bP>|Turnview\x1b\\")
	case question{0, 0, 'n', 5}:
		t.answer("\x1b[0n")
	case question{0, 0, 'n', 6}:
		t.answer("\x1b[%d;%dR", t.row()+1, t.x+1)
	case question{'?', 0, 'n', 6}:
		t.answer("\x1b[?%d;%d;1R", t.row()+1, t.x+1)
	case question{0, '$', 'p', t.param(0)}:
		t.answer("\x1b[%d;%d$y", t.param(0), t.modeState(false, t.param(0)))
	case question{'?', '$', 'p', t.param(0)}:
		t.answer("\x1b[?%d;%d$y", t.param(0), t.modeState(true, t.param(0)))
	}
}
