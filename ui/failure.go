package ui

import (
	"errors"
	"fmt"
	"log"
	"os"
	"runtime/debug"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
	"golang.org/x/term"

	"turnview/ui/internal/platform"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const cannotStart = "Turnview cannot start"

var (
	errNoDisplay = errors.New("the display cannot be opened")
	errNoOpenGL  = errors.New("the window needs OpenGL 2.1, which this display does not offer; install or update the graphics driver (on Linux, Mesa's will do)")
)

// show finds out whether there is a window. Fyne panics without a display, and only logs that there is no OpenGL.
func show(app fyne.App, w fyne.Window) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("%v\n%s", cause, debug.Stack())
			err = fmt.Errorf("%w (DISPLAY is %q, and WAYLAND_DISPLAY %q)", errNoDisplay, os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY"))
		}
	}()
	platform.SetClass(app.UniqueID())
	w.Show()
	if native, ok := w.(driver.NativeWindow); ok {
		native.RunNative(func(context any) {
			switch context {
			case driver.X11WindowContext{}, driver.WaylandWindowContext{}, driver.WindowsWindowContext{}, driver.MacWindowContext{}:
				err = errNoOpenGL
			}
		})
	}
	return err
}

// showFailure uses a window of our own if there can be one, and otherwise the system's means, unless a terminal has the message.
func showFailure(app fyne.App, failure error, logPath string) {
	text := words.Sentence(failure.Error())
	if logPath != "" {
		text += "\n\nThe log is " + logPath
	}
	canDraw := platform.CheckDisplay() == nil && !errors.Is(failure, errNoDisplay) && !errors.Is(failure, errNoOpenGL)
	if (!canDraw || failureWindow(app, text) != nil) && !term.IsTerminal(int(os.Stderr.Fd())) {
		platform.Alert(cannotStart, text)
	}
}

func failureWindow(app fyne.App, text string) error {
	app.Settings().SetTheme(widgets.NewTheme(""))
	app.SetIcon(shell.Icon)
	w := app.NewWindow(cannotStart)
	title := widget.NewLabelWithStyle(cannotStart, fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
	cause := widgets.Paragraph(text)
	cause.Selectable = true
	w.SetContent(widgets.Inset(container.NewBorder(title, container.NewHBox(layout.NewSpacer(), widgets.NewButton("Close", nil, w.Close)), nil, nil, cause), 10, 10))
	w.SetMaster()
	w.Canvas().SetOnTypedKey(func(event *fyne.KeyEvent) {
		if event.Name == fyne.KeyEscape || widgets.IsEnter(event.Name) {
			w.Close()
		}
	})
	w.Resize(fyne.NewSize(shell.DialogWidth, 240))
	err := show(app, w)
	if err == nil {
		app.Run()
	}
	return err
}
