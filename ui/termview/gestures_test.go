package termview

import (
	"image"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ui/internal/uitest"
)

func click(v *View, row, column int, modifier fyne.KeyModifier) {
	event := &desktop.MouseEvent{PointEvent: v.pointAt(row, column), Button: desktop.MouseButtonPrimary, Modifier: modifier}
	v.MouseDown(event)
	v.MouseUp(event)
}

func TestClicksAndKeysSelect(t *testing.T) {
	uitest.NewApp(t)
	h := numbered(3)
	v := show(h, 1)
	var got []string
	v.OnSelect = func() { got = append(got, h.Selection()) }
	for range 3 {
		click(v, 0, 1, 0)
	}
	click(v, 1, 4, fyne.KeyModifierShift)
	v.TypedKey(&fyne.KeyEvent{Name: fyne.KeyLeft})
	v.KeyDown(&fyne.KeyEvent{Name: desktop.KeyShiftLeft})
	v.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	if want := []string{"line", "line 0", "line 0\nline", "line 0\nline 1"}; !slices.Equal(got, want) {
		t.Errorf("selected %q, want %q", got, want)
	}
}

func TestClickUnfoldsWithoutMovingTheText(t *testing.T) {
	uitest.NewApp(t)
	h := numbered(30)
	h.Append("c", "b", protocol.Plain("heading\n1\n2\n3\nresult")).SetFold(history.Fold{From: 1, To: 4})
	v := show(h, 1)
	_, rows := h.Size()
	above := image.Rect(0, 0, 300, v.cellArea(rows-2, 0, 1).Min.Y)
	before := pixelsIn(v.painter.Image, above)
	click(v, rows-2, 3, 0)
	if pixelsIn(v.redraw(), above) != before || h.Frame().Rows[rows-1].String() != "1" {
		t.Errorf("after the click the top is %q", topRow(h))
	}
}

func TestLinksAndTheCopyButton(t *testing.T) {
	app := uitest.NewApp(t)
	h := numbered(0)
	h.Append("c", "b", protocol.Plain("a link\nsh\n\tcode")).SetRegions(0, []history.Region{
		{Kind: history.Link, From: 2, To: 6, Target: "https://x"}, {Kind: history.CodeStart, Line: 1},
	})
	v := show(h, 1)
	var got []string
	record := func(what string) func(string) { return func(text string) { got = append(got, what+text) } }
	v.OnHover, v.OnLink, v.OnCopy = record("hover "), record("open "), record("copy ")
	cols, _ := h.Size()
	v.MouseMoved(&desktop.MouseEvent{PointEvent: v.pointAt(0, 3)})
	click(v, 0, 3, 0)
	click(v, 0, 0, fyne.KeyModifierShortcutDefault)
	click(v, 0, 3, fyne.KeyModifierShortcutDefault)
	v.MouseOut()
	button := v.cellArea(1, cols-7, 7)
	unused := pixelsIn(v.redraw(), button)
	click(v, 1, 0, 0)
	click(v, 1, cols-3, 0)
	if want := []string{"hover https://x", "open https://x", "hover ", "copy \tcode"}; !slices.Equal(got, want) || pixelsIn(v.redraw(), button) == unused {
		t.Errorf("got %q, want %q and a button that answers", got, want)
	}
	app.Until("the button to go back", func() bool { return pixelsIn(v.redraw(), button) == unused })
}

func TestTouchpadScrollsByPixels(t *testing.T) {
	uitest.NewApp(t)
	h := numbered(100)
	v := show(h, 1)
	h.ScrollTo(0)
	area := v.cellArea(2, 0, 8)
	before := pixelsIn(v.redraw(), area)
	v.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, -2)})
	if shift := int(2 / wheelUnitsPerRow * float64(v.glyphs.Cell.Y)); shift == 0 || pixelsIn(v.redraw(), area.Sub(image.Pt(0, shift))) != before {
		t.Errorf("the text did not move up by %d pixels", shift)
	}
}

func TestScrollbarMarksTurnsAndMatches(t *testing.T) {
	uitest.NewApp(t)
	h := numbered(500)
	h.Append("c", "b", protocol.Plain("prompt")).Annotate(history.Annotation{Role: history.RolePrompt})
	_ = h.Find(history.Query{Text: "line 50", Word: true})
	h.Count()
	p := show(h, 1).painter
	upper, lower := p.track(), p.track()
	upper.Max.Y, lower.Min.Y = 40, 190
	if colorsIn(p.Image, upper)[p.palette.current] == 0 || colorsIn(p.Image, lower)[p.palette.current] != 0 ||
		colorsIn(p.Image, lower)[p.palette.turnTick()] == 0 || colorsIn(p.Image, upper)[p.palette.turnTick()] != 0 {
		t.Error("a mark is missing or misplaced")
	}
}
