package ui

import (
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/termtab"
)

// A dock is the terminals under the conversations. Each has the id of its own conversation, and runs on while it is hidden.
type dock struct {
	*termtab.Pane
	shell *shell.Shell
	// wanted has the ids of the conversations whose terminals are to be on view with them.
	wanted map[string]bool
	// folders has the folder that each was started for.
	folders map[string]string
}

func (w *window) newDock() *dock {
	d := &dock{shell: w.Shell, wanted: map[string]bool{}, folders: map[string]string{}}
	d.Pane = termtab.New(w.Services, termtab.Links{
		Show: func() {}, // follow does that
		Leave: func() {
			delete(d.wanted, d.ShownID())
			w.ShowDock(false)
		},
		Quote:      w.quote,
		Hide:       w.toggleDock,
		GoToPrompt: func() { w.Focus.Set(w.chat.Home()) },
	})
	return d
}

// follow shows the terminal of the conversation on view if that is wanted, and starts it if need be.
// One that was started for another folder goes on among the tabs.
func (d *dock) follow(current *conversation.Conversation, onView bool, tabs *termtab.Pane) {
	d.UpdateAll(d.shell.DockIsShown())
	id, state := current.ID(), current.State()
	folderIsKnown := state.Folder != "" || !state.Stored
	shown := onView && d.wanted[id] && folderIsKnown
	if shown && d.folders[id] != state.Folder {
		d.folders[id] = state.Folder
		d.HandOver(id, tabs)
	}
	if shown && !d.Select(id) {
		d.Open(termtab.Launch{ID: id, Folder: state.Folder, CloseOnSuccess: true})
	}
	d.shell.ShowDock(shown)
}

func (w *window) toggleDock() {
	id := w.conversations.Current().ID()
	wanted := id != "" && !w.dock.wanted[id]
	if w.dock.HasEnded(id) {
		w.dock.Close(id)
	}
	w.dock.wanted[id] = wanted
	w.Tasks.Refresh()
	if w.DockIsShown() {
		w.Focus.Set(w.dock.Home())
	}
	w.rememberLayout()
}

// quote takes a terminal's selection to the conversation's prompt.
func (w *window) quote(text string) {
	w.Show(w.chat)
	w.chat.Quote(text)
}
