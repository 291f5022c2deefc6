package ui

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
)

func isStored(state conversation.State) bool { return state.Stored }

// menuFor returns the menu of a terminal or a conversation.
func (w *window) menuFor(id string) *fyne.Menu {
	if t := w.terminalOf(id); t != nil {
		return fyne.NewMenu("", w.menuItem("Reset its modes", false, t.ResetModes), w.menuItem("Close terminal", false, func() { w.askToCloseTerminal(t) }))
	}
	return w.conversationMenu(id)
}

func (w *window) conversationMenu(id string) *fyne.Menu {
	menu := fyne.NewMenu("")
	c, stored := w.storedAs(id)
	add := func(label string, applies bool, run func(id string)) {
		item := fyne.NewMenuItem(label, func() { w.perform(act(label, func() { run(id) })) })
		item.Disabled = !applies
		menu.Items = append(menu.Items, item)
	}
	add("Rename…", stored, w.rename)
	if c.Archived {
		add("Unarchive", stored, w.toggleArchived)
	} else {
		add("Archive", stored, w.toggleArchived)
	}
	if plan, err := session.Resume(c.Choices); stored && err == nil && plan.Description.OwnUI {
		add("Open in "+plan.Description.Title+"'s own UI", c.Prompted && c.Last != store.Running, w.openInOwnUI)
	}
	add("Show all its changes", c.Turns > 0, func(id string) {
		if w.goTo(id); w.id == id {
			w.showDiff(0, "")
		}
	})
	add("Export as Markdown…", stored, w.exportMarkdown)
	add("Export as JSON…", stored, w.exportJSON)
	menu.Items = append(menu.Items, fyne.NewMenuItemSeparator())
	add("Delete…", true, w.askToDelete)
	return menu
}

func (w *window) rename(id string) {
	if c, stored := w.storedAs(id); stored {
		w.askForName(id, c.Name, nil)
	}
}

// askForName asks again, with the text as it was, for as long as there is a problem.
func (w *window) askForName(id, text string, problem error) {
	name := newKeyEntry(w, "Name", func(fyne.KeyName, bool) bool { return false })
	name.onPaste = func(text string) { name.insert(firstLine(text)) }
	name.SetText(text)
	note := newCaption()
	note.Wrapping = fyne.TextWrapWord
	if note.set("The agent gets the name too.", colorQuietText); problem != nil {
		note.set("Not renamed: "+problem.Error()+".", theme.ColorNameError)
	}
	w.ask(dialog.NewCustomConfirm("Rename conversation", "Rename", "Cancel", tightColumn(name, note), func(confirmed bool) {
		if !confirmed {
			return
		} else if err := w.store.Rename(id, name.Text); err != nil {
			w.askForName(id, name.Text, err)
			return
		}
		if w.reloadList(); w.tabOf(id) != nil {
			w.tabOf(id).conversation.Renamed(name.Text)
		}
	}, w))
	w.Canvas().Focus(name)
	name.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (w *window) toggleArchived(id string) {
	c, stored := w.storedAs(id)
	if !stored {
		return
	}
	err := w.store.SetArchived(id, !c.Archived)
	if w.reloadList(); err == nil && id == w.id && !c.Archived {
		err = w.openAnother()
	}
	w.complain("The conversation was not changed", err)
}

func (w *window) askToDelete(id string) {
	c, stored := w.storedAs(id)
	text := "“" + store.Shorten(cmp.Or(c.Name, unnamed), 60) + "”, with its " + plural(c.Turns, "turn") + " and any unsent prompt, goes for good. " +
		"Your project's files, and any session that it was imported from, stay."
	if !stored {
		text = "This trial conversation goes for good."
	}
	if t := w.tabOf(id); t != nil && t.conversation.State().InTurn() {
		text += " The running turn is cancelled."
	}
	question := dialog.NewCustomConfirm("Delete this conversation?", "Delete", "Keep it", wrapped(text), func(confirmed bool) {
		if confirmed {
			w.delete(id)
		}
	}, w)
	question.SetConfirmImportance(widget.DangerImportance)
	w.ask(question)
}

// delete leaves the conversation first, since our own child would hold it.
func (w *window) delete(id string) {
	t := w.tabOf(id)
	if id == w.remembered(blankConversation) {
		w.keepInMind(blankConversation, "")
	}
	if t == w.tab {
		if err := w.openAnother(); err != nil {
			w.complain("The conversation was not deleted", err)
			return
		}
	}
	if t != nil {
		w.closeTab(t)
	}
	w.background.Go(func() {
		if t != nil {
			if t.conversation.Close(); !t.conversation.Stored() {
				return
			}
		}
		err := w.store.Delete(context.WithoutCancel(w.running), id)
		w.post(func() {
			w.reloadList()
			if err == nil && id == w.id { // it was opened again meanwhile
				err = w.openAnother()
			}
			w.complain("The conversation was not deleted", err)
		})
	})
}
