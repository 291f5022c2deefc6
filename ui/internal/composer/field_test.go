package composer

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"pgregory.net/rapid"

	"turnview/ui/internal/draft"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

func init() { _ = flag.Set("rapid.seed", "20261229") }

var (
	bare, shift, ctrl, ctrlShift = shell.Bare, shell.Shift, shell.Ctrl, shell.CtrlShift

	tab, undo, redo = bare(fyne.KeyTab), ctrl(fyne.KeyZ), ctrlShift(fyne.KeyZ)
	longPaste       = strings.Repeat("a long paste\n", 400)
)

// marked shows the selection in brackets, and a chip as a hash.
func marked(f *Field) string {
	from, to := f.selection()
	text := f.doc.Typed
	return strings.ReplaceAll(text[:from]+"["+text[from:to]+"]"+text[to:], draft.Mark, "#")
}

func TestKeysMoveSelectAndErase(t *testing.T) {
	p, e := open(t, &model{doc: draft.Typing("one two.go\nsay e\u0301👩‍💻")})
	for i, step := range []struct {
		key  shell.Key
		want string
	}{
		{shift(fyne.KeyLeft), "one two.go\nsay e\u0301[👩‍💻]"},
		{bare(fyne.KeyLeft), "one two.go\nsay e\u0301[]👩‍💻"},
		{bare(fyne.KeyBackspace), "one two.go\nsay []👩‍💻"},
		{bare(fyne.KeyDelete), "one two.go\nsay []"},
		{shift(fyne.KeyHome), "one two.go\n[say ]"},
		{bare(fyne.KeyUp), "[]one two.go\nsay "},
		{ctrl(fyne.KeyRight), "one[] two.go\nsay "},
		{ctrlShift(fyne.KeyRight), "one[ two].go\nsay "},
		{ctrl(fyne.KeyX), "one[].go\nsay "},
		{bare(fyne.KeyEnd), "one.go[]\nsay "},
		{ctrl(fyne.KeyV), "one.go two[]\nsay "},
		{bare(fyne.KeyDown), "one.go two\nsay []"},
		{bare(fyne.KeyUp), "one.go two[]\nsay "},
		{ctrl(fyne.KeyBackspace), "one.go []\nsay "},
		{undo, "one.go two[]\nsay "},
		{redo, "one.go []\nsay "},
		{ctrlShift(fyne.KeyEnd), "one.go [\nsay ]"},
		{ctrl(fyne.KeyHome), "[]one.go \nsay "},
		{ctrl(fyne.KeyDelete), "[].go \nsay "},
		{ctrl(fyne.KeyEnd), ".go \nsay []"},
	} {
		if p.Presses(step.key); marked(e.Field) != step.want {
			t.Fatalf("step %d, %v, gives %q", i, step.key, marked(e.Field))
		}
	}
}

func TestTheKeysOfMacOS(t *testing.T) {
	_, e := open(t, &model{doc: draft.Typing("one\ntwo three four")})
	command := func(name fyne.KeyName) shell.Key { return shell.Key{Name: name, Modifier: fyne.KeyModifierSuper} }
	for _, key := range []shell.Key{shell.Alt(fyne.KeyLeft), shell.Control(fyne.KeyK), shell.Alt(fyne.KeyLeft), command(fyne.KeyBackspace), command(fyne.KeyUp), shell.Control(fyne.KeyE)} {
		e.Field.edit(keymapFor("darwin"), key)
	}
	if got := marked(e.Field); got != "one[]\nthree " {
		t.Errorf("the field has %q", got)
	}
}

// pointAt returns a point just after an offset.
func pointAt(f *Field, offset int) fyne.Position {
	for i, r := range f.rows {
		if offset < r.after || r.after < 0 {
			return fyne.NewPos(sideMargin+r.xOf(offset)+1, float32(f.rowTop(i))+5)
		}
	}
	return fyne.Position{}
}

func click(f *Field, offset, times int) {
	f.pointer = pointer{}
	event := &desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: pointAt(f, offset)}, Button: desktop.MouseButtonPrimary}
	for range times {
		f.MouseDown(event)
		f.MouseUp(event)
		f.Tapped(&event.PointEvent)
	}
}

func TestTheMouseSelects(t *testing.T) {
	_, e := open(t, &model{doc: draft.Typing("one two three\nfour")})
	f := e.Field
	for times, want := range []string{1: "one t[]wo three\nfour", 2: "one [two] three\nfour", 3: "[one two three]\nfour"}[1:] {
		if click(f, 5, times+1); marked(f) != want {
			t.Errorf("%d clicks give %q", times+1, marked(f))
		}
	}
	click(f, 9, 2)
	if f.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: pointAt(f, 5)}}); marked(f) != "one [two three]\nfour" {
		t.Errorf("a drag by words gives %q", marked(f))
	}
}

func TestAPasteStaysInItsPlaceOpensAndComesBack(t *testing.T) {
	p, e := open(t, &model{})
	p.Types("Old: ")
	p.Pastes(longPaste)
	p.Types(" New: x")
	whole := "Old: " + longPaste + " New: x"
	click(e.Field, 5, 1)
	p.Answers("Pasted, 400 lines", panetest.Enter)
	p.HasPrompt(whole)
	click(e.Field, 5, 1)
	p.Taps("Remove")
	p.HasPrompt("Old:  New: x")
	p.Presses(undo)
	p.HasPrompt(whole)

	p.Presses(ctrl(fyne.KeyA))
	p.Presses(ctrl(fyne.KeyX))
	p.WantsClipboard(whole)
	p.Presses(ctrl(fyne.KeyV))
	if got := marked(e.Field); got != "Old: # New: x[]" {
		t.Errorf("a cut and a paste give %.40q", got)
	}
	p.Presses(ctrl(fyne.KeyA))
	if p.Presses(ctrlShift(fyne.KeyV)); e.Field.doc.Typed != whole {
		t.Errorf("a plain paste gives %.40q", e.Field.doc.Typed)
	}
}

func TestACompositionIsNoPartOfThePrompt(t *testing.T) {
	m := &model{doc: draft.Typing("ab")}
	p, e := open(t, m)
	p.Presses(bare(fyne.KeyLeft))
	before, _ := e.Field.Caret()
	e.Field.Compose("ni hao", 6)
	shown, _ := e.Field.shown()
	if after, _ := e.Field.Caret(); shown.Typed != "ani haob" || m.doc.Typed != "ab" || after.X <= before.X {
		t.Errorf("%q is shown for %q, and the caret has gone from %v to %v", shown.Typed, m.doc.Typed, before, after)
	}
}

func TestAnyEditingKeepsTheCaretOnViewAndCanBeUndone(t *testing.T) {
	p, e := open(t, &model{})
	e.config.OnEnter = func() {}
	texts := []string{"word ", "\n", "שלום עולם ", "語", "e\u0301", "\u0301", "\t", "\x01", "      ", draft.Mark, longPaste, strings.Repeat("wide ", 700), strings.Repeat("語", 1300)}
	var keys []shell.Key
	for _, name := range []fyne.KeyName{fyne.KeyLeft, fyne.KeyRight, fyne.KeyUp, fyne.KeyDown, fyne.KeyHome, fyne.KeyEnd, fyne.KeyBackspace, fyne.KeyDelete} {
		keys = append(keys, bare(name), shift(name), ctrl(name), ctrlShift(name))
	}
	rapid.Check(t, func(t *rapid.T) {
		m, f := &model{}, e.Field
		e.SetModel(m)
		f.Resize(fyne.NewSize(float32(rapid.IntRange(60, 900).Draw(t, "width")), 240))
		for range rapid.IntRange(1, 25).Draw(t, "steps") {
			switch rapid.IntRange(0, 3).Draw(t, "kind") {
			case 0:
				p.Pastes(rapid.SampledFrom(texts).Draw(t, "text"))
			case 1:
				f.pointer.clicks = rapid.IntRange(1, 3).Draw(t, "clicks")
				f.choose(f.unitAt(fyne.NewPos(rapid.Float32Range(-9, 999).Draw(t, "x"), rapid.Float32Range(-9, 299).Draw(t, "y"))))
				e.edited()
			default:
				p.Presses(rapid.SampledFrom(keys).Draw(t, "key"))
			}
			isWhole := utf8.ValidString(f.selected().Typed) && utf8.ValidString(f.doc.Typed) && strings.Count(f.doc.Typed, draft.Mark) == len(f.doc.Chips)
			if !isWhole || f.caretArea().Empty() || !m.doc.Equal(f.doc) {
				t.Fatalf("the caret is at %v in %.300q", f.caretArea(), marked(f))
			}
		}
		f.draw(int(f.Size().Width), 240)
		last, steps := f.doc, len(f.earlier)
		for range steps {
			p.Presses(undo)
		}
		first := m.doc
		for range steps {
			p.Presses(redo)
		}
		if first.Typed != "" || !m.doc.Equal(last) {
			t.Fatalf("undo leaves %.50q, and redo gives %.50q", first.Typed, m.doc.Typed)
		}
	})
}
