//go:build !linux || ci || wayland

package platform

// Only X11 has a primary selection that GLFW can reach.

// SetPrimary does nothing here.
func SetPrimary(string) {}

// Primary has nothing to return here.
func Primary() string { return "" }

// SetClass does nothing here.
func SetClass(string) {}
