//go:build linux && !ci && !wayland

package ui

import "github.com/go-gl/glfw/v3.4/glfw"

// Fyne has no API for X11's primary selection. These must run on the UI thread.

func setPrimary(text string) {
	if glfw.GetPlatform() == glfw.PlatformX11 {
		glfw.SetX11SelectionString(text)
	}
}

func primary() (text string) {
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
