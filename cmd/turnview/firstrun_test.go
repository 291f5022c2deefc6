//go:build linux

package main

import (
	"image"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/store"
)

func (d desktop) awaitStored(home *testkit.Home, what string, ok func(client.Conversation) bool) {
	d.t.Helper()
	s, err := store.Open(home.Data())
	testkit.Check(d.t, err)
	defer func() { _ = s.Close() }()
	testkit.Eventually(d.t, what, func() bool {
		list, _ := s.List()
		return len(list) > 0 && ok(list[0])
	})
}

func TestTheFirstAnswerIsThreeClicksFromTheFirstLaunch(t *testing.T) {
	d, display := newDesktop(t)
	home, model := echoingHome(t)
	home.Write("app/AGENTS.md", "ITS RULES")
	_, window := d.launch(home, display)
	d.awaitStored(home, "Pi to be found", func(c client.Conversation) bool { return c.Agent == "pi" })
	// The array's length is the count. They are on “Choose a folder…”, on “app” under the folder above, and on “Choose”.
	for _, click := range [3]image.Point{{700, 370}, {300, 222}, {875, 600}} {
		d.xdotool("sleep 0.7 mousemove --window %s %d %d sleep 0.2 click 1 sleep 0.7", window, click.X, click.Y)
	}
	d.awaitStored(home, "the project", func(c client.Conversation) bool { return c.Project == home.Dir+"/app" })
	d.xdotool("key h i Return sleep 1 key Return") // and Trust and send
	d.reads("echo of hi")
	if !strings.Contains(model.Requests()[0].Body, "ITS RULES") {
		t.Error("the project's instructions were not loaded")
	}
}

func TestAWholeTaskByKeyboardWithTheSystemsChooser(t *testing.T) {
	if !testkit.Exists("/usr/share/xdg-desktop-portal/portals/gtk.portal") {
		testkit.Need(t, "xdg-desktop-portal-gtk")
	}
	d, display := newDesktop(t)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.AfterTool {
			reply.Answer("done")
		} else {
			reply.Run("echo made >made")
		}
	})
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	project := home.Dir + "/c++app"
	testkit.Check(t, home.Command("", "git", "init", "-q", project).Run())
	home.Write("c++app/src/.keep", "") // GTK would complete the name of an only folder
	d.addBus(home, "org.freedesktop.portal.Desktop", "org.freedesktop.impl.portal.desktop.gtk")
	d.launch(home, display)
	d.awaitStored(home, "Pi to be found", func(c client.Conversation) bool { return c.Agent == "pi" })
	d.xdotool("sleep 0.7 key ctrl+shift+p")
	d.awaitTitle("Choose a folder")
	d.xdotool("sleep 1 key alt+Home sleep 1 key ctrl+l sleep 0.5 type %s", project)
	d.awaitStored(home, "the project", func(c client.Conversation) bool {
		d.xdotool("sleep 1 key Return") // the first only takes GTK's completion
		return c.Project == project
	})
	d.awaitTitle("Turnview")

	d.xdotool("key g o Return")
	d.awaitStored(home, "the question", func(c client.Conversation) bool { return c.Waiting != "" })
	testkit.Eventually(t, "the command to be allowed", func() bool {
		d.xdotool("sleep 1.2 key ctrl+1 sleep 0.3")
		return home.Read("c++app/made") != ""
	})
	d.reads("Completed")
	d.xdotool("key ctrl+d")
	d.copies("ctrl+a ctrl+c", "the changes", func(text string) bool { return text == "made\n" })
	d.xdotool("key ctrl+w ctrl+j type ls>../seen")
	d.xdotool("key Return ctrl+shift+j")
	testkit.Eventually(t, "the terminal's command", func() bool { return home.Read("seen") == "made\nsrc\n" })
	d.xdotool("key ctrl+k type undo")
	d.xdotool("key Return")
	testkit.Eventually(t, "the undo", func() bool {
		d.xdotool("sleep 0.5 key Return")
		return !testkit.Exists(project + "/made")
	})
}

func TestAFolderOnTheCommandLineBecomesTheProject(t *testing.T) {
	d, display := newDesktop(t)
	home, _ := echoingHome(t)
	home.Write("app/a", "")
	d.launch(home, display, home.Dir+"/app")
	d.awaitStored(home, "the project", func(c client.Conversation) bool { return c.Agent == "pi" && c.Project == home.Dir+"/app" })
	mistyped := program(t, home, display, "lisst")
	mistyped.Stderr = nil
	if output, _ := mistyped.CombinedOutput(); !strings.Contains(string(output), "did you mean list?") {
		t.Errorf("a mistyped command gives %q", output)
	}
}
