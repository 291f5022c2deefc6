package ui

import (
	"time"

	"turnview/session/store"
)

const (
	// watchPeriod is how soon the window notices what other processes have done.
	watchPeriod = 250 * time.Millisecond
	// A store that has not been written to for quietTime is asked only that often, which is how a killed writer is noticed.
	quietTime = 3 * time.Second
)

// watch follows the store. It waits for each update to be shown, so that none pile up.
func (w *window) watch() {
	seen := -1
	var asked time.Time
	for ticks := time.Tick(watchPeriod); w.running.Err() == nil; {
		select {
		case <-ticks:
		case <-w.running.Done():
			return
		}
		if time.Since(asked) < quietTime && time.Since(w.store.Written()) > quietTime && !w.obstructed.Load() {
			continue
		}
		asked = time.Now()
		launches, _ := w.store.TakeLaunches() // the launch reports that nobody answered
		revision, err := w.store.Revision()
		if err == nil && revision == seen && len(launches) == 0 && !w.obstructed.Load() {
			continue
		}
		var list []store.Conversation
		if err == nil {
			list, err = w.store.List()
		}
		if seen = revision; err != nil {
			seen = -1
		}
		open := make(chan []*tab, 1)
		w.post(func() {
			w.useList(list, err)
			for _, request := range launches {
				w.answerLaunch(request)
			}
			open <- w.tabs
		})
		select {
		case tabs := <-open:
			for _, t := range tabs {
				t.conversation.Sync()
			}
		case <-w.running.Done():
		}
	}
}

// reloadList is for our own changes, which should show at once.
func (w *window) reloadList() { w.useList(w.store.List()) }

func (w *window) useList(list []store.Conversation, err error) {
	if w.listProblem = err; err == nil {
		w.stored = list
	}
}

// maintain does at start what is too slow for a command: it looks for damage, and finishes the index.
func (w *window) maintain() {
	select {
	case <-time.After(2 * time.Second): // drawing the conversation comes first
	case <-w.running.Done():
		return
	}
	if err := w.store.Check(w.running); err != nil {
		w.post(func() { w.damage = err })
		return
	}
	_ = w.store.Index(w.running) // it only makes search quicker
}
