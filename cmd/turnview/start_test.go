//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"turnview/fixtures/testkit"
)

func TestAFailureAtStartIsShown(t *testing.T) {
	for name, c := range map[string]struct {
		server []string
		file   string
		cause  string
	}{
		"damaged store":     {nil, ".local/share/turnview/turnview.db", "damaged"},
		"unwritable folder": {nil, ".local/share/turnview", "not a directory"},
		"no OpenGL":         {[]string{"-extension", "GLX"}, "", "needs OpenGL"},
	} {
		t.Run(name, func(t *testing.T) {
			d, display := newDesktop(t, c.server...)
			home := testkit.NewHome(t)
			if c.file != "" {
				home.Write(c.file, "not a database")
			}
			app, _ := d.launch(home, display)
			d.awaitTitle("Turnview cannot start")
			testkit.Eventually(t, "the window to close", func() bool {
				d.xdotool("sleep 1 key alt+F4 sleep 0.3")
				return d.command("xdotool", "search", "--onlyvisible", "--name", "Turnview cannot start").Run() != nil
			})
			if app.Wait() == nil || app.ProcessState.ExitCode() != 1 {
				t.Errorf("exit: %v", app.ProcessState)
			}
			logged := home.Read(".local/share/turnview/turnview.log")
			if elsewhere, _ := filepath.Glob(home.Dir + "/tmp/turnview-*.log"); len(elsewhere) > 0 {
				logged = home.Read("tmp/" + filepath.Base(elsewhere[0]))
			}
			if !strings.Contains(logged, c.cause) {
				t.Errorf("the log has %q", logged)
			}
		})
	}
}

func TestWithNoDisplayANotificationIsLeft(t *testing.T) {
	for display, cause := range map[string]string{"": "there is no display", "/nonesuch:0": "the display cannot be opened"} {
		home := testkit.NewHome(t)
		home.Write("bin/notify-send", "#!/bin/sh\necho \"$@\" >\"$HOME/notified\"")
		app := program(t, home, display)
		app.Stderr = nil
		said, _ := app.CombinedOutput()
		if app.ProcessState.ExitCode() != 1 || !strings.Contains(string(said), cause) || !strings.Contains(strings.ToLower(home.Read("notified")), cause) {
			t.Errorf("%v, having said %q and notified %q", app.ProcessState, said, home.Read("notified"))
		}
	}
}

func TestOnWayland(t *testing.T) {
	if _, err := exec.LookPath("sway"); err != nil {
		testkit.Missing(t, "sway")
	}
	d := desktop{t, testkit.NewHome(t)}
	sockets, err := os.MkdirTemp("", "sway") // a socket's path has to be short
	testkit.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(sockets) })
	for name, value := range map[string]string{
		"XDG_RUNTIME_DIR": sockets, "SWAYSOCK": sockets + "/sway", "WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1",
	} {
		d.home.Setenv(name, value)
	}
	config := sockets + "/config"
	testkit.Check(t, os.WriteFile(config, []byte("xwayland disable\nswaybg_command -\n"), 0o644))
	sway := d.command("sway", "--config", config)
	if os.Getuid() == 0 { // which it refuses to be
		const nobody = 65534
		testkit.Check(t, os.Chown(sockets, nobody, nobody))
		sway.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	d.home.Start(sway)
	testkit.Eventually(t, "the compositor", func() bool { return d.command("swaymsg", "nop").Run() == nil })
	d.home.Setenv("WAYLAND_DISPLAY", "wayland-1")
	d.home.Start(d.command("wtype", "-s", "600000")) // the seat has a keyboard only while one of these runs
	app := program(t, d.home, "")
	d.home.Start(app)
	testkit.Eventually(t, "the window", func() bool { return d.command("swaymsg", `[app_id="app.turnview.Turnview"] focus`).Run() == nil })
	// wtype numbers keys as they first appear, and GLFW goes by the numbers of a real keyboard.
	press := func(code int, held ...string) {
		args := []string{"-s", "200"}
		for filler := 1; filler < code; filler++ {
			args = append(args, "-p", fmt.Sprintf("U%04X", 0x4E00+filler))
		}
		for _, modifier := range held {
			args = append(args, "-M", modifier)
		}
		output(t, d.command("wtype", append(args, "-k", "F1", "-s", "200")...))
	}
	const enter, a, c = 28, 30, 46
	output(t, d.command("wtype", "-s", "1000", "héllo"))
	press(enter)
	testkit.Eventually(t, "the answer on the clipboard", func() bool {
		press(a, "ctrl", "shift")
		press(c, "ctrl", "shift")
		copied, _ := d.command("wl-paste").Output()
		return strings.Contains(string(copied), "You asked: héllo") && strings.Contains(string(copied), "✓ Completed")
	})
	output(t, d.command("swaymsg", "kill"))
	testkit.Check(t, app.Wait())
}
