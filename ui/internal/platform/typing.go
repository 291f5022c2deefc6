package platform

import (
	"os"
	"runtime"

	"fyne.io/fyne/v2"

	"turnview/ui/internal/ime"
)

// Typing is the part of a window that knows where keys go.
type Typing interface {
	// Compose is as in an [ime.Window].
	Compose(text string, caret int)
	// Caret returns the top of the caret on the canvas, and its height.
	Caret() (top fyne.Position, height float32)
	// IgnoresRepeat reports whether Enter or Escape is to act only once while it is held.
	IgnoresRepeat(fyne.KeyName) bool
}

// WithInputMethod calls makeWindow, which has to make the first one, and returns the input method on the session bus, or nil.
func WithInputMethod(makeWindow func()) *ime.Bus {
	var bus *ime.Bus
	if runtime.GOOS == "linux" {
		bus, _ = ime.Connect() // most desktops have none
	}
	// GLFW reads this once, and must not hand the keys to the same method over X11. Our children get the old value.
	if old := os.Getenv("XMODIFIERS"); bus != nil && old != "" {
		_ = os.Setenv("XMODIFIERS", "@im=none")
		defer func() { _ = os.Setenv("XMODIFIERS", old) }()
	}
	makeWindow()
	return bus
}
