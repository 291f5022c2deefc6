package panetest

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/termview"
)

// textOf reports whether a widget is one that shows a text of its own. What an entry holds is not counted.
func textOf(object fyne.CanvasObject) (text string, isLeaf bool) {
	switch o := object.(type) {
	case *widget.Label:
		return o.Text, true
	case *widgets.Button:
		return o.Text, true
	case *widget.Select:
		return o.Selected, true
	case *widget.RichText:
		return o.String(), true
	case *widgets.Caption:
		return o.String(), true
	case *widgets.Line:
		return o.String(), true
	case *widgets.Entry, *termview.View:
		return "", true
	default:
		return "", false
	}
}

func visibleIn(object fyne.CanvasObject) []fyne.CanvasObject {
	if object == nil || !object.Visible() {
		return nil
	}
	all := []fyne.CanvasObject{object}
	if _, isLeaf := textOf(object); isLeaf {
		return all
	}
	var children []fyne.CanvasObject
	switch o := object.(type) {
	case *fyne.Container:
		children = o.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(o).Objects()
	}
	for _, child := range children {
		all = append(all, visibleIn(child)...)
	}
	return all
}

// All returns the objects of a type that are on view, those of a dialog first.
func All[T any](p Person) (found []T) {
	for _, object := range slices.Concat(visibleIn(p.Canvas().Overlays().Top()), visibleIn(p.Canvas().Content())) {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func await[T any](p Person, what string, fits func(T) bool) (found T) {
	p.T.Helper()
	p.Until(what, func() bool {
		all := All[T](p)
		i := slices.IndexFunc(all, fits)
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	return found
}

// hasStart reports whether a label is a text, perhaps with more words or a key after it.
func hasStart(label, start string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(label), start)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], " \t.,"))
}

// Text returns every text on view, one to a line, apart from the history and the entries.
func (p Person) Text() string {
	var lines []string
	for _, object := range All[fyne.CanvasObject](p) {
		if text, _ := textOf(object); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// Shows reports whether a text is on view now.
func (p Person) Shows(text string) bool { return strings.Contains(p.Text(), text) }

// Sees waits until a text is on view.
func (p Person) Sees(text string) {
	p.T.Helper()
	p.Until(text, func() bool { return p.Shows(text) })
}

// SeesNo waits until a text is not on view.
func (p Person) SeesNo(text string) {
	p.T.Helper()
	p.Until(text+" to go", func() bool { return !p.Shows(text) })
}

// Answers waits for a dialog that has a text, and presses a key in it.
func (p Person) Answers(text string, key shell.Key) {
	p.T.Helper()
	p.Until("a dialog with "+text, func() bool { return p.Shell.Dialogs.IsOpen() && p.Shows(text) })
	p.Shell.Keys.Press(key)
}

// Taps waits for an enabled button, and clicks it. An exact label is preferred to one that only starts so.
func (p Person) Taps(label string) {
	p.T.Helper()
	p.Until(label+" to be on offer", func() bool { return p.TapsNow(label) })
}

// TapsNow is Taps with no waiting, and reports whether the button was there.
func (p Person) TapsNow(label string) bool {
	target := p.tappable(func(text string) bool { return text == label })
	if target == nil {
		target = p.tappable(func(text string) bool { return hasStart(text, label) })
	}
	if target != nil {
		test.Tap(target)
	}
	return target != nil
}

// CanTap reports whether an enabled button whose label starts so is on view now.
func (p Person) CanTap(label string) bool {
	return p.tappable(func(text string) bool { return hasStart(text, label) }) != nil
}

func (p Person) tappable(fits func(label string) bool) fyne.Tappable {
	type control interface {
		fyne.CanvasObject
		fyne.Tappable
		fyne.Disableable
	}
	for _, c := range All[control](p) {
		if text, _ := textOf(c); fits(text) && !c.Disabled() {
			return c
		}
	}
	return nil
}

// MenuItem returns one of the menu bar's, or of its submenus'.
func (p Person) MenuItem(label string) *fyne.MenuItem {
	p.T.Helper()
	menus := slices.Clone(p.Shell.Window.MainMenu().Items)
	for i := 0; i < len(menus); i++ {
		for _, item := range menus[i].Items {
			if name, _, _ := strings.Cut(item.Label, "\t"); name == label {
				return item
			}
			if item.ChildMenu != nil {
				menus = append(menus, item.ChildMenu)
			}
		}
	}
	p.T.Fatalf("no menu has %q", label)
	return nil
}

// Picks waits until an item of the menu bar is enabled, and picks it.
func (p Person) Picks(label string) {
	p.T.Helper()
	p.Until(label+" to be on offer", func() bool { return !p.MenuItem(label).Disabled })
	p.MenuItem(label).Action()
}

// PicksFromPopUp waits for a pop-up menu, and clicks an item, which may have a description after its label.
func (p Person) PicksFromPopUp(label string) {
	p.T.Helper()
	await(p, "a menu", func(*widget.PopUpMenu) bool { return true })
	for _, menu := range All[*widget.PopUpMenu](p) {
		for _, item := range menu.Items {
			// Fyne does not export an item's type, but its label is the first text that it draws.
			if text := firstTextIn(item); text == label || strings.HasPrefix(text, label+": ") {
				test.Tap(item.(fyne.Tappable))
				return
			}
		}
	}
	p.T.Fatalf("no pop-up menu has %q", label)
}

func firstTextIn(object fyne.CanvasObject) string {
	for _, part := range visibleIn(object) {
		if text, ok := part.(*canvas.Text); ok {
			return text.Text
		}
	}
	return ""
}
