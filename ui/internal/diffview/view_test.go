package diffview

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"

	"turnview/session/client"
	"turnview/ui/internal/uitest"
	"turnview/ui/internal/widgets"
)

const testWidth, testHeight = 900, 400

type noRouter struct{}

func (noRouter) TypedKey(fyne.KeyName) bool       { return false }
func (noRouter) TypedShortcut(fyne.Shortcut) bool { return false }

// newView adds each comment that is begun to the returned list.
func newView(t *testing.T) (*View, *[]client.Comment) {
	uitest.NewApp(t).Settings().SetTheme(widgets.NewTheme("light"))
	nothing, begun := func() {}, new([]client.Comment)
	v := New(Hooks{
		Router: noRouter{}, NeedsDetails: func(*File) {}, DeleteComment: func(client.Comment) {}, Marked: func(*File) {}, Revert: func(*File, int) {},
		Comment: func(_ *File, c client.Comment, _ string) { *begun = append(*begun, c) },
		Open:    nothing, Selected: nothing, Changed: nothing, Resized: nothing,
	})
	v.Resize(fyne.NewSize(testWidth, testHeight))
	return v, begun
}

func changeOf(name, before, after string) *client.ReviewFile {
	f := &client.ReviewFile{}
	f.Path, f.Verb, f.Text = name, "edited", udiff.Unified(name, name, before, after)
	return f
}

func click(v *View, from, to fyne.Position) {
	v.MouseDown(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: from}, Button: desktop.MouseButtonPrimary})
	v.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: to}})
	v.MouseUp(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: to}, Button: desktop.MouseButtonPrimary})
}

func TestDraggingOverNumbersCommentsOnThoseLinesAndOverTextSelects(t *testing.T) {
	v, begun := newView(t)
	v.SetFiles([]*client.ReviewFile{changeOf("a", "one\ntwo\nthree\n", "one\n\tTWO é\r\nthree\n")}, nil)
	v.draw(testWidth, testHeight)
	rows := v.shownRows()
	at := func(x float32, text string) fyne.Position {
		return fyne.NewPos(x, float32(rows[slices.Index(v.Shown(), text)].top+3))
	}
	click(v, at(12, " one"), at(12, "+\tTWO é"))
	if len(*begun) != 1 || (*begun)[0].Place() != "Lines 1–2" || !slices.Equal((*begun)[0].Rows, []string{" one", "-two", "+\tTWO é"}) {
		t.Errorf("begun: %+v", *begun)
	}
	click(v, at(800, "-two"), at(800, " three"))
	if got := v.Selection(); got != "\n\tTWO é\r\nthree" || len(*begun) != 1 {
		t.Errorf("selected %q", got)
	}
}

func TestOnlyTheChangedWordsAreMarked(t *testing.T) {
	text := "if err == nil && code < 500 {"
	var marked []string
	for _, s := range changedWords(text, "if err == nil {") {
		marked = append(marked, strings.TrimSpace(text[s.from:s.to]))
	}
	if diff := cmp.Diff([]string{"&& code < 500"}, marked); diff != "" {
		t.Error(diff)
	}
}

func TestNothingThatThePersonOrTheAgentDoesMovesOrBreaksTheView(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 2))
	text := func() string {
		var lines strings.Builder
		for n := range random.IntN(60) {
			fmt.Fprintln(&lines, n, []string{"", "", "", "changed", strings.Repeat("long 語 ", 30)}[random.IntN(5)])
		}
		return lines.String()
	}
	point := func() fyne.Position { return fyne.NewPos(random.Float32()*testWidth, random.Float32()*testHeight) }
	keys := []fyne.KeyName{fyne.KeyUp, fyne.KeyDown, fyne.KeyLeft, fyne.KeyRight, fyne.KeyHome, fyne.KeyEnd, fyne.KeySpace, fyne.KeyReturn, fyne.KeyDelete}
	v, _ := newView(t)
	var files []*client.ReviewFile
	for range 1500 {
		switch random.IntN(8) {
		case 0:
			files = nil
			for n := range random.IntN(4) {
				files = append(files, changeOf(fmt.Sprint("m", n), text(), text()))
			}
			v.SetFiles(files, nil)
		case 1:
			before := v.Shown()
			v.SetFiles(slices.Insert(slices.Clone(files), 0, changeOf("a", "", text())), nil)
			if after := v.Shown(); len(files) > 0 && after[0] != before[0] {
				t.Fatalf("a new file above has moved the view from %q to %q", before[0], after[0])
			}
			v.SetFiles(files, nil)
		case 2:
			v.ShowBothSides(random.IntN(2) == 0)
		case 3:
			v.Page(random.IntN(2)*2 - 1)
		case 4:
			click(v, point(), point())
			v.Selection()
		default:
			v.TypedKey(&fyne.KeyEvent{Name: keys[random.IntN(len(keys))]})
		}
		v.draw(testWidth, testHeight)
	}
}
