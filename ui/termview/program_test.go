package termview

import (
	"bytes"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"turnview/ptyhost/history"
	"turnview/ptyhost/vt"
	"turnview/ui/internal/uitest"
)

// A listener keeps what a real terminal makes of the View's input.
type listener struct {
	terminal *vt.Terminal
	got      []byte
}

func (l *listener) Screen() (vt.State, bool)                          { return l.terminal.State(), true }
func (l *listener) Claims(name fyne.KeyName, _ fyne.KeyModifier) bool { return name == fyne.KeyF }
func (l *listener) Key(key vt.Key, held vt.Modifiers) {
	l.got = append(l.got, l.terminal.Key(key, held)...)
}
func (l *listener) Mouse(event vt.MouseEvent) { l.got = append(l.got, l.terminal.Mouse(event)...) }
func (l *listener) Focus(gained bool)         { l.got = append(l.got, l.terminal.Focus(gained)...) }
func (l *listener) MiddleClick()              { l.got = append(l.got, "primary"...) }

func (l *listener) write(output string) {
	l.terminal.Feed([]byte(output))
	l.terminal.Flush()
}

func (l *listener) want(t *testing.T, want string) {
	t.Helper()
	if string(l.got) != want {
		t.Errorf("the program got %q, want %q", l.got, want)
	}
	l.got = nil
}

func showTerminal(t *testing.T, output string) (*View, *listener) {
	uitest.NewApp(t)
	v, l := show(history.New(1, 1, history.DefaultLimit), 1), &listener{}
	v.SetTerminal(v.history, l)
	v.redraw()
	l.terminal = vt.New(v.history, vt.Options{})
	l.write(output)
	return v, l
}

func TestKeysReachTheProgram(t *testing.T) {
	v, l := showTerminal(t, "\x1b[?1004h")
	v.FocusGained()
	v.TypedKey(&fyne.KeyEvent{Name: fyne.KeyA})
	v.TypedRune('a')
	for _, shortcut := range []fyne.Shortcut{
		&fyne.ShortcutCopy{}, &fyne.ShortcutCopy{Secondary: true}, &fyne.ShortcutUndo{}, &fyne.ShortcutSelectAll{}, &fyne.ShortcutPaste{}, &fyne.ShortcutCut{Secondary: true},
		&desktop.CustomShortcut{KeyName: fyne.KeyF, Modifier: fyne.KeyModifierControl}, &desktop.CustomShortcut{KeyName: fyne.KeySpace, Modifier: fyne.KeyModifierControl},
		&desktop.CustomShortcut{KeyName: fyne.KeyB, Modifier: fyne.KeyModifierAlt}, &desktop.CustomShortcut{KeyName: fyne.KeyComma, Modifier: fyne.KeyModifierAlt | fyne.KeyModifierShift},
	} {
		v.TypedShortcut(shortcut)
	}
	v.KeyDown(&fyne.KeyEvent{Name: desktop.KeyShiftLeft})
	v.TypedKey(&fyne.KeyEvent{Name: fyne.KeyLeft})
	v.FocusLost()
	l.want(t, "\x1b[Ia\x03\x1b[2;5~\x1a\x01\x16\x1b[3;2~\x00\x1bb\x1b<\x1b[1;2D\x1b[O")
}

func TestTheMouseIsTheProgramsUnlessShiftIsHeld(t *testing.T) {
	v, l := showTerminal(t, "some text\x1b[?1002;1006h")
	drag := func(held fyne.KeyModifier) {
		v.MouseDown(&desktop.MouseEvent{PointEvent: v.pointAt(0, 0), Button: desktop.MouseButtonPrimary, Modifier: held})
		v.Dragged(&fyne.DragEvent{PointEvent: v.pointAt(0, 4)})
		v.Dragged(&fyne.DragEvent{PointEvent: v.pointAt(0, 4)})
		v.DragEnd()
	}
	drag(0)
	for range 2 {
		v.Scrolled(&fyne.ScrollEvent{PointEvent: v.pointAt(1, 1), Scrolled: fyne.Delta{DY: -15}})
	}
	l.want(t, "\x1b[<0;1;1M\x1b[<32;5;1M\x1b[<0;5;1m\x1b[<65;2;2M")
	if drag(fyne.KeyModifierShift); v.history.Selection() != "some" {
		t.Errorf("Shift selects %q", v.history.Selection())
	}
	l.write("\x1b[?1002l")
	v.MouseDown(&desktop.MouseEvent{PointEvent: v.pointAt(0, 0), Button: desktop.MouseButtonTertiary})
	l.want(t, "primary")
}

func TestCursorAndFillAreRepainted(t *testing.T) {
	v, l := showTerminal(t, "ab")
	seen := [][]byte{bytes.Clone(v.redraw().Pix)}
	for i, step := range []func(){v.FocusGained, func() { l.write("\b") }, func() { l.write("\x1b[5 q") }, func() { l.write("\x1b[?25l") }, func() { l.write("\x1b[C\x1b[41m\x1b[K") }} {
		step()
		picture := bytes.Clone(v.redraw().Pix)
		if v.glyphs = nil; !bytes.Equal(picture, v.redraw().Pix) {
			t.Errorf("step %d left stale pixels", i)
		}
		for _, earlier := range seen {
			if bytes.Equal(picture, earlier) {
				t.Errorf("step %d looks like an earlier one", i)
			}
		}
		seen = append(seen, picture)
	}
}
