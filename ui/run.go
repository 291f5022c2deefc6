package ui

import (
	"encoding/json"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/settings"
)

// Run shows the window, with program as its child: on a new conversation if
// there are options, else where it was left. It returns when the window has been
// closed and every child has gone, or at once if it could raise one that is open.
func Run(app fyne.App, program string, options *session.Options) error {
	err := runWindow(app, program, options)
	if err != nil {
		// The error is returned too, but somebody who clicked an icon would never see that.
		showFailure(app, err)
	}
	return err
}

func runWindow(app fyne.App, program string, options *session.Options) error {
	settingsPath, err := settings.Path()
	if err != nil {
		return err
	}
	chosen, _ := settings.File{Path: settingsPath}.Load() // the window shows what is wrong with it
	shellProblem := chosen.AdoptLoginShell(settings.ShellTime)
	// The shell may name another folder, and that is the one that a terminal's commands use.
	if settingsPath, err = settings.Path(); err != nil {
		return err
	}
	s, err := session.OpenStore()
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }() // everything has been committed
	leave, err := s.ClaimWindow(launchRequest(options))
	if err != nil || leave == nil {
		return err
	}
	defer leave()
	w, err := newWindow(app, environment{store: s, program: program, settingsPath: settingsPath, shellProblem: shellProblem}, options)
	if err != nil {
		return err
	}
	w.ShowAndRun()
	w.shutDown()
	return nil
}

// launchRequest is what a second launch tells the first window: the options for a new conversation, or null.
func launchRequest(options *session.Options) string {
	request, _ := json.Marshal(options) // strings cannot fail
	return string(request)
}

func (w *window) answerLaunch(request string) {
	w.RequestFocus()
	var options *session.Options
	if err := json.Unmarshal([]byte(request), &options); err != nil || options == nil {
		return
	}
	if w.dialog != nil {
		w.dialog.Dismiss()
	}
	w.complain("The conversation was not created", w.begin(*options))
}

func showFailure(app fyne.App, failure error) {
	dress(app)
	w := app.NewWindow("Turnview cannot start")
	title := widget.NewLabelWithStyle("Turnview cannot open your conversations", fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
	cause := wrapped(failure.Error())
	cause.Selectable = true
	w.SetContent(inset(container.NewBorder(title, container.NewCenter(widget.NewButton("Close", w.Close)), nil, nil, cause), 10, 10))
	w.Resize(fyne.NewSize(dialogWidth, 220))
	w.ShowAndRun()
}
