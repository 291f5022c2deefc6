package vt

import (
	"fmt"
	"strings"
	"unicode"
)

// A Key is a character, or one of the keys named here.
type Key rune

// Keys that have a control character of their own.
const (
	Tab       Key = '\t'
	Enter     Key = '\r'
	Escape    Key = esc
	Backspace Key = del
)

// Keys that have none. F2 to F12 follow F1.
const (
	Up Key = unicode.MaxRune + 1 + iota
	Down
	Right
	Left
	Home
	End
	Insert
	Delete
	PageUp
	PageDown
	F1
)

// Modifiers are the keys that are held, with xterm's values.
type Modifiers uint8

// The modifiers.
const (
	Shift Modifiers = 1 << iota
	Alt
	Ctrl
)

// specialKeys has each key's parameter and final byte, from Up on.
var specialKeys = []struct {
	number int
	final  byte
}{
	{1, 'A'}, {1, 'B'}, {1, 'C'}, {1, 'D'}, {1, 'H'}, {1, 'F'}, {2, '~'}, {3, '~'}, {5, '~'}, {6, '~'},
	{1, 'P'}, {1, 'Q'}, {1, 'R'}, {1, 'S'}, {15, '~'}, {17, '~'}, {18, '~'}, {19, '~'}, {20, '~'}, {21, '~'}, {23, '~'}, {24, '~'},
}

var controlKeys = map[Key]rune{
	' ': 0, '2': 0, '3': esc, '4': 0x1C, '5': 0x1D, '6': 0x1E, '7': 0x1F, '/': 0x1F, '-': 0x1F, '8': del, '?': del, Backspace: '\b',
}

// Key returns what a key sends. A character is given as Shift has made it.
func (t *Terminal) Key(key Key, held Modifiers) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	if key >= Up {
		return t.specialKey(key, held)
	}
	if sent := t.kittyKey(key, held); sent != nil {
		return sent
	}
	if key == Tab && held == Shift {
		return []byte("\x1b[Z")
	}
	r, lost := withModifiers(key, held)
	if t.otherKeys == 1 && lost || t.otherKeys >= 2 && (lost || held&^Shift != 0) {
		return fmt.Appendf(nil, "\x1b[27;%d;%d~", held+1, key)
	}
	text := string(r)
	if key == Enter && t.newLine {
		text += "\n"
	}
	if held&Alt != 0 {
		text = "\x1b" + text
	}
	return []byte(text)
}

// withModifiers returns a key's character, and whether that hides a modifier.
func withModifiers(key Key, held Modifiers) (r rune, lost bool) {
	lost = held&Shift != 0 && (key < ' ' || key == Backspace)
	switch control, known := controlKeys[key]; {
	case held&Ctrl == 0:
		return rune(key), lost
	case known:
		return control, lost
	case key >= '@' && key < del:
		return rune(key) & 0x1F, lost
	default:
		return rune(key), true
	}
}

func (t *Terminal) specialKey(key Key, held Modifiers) []byte {
	if int(key-Up) >= len(specialKeys) {
		return nil
	}
	k, isKitty := specialKeys[key-Up], t.keyFlags().current&unambiguousKeys != 0
	if isKitty && k.final == 'R' { // F3's would be mistaken for a report of the cursor's position
		k.number, k.final = 13, '~'
	}
	switch {
	case held != 0:
		return fmt.Appendf(nil, "\x1b[%d;%d%c", k.number, held+1, k.final)
	case k.final == '~':
		return fmt.Appendf(nil, "\x1b[%d~", k.number)
	case !isKitty && (key >= F1 || t.applicationKeys):
		return []byte{esc, 'O', k.final}
	default:
		return []byte{esc, '[', k.final}
	}
}

// Paste returns what a paste sends. It has no control but tab and line ends, so it can neither close its bracket nor press keys.
func (t *Terminal) Paste(text string) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	text = strings.Map(func(r rune) rune {
		if r == '\n' {
			return '\r'
		} else if unicode.IsControl(r) && r != '\t' && r != '\r' {
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	if t.bracketedPaste && text != "" {
		text = "\x1b[200~" + text + "\x1b[201~"
	}
	return []byte(text)
}

// Focus returns what gaining or losing the focus sends, which is nothing unless the program has asked.
func (t *Terminal) Focus(gained bool) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !t.focusReports:
		return nil
	case gained:
		return []byte("\x1b[I")
	default:
		return []byte("\x1b[O")
	}
}
