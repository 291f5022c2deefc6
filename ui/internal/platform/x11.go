//go:build linux && !ci && !wayland

package platform

import "github.com/go-gl/glfw/v3.4/glfw"

// Fyne has no API for X11's window class or primary selection. These must run on the UI thread.

// SetClass ties the next window to the desktop entry. Its title would be used otherwise.
func SetClass(id string) {
	glfw.WindowHintString(glfw.X11ClassName, id)
	glfw.WindowHintString(glfw.X11InstanceName, "turnview")
}

// SetPrimary sets the primary selection.
func SetPrimary(text string) {
	if glfw.GetPlatform() == glfw.PlatformX11 {
		glfw.SetX11SelectionString(text)
	}
}

// Primary returns the primary selection.
func Primary() (text string) {
	if glfw.GetPlatform() != glfw.PlatformX11 {
		return ""
	}
	text = glfw.GetX11SelectionString()
	// With no selection the binding leaves an error pending, and its next call
	// panics. This is that call, so that it is not one of Fyne's.
	defer func() { _ = recover() }()
	glfw.GetTime()
	return text
}
