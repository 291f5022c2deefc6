package vt

import (
	"bytes"
	"fmt"
)

// A Button has xterm's number.
type Button int

// The buttons. NoButton is for a pointer that only moves.
const (
	LeftButton Button = iota
	MiddleButton
	RightButton
	NoButton
	WheelUp   Button = 64
	WheelDown Button = 65
)

// An Action is what a Button does. The wheel is only ever pressed.
type Action int

// The actions.
const (
	Press Action = iota
	Release
	Move
)

// A MouseEvent counts columns and rows from 0.
type MouseEvent struct {
	Button      Button
	Action      Action
	Held        Modifiers
	Column, Row int
}

const (
	// wheelKeys is how many arrows a notch stands for.
	wheelKeys = 3
	// maxOldCoordinate is the last that fits a byte, where SGR reports are not asked for.
	maxOldCoordinate = 255 - ' '
)

func (t *Terminal) wheelIsKeys() bool { return t.mouse == 0 && t.wheelAsKeys && t.grid == &t.alternate }

// Mouse returns what an event sends, or nothing if the program has no use for it.
func (t *Terminal) Mouse(e MouseEvent) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case e.Button >= WheelUp && t.wheelIsKeys():
		return bytes.Repeat(t.specialKey(Up+Key(e.Button-WheelUp), 0), wheelKeys)
	case t.mouse == 0, t.mouse == mousePresses && e.Action != Press:
		return nil
	case e.Action == Move && (t.mouse < mouseDrags || t.mouse == mouseDrags && e.Button == NoButton):
		return nil
	}
	code, final := int(e.Button), 'M'
	if e.Action == Release && t.sgrMouse {
		final = 'm'
	} else if e.Action == Release {
		code = int(NoButton)
	}
	if e.Action == Move {
		code += 32
	}
	if t.mouse != mousePresses {
		code += int(e.Held) << 2
	}
	x, y := min(max(e.Column, 0), t.cols-1)+1, min(max(e.Row, 0), t.rows-1)+1
	if t.sgrMouse {
		return fmt.Appendf(nil, "\x1b[<%d;%d;%d%c", code, x, y, final)
	}
	return []byte{esc, '[', 'M', byte(' ' + code), byte(' ' + min(x, maxOldCoordinate)), byte(' ' + min(y, maxOldCoordinate))}
}
