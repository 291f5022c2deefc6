// Command turnview is the desktop app, and every subcommand too.
package main

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"turnview/cmd/internal/cli"
	"turnview/session"
	"turnview/ui"
)

const (
	appID = "app.turnview.Turnview"
	// gcPercent is low because the heap is mostly text, which costs nothing to
	// scan; Go's default would let a long history take twice its size.
	gcPercent = 30
)

func main() {
	os.Exit(cli.Program{Name: "turnview", OpenWindow: openWindow}.Main(os.Args[1:]))
}

func openWindow(options *session.Options) error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display to open the window on: neither DISPLAY nor WAYLAND_DISPLAY is set")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	// FyneApp.toml is found only beside a checkout, so the binary carries the same facts.
	app.SetMetadata(fyne.AppMetadata{ID: appID, Name: "Turnview", Version: cli.Version, Migrations: map[string]bool{"fyneDo": true}})
	return cli.Failed(ui.Run(app.NewWithID(appID), self, options))
}
