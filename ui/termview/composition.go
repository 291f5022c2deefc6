package termview

import (
	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
)

// Compose shows at a terminal's cursor what an input method is composing. The program gets only the finished text.
func (v *View) Compose(text string, _ int) { v.composition.Set(text, v.textSize, v) }

// Caret returns the top of a terminal's cursor, and its height. That is 0 unless a program takes the keys.
func (v *View) Caret() (top fyne.Position, height float32) {
	p := v.painter
	if p == nil || !v.takesKeys() {
		return top, 0
	}
	cell := p.atlas.Cell
	x, y := p.left(), p.Image.Rect.Dy()-cell.Y // where the cursor is hidden, or scrolled out of sight
	for i, row := range p.drawn {
		if row.Cursor != history.NoCursor {
			x, y = p.left()+row.CursorColumn*cell.X, i*cell.Y-p.shift
		}
	}
	return fyne.NewPos(float32(x)/p.scale, float32(y)/p.scale), float32(cell.Y) / p.scale
}
