//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

// A desktop is an X server of the test's own, with a window manager.
type desktop struct {
	t    *testing.T
	home *testkit.Home
}

func (d desktop) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = d.home.Env()
	return cmd
}

func newDesktop(t *testing.T, serverOptions ...string) (d desktop, display string) {
	testkit.Need(t, "openbox", "xdotool", "xclip")
	d = desktop{t, testkit.NewHome(t)}
	display = d.home.AddDisplay(serverOptions...)
	d.home.Start(d.command("openbox"))
	testkit.Eventually(t, "the window manager", func() bool { return d.command("xdotool", "get_desktop").Run() == nil })
	d.xdotool("key shift") // the server takes another keymap at the first key that is faked, and the window manager may miss a key meanwhile
	return d, display
}

func (d desktop) xdotool(format string, args ...any) string {
	d.t.Helper()
	output, err := d.command("xdotool", strings.Fields(fmt.Sprintf(format, args...))...).Output()
	testkit.Check(d.t, err)
	return strings.TrimSpace(string(output))
}

// copies presses keys until the system clipboard satisfies ok.
func (d desktop) copies(keys, what string, ok func(string) bool) {
	d.t.Helper()
	var text string
	defer func() {
		if d.t.Failed() {
			d.t.Logf("clipboard: %q", text)
		}
	}()
	testkit.Eventually(d.t, what, func() bool {
		d.xdotool("key %s sleep 0.1", keys)
		output, _ := d.command("xclip", "-out", "-selection", "clipboard").Output()
		text = string(output)
		return ok(text)
	})
}

func (d desktop) reads(text string) {
	d.t.Helper()
	d.copies("ctrl+shift+a ctrl+shift+c", text, func(all string) bool { return strings.Contains(all, text) })
	d.xdotool("key Escape") // only now is there surely a selection to clear; two with none would cancel the turn
}

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

func program(t *testing.T, home *testkit.Home, display string, args ...string) *exec.Cmd {
	home.Setenv("DISPLAY", display)
	home.Setenv("FYNE_SCALE", "1")
	home.Write(".cache/keep", "")
	app := home.Command("", testkit.BuildOnce(t, "cmd/turnview", "-tags", "migrated_fynedo,no_animations,no_metadata"), args...)
	app.Stderr = os.Stderr
	return app
}

func (d desktop) awaitTitle(prefix string) {
	d.t.Helper()
	testkit.Eventually(d.t, "the window "+prefix+" to have focus", func() bool {
		title, _ := d.command("xdotool", "getactivewindow", "getwindowname").Output()
		return strings.HasPrefix(string(title), prefix)
	})
}

func (d desktop) launch(home *testkit.Home, display string, args ...string) (app *exec.Cmd, window string) {
	app = program(d.t, home, display, args...)
	d.home.Start(app)
	d.awaitTitle("Turnview")
	return app, d.xdotool("getactivewindow")
}

func TestKilledWindowComesBackAndASecondLaunchRaisesIt(t *testing.T) {
	d, display := newDesktop(t)
	model := testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) {
		reply.Text("still at work")
		reply.Hang()
	})
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	// As from an icon: only the login shell knows where Pi and its model are.
	home.Write(".profile", "export '"+strings.Join(home.Env(), "' '")+"'")
	home.Setenv("PATH", "/usr/bin:/bin")
	home.Setenv("PI_CODING_AGENT_DIR", "")
	app, _ := d.launch(home, display, "--agent", "pi")
	d.xdotool("key o n e Return")
	testkit.Eventually(t, "the request", func() bool { return len(model.Requests()) == 1 })
	d.xdotool("key a shift+Return b shift+Return c")
	s, err := store.Open(home.Data())
	testkit.Check(t, err)
	defer func() { _ = s.Close() }()
	testkit.Eventually(t, "the draft to be stored", func() bool {
		list, _ := s.List()
		form, _ := s.Form(list[0].ID)
		return form.Typed == "a\nb\nc"
	})
	testkit.Check(t, app.Process.Kill())
	_ = app.Wait()

	app, window := d.launch(home, display)
	d.reads("one\n\nstill at work")
	d.xdotool("key ctrl+period")
	d.reads("still at work\n\n■ Cancelled")
	d.copies("ctrl+l ctrl+a ctrl+c", "the draft", func(text string) bool { return text == "a\nb\nc" })
	d.xdotool("windowminimize --sync %s", window)
	testkit.Check(t, program(t, home, display).Run())
	d.awaitTitle("Turnview · one")
	testkit.Check(t, program(t, home, display, "--agent", "demo").Run())
	d.awaitTitle("Turnview · New conversation")
	if d.xdotool("getactivewindow") != window || len(model.Requests()) != 1 {
		t.Errorf("there is a second window, or the prompt was sent again: %+v", model.Requests())
	}

	d.xdotool("key t o u r Return")
	d.reads("Thinking")
	d.xdotool("key alt+F4 sleep 0.5 key Escape")
	d.reads("Thinking")
	d.xdotool("key ctrl+q sleep 0.5 key Return")
	testkit.Check(t, app.Wait())
	testkit.Eventually(t, "the tour to end, and leave nothing", func() bool { return len(home.Processes()) == 0 })
}

func TestRealWindowWithARealMouse(t *testing.T) {
	d, display := newDesktop(t)
	old := "needle\t語 " + strings.Repeat("long enough to wrap ", 12) + "end"
	pieces := make(chan string)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "stream" {
			reply.Relay(pieces)
		} else {
			reply.Answer(old + "\nanswer to " + request.Prompt())
		}
	})
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	app, window := d.launch(home, display, "--agent", "pi")

	const middleClick = "mousemove --window %s 900 650 sleep 0.2 click 2 sleep 0.2"
	d.xdotool(middleClick, window) // with no primary selection yet
	d.xdotool("key o n e Return")
	d.reads("answer to one")
	d.xdotool("key s t r e a m Return")
	pieces <- "streaming\n"
	d.reads("streaming")

	// From the margin beside the answer's first row to past the end of its last.
	const rowHeight, firstRow = 19, 63 + 19/2
	d.xdotool("mousemove --window %[1]s 252 %[2]d sleep 0.2 mousedown 1 sleep 0.2 mousemove --window %[1]s 440 %[2]d sleep 0.2",
		window, firstRow+4*rowHeight)
	pieces <- strings.Repeat("more text\n", 100)
	d.xdotool("sleep 0.5 mousemove --window %s 1130 %d sleep 0.2 mouseup 1", window, firstRow+6*rowHeight)
	d.copies("ctrl+c", "the dragged text", func(text string) bool { return text == old })

	if primary, _ := d.command("xclip", "-out", "-selection", "primary").Output(); string(primary) != old {
		t.Errorf("the primary selection is %q", primary)
	}
	d.xdotool("mousemove --window %s 345 %d sleep 0.5 click --repeat 2 --delay 60 1", window, firstRow+4*rowHeight)
	d.copies("ctrl+c", "the word", func(text string) bool { return text == "needle" })

	d.xdotool("key Return Escape Escape Escape")
	d.reads("more text\n\n■ Cancelled")
	d.xdotool(middleClick+" key Return", window)
	d.reads("answer to needle")
	if requests := model.Requests(); len(requests) != 3 || strings.Join(requests[2].Prompts, " ") != "one stream needle" {
		t.Errorf("requests = %+v", requests)
	}

	d.reads("answer to needle\n\n✓ Completed")
	d.xdotool("sleep 0.3 key alt+F4")
	testkit.Eventually(t, "closing the window to leave nothing", func() bool { return len(home.Leftovers()) == 0 })
	if err := app.Wait(); err != nil {
		t.Errorf("exit: %v", err)
	}
}
