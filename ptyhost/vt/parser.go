// Package vt turns a program's ordinary terminal output into lines of history.
// It has no screen: escape sequences are recognised and swallowed.
package vt

import (
	"math"
	"unicode/utf8"

	"turnview/ptyhost/history"
)

// MaxOSCBytes is the size of the longest OSC string that is reported.
const MaxOSCBytes = 1 << 20

const (
	bel = 0x07
	can = 0x18
	sub = 0x1A
	esc = 0x1B
	del = 0x7F
)

type state uint8

const (
	ground state = iota
	escape
	intermediate // ESC ( B and the like
	csi
	osc
	oscEscape
	otherString // DCS, SOS, PM and APC
)

// A Parser writes to a History. Text after a lone CR replaces its line, as a
// progress bar expects, and a backspace takes back one character.
type Parser struct {
	history *history.History
	onOSC   func(payload []byte)

	state    state
	text     []byte // not yet in the history
	partial  []byte // the start of a UTF-8 sequence
	returned bool   // a CR has come, and no LF since
	payload  []byte
}

// NewParser returns a Parser that reports each whole OSC string to onOSC, if it
// is not nil. The payload is valid only during the call.
func NewParser(h *history.History, onOSC func(payload []byte)) *Parser {
	return &Parser{history: h, onOSC: onOSC}
}

// Feed takes output in pieces of any size.
func (p *Parser) Feed(output []byte) {
	for i := 0; i < len(output); i++ {
		if p.state == ground && len(p.partial) == 0 && !p.returned {
			start := i
			for i < len(output) && output[i] >= ' ' && output[i] < del {
				i++
			}
			if p.text = append(p.text, output[start:i]...); i == len(output) {
				break
			}
		}
		p.feed(output[i])
	}
	p.flush()
}

// Break marks where the output ends or a protocol message cuts in. Either ends
// an unfinished character or escape sequence.
func (p *Parser) Break() {
	p.state = ground
	p.dropPartial()
	p.flush()
}

func (p *Parser) flush() {
	p.history.Print(string(p.text))
	p.text = p.text[:0]
}

func (p *Parser) feed(b byte) {
	if utf8.RuneStart(b) {
		p.dropPartial()
	}
	switch {
	case b == can || b == sub:
		p.state = ground
	case b == esc && p.state == osc:
		p.state = oscEscape
	case b == esc:
		p.state = escape
	case p.state == osc:
		p.feedOSC(b)
	case p.state == oscEscape && b == '\\':
		p.feedOSC(bel)
	case p.state == otherString, b == del:
	case b < ' ':
		p.control(b)
	case p.state == ground || b > del:
		p.state = ground
		p.feedText(b)
	case p.state == csi:
		if b >= '@' {
			p.state = ground
		}
	default:
		p.feedEscape(b)
	}
}

func (p *Parser) feedEscape(b byte) {
	switch {
	case b < '0':
		p.state = intermediate
	case p.state == intermediate:
		p.state = ground
	case b == '[':
		p.state = csi
	case b == ']':
		p.state, p.payload = osc, p.payload[:0]
	case b == 'P' || b == 'X' || b == '^' || b == '_':
		p.state = otherString
	default:
		p.state = ground
	}
}

func (p *Parser) feedOSC(b byte) {
	if b != bel {
		if len(p.payload) <= MaxOSCBytes {
			p.payload = append(p.payload, b)
		}
		return
	}
	p.state = ground
	if p.onOSC != nil && len(p.payload) <= MaxOSCBytes {
		p.flush()
		p.onOSC(p.payload)
	}
}

func (p *Parser) control(b byte) {
	switch b {
	case '\r':
		p.returned = true
	case '\n', '\v', '\f':
		p.text, p.returned = append(p.text, '\n'), false
	case '\t':
		p.print('\t')
	case '\b':
		if !p.returned {
			p.flush()
			p.history.Unprint(1)
		}
	}
}

func (p *Parser) feedText(b byte) {
	p.partial = append(p.partial, b)
	if !utf8.FullRune(p.partial) {
		return
	}
	r, _ := utf8.DecodeRune(p.partial)
	p.partial = p.partial[:0]
	if r < del || r >= 0xA0 {
		p.print(r)
	}
}

func (p *Parser) dropPartial() {
	if len(p.partial) > 0 {
		p.partial = p.partial[:0]
		p.print(utf8.RuneError)
	}
}

func (p *Parser) print(r rune) {
	if p.returned {
		p.returned = false
		p.flush()
		p.history.Unprint(math.MaxInt)
	}
	p.text = utf8.AppendRune(p.text, r)
}
