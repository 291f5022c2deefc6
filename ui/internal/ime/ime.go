// Package ime stands between the keyboard and the window, so that a key that an input method takes does nothing else.
//
// GLFW reports such a key like any other, and knows nothing of a composition. So where the method is on the session bus,
// a Filter asks it about each key. Elsewhere it tells a composition by keys that make no character.
package ime

// A Key is one event of the keyboard.
type Key struct {
	// Symbol is its X11 keysym, or 0 if that is not known. For a key that Prints it is that of the character, once that has come.
	Symbol uint32
	// Code is the kernel's, and State has X11's bits for the modifiers.
	Code, State       uint32
	Released, Repeats bool
	// Prints is set for a key that should make a character. One on the Keypad makes none while NumLock is off.
	Prints, Keypad bool
	// Pass hands the event to the window.
	Pass func()
}

// The keysyms that a Filter has to tell apart.
const (
	Backspace = 0xFF08
	Return    = 0xFF0D
	Escape    = 0xFF1B
	// The modifiers' lie between these two.
	firstModifier, lastModifier = 0xFFE1, 0xFFEE
)

// A Method is an input method that can be asked.
type Method interface {
	// Takes reports whether the method has used a key. What that has led to has reached the Filter by then.
	Takes(Key) bool
	// Reset ends the composition.
	Reset()
}

// A Window is where keys and text go.
type Window interface {
	// Type gives the window a character.
	Type(rune)
	// Compose shows the text that is being composed, with the caret so many bytes in. An empty one ends that.
	Compose(text string, caret int)
	// Later runs work on the UI thread, once the events that are waiting have been handled.
	Later(work func())
}

// A Filter belongs to the UI thread.
type Filter struct {
	Window Window
	// Method is nil where there is none to ask. Guesses is set where one may run all the same.
	Method  Method
	Guesses bool

	// held waits to see whether a character comes with it.
	held *Key
	// composition is what the Method is showing.
	composition string
	// silentKeys counts those that have made no character, since the last that has.
	silentKeys int
}

// Key takes an event.
func (f *Filter) Key(key Key) {
	if f.Method == nil && !f.Guesses {
		key.Pass()
		return
	}
	f.release()
	mayConfirm := key.Symbol == Return && f.Method == nil
	if key.Released || !key.Prints && !mayConfirm {
		f.decide(key)
		return
	}
	f.held = &key
	f.Window.Later(func() {
		if f.held == &key {
			f.release()
		}
	})
}

// release decides a held key with which no character has come.
func (f *Filter) release() {
	if key := f.held; key != nil {
		f.held = nil
		f.decide(*key)
	}
}

func (f *Filter) decide(key Key) {
	isModifier := key.Symbol >= firstModifier && key.Symbol <= lastModifier
	var taken bool
	if f.Method != nil {
		taken = key.Symbol != 0 && f.Method.Takes(key)
	} else if !key.Released && !isModifier {
		taken = f.isComposing(key)
	}
	// A key that the method leaves alone may take the focus elsewhere.
	if !taken && !key.Released && !isModifier && !key.Prints && key.Symbol != 0 && f.Method != nil {
		f.Interrupt()
	}
	// The window keeps count of the keys that are down.
	if !taken || key.Released || isModifier {
		key.Pass()
	}
}

// isComposing follows a composition that it cannot see. In doubt it takes one Enter too many, which sends nothing.
func (f *Filter) isComposing(key Key) bool {
	const control, alt, super = 1 << 2, 1 << 3, 1 << 6
	before := f.silentKeys
	switch {
	case key.Prints:
		if !key.Repeats && !key.Keypad {
			f.silentKeys++
		}
		return false
	case key.State&(control|alt|super) != 0:
		return false
	case key.Symbol == Backspace:
		f.silentKeys = max(before-1, 0)
	case key.Symbol == Return, key.Symbol == Escape:
		f.silentKeys = 0
	default:
		return before > 1 // one may be a dead key, which this has ended
	}
	return before > 0
}

// Char takes a character that the system has made.
func (f *Filter) Char(r rune) {
	key := f.held
	f.held = nil
	f.silentKeys = 0
	switch {
	case key == nil, key.Symbol == Return: // an Enter that brings text has confirmed it
	case f.Method != nil && f.Method.Takes(key.making(r)):
		return
	default:
		key.Pass()
	}
	f.Window.Type(r)
}

func (k Key) making(r rune) Key {
	const unicodeSymbols = 0x01000000
	k.Symbol = uint32(r)
	if r > 0xFF {
		k.Symbol |= unicodeSymbols
	}
	return k
}

// Composed takes the text that the Method is composing.
func (f *Filter) Composed(text string, caret int) {
	if text != "" || f.composition != "" {
		f.composition = text
		f.Window.Compose(text, caret)
	}
}

// Committed takes the text that the Method has finished.
func (f *Filter) Committed(text string) {
	f.Composed("", 0)
	for _, r := range text {
		f.Window.Type(r)
	}
}

// Interrupt keeps what is being composed as typed text. It comes before a click, which may move the caret or send the prompt.
func (f *Filter) Interrupt() {
	f.release()
	f.silentKeys = 0
	if f.composition == "" {
		return
	}
	f.Committed(f.composition)
	f.Method.Reset()
}
