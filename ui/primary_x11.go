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
	if glfw.GetPlatform() == glfw.PlatformX11 {
		text = glfw.GetX11SelectionString()
	}
	return text
}
