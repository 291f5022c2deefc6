//go:build ci

package platform

import (
	"fyne.io/fyne/v2"

	"turnview/ui/internal/ime"
)

// FilterKeys has nothing to do in a build without GLFW.
func FilterKeys(fyne.Window, Typing, *ime.Bus) {}

// OnMinimised has nothing to tell in a build without GLFW.
func OnMinimised(fyne.Window, func(minimised bool)) {}
