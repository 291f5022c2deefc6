package ui

import (
	"encoding/json"
	"log"
	"runtime"
	"sync"

	"fyne.io/fyne/v2"

	"turnview/session"
	"turnview/session/settings"
	"turnview/ui/internal/logfile"
)

// A Child says how conversations are run.
type Child struct {
	// Find returns the program that has the agent subcommand.
	Find func() (string, error)
	// NeedsPipes returns why that cannot run on a terminal, or nil. It may take seconds.
	NeedsPipes func(program string) error
}

// Run shows the window: on a new conversation if there are options, else where it was left. It returns
// when the window has been closed and every child has gone, or at once if it could raise one that is open.
func Run(app fyne.App, child Child, options *session.Options) error {
	var env environment
	if path, err := settings.Path(); err == nil {
		chosen, _ := settings.File{Path: path}.Load() // the window shows what is wrong with it
		env.shellProblem = chosen.AdoptLoginShell(settings.ShellTime)
	}
	// The shell may name other folders, and those are the ones that a terminal's commands use.
	data, _ := settings.DataDir() // opening the store reports it
	env.logPath = logfile.Start(data)
	log.Printf("%s %s starts on %s/%s", app.Metadata().Name, app.Metadata().Version, runtime.GOOS, runtime.GOARCH)
	if env.shellProblem != nil {
		log.Print(env.shellProblem)
	}
	err := checkDisplay()
	if err == nil {
		err = runWindow(app, env, child, options)
	}
	if err != nil {
		log.Printf("cannot start: %q", err)
		// The error is returned too, but somebody who clicked an icon would never see that.
		showFailure(app, err, env.logPath)
	}
	return err
}

func runWindow(app fyne.App, env environment, child Child, options *session.Options) (err error) {
	if env.settingsPath, err = settings.Path(); err != nil {
		return err
	}
	if env.program, err = child.Find(); err != nil {
		return err
	}
	if env.store, err = session.OpenStore(); err != nil {
		return err
	}
	defer func() { _ = env.store.Close() }() // everything has been committed
	leave, err := env.store.ClaimWindow(launchRequest(options))
	if err != nil || leave == nil {
		return err
	}
	defer leave()
	env.pipes = sync.OnceValue(func() bool {
		why := child.NeedsPipes(env.program)
		if why != nil {
			log.Printf("conversations run on pipes, since on a terminal %v", why)
		}
		return why != nil
	})
	go env.pipes() // so that the first prompt need not wait for it
	w, err := newWindow(app, env, options)
	if err != nil {
		return err
	}
	defer w.shutDown()
	return showAndRun(app, w.Window)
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
