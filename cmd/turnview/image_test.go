//go:build linux

package main

import (
	"encoding/base64"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func TestAScreenshotIsPastedAndAChangeIsClicked(t *testing.T) {
	d, display := newDesktop(t)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.AfterTool {
			reply.Answer("done")
		} else {
			reply.Run("echo needle >" + strings.Repeat("n", 40))
		}
	})
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	testkit.Check(t, home.Command("", "git", "init", "-q", home.Dir+"/project").Run())
	picture := testkit.PNG(300, 200)
	d.home.Start(d.command("xclip", "-quiet", "-selection", "clipboard", "-t", "image/png", d.home.Write("shot.png", picture)))
	_, window := d.launch(home, display, "--agent", "pi", "--project", home.Dir+"/project", "--access", "full")
	d.xdotool("key l o o k ctrl+v Return")
	testkit.Eventually(t, "the turn", func() bool { return len(model.Requests()) == 2 })
	if !strings.Contains(model.Requests()[0].Body, base64.StdEncoding.EncodeToString([]byte(picture))) {
		t.Error("the model did not get the image")
	}
	d.reads("Completed")

	// Going up from the form, the first thing to click at this distance from the edge is the file's name.
	y := 560
	testkit.Eventually(t, "the diff to open", func() bool {
		y -= 12
		d.xdotool("mousemove --window %s 620 %d sleep 0.1 click 1 sleep 0.1", window, max(y, 100))
		// The second click is in the review once that is open, and until then in the margin.
		d.xdotool("mousemove --window %s 1110 400 click 1 sleep 0.1 key ctrl+shift+a ctrl+shift+c sleep 0.1", window)
		copied, _ := d.command("xclip", "-out", "-selection", "clipboard").Output()
		return string(copied) == "needle\n"
	})
}
