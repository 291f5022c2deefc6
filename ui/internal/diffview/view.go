package diffview

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/ui/internal/atlas"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// Hooks are what a View asks of its owner. All have to be set.
type Hooks struct {
	// Router gets the keys that the View has no use for.
	Router widgets.Router
	// NeedsDetails is asked for one file at a time, and has to lead to [View.SetDetails].
	NeedsDetails func(*File)
	// Comment is for a new comment, which has no ID, or for one that is there. typed is what the person has begun it with.
	Comment func(f *File, c client.Comment, typed string)
	// DeleteComment and Marked come after the key or the click, and Revert takes a hunk's number from 1, or 0 for the file.
	DeleteComment func(client.Comment)
	Marked        func(*File)
	Revert        func(f *File, hunk int)
	// Open is for a Ctrl+click, Menu for a right click, and Selected for the end of a selection.
	Open     func()
	Menu     func(at fyne.Position)
	Selected func()
	// Changed follows whatever the person has done.
	Changed func()
	// Resized comes in the middle of drawing, so whatever it does has to wait.
	Resized func()
}

// A View shows the files of a review. All of it belongs to the UI thread.
type View struct {
	widget.BaseWidget
	document
	hooks Hooks
	// shift is how many pixels of the top row are out of sight.
	shift int
	find  finding
	// reading is the file whose details have been asked for, if any have not come.
	reading *File

	fonts    *atlas.Fonts // nil for the system's
	textSize float32
	scale    float32
	layout   *layout // nil until the first frame
	picture  *image.RGBA
	buttons  []button

	pointer          pointer
	focused, shifted bool
	// owesCursor is set until a frame has brought the cursor on view.
	owesCursor bool
}

// New returns a View with no files.
func New(hooks Hooks) *View {
	v := &View{hooks: hooks, textSize: usualTextSize, document: document{side: newSide}}
	v.ExtendBaseWidget(v)
	return v
}

// Clear removes all files, so that the next ones are shown from their start.
func (v *View) Clear() {
	v.document = document{bothSides: v.bothSides, side: newSide}
	v.shift = 0
	v.find = finding{}
	v.buttons = nil
	v.Refresh()
}

// SetFiles shows a newer state of the same review, and leaves the reader at the same lines.
func (v *View) SetFiles(files []*client.ReviewFile, comments []client.Comment) {
	v.change(func() {
		v.replace(files)
		v.setComments(comments)
	})
}

// SetComments replaces the comments.
func (v *View) SetComments(comments []client.Comment) { v.change(func() { v.setComments(comments) }) }

// SetDetails answers [Hooks.NeedsDetails].
func (v *View) SetDetails(f *File, details *Details) {
	v.reading = nil
	v.change(func() { f.details, f.rows = details, nil })
}

func (v *View) change(change func()) {
	v.keepingPlaces(change)
	v.buttons = nil
	v.Refresh()
}

// Files returns those that are shown.
func (v *View) Files() []*File { return v.files }

// IsHeld reports whether the person is selecting, so that a change would come under their hands.
func (v *View) IsHeld() bool { return v.pointer.gesture != noGesture }

// ShowBothSides sets the old lines beside the new ones, or above them.
func (v *View) ShowBothSides(both bool) {
	if both == v.bothSides {
		return
	}
	v.change(func() {
		v.bothSides, v.side = both, newSide
		for _, f := range v.files {
			f.rows = nil
		}
	})
}

// SetFont takes a family, or "" for the system's.
func (v *View) SetFont(family string) {
	v.fonts, _ = paint.Fonts().WithFamily(family) // the settings report one that is missing
	v.SetTextSize(v.textSize)
}

// TextSize returns that of the history, which the View's own follows.
func (v *View) TextSize() float32 { return v.textSize }

// SetTextSize changes it.
func (v *View) SetTextSize(size float32) {
	v.textSize, v.scale = size, 0
	v.Refresh()
}

// GoToFile unfolds a file and puts it at the top. It takes the path as it is shown.
func (v *View) GoToFile(path string) {
	if i := slices.IndexFunc(v.files, func(f *File) bool { return f.Path == path }); i >= 0 {
		v.fold(v.files[i], false)
		v.jumpTo(place{file: i})
	}
}

// GoToComment reports false if its file is not shown.
func (v *View) GoToComment(c client.Comment) bool {
	file := slices.IndexFunc(v.files, func(f *File) bool { return f.Name() == c.Path })
	if file < 0 {
		return false
	}
	v.fold(v.files[file], false)
	at := place{file, max(slices.IndexFunc(v.rowsOf(file), func(r row) bool { return r.comment.ID == c.ID }), 0), 0}
	v.cursor, v.anchor = at, at
	v.centre(at)
	return true
}

func (v *View) jumpTo(p place) {
	v.top, v.cursor, v.anchor, v.shift = p, p, p, 0
	if v.isLaidOut() {
		v.fill()
	}
	v.Refresh()
}

func (v *View) fold(f *File, folded bool) {
	if f.folded != folded {
		v.change(func() { f.folded, f.rows = folded, nil })
	}
}

// FoldAll folds every file, or if all are folded unfolds them.
func (v *View) FoldAll() {
	folded := slices.ContainsFunc(v.files, func(f *File) bool { return !f.folded })
	v.change(func() {
		for _, f := range v.files {
			f.folded, f.rows = folded, nil
		}
	})
	if v.isLaidOut() {
		v.fill()
	}
}

// Update asks for the details of a file on view that lacks them.
func (v *View) Update() {
	for _, r := range v.shownRows() {
		if f := v.files[r.file]; !f.folded && !f.asked && v.reading == nil {
			f.asked, v.reading = true, f
			v.hooks.NeedsDetails(f)
		}
	}
}

// CreateRenderer implements [fyne.Widget].
func (v *View) CreateRenderer() fyne.WidgetRenderer {
	raster := canvas.NewRaster(v.draw)
	raster.ScaleMode = canvas.ImageScalePixels
	raster.SetMinSize(fyne.NewSize(200, 20))
	return widget.NewSimpleRenderer(raster)
}

// draw is given the size in device pixels.
func (v *View) draw(width, height int) image.Image {
	size := image.Pt(max(width, 1), max(height, 1))
	if scale := paint.ScaleOf(width, v.Size().Width); scale != v.scale {
		v.scale = scale
		v.layout = newLayout(cmp.Or(v.fonts, paint.Fonts()), v.textSize*scale)
	}
	if v.layout.size != size {
		v.layout.size = size
		v.picture = image.NewRGBA(image.Rectangle{Max: size})
		v.hooks.Resized()
	}
	if v.owesCursor && len(v.files) > 0 {
		next, _ := v.step(v.cursor, 1) // where a comment on it goes
		v.reveal(next)
	}
	v.owesCursor = false
	p := painter{Picture: paint.Picture{Image: v.picture}, layout: v.layout, palette: paletteOf(v), view: v}
	p.paint()
	v.buttons = p.buttons
	return v.picture
}

// Shown returns the rows on view as text, for tests.
func (v *View) Shown() (rows []string) {
	for _, at := range v.shownRows() {
		f, r := v.files[at.file], v.rowAt(at.place)
		text := map[rowKind]string{headerRow: strings.TrimSpace(f.Path + " " + f.remarks()), noteRow: r.text, imageRow: "[image]", commentRow: r.comment.Place() + ": " + r.comment.Text}[r.kind]
		if l := r.line(); r.kind == gapRow {
			text = words.Plural(l.hidden, "unchanged line")
		} else if l != nil {
			text = string(l.mark) + l.bare()
		}
		rows = append(rows, text)
	}
	return rows
}
