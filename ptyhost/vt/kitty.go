package vt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The flags of the kitty keyboard protocol that can be switched on. The others need a key's release, or the keys that only modify.
const (
	unambiguousKeys = 1
	alternateKeys   = 4
)

// maxPushedFlags bounds a stack, from which the oldest then go.
const maxPushedFlags = 16

// keyFlags is one screen's state of that protocol.
type keyFlags struct {
	current int
	pushed  []int
}

// keyFlags returns those of the screen in use.
func (t *Terminal) keyFlags() *keyFlags {
	if t.grid == &t.alternate {
		return &t.kitty[1]
	}
	return &t.kitty[0]
}

// changeKeyFlags takes a sequence that ends in u.
func (t *Terminal) changeKeyFlags() {
	const replace, add, remove = 1, 2, 3
	f, asked := t.keyFlags(), t.param(0)&(unambiguousKeys|alternateKeys)
	switch t.private {
	case '?':
		t.answer("\x1b[?%du", f.current)
	case '>':
		f.pushed = append(slices.Clone(f.pushed[max(len(f.pushed)+1-maxPushedFlags, 0):]), f.current)
		f.current = asked
	case '<':
		kept := len(f.pushed) - t.amount(0)
		if kept < 0 {
			*f = keyFlags{}
		} else {
			f.current, f.pushed = f.pushed[kept], f.pushed[:kept]
		}
	case '=':
		switch t.amount(1) {
		case replace:
			f.current = asked
		case add:
			f.current |= asked
		case remove:
			f.current &^= asked
		}
	}
}

// A window knows only a key's name while Ctrl or Alt is held, so Shift is taken as on a US keyboard.
const unshiftedSymbols, shiftedSymbols = "`1234567890-=[]\\;',./", "~!@#$%^&*()_+{}|:\"<>?"

// Shifted returns the character that Shift makes of a key on a US keyboard.
func (k Key) Shifted() Key {
	if i := strings.IndexRune(unshiftedSymbols, rune(k)); i >= 0 {
		return Key(shiftedSymbols[i])
	}
	return Key(unicode.ToUpper(rune(k)))
}

func (k Key) unshifted() Key {
	if i := strings.IndexRune(shiftedSymbols, rune(k)); i >= 0 {
		return Key(unshiftedSymbols[i])
	}
	return Key(unicode.ToLower(rune(k)))
}

// kittyKey takes a key that has a character. It returns nil for one that sends what it does without the protocol.
func (t *Terminal) kittyKey(key Key, held Modifiers) []byte {
	flags := t.keyFlags().current
	isText := key >= ' ' && key != Backspace
	switch {
	case flags&unambiguousKeys == 0:
		return nil
	case key == Escape && held == 0:
		return []byte("\x1b[27u")
	case held == 0 || held == Shift && isText: // so Enter still works in a shell, after a program has crashed
		return nil
	case held&Shift == 0 || key.unshifted() == key:
		return fmt.Appendf(nil, "\x1b[%d;%du", key, held+1)
	case flags&alternateKeys != 0:
		return fmt.Appendf(nil, "\x1b[%d:%d;%du", key.unshifted(), key, held+1)
	default:
		return fmt.Appendf(nil, "\x1b[%d;%du", key.unshifted(), held+1)
	}
}
