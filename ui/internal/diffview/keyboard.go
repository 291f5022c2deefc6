package diffview

import (
	"slices"

	"fyne.io/fyne/v2"

	"turnview/ui/internal/widgets"
)

// FocusGained implements [fyne.Focusable].
func (v *View) FocusGained() {
	v.focused = true
	v.Refresh()
}

// FocusLost implements [fyne.Focusable].
func (v *View) FocusLost() {
	v.focused, v.shifted = false, false
	v.Refresh()
}

// KeyDown implements [desktop.Keyable], since Fyne's key events carry no modifiers.
func (v *View) KeyDown(event *fyne.KeyEvent) { v.shifted = v.shifted || widgets.IsShift(event.Name) }

// KeyUp implements [desktop.Keyable].
func (v *View) KeyUp(event *fyne.KeyEvent) { v.shifted = v.shifted && !widgets.IsShift(event.Name) }

// TypedRune begins a comment, so that what is typed here by mistake does no harm.
func (v *View) TypedRune(r rune) {
	if r != ' ' && len(v.files) > 0 {
		v.comment(string(r))
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (v *View) TypedShortcut(shortcut fyne.Shortcut) {
	if _, selectsAll := shortcut.(*fyne.ShortcutSelectAll); selectsAll {
		v.SelectAll()
	} else {
		v.hooks.Router.TypedShortcut(shortcut)
	}
}

// TypedKey implements [fyne.Focusable].
func (v *View) TypedKey(event *fyne.KeyEvent) {
	extends := widgets.ShiftIsDown(v.shifted)
	switch name := event.Name; {
	case len(v.files) == 0:
		v.hooks.Router.TypedKey(name)
	case name == fyne.KeyUp:
		v.moveCursor(-1, extends)
	case name == fyne.KeyDown:
		v.moveCursor(1, extends)
	case name == fyne.KeyLeft, name == fyne.KeyRight:
		v.goSideways(name == fyne.KeyLeft)
	case name == fyne.KeyHome:
		v.GoToStart()
	case name == fyne.KeyEnd:
		v.GoToEnd()
	case name == fyne.KeySpace:
		v.MarkAndGoOn()
	case name == fyne.KeyDelete, name == fyne.KeyBackspace:
		v.Revert()
	case widgets.IsEnter(name):
		v.Activate()
	default:
		v.hooks.Router.TypedKey(name)
	}
	v.changed()
}

func (v *View) changed() {
	v.Refresh()
	v.hooks.Changed()
}

// bringCursorOnView is for a key after the wheel, which has left the cursor behind.
func (v *View) bringCursorOnView() {
	rows := v.shownRows()
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r shown) bool { return r.place == v.cursor.rowStart() }) {
		v.cursor = rows[min(2, len(rows)-1)].place
		v.anchor = v.cursor
	}
}

// moveCursor selects whole lines if it extends.
func (v *View) moveCursor(direction int, extends bool) {
	v.bringCursorOnView()
	v.cursor, _ = v.step(v.cursor, direction)
	if extends {
		v.selectRows(v.anchor, v.cursor)
		v.hooks.Selected()
	} else {
		v.anchor = v.cursor.rowStart()
		v.cursor = v.anchor
	}
	v.reveal(v.cursor)
}

func (v *View) endOf(p place) place {
	p.offset = 0
	if l := v.lineOn(v.rowAt(p)); l != nil {
		p.offset = len(l.text)
	}
	return p
}

func (v *View) selectRows(anchor, cursor place) {
	if anchor.rowStart().compare(cursor.rowStart()) <= 0 {
		v.anchor, v.cursor = anchor.rowStart(), v.endOf(cursor)
	} else {
		v.anchor, v.cursor = v.endOf(anchor), cursor.rowStart()
	}
}

// goSideways changes the side on a line of two, and elsewhere folds or unfolds.
func (v *View) goSideways(left bool) {
	switch {
	case !v.bothSides || v.rowAt(v.cursor).kind != lineRow:
		v.fold(v.files[v.cursor.file], left)
		v.reveal(v.cursor)
	case left:
		v.side = oldSide
	default:
		v.side = newSide
	}
}

// Page scrolls by a screen, and takes the cursor along.
func (v *View) Page(direction int) {
	if v.isLaidOut() {
		v.scroll(direction * max(v.layout.size.Y-2*v.layout.pixels(headerHeight), 1))
		v.bringCursorOnView()
		v.Refresh()
	}
}

// GoToStart goes to the first file.
func (v *View) GoToStart() {
	if len(v.files) > 0 {
		v.jumpTo(place{})
	}
}

// GoToEnd goes to the last row.
func (v *View) GoToEnd() {
	if len(v.files) > 0 {
		v.jumpTo(v.last())
	}
}

// StepFile goes to the next file, or for a negative direction to the start of this one or of the one before.
func (v *View) StepFile(direction int) {
	if len(v.files) == 0 {
		return
	}
	v.bringCursorOnView()
	if direction < 0 && v.cursor.row > 0 {
		direction = 0
	}
	v.jumpTo(place{file: min(max(v.cursor.file+direction, 0), len(v.files)-1)})
}

func (v *View) isChange(p place) bool {
	r := v.rowAt(p)
	return r.kind == lineRow && r.line().mark != ' '
}

// StepChange goes to the first line of the next run of changed lines, or of the one before.
func (v *View) StepChange(direction int) {
	if len(v.files) == 0 {
		return
	}
	v.bringCursorOnView()
	for p, more := v.step(v.cursor, direction); more; p, more = v.step(p, direction) {
		if above, _ := v.step(p, -1); v.isChange(p) && !v.isChange(above) {
			v.cursor, v.anchor = p, p
			v.centre(p)
			break
		}
	}
	v.Refresh()
}

// Activate does what suits the cursor's row: it folds, opens a gap, or comments.
func (v *View) Activate() {
	if len(v.files) == 0 {
		return
	}
	switch f, r := v.files[v.cursor.file], v.rowAt(v.cursor); r.kind {
	case headerRow:
		v.fold(f, !f.folded)
		v.reveal(v.cursor)
	case gapRow:
		v.change(func() {
			f.openGap(r.right)
			f.rows = nil
		})
	default:
		v.comment("")
	}
}

// Comment begins one on the selected lines, or else on the cursor's.
func (v *View) Comment() {
	if len(v.files) > 0 {
		v.comment("")
	}
}

// RevealCursor keeps the cursor's row on view from the next frame on, for a View that has just become lower.
func (v *View) RevealCursor() {
	v.owesCursor = len(v.files) > 0
	v.Refresh()
}

func (v *View) comment(typed string) {
	f := v.files[v.cursor.file]
	if r := v.rowAt(v.cursor); r.kind == commentRow && !v.HasSelection() {
		v.hooks.Comment(f, r.comment, typed)
	} else if c, ok := v.commentOn(); ok {
		v.hooks.Comment(f, c, typed)
	}
}

func (v *View) hunkAt(p place) int {
	if r := v.rowAt(p); r.kind == lineRow {
		return r.line().hunk
	}
	return 0
}

// Here returns the cursor's file, its hunk from 1 or else 0, and the nearest line of the new side. The file is nil if there is none.
func (v *View) Here() (f *File, hunk, line int) {
	if len(v.files) == 0 {
		return nil, 0, 0
	}
	for _, r := range v.rowsOf(v.cursor.file)[v.cursor.row:] {
		if r.kind == lineRow {
			line = r.line().new
			break
		}
	}
	return v.files[v.cursor.file], v.hunkAt(v.cursor), max(line, 1)
}

// Revert asks to take back what the cursor is on: a file, a hunk or a comment.
func (v *View) Revert() {
	f, hunk, _ := v.Here()
	switch {
	case f == nil:
	case v.rowAt(v.cursor).kind == commentRow:
		v.hooks.DeleteComment(v.rowAt(v.cursor).comment)
	case hunk > 0 || v.cursor.row == 0:
		v.hooks.Revert(f, hunk)
	}
}

func (v *View) toggleMark() {
	f := v.files[v.cursor.file]
	f.Marked = !f.Marked
	v.fold(f, f.Marked)
	v.reveal(v.cursor)
	v.hooks.Marked(f)
}

// MarkAndGoOn marks the cursor's file as reviewed and goes to the next, or else takes its mark away.
func (v *View) MarkAndGoOn() {
	if len(v.files) == 0 {
		return
	}
	v.bringCursorOnView()
	if v.toggleMark(); v.files[v.cursor.file].Marked {
		v.StepFile(1)
	}
}

// HasSelection reports whether any text is selected.
func (v *View) HasSelection() bool { return v.anchor != v.cursor }

// Selection returns the selected text.
func (v *View) Selection() string { return v.selectedText() }

// ClearSelection leaves the cursor where it is.
func (v *View) ClearSelection() {
	v.anchor = v.cursor
	v.Refresh()
}

// SelectAll selects all lines of the files that are not folded.
func (v *View) SelectAll() {
	if len(v.files) > 0 {
		v.anchor, v.cursor = v.endOf(v.last()), place{}
		v.changed()
	}
}
