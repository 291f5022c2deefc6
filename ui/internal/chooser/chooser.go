// Package chooser asks for a file or a folder with the system's own dialog.
package chooser

// A Request says what is wanted.
type Request struct {
	Title string
	// Folder asks for one, where otherwise a file is wanted. Start is the folder to begin in, or empty.
	Folder bool
	Start  string
	// X11Window is the one that the dialog belongs to, or 0.
	X11Window uintptr
}
