//go:build !linux || ci || wayland

package ui

// Only X11 has a primary selection that GLFW can reach.

func setPrimary(string) {}

func primary() string { return "" }

func setClass(string) {}
