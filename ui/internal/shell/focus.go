package shell

import (
	"time"

	"turnview/ui/internal/ime"
	"turnview/ui/internal/widgets"
	"turnview/ui/termview"

	"fyne.io/fyne/v2"
)

// Focus says which widget gets the keys.
type Focus struct {
	canvas fyne.Canvas
	shell  *Shell
	// composing is the widget that shows an input method's composition, if any does.
	composing ime.Target
}

// IsInDock reports whether one of the dock's widgets has the focus. After a click elsewhere none has, so that no prompt is typed into a shell.
func (f *Focus) IsInDock() bool {
	return f.shell.DockIsShown() && f.shell.dock.Owns(f.canvas.Focused())
}

// IsInSide is IsInDock for the side pane.
func (f *Focus) IsInSide() bool {
	return f.shell.SideIsShown() && f.shell.side.Owns(f.canvas.Focused())
}

func (f *Focus) pane() Pane {
	if f.IsInDock() {
		return f.shell.dock
	}
	return f.shell.pane
}

// Set gives a widget the focus.
func (f *Focus) Set(target fyne.Focusable) { f.canvas.Focus(target) }

// Clear leaves nothing focused, so that keys go to the window.
func (f *Focus) Clear() { f.canvas.Unfocus() }

// Is reports whether a widget has the focus.
func (f *Focus) Is(target fyne.Focusable) bool { return f.canvas.Focused() == target }

// IsLost reports whether nothing has the focus, and no menu or dialog is open.
func (f *Focus) IsLost() bool { return f.canvas.Focused() == nil && f.canvas.Overlays().Top() == nil }

// GoHome gives the focus to the pane on view, or to the dock or the side pane if that has it already.
func (f *Focus) GoHome() {
	if f.IsInSide() {
		f.Set(f.shell.side.Home())
	} else {
		f.Set(f.pane().Home())
	}
}

// leave clears the focus, and returns what brings it back to the part that has it now.
func (f *Focus) leave() (comeBack func()) {
	wasInDock, wasInSide := f.IsInDock(), f.IsInSide()
	f.Clear()
	return func() {
		switch s := f.shell; {
		case wasInDock && s.DockIsShown():
			f.Set(s.dock.Home())
		case wasInSide && s.SideIsShown():
			f.Set(s.side.Home())
		default:
			f.GoHome()
		}
	}
}

// textTarget returns the widget with the focus if that takes text, or else where typing would go. It may be nil.
func (f *Focus) textTarget() ime.Target {
	candidates := []fyne.Focusable{f.canvas.Focused()}
	if f.canvas.Overlays().Top() == nil && !f.IsInSide() {
		candidates = append(candidates, f.pane().TypingTarget())
	}
	for _, candidate := range candidates {
		if target, ok := candidate.(ime.Target); ok {
			if _, height := target.Caret(); height > 0 {
				return target
			}
		}
	}
	return nil
}

// Compose implements [platform.Typing].
func (f *Focus) Compose(text string, caret int) {
	var target ime.Target
	if text != "" {
		target = f.textTarget()
	}
	if f.composing != nil && f.composing != target {
		f.composing.Compose("", 0)
	}
	f.composing = target
	if target != nil {
		f.Set(target)
		target.Compose(text, caret)
	}
}

// IgnoresRepeat implements [platform.Typing]. A held key must not answer the dialog that it has opened, nor count as two Escapes.
func (f *Focus) IgnoresRepeat(name fyne.KeyName) bool {
	_, inTerminal := f.textTarget().(*termview.View)
	return f.shell.Dialogs.IsOpen() || name == fyne.KeyEscape && !inTerminal
}

// Caret implements [platform.Typing].
func (f *Focus) Caret() (top fyne.Position, height float32) {
	target := f.textTarget()
	if target == nil {
		return top, 0
	}
	top, height = target.Caret()
	return top.Add(fyne.CurrentApp().Driver().AbsolutePositionForObject(target)), height
}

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

// SetAfterClick is Set for what may be a click's handler.
func (f *Focus) SetAfterClick(target fyne.Focusable) {
	f.Set(target)
	f.shell.Tasks.Later(func() {
		if f.IsLost() {
			f.Set(target)
		}
	})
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
func (s Services) Button(text string, icon fyne.Resource, action func()) *widgets.Button {
	return widgets.NewButton(text, icon, func() { s.AndGoHome(action) })
}

// Copy puts text on the clipboard, unless it is empty.
func Copy(text string) {
	if text != "" {
		fyne.CurrentApp().Clipboard().SetContent(text)
	}
}

// remarkTime is how long a remark stays.
const remarkTime = 4 * time.Second

// Remarks holds the passing remark that follows the status line's text.
type Remarks struct {
	tasks *Tasks
	text  string
	until time.Time
}

// Say shows a remark for a few seconds.
func (r *Remarks) Say(text string) { r.SayFor(text, remarkTime) }

// SayFor shows a remark for as long as it holds.
func (r *Remarks) SayFor(text string, d time.Duration) {
	r.text = text
	r.until = time.Now().Add(d)
	time.AfterFunc(d, r.tasks.DrawSoon)
}

// Drop ends the remark, which is about something that is no longer on view or no longer true.
func (r *Remarks) Drop() { r.until = time.Time{} }

// Current returns the remark, or "" if there is none.
func (r *Remarks) Current() string {
	if time.Now().Before(r.until) {
		return r.text
	}
	return ""
}
