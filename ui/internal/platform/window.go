//go:build !ci

package platform

import (
	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.4/glfw"
)

// nativeOf returns nil unless the window is on show. Fyne has no other way to GLFW's window.
func nativeOf(w fyne.Window) (native *glfw.Window) {
	if drawn, ok := w.(interface{ RunWithContext(func()) }); ok {
		drawn.RunWithContext(func() { native = glfw.GetCurrentContext() })
	}
	return native
}

// OnMinimised tells the UI thread when a window that is on show is minimised, and when it is restored.
// Wayland tells neither, but there Fyne itself does not paint a window that cannot be seen.
func OnMinimised(w fyne.Window, tell func(minimised bool)) {
	if native := nativeOf(w); native != nil {
		native.SetIconifyCallback(func(_ *glfw.Window, minimised bool) { tell(minimised) })
	}
}
