// Package undo takes changes back out of a folder, and keeps whatever has been done there since.
package undo

// An Effect is what undoing does to a file.
type Effect string

// The first three change the file, and the others leave it as it is.
const (
	Restore      Effect = "restore"
	BringBack    Effect = "bring back"
	Remove       Effect = "remove"
	Already      Effect = "is that way already"
	ChangedSince Effect = "has changed since"
	TooLarge     Effect = "was too large to keep"
	NotKept      Effect = "could not be kept"
	MovedIn      Effect = "may have been moved here, and be the only copy"
	Blocked      Effect = "has something else in its place"
	MayHold      Effect = "may hold what cannot be put back"
	Failed       Effect = "could not be changed"
)

// A Step is one file's part in an undo.
type Step struct {
	// Path is in quotes, with escapes, if it could be mistaken otherwise.
	Path   string
	Effect Effect
	// Err is why it Failed.
	Err error
	// Remark says what more there is to know, if anything.
	Remark string
}

// Acts reports whether the Step changes its file.
func (s Step) Acts() bool { return s.Effect == Restore || s.Effect == BringBack || s.Effect == Remove }

func (s Step) String() string {
	var text string
	switch {
	case s.Acts():
		text = string(s.Effect) + " " + s.Path
	case s.Err != nil:
		text = s.Path + " " + string(s.Effect) + ": " + s.Err.Error()
	default:
		text = "leave " + s.Path + ", which " + string(s.Effect)
	}
	if s.Remark != "" {
		text += " (" + s.Remark + ")"
	}
	return text
}

// IsLeft reports whether the file keeps a change that was to be taken back.
func (s Step) IsLeft() bool { return !s.Acts() && s.Effect != Already }
