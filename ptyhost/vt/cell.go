package vt

import (
	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
)

// A cell is one column of a row. The pen is a cell with no character.
type cell struct {
	// char is 0 where nothing has been written, and a tab where a tab has passed over such a cell.
	char   rune
	fg, bg protocol.Color
	looks  looks
	shape  shape
	extra  *extra
}

// extra is what few cells have. It is shared, and never changes.
type extra struct {
	// text is the whole grapheme, if there is more to it than the cell's char.
	text, link string
}

type looks uint8

const (
	bold looks = 1 << iota
	faint
	italic
	underline
	strikethrough
	inverse
	concealed
	// A protected cell is spared by a selective erase. It looks like any other, so the History does not keep that.
	protected
)

type shape uint8

const (
	// A wide cell is followed by its spacer.
	wide shape = 1 << iota
	spacer
	// A sticky cell could form one grapheme with its neighbour.
	sticky
)

func (c *cell) text() string {
	switch {
	case c.extra != nil && c.extra.text != "":
		return c.extra.text
	case c.char < ' ':
		return " "
	default:
		return string(c.char)
	}
}

func (c *cell) link() string {
	if c.extra == nil {
		return ""
	}
	return c.extra.link
}

func (c *cell) looksLike(other *cell) bool {
	return c.fg == other.fg && c.bg == other.bg && c.looks == other.looks && (c.extra == other.extra || c.link() == other.link())
}

func (c *cell) style() protocol.Style {
	style := protocol.Style{
		Foreground: c.fg, Background: c.bg, Bold: c.looks&bold != 0, Faint: c.looks&faint != 0, Italic: c.looks&italic != 0,
		Underline: c.looks&underline != 0, Strikethrough: c.looks&strikethrough != 0, Inverse: c.looks&inverse != 0,
	}
	if c.looks&concealed != 0 {
		style.Foreground = history.Concealed
	}
	return style
}

func cellOf(from history.GridCell) cell {
	s, runes := from.Style, []rune(from.Text)
	c := cell{char: runes[0], fg: s.Foreground, bg: s.Background, shape: classOf(runes[0]).shape & sticky}
	for i, on := range []bool{s.Bold, s.Faint, s.Italic, s.Underline, s.Strikethrough, s.Inverse} {
		if on {
			c.looks |= 1 << i
		}
	}
	if from.Width > 1 {
		c.shape |= wide
	}
	if len(runes) > 1 {
		c.extra, c.shape = &extra{from.Text, from.Link}, c.shape|sticky
	} else if from.Link != "" {
		c.extra = &extra{link: from.Link}
	}
	return c
}
