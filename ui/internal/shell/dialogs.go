package shell

import (
	"log"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/session/transcript"
	"turnview/ui/internal/widgets"
)

// DialogWidth is that of every dialog but the large ones.
const DialogWidth = 520

// Dialogs shows one dialog at a time. A new one takes the place of any other.
type Dialogs struct {
	window fyne.Window
	tasks  *Tasks
	focus  *Focus
	router widgets.Router
	open   *Dialog
}

// A Dialog is one that has been shown. Escape dismisses it.
type Dialog struct {
	dialog.Dialog
	// OnEnter is what Enter does, if anything. OnKey, if set, gets every other key but Escape.
	OnEnter func()
	OnKey   func(Key)

	displaced bool
}

// Displaced reports whether it was closed to make room for something else, and not by the person.
func (d *Dialog) Displaced() bool { return d.displaced }

// IsOpen reports whether a dialog is on show.
func (d *Dialogs) IsOpen() bool { return d.open != nil }

// MakeRoom closes the dialog on show, if any.
func (d *Dialogs) MakeRoom() {
	if d.open != nil {
		d.open.displaced = true
		d.open.Hide()
	}
}

// Room returns the size of the window, and its pixels to a unit.
func (d *Dialogs) Room() (size fyne.Size, scale float32) {
	return d.window.Canvas().Size(), d.window.Canvas().Scale()
}

func (d *Dialogs) show(inner dialog.Dialog) *Dialog {
	d.MakeRoom()
	shown := &Dialog{Dialog: inner}
	d.open = shown
	shown.SetOnClosed(func() {
		if d.open == shown {
			d.open = nil
			d.focus.GoHome()
			d.tasks.RefreshSoon()
		}
	})
	d.focus.Clear() // or the prompt would never learn that the Shift of a shortcut has been released
	shown.Show()
	for range 2 { // wrapped text knows its height only once it has its width
		shown.Resize(fyne.NewSize(DialogWidth, shown.MinSize().Height))
	}
	return shown
}

func (d *Dialogs) enlarge(shown *Dialog) *Dialog {
	room, _ := d.Room()
	shown.Resize(fyne.NewSize(720, 560).Min(room.SubtractWidthHeight(40, 40)))
	return shown
}

func (d *Dialogs) press(key Key) {
	switch open := d.open; {
	case key.Name == fyne.KeyEscape:
		open.Dismiss()
	case widgets.IsEnter(key.Name):
		if open.OnEnter != nil {
			open.OnEnter()
		}
	case open.OnKey != nil:
		open.OnKey(key)
	}
}

// Show shows content over one button, which closes the dialog as Enter does.
func (d *Dialogs) Show(title, dismiss string, content fyne.CanvasObject) *Dialog {
	shown := d.show(dialog.NewCustom(title, dismiss, content, d.window))
	shown.OnEnter = shown.Dismiss
	return shown
}

// Tell shows a text.
func (d *Dialogs) Tell(title, text string) { d.Show(title, "Close", ScrollingText(text)) }

// Complain shows an error and logs it. It does nothing without one.
func (d *Dialogs) Complain(title string, err error) {
	if err != nil {
		log.Printf("%s: %q", title, err)
		d.Tell(title, err.Error())
	}
}

// A Confirmation asks whether to do something.
type Confirmation struct {
	Title string
	// Content may be nil if there is a Text.
	Text    string
	Content fyne.CanvasObject
	// Yes and No label the buttons. No is "Cancel" unless it is set.
	Yes, No string
	// Dangerous colours the Yes button. With NeedsClick, Enter does not press it.
	Dangerous, NeedsClick bool
	Then                  func()
}

// Confirm calls Then if the person says yes.
func (d *Dialogs) Confirm(c Confirmation) {
	if c.Content == nil {
		c.Content = widgets.Paragraph(c.Text)
	}
	if c.No == "" {
		c.No = "Cancel"
	}
	question := dialog.NewCustomConfirm(c.Title, c.Yes, c.No, c.Content, func(confirmed bool) {
		if confirmed {
			c.Then()
		}
	}, d.window)
	if c.Dangerous {
		question.SetConfirmImportance(widget.DangerImportance)
	}
	shown := d.show(question)
	if !c.NeedsClick {
		shown.OnEnter = question.Confirm
	}
}

// Choose asks which of several things to do. Enter picks the first, and Escape does none of them.
func (d *Dialogs) Choose(title, text, dismiss string, choices ...Labelled) {
	question := dialog.NewCustomWithoutButtons(title, widgets.Paragraph(text), d.window)
	buttons := []fyne.CanvasObject{widget.NewButton(dismiss, question.Hide)}
	var first *widget.Button
	for i := len(choices) - 1; i >= 0; i-- {
		first = widget.NewButton(choices[i].Label, func() {
			question.Hide()
			choices[i].Run()
		})
		buttons = append(buttons, first)
	}
	first.Importance = widget.HighImportance
	question.SetButtons(buttons)
	d.show(question).OnEnter = first.OnTapped
}

// ScrollingText keeps a long text from making its dialog taller than the window.
func ScrollingText(text string) fyne.CanvasObject {
	const scrollsBeyond, maxShown = 500, 20_000
	label := widgets.Paragraph(transcript.Clip(client.Labelled(text), maxShown))
	if len(text) <= scrollsBeyond && strings.Count(text, "\n") < 12 {
		return label
	}
	scroll := container.NewVScroll(label)
	scroll.SetMinSize(fyne.NewSize(0, 240))
	return scroll
}
