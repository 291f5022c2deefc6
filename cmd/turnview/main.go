// Command turnview is the desktop app, and every subcommand too.
package main

import (
	"os"
	"runtime/debug"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"turnview"
	"turnview/cmd/internal/cli"
	"turnview/ui"
)

const (
	// gcPercent is low because the heap is mostly text, which costs nothing to
	// scan; Go's default would let a long history take twice its size.
	gcPercent = 30
	// At the start nearly all that is made stays, so collecting then only costs time.
	startGCPercent, startTime = 800, 600 * time.Millisecond
)

func main() {
	os.Exit(cli.Program{Name: "turnview", OpenWindow: openWindow}.Main(os.Args[1:]))
}

func openWindow(opening cli.Opening) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(startGCPercent)
		time.AfterFunc(startTime, func() {
			debug.SetGCPercent(gcPercent)
			debug.FreeOSMemory()
		})
	}
	ui.PrepareDesktop()
	details := turnview.App()
	app.SetMetadata(fyne.AppMetadata{ID: details.ID, Name: details.Name, Version: details.Version, Migrations: map[string]bool{"fyneDo": true}})
	desktop := app.NewWithID(details.ID)
	// This hook saves Fyne's preferences, of which we have none. Fyne queues it while it closes that very queue, and now and then waits for it for ever.
	if lifecycle, ok := desktop.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); ok {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
	return cli.Failed(ui.Run(desktop, ui.Child{Find: cli.Child, NeedsPipes: cli.NeedsPipes}, ui.Opening(opening)))
}
