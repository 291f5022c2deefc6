//go:build linux

package main

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

// listed returns the Home's only conversation.
func listed(t *testing.T, home *testkit.Home) store.Conversation {
	s, err := store.Open(home.Data())
	testkit.Check(t, err)
	defer func() { _ = s.Close() }()
	list, err := s.List()
	if testkit.Check(t, err); len(list) != 1 {
		t.Fatalf("the conversations are %+v", list)
	}
	return list[0]
}

func TestANewWindowAnswersWhatAKilledOneLeftRunning(t *testing.T) {
	for _, agent := range []string{"pi", "codex"} {
		t.Run(agent, func(t *testing.T) {
			d, display := newDesktop(t)
			windowIsGone := make(chan struct{})
			model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
				switch {
				case request.Prompt() != "work":
					reply.Answer("echo of " + request.Prompt())
				case len(request.Results) > 0:
					reply.Answer("All done.")
				default:
					reply.Text("Before the kill, ")
					select {
					case <-windowIsGone:
					case <-t.Context().Done():
					}
					reply.Text("and after it.")
					reply.RunOutside("echo once >>made")
				}
			})
			home := testkit.NewHome(t)
			home.AddPi(testkit.NewPi, model)
			home.AddCodex(model)
			home.Write("project/README", "")
			app, _ := d.launch(home, display, "--agent", agent, "--project", home.Dir+"/project", "--access", "ask")
			d.xdotool("key w o r k Return")
			d.reads("Before the kill,")
			testkit.Check(t, app.Process.Kill())
			_ = app.Wait()
			close(windowIsGone)
			testkit.Eventually(t, "the approval to wait", func() bool { return strings.Contains(listed(t, home).Waiting, "echo once") })

			app, _ = d.launch(home, display)
			d.reads("Before the kill, and after it.")
			testkit.Eventually(t, "the approval to be given", func() bool {
				d.xdotool("sleep 1.2 key ctrl+1 sleep 0.3") // a card takes no key that comes soon after another
				return listed(t, home).Waiting == ""
			})
			d.reads("All done.")
			d.reads("✓ Completed")
			d.xdotool("key n e x t Return")
			d.copies("ctrl+shift+a ctrl+shift+c Escape", "both turns, once each", func(all string) bool {
				return strings.Count(all, "Before the kill") == 1 && strings.Count(all, "✓ Completed") == 2
			})
			last := model.Requests()[2]
			if !slices.Contains(last.Prompts, "work") || !strings.Contains(last.Body, "All done.") || home.Read("project/made") != "once\n" {
				t.Errorf("the next prompt came after %q, and the command wrote %q", last.Prompts, home.Read("project/made"))
			}
			d.xdotool("sleep 0.3 key alt+F4")
			testkit.Check(t, app.Wait())
			testkit.Eventually(t, "closing the window to leave nothing", func() bool { return len(home.Leftovers()) == 0 })
		})
	}
}

// Fyne forgets what it has not drawn for a minute. FYNE_CACHE shortens that, so that the pause can be shorter too.
func TestTheWindowPaintsAfterALongPause(t *testing.T) {
	const cacheLife, pause = "12s", 15 * time.Second
	frames := testkit.NewHome(t)
	d, display := newDesktop(t, "-fbdir", frames.Dir)
	screen := func() string { return frames.Read("Xvfb_screen0") }
	pieces := make(chan string)
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) { reply.Relay(pieces) }))
	home.Setenv("FYNE_CACHE", cacheLife)
	app, _ := d.launch(home, display, "--agent", "pi")
	d.xdotool("key o n e Return")
	pieces <- "before, "
	d.reads("before,")
	testkit.Check(t, app.Process.Signal(syscall.SIGSTOP))
	pieces <- "during, "
	time.Sleep(pause)
	testkit.Check(t, app.Process.Signal(syscall.SIGCONT))
	time.Sleep(2 * time.Second) // in which Fyne clears its caches

	for _, piece := range []string{"after ", "it"} {
		time.Sleep(time.Second) // for what is still being painted
		before := screen()
		pieces <- piece
		testkit.Eventually(t, "the window to paint "+piece, func() bool { return screen() != before })
	}
	close(pieces)
	d.reads("before, during, after it\n\n✓ Completed")
}

func TestNoSessionBusIsStarted(t *testing.T) {
	testkit.Need(t, "dbus-launch")
	d, display := newDesktop(t)
	home := testkit.NewHome(t)
	app, _ := d.launch(home, display)
	d.xdotool("key o n e Return")
	d.reads("✓ Completed")
	d.xdotool("sleep 0.3 key alt+F4")
	testkit.Check(t, app.Wait())
	testkit.Eventually(t, "closing the window to leave nothing", func() bool { return len(home.Processes()) == 0 })
}
