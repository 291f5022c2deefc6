//go:build !ci

package platform

import (
	"image"
	"os"
	"runtime"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.4/glfw"

	"turnview/ui/internal/ime"
)

// symbols has the keysyms of the keys that make no character.
var symbols = map[glfw.Key]uint32{
	glfw.KeyBackspace: ime.Backspace, glfw.KeyTab: 0xFF09, glfw.KeyEnter: ime.Return, glfw.KeyKPEnter: ime.Return, glfw.KeyEscape: ime.Escape, glfw.KeyDelete: 0xFFFF,
	glfw.KeyHome: 0xFF50, glfw.KeyLeft: 0xFF51, glfw.KeyUp: 0xFF52, glfw.KeyRight: 0xFF53, glfw.KeyDown: 0xFF54,
	glfw.KeyPageUp: 0xFF55, glfw.KeyPageDown: 0xFF56, glfw.KeyEnd: 0xFF57,
	glfw.KeyLeftShift: 0xFFE1, glfw.KeyRightShift: 0xFFE2, glfw.KeyLeftControl: 0xFFE3, glfw.KeyRightControl: 0xFFE4, glfw.KeyCapsLock: 0xFFE5,
	glfw.KeyLeftAlt: 0xFFE9, glfw.KeyRightAlt: 0xFFEA, glfw.KeyLeftSuper: 0xFFEB, glfw.KeyRightSuper: 0xFFEC,
}

// methodKeys has the keysyms of Korean and Japanese keyboards' own keys by the kernel's codes, since GLFW has no names for them.
var methodKeys = map[uint32]uint32{85: 0xFF2A, 92: 0xFF23, 93: 0xFF27, 94: 0xFF22, 122: 0xFF31, 123: 0xFF34}

var answering = map[uint32]fyne.KeyName{ime.Return: fyne.KeyReturn, ime.Escape: fyne.KeyEscape}

var stateBits = map[glfw.ModifierKey]uint32{glfw.ModShift: 1, glfw.ModControl: 1 << 2, glfw.ModAlt: 1 << 3, glfw.ModSuper: 1 << 6}

func describe(key glfw.Key, scancode int, action glfw.Action, held glfw.ModifierKey) ime.Key {
	k := ime.Key{Symbol: symbols[key], Code: uint32(scancode), Released: action == glfw.Release, Repeats: action == glfw.Repeat}
	if glfw.GetPlatform() == glfw.PlatformX11 {
		k.Code -= 8
	}
	for modifier, bit := range stateBits {
		if held&modifier != 0 {
			k.State |= bit
		}
	}
	const firstFunctionKey = 0xFFBE
	k.Keypad = key >= glfw.KeyKP0 && key <= glfw.KeyKPAdd
	hasCharacter := key >= glfw.KeySpace && key <= glfw.KeyWorld2 || k.Keypad
	switch {
	case key >= glfw.KeyF1 && key <= glfw.KeyF12:
		k.Symbol = firstFunctionKey + uint32(key-glfw.KeyF1)
	case key == glfw.KeyUnknown:
		k.Symbol = methodKeys[k.Code]
	case !hasCharacter:
	case !k.Released && held&^glfw.ModShift == 0:
		k.Prints = true
	case key < utf8.RuneSelf:
		k.Symbol = uint32(strings.ToLower(string(rune(key)))[0]) // GLFW numbers these by their capitals on a US keyboard
	}
	return k
}

// FilterKeys puts a Filter between a window that is on show and its keyboard. The bus may be nil.
func FilterKeys(w fyne.Window, typing Typing, bus *ime.Bus) {
	native := nativeOf(w)
	if native == nil {
		return
	}
	k := &keyboard{Typing: typing, native: native, canvas: w.Canvas(), bus: bus}
	// On Windows, GLFW itself leaves out the keys that an input method takes.
	named := os.Getenv("XMODIFIERS")
	filter := &ime.Filter{Window: k, Guesses: runtime.GOOS == "darwin" || named != "" && named != "@im=none"}
	k.char = native.SetCharCallback(func(_ *glfw.Window, r rune) { filter.Char(r) })
	var keyed glfw.KeyCallback
	keyed = native.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, scancode int, action glfw.Action, held glfw.ModifierKey) {
		event := describe(key, scancode, action, held)
		if name, answers := answering[event.Symbol]; answers && event.Repeats && typing.IgnoresRepeat(name) {
			return
		}
		event.Pass = func() { keyed(native, key, scancode, action, held) }
		k.placeCandidates()
		filter.Key(event)
	})
	var clicked glfw.MouseButtonCallback
	clicked = native.SetMouseButtonCallback(func(_ *glfw.Window, button glfw.MouseButton, action glfw.Action, held glfw.ModifierKey) {
		filter.Interrupt()
		clicked(native, button, action, held)
	})
	if bus == nil {
		return
	}
	bus.Serve(filter)
	bus.SetFocus(native.GetAttrib(glfw.Focused) == glfw.True)
	var focused glfw.FocusCallback
	focused = native.SetFocusCallback(func(_ *glfw.Window, gained bool) {
		filter.Interrupt()
		bus.SetFocus(gained)
		focused(native, gained)
	})
}

// A keyboard is the [ime.Window] of a real window.
type keyboard struct {
	Typing
	native *glfw.Window
	canvas fyne.Canvas
	char   glfw.CharCallback
	bus    *ime.Bus
}

func (k *keyboard) Type(r rune)       { k.char(k.native, r) }
func (k *keyboard) Later(work func()) { go fyne.Do(work) }

func (k *keyboard) Compose(text string, caret int) {
	k.Typing.Compose(text, caret)
	k.placeCandidates()
}

func (k *keyboard) placeCandidates() {
	if k.bus == nil {
		return
	}
	top, height := k.Caret()
	var origin image.Point
	if glfw.GetPlatform() == glfw.PlatformX11 { // Wayland does not tell where a window is
		origin.X, origin.Y = k.native.GetPos()
	}
	x, y := k.canvas.PixelCoordinateForPosition(top)
	_, bottom := k.canvas.PixelCoordinateForPosition(top.AddXY(0, height))
	k.bus.SetCaret(image.Rect(x, y, x+1, bottom).Add(origin))
}
