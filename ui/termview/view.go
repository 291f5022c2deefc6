// Package termview is the terminal widget. It draws the viewport of a History,
// and turns gestures into calls on it. It holds no text and no position itself.
package termview

import (
	"cmp"
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/ptyhost/vt"
	"turnview/ui/internal/atlas"
	"turnview/ui/internal/ime"
	"turnview/ui/internal/paint"
	"turnview/ui/termview/internal/page"
)

// DefaultTextSize is the text size of a new View, in Fyne's units.
const DefaultTextSize = 13.5

// LoadFonts does what the first View would have to wait for. Any goroutine may call it.
func LoadFonts() { paint.Fonts() }

// A View shows a History. Call Update, on the UI thread, after the History has changed.
type View struct {
	widget.BaseWidget

	// OnResize is called with the new size in cells, which the History has already.
	OnResize func(cols, rows int)
	// OnGesture is called when the person has scrolled, selected or folded.
	OnGesture func()
	// OnSelect is called when the person has finished making a selection.
	OnSelect func()
	// OnCopy gets the code whose copy button was clicked.
	OnCopy func(code string)
	// OnFold is called when a fold has been clicked, and OnRune gets typed text, which the View has no use for.
	OnFold func()
	OnRune func(rune)
	// OnHover gets the target of the link under the pointer, or "" when it leaves one.
	// OnLink gets the target of a link that was clicked with Ctrl.
	OnHover, OnLink func(target string)
	// IsLink may make a link of a word, which is then its own target.
	IsLink func(word string) bool
	// OnAction gets the Spot of an action that was clicked.
	OnAction func(history.Spot)
	// OnMenu asks for a context menu, at a position on the canvas.
	OnMenu func(history.Spot, fyne.Position)
	// OnKey and OnShortcut get the keys, other than those that select, pressed
	// while the View has focus.
	OnKey      func(*fyne.KeyEvent)
	OnShortcut func(fyne.Shortcut)
	// Thumbnail returns the picture for an image's action, no larger than a size in pixels, or nil while there is none.
	// It is asked at every update, and has to give the same picture each time.
	Thumbnail func(action string, size image.Point) image.Image
	// PromptButtons returns those to show over a turn's prompt, on a page. It is asked at every update.
	PromptButtons func(turn int) []Button

	history          *history.History
	program          Program      // nil unless the History is a terminal's
	fonts            *atlas.Fonts // nil for the system's
	textSize         float32
	layout           Layout
	glyphs           *atlas.Atlas
	face             *page.Face // nil for a grid
	painter          *painter   // nil until the first frame
	pointer          pointer
	composition      *ime.Label
	shifted, focused bool
	// unannounced is whether OnResize has yet to be called for this History.
	unannounced bool
}

// A Layout is a way of setting a History's text.
type Layout int

// A terminal is a Grid whatever its View's Layout.
const (
	Grid Layout = iota
	// Page has proportional prose in a centred column.
	Page
	MonospacePage
)

// SetLayout changes the Layout, which starts as Grid.
func (v *View) SetLayout(layout Layout) {
	if layout != v.layout {
		v.layout = layout
		v.SetTextSize(v.textSize)
	}
}

// Offset keeps text that is held still in its place on the screen, when the View's top is about to move down by a distance.
func (v *View) Offset(distance float32) {
	if v.painter != nil {
		v.history.Offset(float64(v.painter.pixels(distance)) / float64(v.painter.rowHeight()))
	}
}

// New returns a View of h.
func New(h *history.History) *View {
	v := &View{history: h, textSize: DefaultTextSize, pointer: pointer{copiedRow: -1}, composition: ime.NewLabel()}
	v.ExtendBaseWidget(v)
	return v
}

// SetHistory shows another History, at the View's size.
func (v *View) SetHistory(h *history.History) { v.SetTerminal(h, nil) }

// SetTerminal is SetHistory for a terminal's, whose program gets the keys.
func (v *View) SetTerminal(h *history.History, program Program) {
	v.DragEnd()
	if v.tellFocus(false); program == nil {
		h.Resize(v.history.Size())
	}
	v.history, v.program, v.unannounced = h, program, true
	v.attachPage()
	v.tellFocus(true)
	v.Refresh()
}

// attachPage has the History measure as the painter draws.
func (v *View) attachPage() {
	if p := v.painter; p != nil && p.setter != nil && v.program == nil {
		v.history.SetPage(p.setter, p.pageHeight())
	} else {
		v.history.SetPage(nil, 0)
	}
}

func (v *View) tellFocus(gained bool) {
	if v.program != nil && v.focused {
		v.program.Focus(gained)
	}
}

func (v *View) palette() *palette {
	return paletteFor(theme.ColorForWidget(theme.ColorNameBackground, v))
}

// Colors returns those of the theme.
func (v *View) Colors() vt.Colors {
	p := v.palette()
	return vt.Colors{Foreground: p.foreground, Background: p.background, Basic: p.ansi}
}

// Update repaints only if the History looks different, because any repaint is of
// the whole window. Text that streams in out of sight then costs no drawing.
func (v *View) Update() {
	if v.painter == nil || !v.painter.shows(v.scene()) {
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

// Fonts lists font families that are likely to suit.
func Fonts() []string { return atlas.Families() }

// CheckFont says why a font family cannot be used, if it cannot.
func CheckFont(family string) error {
	_, err := paint.Fonts().WithFamily(family)
	return err
}

// SetFont changes the font family. An empty name, or one that fails
// [CheckFont], gives the system's monospace font.
func (v *View) SetFont(family string) {
	v.fonts, _ = paint.Fonts().WithFamily(family)
	v.SetTextSize(v.textSize)
}

func (v *View) scene() scene {
	s := scene{copiedRow: v.pointer.copiedRow, focused: v.focused}
	if v.painter.setter == nil {
		s.Frame = v.history.Frame()
	} else {
		frame := v.history.Page()
		s.Position, s.Share, s.page = frame.Position, frame.Share, v.pageRows(frame)
	}
	if s.Share < 1 {
		s.ticks = v.history.Overview(v.painter.tickCount())
	}
	return s
}

func (v *View) pageRows(frame history.PageFrame) (rows []pageRow) {
	for _, placed := range frame.Rows {
		row := pageRow{PageRow: placed}
		for _, shape := range row.set().Shapes {
			switch {
			case shape.Kind == page.CopyButton:
				row.copied = v.pointer.copiedRow >= max(row.Top, 0) && v.pointer.copiedRow < row.bottom()
			case shape.Kind == page.PromptButtons && v.PromptButtons != nil:
				row.buttons = v.PromptButtons(v.history.SpotAt(max(row.Top, 0), 0).Turn)
			case shape.Kind == page.Thumbnail && v.Thumbnail != nil:
				row.thumbnail = v.Thumbnail(shape.Action, shape.Area.Size())
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// CreateRenderer implements [fyne.Widget].
func (v *View) CreateRenderer() fyne.WidgetRenderer {
	raster := canvas.NewRaster(v.draw)
	raster.ScaleMode = canvas.ImageScalePixels
	raster.SetMinSize(fyne.NewSize(200, 20))
	return v.composition.Over(widget.NewSimpleRenderer(raster))
}

// draw is given the size in device pixels.
func (v *View) draw(width, height int) image.Image {
	size := image.Pt(max(width, 1), max(height, 1))
	scale := paint.ScaleOf(width, v.Size().Width)
	colors, terminal, old := v.palette(), v.program != nil, v.painter
	if v.glyphs == nil || old.scale != scale || old.terminal != terminal {
		v.glyphs = atlas.New(cmp.Or(v.fonts, paint.Fonts()), v.textSize*scale)
		v.face = nil
		if v.layout != Grid && !terminal {
			v.face = page.NewFace(cmp.Or(v.fonts, paint.Fonts()), v.textSize*scale, v.layout == MonospacePage)
		}
	}
	if old == nil || old.atlas != v.glyphs || old.palette != colors || old.Image.Rect.Max != size {
		v.painter = newPainter(v.glyphs, v.face, colors, scale, size, terminal)
	}
	v.attachPage()
	cols, rows := v.painter.grid()
	if oldCols, oldRows := v.history.Size(); cols != oldCols || rows != oldRows || v.unannounced {
		v.history.Resize(cols, rows)
		if v.unannounced = false; v.OnResize != nil {
			v.OnResize(cols, rows)
		}
	}
	v.painter.paint(v.scene())
	return v.painter.Image
}
