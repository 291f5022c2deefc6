package session

import "turnview/session/internal/viewer"

// Inert makes a message safe to print, since it may quote a model or a tool.
// Later lines are indented so that none can pass for a marker.
func Inert(text string) string { return viewer.Inert(text) }

// Labelled replaces each control but LF and tab with a label such as <U+001B>. CRLF becomes LF.
func Labelled(text string) string { return viewer.Labelled(text) }
