// Package termview is the terminal widget. It draws the viewport of a History,
// and turns gestures into calls on it. It holds no text and no position itself.
package termview

import (
	"image"
	"math"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/ui/termview/internal/atlas"
)

// DefaultTextSize is the text size of a new View, in Fyne's units.
const DefaultTextSize = 13.5

var fonts = sync.OnceValue(func() *atlas.Fonts {
	var emoji []byte
	if bundled := theme.DefaultEmojiFont(); bundled != nil {
		emoji = bundled.Content()
	}
	return atlas.SystemFonts(emoji)
})

// A View shows a History. Call Update, on the UI thread, after the History has changed.
type View struct {
	widget.BaseWidget

	// OnResize is called with the new size in cells, which the History has already.
	OnResize func(cols, rows int)
	// OnGesture is called when the person has scrolled or selected.
	OnGesture func()
	// OnKey and OnShortcut get the keys pressed while the View has focus. Typed text goes nowhere.
	OnKey      func(*fyne.KeyEvent)
	OnShortcut func(fyne.Shortcut)

	history  *history.History
	textSize float32
	glyphs   *atlas.Atlas
	painter  *painter // nil until the first frame
	pointer  pointer
}

// New returns a View of h.
func New(h *history.History) *View {
	v := &View{history: h, textSize: DefaultTextSize}
	v.ExtendBaseWidget(v)
	return v
}

// SetHistory shows another History, at the View's size.
func (v *View) SetHistory(h *history.History) {
	v.DragEnd()
	h.Resize(v.history.Size())
	v.history = h
	v.Refresh()
}

// Update repaints only if the History looks different, because any repaint is of
// the whole window. Text that streams in out of sight then costs no drawing.
func (v *View) Update() {
	if v.painter == nil || !v.painter.shows(v.history.Frame()) {
		v.Refresh()
	}
}

// TextSize returns the text size in Fyne's units.
func (v *View) TextSize() float32 { return v.textSize }

// SetTextSize changes the text size, and with it the number of cells.
func (v *View) SetTextSize(size float32) {
	v.textSize, v.glyphs = size, nil
	v.Refresh()
}

// CreateRenderer implements [fyne.Widget].
func (v *View) CreateRenderer() fyne.WidgetRenderer {
	raster := canvas.NewRaster(v.draw)
	raster.ScaleMode = canvas.ImageScalePixels
	raster.SetMinSize(fyne.NewSize(200, 60))
	return widget.NewSimpleRenderer(raster)
}

// draw is given the size in device pixels, which is the only place that tells
// the true scale on every platform.
func (v *View) draw(width, height int) image.Image {
	size := image.Pt(max(width, 1), max(height, 1))
	scale := max(float32(math.Round(float64(float32(width)/max(v.Size().Width, 1))*20)/20), 0.1)
	colors := paletteFor(theme.ColorForWidget(theme.ColorNameBackground, v))
	old := v.painter
	if v.glyphs == nil || old.scale != scale {
		v.glyphs = atlas.New(fonts(), v.textSize*scale)
	}
	if old == nil || old.atlas != v.glyphs || old.palette != colors || old.image.Rect.Max != size {
		v.painter = newPainter(v.glyphs, colors, scale, size)
	}
	cols, rows := v.painter.grid()
	if oldCols, oldRows := v.history.Size(); cols != oldCols || rows != oldRows {
		v.history.Resize(cols, rows)
		if v.OnResize != nil {
			v.OnResize(cols, rows)
		}
	}
	v.painter.paint(v.history.Frame())
	return v.painter.image
}

// FocusGained implements [fyne.Focusable]. The View has no cursor to show.
func (v *View) FocusGained() {}

// FocusLost implements [fyne.Focusable]. The selection stays.
func (v *View) FocusLost() {}

// TypedRune implements [fyne.Focusable].
func (v *View) TypedRune(rune) {}

// TypedKey implements [fyne.Focusable].
func (v *View) TypedKey(event *fyne.KeyEvent) {
	if v.OnKey != nil {
		v.OnKey(event)
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (v *View) TypedShortcut(shortcut fyne.Shortcut) {
	if v.OnShortcut != nil {
		v.OnShortcut(shortcut)
	}
}
