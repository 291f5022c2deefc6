package ui

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// runningTurns returns the ids of the conversations whose turns would go on without the window.
func (w *window) runningTurns() (ids []string) {
	for _, c := range w.conversations.All() {
		state := c.State()
		row, _ := w.sidebar.Stored(c.ID())
		isAnothersTurn := row.Holder != "" && !client.InRunner(row)
		if state.Stored && state.InTurn() && !isAnothersTurn {
			ids = append(ids, c.ID())
		}
	}
	for _, row := range w.sidebar.List() {
		if row.Last == client.Running && client.InRunner(row) && w.conversations.Find(row.ID) == nil {
			ids = append(ids, row.ID)
		}
	}
	return ids
}

// losesSomething reports whether a trial, or a draft that could not be stored, would go with the window.
func (w *window) losesSomething() bool {
	for _, c := range w.conversations.All() {
		state := c.State()
		if state.Unsaved != nil && !c.Draft().IsBlank() || !state.Stored && (state.HasTurns || state.InTurn()) {
			return true
		}
	}
	return false
}

// askToClose asks first if anything is running, or would be lost.
func (w *window) askToClose() {
	turns, programs, loses := w.runningTurns(), w.terminals.Running()+w.dock.Running(), w.losesSomething()
	var title string
	var warnings []string
	if programs > 0 {
		title = "Close while a program is running?"
		warnings = append(warnings, "Closing ends what is running in "+words.Plural(programs, "terminal")+".")
	}
	if loses {
		title = "Close, and lose what is not saved?"
		warnings = slices.Insert(warnings, 0, "A trial conversation, or a prompt that could not be saved, goes with the window.")
	}
	switch {
	case len(turns) > 0:
		w.askAboutTurns(turns, warnings)
	case len(warnings) > 0:
		w.Dialogs.Confirm(shell.Confirmation{Title: title, Yes: "Close Turnview", No: "Keep it open", Text: strings.Join(warnings, " "), Then: w.close})
	default:
		w.close()
	}
}

func (w *window) askAboutTurns(ids, warnings []string) {
	title := "Close while a turn is running?"
	if len(ids) > 1 {
		title = fmt.Sprintf("Close while %d turns are running?", len(ids))
	}
	const text = "Turns can go on without the window, and are there when you come back. A question waits until you answer it. " +
		"If you cancel them, what has come so far is kept."
	w.Dialogs.Offer(title, widgets.Paragraph(strings.Join(append([]string{text}, warnings...), "\n\n")),
		shell.Labelled{Label: "Stay here"},
		shell.Labelled{Label: "Cancel them", Run: func() {
			w.stopTurns(ids)
			w.close()
		}},
		shell.Labelled{Label: "Keep running", Run: w.close})
}

// stopTurns starts tasks that closing the window waits for.
func (w *window) stopTurns(ids []string) {
	for _, id := range ids {
		if c := w.conversations.Find(id); c != nil {
			c.End()
			continue
		}
		w.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
			if err := c.Stop(context.WithoutCancel(ctx), id); err != nil {
				log.Printf("conversation %q was not stopped: %q", id, err)
			}
			return nil
		})
	}
}

func (w *window) close() {
	size := w.Window.Canvas().Size()
	w.remember(lastSize, fmt.Sprint(size.Width, size.Height))
	w.Window.Close()
}

// shutDown returns when everything has been stored, and every child has gone.
func (w *window) shutDown() {
	if w.Tasks.Closed() {
		return
	}
	w.rememberCurrent()
	w.rememberLayout()
	w.terminals.CloseAll()
	w.dock.CloseAll()
	w.Tasks.Stop()
	w.conversations.CloseAll()
	w.Tasks.Wait()
}
