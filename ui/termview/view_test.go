package termview

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ui/internal/atlas"
	"turnview/ui/internal/uitest"
)

func numbered(count int) *history.History {
	h := history.New(1, 1, history.DefaultLimit)
	for i := range count {
		add(h, fmt.Sprint("line ", i))
	}
	return h
}

func add(h *history.History, text string) *history.Block {
	return h.Append("", "", protocol.Plain(text))
}

// show draws a View of 400 by 200 units at the given scale.
func show(h *history.History, scale int) *View {
	v := New(h)
	v.Resize(fyne.NewSize(400, 200))
	v.draw(400*scale, 200*scale)
	return v
}

func (v *View) redraw() *image.RGBA {
	v.draw(v.painter.Image.Rect.Dx(), v.painter.Image.Rect.Dy())
	return v.painter.Image
}

func (v *View) cellArea(row, column, width int) image.Rectangle {
	cell := v.glyphs.Cell
	return image.Rect(column*cell.X, row*cell.Y, (column+width)*cell.X, (row+1)*cell.Y).Add(image.Pt(v.painter.left(), 0))
}

func (v *View) pointAt(row, column int) fyne.PointEvent {
	at := v.cellArea(row, column, 1).Min
	return fyne.PointEvent{Position: fyne.NewPos(float32(at.X+1)/v.painter.scale, float32(at.Y+3)/v.painter.scale)}
}

func press(v *View, at fyne.PointEvent) {
	v.MouseDown(&desktop.MouseEvent{PointEvent: at, Button: desktop.MouseButtonPrimary})
}

func topRow(h *history.History) string { return h.Frame().Rows[0].String() }

func colorsIn(picture *image.RGBA, area image.Rectangle) map[color.RGBA]int {
	counts := map[color.RGBA]int{}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			counts[picture.RGBAAt(x, y)]++
		}
	}
	return counts
}

func pixelsIn(picture *image.RGBA, area image.Rectangle) string {
	var pixels []byte
	for y := area.Min.Y; y < area.Max.Y; y++ {
		pixels = append(pixels, picture.Pix[picture.PixOffset(area.Min.X, y):picture.PixOffset(area.Max.X, y)]...)
	}
	return string(pixels)
}

func TestDragSelectsAtAnyScale(t *testing.T) {
	uitest.NewApp(t)
	for scale := 1; scale <= 2; scale++ {
		h := numbered(3)
		v := show(h, scale)
		press(v, v.pointAt(2, 4))
		v.Dragged(&fyne.DragEvent{PointEvent: v.pointAt(0, 5)})
		v.DragEnd()
		if got := h.Selection(); got != "0\nline 1\nline" {
			t.Errorf("scale %d: selected %q", scale, got)
		}
		picture, selected := v.redraw(), v.painter.palette.selection
		if colorsIn(picture, v.cellArea(1, 4, 1))[selected] == 0 || colorsIn(picture, v.cellArea(0, 4, 1))[selected] != 0 {
			t.Errorf("scale %d: the highlight is not on the selection", scale)
		}
	}
}

func TestDragOutsideKeepsScrolling(t *testing.T) {
	app := uitest.NewApp(t)
	h := numbered(40)
	v := show(h, 1)
	_, rows := h.Size()
	press(v, v.pointAt(rows-1, 20))
	v.Dragged(&fyne.DragEvent{PointEvent: v.pointAt(-3, 0)})
	app.Until("the first line to be selected", func() bool { return h.Selection() == strings.TrimSpace(h.Text()) })
	v.DragEnd()
	app.Until("scrolling to stop", func() bool { return v.pointer.autoScroll == nil })
}

func TestWheelAndScrollbar(t *testing.T) {
	uitest.NewApp(t)
	h := numbered(1000)
	v := show(h, 1)
	_, rows := h.Size()
	for range 5 {
		v.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, 5)})
	}
	v.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, 25)})
	if got, want := topRow(h), fmt.Sprint("line ", 1000-rows-6); got != want {
		t.Errorf("after two notches the top is %q, want %q", got, want)
	}
	onBar := func(y float32) fyne.PointEvent { return fyne.PointEvent{Position: fyne.NewPos(392, y)} }
	press(v, onBar(100))
	var middle int
	if _, err := fmt.Sscanf(topRow(h), "line %d", &middle); err != nil || middle < 470 || middle > 530 {
		t.Errorf("a click in the middle of the bar went to %q", topRow(h))
	}
	v.Dragged(&fyne.DragEvent{PointEvent: onBar(-50)})
	if v.redraw(); topRow(h) != "line 0" || v.painter.thumb.Min.Y != 0 {
		t.Errorf("dragged up: top %q, thumb %v", topRow(h), v.painter.thumb)
	}
	v.Dragged(&fyne.DragEvent{PointEvent: onBar(500)})
	if v.DragEnd(); !h.Following() || h.Selection() != "" {
		t.Error("dragging to the bottom should follow, and select nothing")
	}
}

func TestEveryStyleLooksDifferent(t *testing.T) {
	uitest.NewApp(t)
	styles := []protocol.Style{
		{}, {Bold: true}, {Faint: true}, {Italic: true}, {Bold: true, Italic: true}, {Underline: true}, {Strikethrough: true},
		{Inverse: true}, {Foreground: protocol.Palette(1)}, {Background: protocol.Palette(196)}, {Background: protocol.RGB(1, 2, 3)},
	}
	h := history.New(1, 1, history.DefaultLimit)
	var spans []protocol.Span
	for _, style := range styles {
		spans = append(spans, protocol.Span{Text: "H", Style: style}, protocol.Span{Text: "  "})
	}
	h.Append("c", "b", protocol.Styled(spans...))
	v := show(h, 1)
	seen := map[string]protocol.Style{}
	for i, style := range styles {
		pixels := pixelsIn(v.painter.Image, v.cellArea(0, 3*i, 1))
		if twin, ok := seen[pixels]; ok {
			t.Errorf("%+v looks like %+v", style, twin)
		}
		seen[pixels] = style
	}
	if got := colorsIn(v.painter.Image, v.cellArea(0, 0, 3*len(styles))); got[hex(0xFF0000)] == 0 || got[hex(0x010203)] == 0 {
		t.Error("a background colour is missing")
	}
}

func TestTextStaysOnTheGrid(t *testing.T) {
	uitest.NewApp(t)
	h := history.New(1, 1, history.DefaultLimit)
	add(h, "12345678 H\n日本語語 H\n👩‍💻👍🏽🇯🇵❤️ H\ne\u0301e\U0010FFFD45678 H\n────")
	v := show(h, 1)
	picture := v.painter.Image
	for row := 1; row <= 3; row++ {
		if pixelsIn(picture, v.cellArea(row, 9, 1)) != pixelsIn(picture, v.cellArea(0, 9, 1)) {
			t.Errorf("row %d has drifted", row)
		}
	}
	if pixelsIn(picture, v.cellArea(3, 0, 1)) == pixelsIn(picture, v.cellArea(3, 1, 1)) {
		t.Error("the combining mark is not drawn")
	}
	if pixelsIn(picture, v.cellArea(1, 0, 2)) == pixelsIn(picture, v.cellArea(1, 2, 2)) {
		t.Error("two Han characters look alike; is a CJK font installed?")
	}
	if len(colorsIn(picture, v.cellArea(3, 2, 1))) < 2 {
		t.Error("a character that no font has is invisible")
	}
	if v.glyphs.Glyph("👩‍💻", 2, atlas.Style{}).Color == nil {
		t.Error("the emoji has no colour")
	}
	if rule := v.cellArea(4, 0, 4); colorsIn(picture, rule)[v.painter.palette.foreground] != rule.Dx() {
		t.Error("the rule is not one unbroken line")
	}
}

func TestRedrawnRowsEqualAFreshPicture(t *testing.T) {
	uitest.NewApp(t)
	h := numbered(30)
	v := show(h, 1)
	for i, step := range []func(){
		func() {
			h.Append("c", "b", protocol.Plain("語 x")).Annotate(history.Annotation{Role: history.RolePrompt})
		},
		h.SelectAll,
		h.ClearSelection,
		func() { _ = h.Find(history.Query{Text: "ine 2"}); h.Count() },
		func() { h.Scroll(-7) },
		func() { h.Glide(0.4) },
		func() { _ = h.Find(history.Query{}) },
	} {
		if step(); v.painter.shows(v.scene()) {
			t.Errorf("step %d would not be repainted", i)
		}
		if !bytes.Equal(v.redraw().Pix, show(h, 1).painter.Image.Pix) {
			t.Errorf("step %d left stale pixels", i)
		}
	}
	last := add(h, "out of sight")
	if h.Following() {
		t.Fatal("the view should be held")
	}
	v.redraw()
	if _ = last.Splice(0, protocol.Plain("!")); !v.painter.shows(v.scene()) {
		t.Error("text out of sight would cause a repaint")
	}
}

func TestBuiltInFontsServeASystemWithNone(t *testing.T) {
	glyphs := atlas.New(atlas.BuiltInFonts(nil), 14)
	regular, bold := glyphs.Glyph("H", 1, atlas.Style{}), glyphs.Glyph("H", 1, atlas.Style{Bold: true})
	if glyphs.Cell.X != 8 || bytes.Equal(regular.Mask.Pix, bold.Mask.Pix) || glyphs.Glyph("語", 2, atlas.Style{}).Mask == nil {
		t.Errorf("cells of %v, or bold like regular", glyphs.Cell)
	}
}

func TestASeparatorHasTheColourOfTheBackgroundBesideIt(t *testing.T) {
	uitest.NewApp(t)
	p := show(numbered(1), 1).painter.palette
	blue, grey := protocol.Palette(4), protocol.Palette(8)
	_, want := p.colors(history.Cell{Text: "a", Style: protocol.Style{Background: blue}}, p.background)
	if got, _ := p.colors(history.Cell{Text: "\uE0B0", Style: protocol.Style{Foreground: blue, Background: grey}}, p.background); got != want {
		t.Errorf("it is %v, beside %v", got, want)
	}
}

func TestPalettesAreReadable(t *testing.T) {
	cells := []history.Cell{{}, {Style: protocol.Style{Faint: true}}, {Mark: history.Selected}, {Mark: history.Matched}, {Mark: history.CurrentMatch}}
	for index := range uint8(6) {
		cells = append(cells, history.Cell{Style: protocol.Style{Foreground: protocol.Palette(index + 1)}})
	}
	for index := range uint8(16) {
		for _, ink := range []protocol.Color{0, protocol.Palette((index + 1) % 16)} {
			cells = append(cells, history.Cell{Style: protocol.Style{Foreground: ink, Background: protocol.Palette(index)}})
		}
	}
	for _, p := range []*palette{paletteFor(color.White), paletteFor(color.Black)} {
		for _, cell := range cells {
			for _, paper := range []color.RGBA{p.background, p.band, p.code} {
				if ratio := contrast(p.colors(cell, paper)); ratio < 4.5 {
					t.Errorf("%+v on %v has a contrast of %.1f", cell, paper, ratio)
				}
			}
		}
	}
}

// BenchmarkFrame lays out and paints 120 by 40 cells over a million lines.
func BenchmarkFrame(b *testing.B) {
	uitest.NewApp(b)
	h := history.New(1, 1, history.DefaultLimit)
	block := add(h, "")
	for i := range 1_000_000 {
		_ = block.Splice(0, protocol.Plain(fmt.Sprintln(i, strings.Repeat("quick brown fox ", 4+i%3))))
	}
	v := New(h)
	v.Resize(fyne.NewSize(1006, 760))
	v.draw(1006, 760)
	b.Run("one row changes", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_ = block.Splice(1, protocol.Plain(fmt.Sprint(i%10)))
			v.redraw()
		}
	})
	b.Run("all rows change", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			h.ScrollTo(float64(i%100) / 100)
			v.redraw()
		}
	})
}
