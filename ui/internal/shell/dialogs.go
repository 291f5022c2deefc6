package shell

import (
	"cmp"
	"context"
	"log"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/client"
	"turnview/session/transcript"
	"turnview/ui/internal/chooser"
	"turnview/ui/internal/widgets"
)

// DialogWidth is that of every dialog but the large ones.
const DialogWidth = 480

// Dialogs shows one dialog at a time. A new one takes the place of any other.
type Dialogs struct {
	// AskSystem, if set, opens the system's chooser of files. It fails where there is none.
	AskSystem func(context.Context, chooser.Request) (path string, err error)

	window fyne.Window
	tasks  *Tasks
	focus  *Focus
	router widgets.Router
	open   *Dialog
	// systemIsAsking is set while the system's chooser is open.
	systemIsAsking bool
}

// A Dialog is one that has been shown. Escape dismisses it, Enter presses its strong button, and Left and Right make another that.
type Dialog struct {
	// OnKey, if set, gets every other key.
	OnKey func(Key)

	popUp    *widget.PopUp
	row      *fyne.Container
	buttons  []*widgets.Button
	onClosed []func()
	// strong is the index of the button that Enter presses, or -1.
	strong            int
	closed, displaced bool
}

// Displaced reports whether it was closed to make room for something else, and not by the person.
func (d *Dialog) Displaced() bool { return d.displaced }

// SetOnClosed adds to what is done when it closes.
func (d *Dialog) SetOnClosed(then func()) { d.onClosed = append(d.onClosed, then) }

// Hide closes it.
func (d *Dialog) Hide() {
	if d.closed {
		return
	}
	d.closed = true
	d.popUp.Hide()
	for _, then := range slices.Backward(d.onClosed) {
		then()
	}
}

// AddButton adds one at the right, which does not close the dialog by itself.
func (d *Dialog) AddButton(label string, run func()) {
	d.buttons = append(d.buttons, widgets.NewButton(label, nil, run))
	d.row.Add(d.buttons[len(d.buttons)-1])
}

// IgnoreEnter is for a dialog that has no default answer.
func (d *Dialog) IgnoreEnter() { d.MakeStrong(-1) }

// MakeStrong says which of the buttons Enter presses.
func (d *Dialog) MakeStrong(index int) {
	d.strong = index
	for i, button := range d.buttons {
		if i == index {
			button.SetImportance(widget.HighImportance)
		} else {
			button.SetImportance(widget.MediumImportance)
		}
	}
}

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

// Offer shows content over buttons, of which the last is the strong one. Each closes the dialog, and then runs, unless it has no Run.
func (d *Dialogs) Offer(title string, content fyne.CanvasObject, choices ...Labelled) *Dialog {
	d.MakeRoom()
	shown := &Dialog{row: widgets.SpacedRow(8, layout.NewSpacer())}
	comeBack := d.focus.leave() // or the prompt would never learn that the Shift of a shortcut has been released
	for _, choice := range choices {
		shown.AddButton(choice.Label, func() {
			shown.Hide()
			if choice.Run != nil {
				choice.Run()
			}
		})
	}
	shown.MakeStrong(len(choices) - 1)
	heading := widgets.NewLine(theme.SizeNameText)
	heading.Set(widgets.Bold(title))
	body := container.NewBorder(widgets.Padded(heading, 4, 7), widgets.Padded(shown.row, 5, 7), nil, nil, content)
	shown.popUp = widget.NewModalPopUp(widgets.Padded(body, 10, 11), d.window.Canvas())
	shown.SetOnClosed(func() {
		if d.open == shown {
			d.open = nil
			comeBack()
			d.tasks.RefreshSoon()
		}
	})
	d.open = shown
	shown.popUp.Show()
	for range 2 { // wrapped text knows its height only once it has its width
		shown.popUp.Resize(fyne.NewSize(DialogWidth, 0).Max(shown.popUp.MinSize()))
	}
	return shown
}

// Widen gives a dialog the room for files' paths.
func (d *Dialogs) Widen(shown *Dialog) *Dialog {
	room, _ := d.Room()
	for range 2 { // wrapped text knows its height only once it has its width
		shown.popUp.Resize(fyne.NewSize(min(620, room.Width-40), 0).Max(shown.popUp.MinSize()))
	}
	return shown
}

// Enlarge gives a dialog the room for a list or a long text.
func (d *Dialogs) Enlarge(shown *Dialog) *Dialog {
	room, _ := d.Room()
	shown.popUp.Resize(fyne.NewSize(700, 520).Min(room.SubtractWidthHeight(40, 60)))
	return shown
}

// Fill gives a dialog the room for some columns.
func (d *Dialogs) Fill(shown *Dialog, columns int) *Dialog {
	room, _ := d.Room()
	shown.popUp.Resize(fyne.NewSize(max(300*float32(columns), DialogWidth), 480).Min(room.SubtractWidthHeight(40, 60)))
	return shown
}

func (d *Dialogs) press(key Key) {
	switch open := d.open; {
	case key.Name == fyne.KeyEscape:
		open.Hide()
	case widgets.IsEnter(key.Name):
		if open.strong >= 0 {
			open.buttons[open.strong].OnTapped()
		}
	case key == Bare(fyne.KeyLeft) && d.focus.canvas.Focused() == nil:
		open.MakeStrong(max(open.strong-1, 0))
	case key == Bare(fyne.KeyRight) && d.focus.canvas.Focused() == nil:
		open.MakeStrong(min(open.strong+1, len(open.buttons)-1))
	case open.OnKey != nil:
		open.OnKey(key)
	}
}

// Show shows content over one button, which closes the dialog.
func (d *Dialogs) Show(title, dismiss string, content fyne.CanvasObject) *Dialog {
	return d.Offer(title, content, Labelled{Label: dismiss})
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
	// Cautious makes No the strong button.
	Cautious bool
	Then     func()
}

// Confirm calls Then if the person says yes.
func (d *Dialogs) Confirm(c Confirmation) *Dialog {
	if c.Content == nil {
		c.Content = widgets.Paragraph(c.Text)
	}
	shown := d.Offer(c.Title, c.Content, Labelled{Label: cmp.Or(c.No, "Cancel")}, Labelled{c.Yes, c.Then})
	if c.Cautious {
		shown.MakeStrong(0)
	}
	return shown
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
