package ui

import (
	"encoding/json"
	"log"
	"runtime"
	"sync"

	"fyne.io/fyne/v2"

	"turnview/session/client"
	"turnview/session/settings"
	"turnview/ui/internal/chooser"
	"turnview/ui/internal/logfile"
	"turnview/ui/internal/platform"
	"turnview/ui/termview"
)

// A Child says how conversations are run.
type Child struct {
	// Find returns the program that has the agent subcommand.
	Find func() (string, error)
	// NeedsPipes returns why that cannot run on a terminal, or nil. It may take seconds.
	NeedsPipes func(program string) error
}

// An Opening is what to show first. With the zero Opening the window is where it was left.
type Opening struct {
	// Conversation has the options of a new one. With only a project, it gets the agent that was used last, or else one that is found.
	Conversation *client.Options
	// Folder asks for a terminal there. It runs Command, or else the person's shell.
	Folder  string
	Command []string
	// Region starts that terminal in region mode.
	Region bool
}

// PrepareDesktop must come before the app is made. It keeps Fyne from starting a D-Bus session bus where none runs.
func PrepareDesktop() { platform.AvoidStartingABus() }

// Run shows the window. It returns when that has been closed and every child has gone, though
// runners may go on, or at once if it could hand the Opening to one that is open.
func Run(app fyne.App, child Child, opening Opening) error {
	go termview.LoadFonts()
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
	err := platform.CheckDisplay()
	if err == nil {
		err = runWindow(app, env, child, opening)
	}
	if err != nil {
		log.Printf("cannot start: %q", err)
		// The error is returned too, but somebody who clicked an icon would never see that.
		showFailure(app, err, env.logPath)
	}
	return err
}

func runWindow(app fyne.App, env environment, child Child, opening Opening) (err error) {
	if env.settingsPath, err = settings.Path(); err != nil {
		return err
	}
	if env.program, err = child.Find(); err != nil {
		return err
	}
	if env.client, err = client.Open(client.Config{Program: env.program}); err != nil {
		return err
	}
	defer func() { _ = env.client.Close() }() // everything has been committed
	request, _ := json.Marshal(opening)       // strings cannot fail
	leave, err := env.client.ClaimWindow(string(request))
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
	env.askSystem = chooser.Ask
	var w *window
	method := platform.WithInputMethod(func() { w, err = newWindow(app, env, opening) })
	if err != nil {
		return err
	}
	defer w.shutDown()
	if err := show(app, w.Window); err != nil {
		return err
	}
	platform.FilterKeys(w.Window, w.Focus, method)
	platform.OnMinimised(w.Window, w.SetMinimised)
	app.Run()
	return nil
}
