package shell

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Focus says which widget gets the keys.
type Focus struct {
	canvas fyne.Canvas
	pane   func() Pane
}

// Set gives a widget the focus.
func (f *Focus) Set(target fyne.Focusable) { f.canvas.Focus(target) }

// Clear leaves nothing focused, so that keys go to the window.
func (f *Focus) Clear() { f.canvas.Unfocus() }

// Is reports whether a widget has the focus.
func (f *Focus) Is(target fyne.Focusable) bool { return f.canvas.Focused() == target }

// IsLost reports whether nothing has the focus, and no menu or dialog is open.
func (f *Focus) IsLost() bool { return f.canvas.Focused() == nil && f.canvas.Overlays().Top() == nil }

// GoHome gives the focus to the pane on view.
func (f *Focus) GoHome() { f.Set(f.pane().Home()) }

// ResumeTyping gives the focus to where typing goes, and returns that.
func (f *Focus) ResumeTyping() fyne.Focusable {
	target := f.pane().TypingTarget()
	f.Set(target)
	return target
}

// ResumeTypingAfterClick is ResumeTyping for a click's handler, after which Fyne itself moves the focus.
func (f *Focus) ResumeTypingAfterClick() {
	time.AfterFunc(0, func() { fyne.Do(func() { f.ResumeTyping() }) })
}

// AndGoHome runs the action of a widget that has been clicked, and then hands the focus back to the pane.
func (s Services) AndGoHome(action func()) {
	action()
	if !s.Dialogs.IsOpen() {
		s.Focus.GoHome()
	}
	s.Tasks.Refresh()
}

// Button returns a button whose action is run by AndGoHome.
func (s Services) Button(text string, icon fyne.Resource, action func()) *widget.Button {
	return widget.NewButtonWithIcon(text, icon, func() { s.AndGoHome(action) })
}

// Copy puts text on the clipboard, unless it is empty.
func Copy(text string) {
	if text != "" {
		fyne.CurrentApp().Clipboard().SetContent(text)
	}
}

// remarkTime is how long a remark stays.
const remarkTime = 4 * time.Second

// Remarks holds the passing remark that takes the place of the status line's text.
type Remarks struct {
	tasks *Tasks
	text  string
	until time.Time
}

// Say shows a remark for a few seconds.
func (r *Remarks) Say(text string) {
	r.text = text
	r.until = time.Now().Add(remarkTime)
	time.AfterFunc(remarkTime, r.tasks.DrawSoon)
}

// Current returns the remark, or "" if there is none.
func (r *Remarks) Current() string {
	if time.Now().Before(r.until) {
		return r.text
	}
	return ""
}
