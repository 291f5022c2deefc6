package shell

import (
	"runtime"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ui/internal/widgets"
)

// An Action is a menu item, and what its keys do. One with no label is a separator.
type Action struct {
	label string
	run   func()
	// keys may be empty. The menu shows the first that works.
	keys []Key
	// applies is nil for an action that always does, and checked for one that has no tick.
	applies, checked func() bool
	// inner is the actions of a submenu.
	inner []*Action
	// quits keeps Fyne from adding a Quit of its own, which would not ask.
	quits bool
	item  *fyne.MenuItem
	// shownKey is the one that its menu shows, if any.
	shownKey Key
}

// Act returns an Action that always applies.
func Act(label string, run func(), keys ...Key) *Action {
	return &Action{label: label, run: run, keys: keys}
}

// Separator returns a line between actions.
func Separator() *Action { return &Action{} }

// Submenu returns an item of the menu bar that only leads to other actions.
func Submenu(label string, actions []*Action) *Action { return &Action{label: label, inner: actions} }

// Switch returns an Action that flips a toggle, and has a tick while that is on.
func Switch(label string, toggle *widgets.Toggle) *Action {
	return &Action{label: label, run: toggle.Flip, checked: toggle.On}
}

// When limits an Action to the times at which it applies, and returns it.
func (a *Action) When(applies func() bool) *Action {
	a.applies = applies
	return a
}

// If is When for a pop-up menu, which is made anew each time.
func (a *Action) If(applies bool) *Action { return a.When(func() bool { return applies }) }

// Ticked gives an item of a pop-up menu its tick, and returns it.
func (a *Action) Ticked(ticked bool) *Action { return a.TickedWhen(func() bool { return ticked }) }

// TickedWhen is Ticked for the menu bar, whose actions last.
func (a *Action) TickedWhen(ticked func() bool) *Action {
	a.checked = ticked
	return a
}

func (a *Action) disabled() bool { return a.applies != nil && !a.applies() }
func (a *Action) ticked() bool   { return a.checked != nil && a.checked() }

// A Menu is one of the menu bar's.
type Menu struct {
	Label   string
	Actions []*Action
	// ReservedKeysOnly hides the keys that a terminal's program would get instead.
	ReservedKeysOnly bool
}

// NewMenu joins groups of actions into a Menu.
func NewMenu(label string, groups ...[]*Action) Menu {
	return Menu{Label: label, Actions: slices.Concat(groups...)}
}

// A keymap is a pane's menu bar, and the table through which its keys are routed.
type keymap struct {
	bar     *fyne.MainMenu
	actions []*Action
	byKey   map[Key]*Action
}

const nativeMenus = runtime.GOOS == "darwin"

func (m Menu) shownKey(a *Action) (Key, bool) {
	i := slices.IndexFunc(a.keys, func(k Key) bool { return !m.ReservedKeysOnly || k.Reserved() })
	if i < 0 {
		return Key{}, false
	}
	return a.keys[i], true
}

// labelWithKey adds the key at a tab stop, because Fyne's own menus draw keys too faintly to read.
func (m Menu) labelWithKey(label string, key Key) string {
	width := func(text string) float32 { return fyne.MeasureText(text, theme.TextSize(), fyne.TextStyle{}).Width }
	var widest float32
	for _, other := range m.Actions {
		widest = max(widest, width(other.label+"\t\t|"))
	}
	label += "\t"
	for width(label+"|") < widest-1 {
		label += "\t"
	}
	return label + key.String()
}

func (k *Keys) newItem(a *Action) *fyne.MenuItem {
	if a.label == "" {
		return fyne.NewMenuItemSeparator()
	}
	return &fyne.MenuItem{Label: a.label, IsQuit: a.quits, Action: func() { k.perform(a) }}
}

func (k *Keys) newKeymap(menus []Menu) *keymap {
	all := &keymap{bar: fyne.NewMainMenu(), byKey: map[Key]*Action{}}
	for _, menu := range menus {
		all.bar.Items = append(all.bar.Items, k.addMenu(all, menu))
	}
	return all
}

// addMenu enters a menu's actions in a keymap, and returns the menu as Fyne shows it.
func (k *Keys) addMenu(all *keymap, menu Menu) *fyne.Menu {
	items := fyne.NewMenu(menu.Label)
	for _, a := range menu.Actions {
		if a.inner != nil {
			inner := Menu{Actions: a.inner, ReservedKeysOnly: menu.ReservedKeysOnly}
			items.Items = append(items.Items, &fyne.MenuItem{Label: a.label, ChildMenu: k.addMenu(all, inner)})
			continue
		}
		a.item = k.newItem(a)
		key, shown := menu.shownKey(a)
		a.shownKey = key
		if shown && nativeMenus {
			a.item.Shortcut = key.shortcut()
		} else if shown {
			a.item.Label = menu.labelWithKey(a.label, key)
		}
		for _, key := range a.keys {
			all.byKey[key] = a
			k.listenFor(key.shortcut())
		}
		items.Items = append(items.Items, a.item)
		all.actions = append(all.actions, a)
	}
	return items
}

func (k *Keys) use(keys *keymap) {
	k.current = keys
	k.window.SetMainMenu(keys.bar)
}

// perform does nothing behind a dialog, where Fyne still fires a menu's keys.
func (k *Keys) perform(a *Action) {
	if !k.dialogs.IsOpen() && !a.disabled() {
		a.run()
		k.tasks.Refresh()
	}
}

// Guarded returns a function that runs run as an action is run: not behind a dialog, and with a refresh after it.
func (k *Keys) Guarded(run func()) func() { return func() { k.perform(&Action{run: run}) } }

func (k *Keys) drawMenus() {
	changed := false
	for _, a := range k.current.actions {
		disabled, ticked := a.disabled(), a.ticked()
		changed = changed || disabled != a.item.Disabled || ticked != a.item.Checked
		a.item.Disabled = disabled
		a.item.Checked = ticked
	}
	// Fyne's own menus look at their items when they open, and a refresh would close them.
	if changed && nativeMenus {
		k.current.bar.Refresh()
	}
}

func (k *Keys) popUp(actions []*Action) *fyne.Menu {
	menu := fyne.NewMenu("")
	for _, a := range actions {
		item := k.newItem(a)
		item.Disabled = a.disabled()
		item.Checked = a.ticked()
		menu.Items = append(menu.Items, item)
	}
	return menu
}

// WithKeys returns actions for a pop-up menu, with their keys after their labels.
func WithKeys(actions []*Action) (labelled []*Action) {
	menu := Menu{Actions: actions}
	for _, a := range actions {
		copied := *a
		if key, shown := menu.shownKey(a); shown {
			copied.label = menu.labelWithKey(a.label, key)
		}
		labelled = append(labelled, &copied)
	}
	return labelled
}

// PopUpAt shows actions as a menu, at a position on the canvas.
func (k *Keys) PopUpAt(at fyne.Position, actions []*Action) {
	widget.ShowPopUpMenuAtPosition(k.popUp(actions), k.window.Canvas(), at)
}

// PopUpUnder shows actions as a menu that hangs from a button, or stands on it if there is no room below.
func (k *Keys) PopUpUnder(button fyne.CanvasObject, actions []*Action) {
	menu := widget.NewPopUpMenu(k.popUp(actions), k.window.Canvas())
	at := fyne.CurrentApp().Driver().AbsolutePositionForObject(button)
	if height := menu.MinSize().Height; at.Y+button.Size().Height+height > k.window.Canvas().Size().Height {
		at.Y = max(at.Y-height-2, 0)
	} else {
		at.Y += button.Size().Height
	}
	menu.ShowAtPosition(at)
}
