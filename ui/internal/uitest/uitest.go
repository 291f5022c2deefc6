// Package uitest gives widget tests a UI thread. Fyne's test driver runs posted
// work on the caller's goroutine, where it would race with the test.
package uitest

import (
	"net/url"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"turnview/fixtures/testkit"
)

// An App is Fyne's test app, with the test's goroutine as its UI thread.
type App struct {
	fyne.App
	// Opened lists the addresses given to the browser, and Notified gets each notification's text.
	Opened   []string
	Notified chan string

	tb        testing.TB
	posted    chan func()
	clipboard fyne.Clipboard
}

// NewApp makes an App the current one.
func NewApp(tb testing.TB) *App {
	a := &App{App: test.NewApp(), Notified: make(chan string, 16), tb: tb, posted: make(chan func(), 4096), clipboard: test.NewClipboard()}
	fyne.SetCurrentApp(a)
	return a
}

// Driver implements [fyne.App].
func (a *App) Driver() fyne.Driver { return driver{a.App.Driver(), a.posted} }

// Clipboard implements [fyne.App].
func (a *App) Clipboard() fyne.Clipboard { return a.clipboard }

// OpenURL implements [fyne.App].
func (a *App) OpenURL(address *url.URL) error {
	a.Opened = append(a.Opened, address.String())
	return nil
}

// SendNotification implements [fyne.App].
func (a *App) SendNotification(n *fyne.Notification) { a.Notified <- n.Content }

// Posted returns how much work is waiting for the UI thread.
func (a *App) Posted() int { return len(a.posted) }

// Until runs posted work until ok is true.
func (a *App) Until(what string, ok func() bool) {
	a.tb.Helper()
	testkit.Eventually(a.tb, what, func() bool {
		for len(a.posted) > 0 {
			(<-a.posted)()
		}
		return ok()
	})
}

type driver struct {
	fyne.Driver
	posted chan func()
}

func (d driver) DoFromGoroutine(work func(), wait bool) {
	if wait {
		work()
	} else {
		d.posted <- work
	}
}
