package reader

import (
	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

// takeKey adds the keys that an entry would need for its cursor.
func (r *Reader) takeKey(event *fyne.KeyEvent) {
	keys := r.services.Keys
	switch event.Name {
	case fyne.KeyUp:
		keys.Guarded(func() { r.scroll(-1) })()
	case fyne.KeyDown:
		keys.Guarded(func() { r.scroll(1) })()
	case fyne.KeyHome, fyne.KeyEnd:
		keys.Press(shell.Ctrl(event.Name))
	case fyne.KeyBackspace:
		if form := r.config.Form; form != nil {
			r.services.Focus.Set(form)
			form.TypedKey(event)
		}
	default:
		keys.TypedKey(event.Name)
	}
}

func (r *Reader) takeShortcut(shortcut fyne.Shortcut) {
	_, selectsAll := shortcut.(*fyne.ShortcutSelectAll)
	key, isKey := shortcut.(fyne.KeyboardShortcut)
	pastes := isKey && key.Key() == fyne.KeyV && key.Mod()&fyne.KeyModifierShortcutDefault != 0
	switch form := r.config.Form; {
	case selectsAll:
		r.services.Keys.Press(shell.CtrlShift(fyne.KeyA))
	case pastes && form != nil:
		r.services.Focus.Set(form)
		form.TypedShortcut(shortcut)
	default:
		r.services.Keys.TypedShortcut(shortcut)
	}
}

func (r *Reader) scroll(rows int) {
	r.history.Scroll(rows)
	r.source.Scrolled()
}

// page keeps one row of the page before, to read on from.
func (r *Reader) page(direction int) {
	_, rows := r.history.Size()
	r.scroll(direction * max(rows-1, 1))
}

// StepPrompt scrolls to the next Block with the role of a prompt, or for a negative direction to the one before.
func (r *Reader) StepPrompt(direction int) {
	r.history.ScrollToPrompt(direction)
	r.source.Scrolled()
}

// LastSpot returns the start of the last row on view.
func (r *Reader) LastSpot() history.Spot {
	return r.history.LastSpot()
}

// HasSelection reports whether any text is selected.
func (r *Reader) HasSelection() bool { return r.history.HasSelection() }

// CopySelection copies the selected text.
func (r *Reader) CopySelection() { shell.Copy(r.history.Selection()) }

// SelectAll selects the whole History, and the rest as that loads.
func (r *Reader) SelectAll() {
	r.source.LoadAll()
	r.selectsAll = r.source.Extent().Loading
	r.history.SelectAll()
}

// Escape closes the find bar, or else clears the selection. It reports whether there was either.
func (r *Reader) Escape() (didSomething bool) {
	if r.find.Visible() {
		r.find.close()
		return true
	}
	selected := r.HasSelection()
	r.history.ClearSelection()
	return selected
}

// FindSelectionAction returns the action that finds the selected text.
func (r *Reader) FindSelectionAction(keys ...shell.Key) *shell.Action {
	return shell.Act("Find selection", func() {
		if line := words.FirstLine(r.history.Selection()); line != "" {
			r.history.ClearSelection() // it would cover the match
			r.find.OpenWith(line)
		}
	}, keys...).When(r.HasSelection)
}

// FindMenu returns the menu of the find bar. A terminal has Ctrl+Shift+F for its own find, and other panes for the search of all conversations.
func (r *Reader) FindMenu(common shell.Common, inTerminal bool) shell.Menu {
	findKeys, searchKeys := []shell.Key{shell.Ctrl(fyne.KeyF)}, []shell.Key{shell.CtrlShift(fyne.KeyF)}
	if inTerminal {
		findKeys, searchKeys = append(findKeys, searchKeys...), nil
	}
	return shell.NewMenu("Find", []*shell.Action{
		shell.Act("Find…", r.find.Open, findKeys...),
		r.FindSelectionAction(shell.Ctrl(fyne.KeyE), shell.CtrlShift(fyne.KeyE)),
		shell.Act("Next match", func() { r.find.step(1) }, shell.Ctrl(fyne.KeyG)),
		shell.Act("Previous match", func() { r.find.step(-1) }, shell.CtrlShift(fyne.KeyG)),
		shell.Act("Search all conversations…", common.SearchAll, searchKeys...),
		shell.Separator(),
	}, r.find.Switches())
}

// PageActions returns those that scroll. The last has the label end.
func (r *Reader) PageActions(end string) []*shell.Action {
	return []*shell.Action{
		shell.Act("Page up", func() { r.page(-1) }, shell.Bare(fyne.KeyPageUp), shell.Shift(fyne.KeyPageUp)),
		shell.Act("Page down", func() { r.page(1) }, shell.Bare(fyne.KeyPageDown), shell.Shift(fyne.KeyPageDown)),
		shell.Act("Start", func() { r.source.GoToStart() }, shell.Ctrl(fyne.KeyHome), shell.CtrlShift(fyne.KeyHome)),
		shell.Act(end, func() { r.source.GoToEnd() }, shell.Ctrl(fyne.KeyEnd), shell.CtrlShift(fyne.KeyEnd)),
	}
}

func (r *Reader) contextMenu(spot history.Spot) []*shell.Action {
	actions := []*shell.Action{shell.Act("Copy", r.CopySelection).When(r.HasSelection)}
	if spot.Code {
		actions = append(actions, shell.Act("Copy code", func() { shell.Copy(spot.CodeText()) }))
	}
	if spot.Table {
		markdown, cells := spot.TableText()
		actions = append(actions,
			shell.Act("Copy table as Markdown", func() { shell.Copy(markdown) }),
			shell.Act("Copy table for a spreadsheet", func() { shell.Copy(spreadsheetRows(cells)) }))
	}
	if isAddress(spot.Link) {
		actions = append(actions, shell.Act("Copy link", func() { shell.Copy(spot.Link) }))
	} else if spot.Link != "" {
		actions = append(actions, shell.Act("Open in editor", func() { r.links.OpenFile(spot.Link) }))
	}
	return append(actions, r.config.Menu(spot)...)
}
