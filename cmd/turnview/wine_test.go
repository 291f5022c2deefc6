//go:build linux && wine

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
)

// scripts/test-windows.sh unpacks the zip, and sets Wine up.
func TestTheWindowUnderWine(t *testing.T) {
	d, display := newDesktop(t)
	home := testkit.NewHome(t)
	launch := func() *exec.Cmd {
		app := exec.Command("wine", os.Getenv("TURNVIEW_TEST_APP")+"/turnview.exe")
		app.Env = append(os.Environ(), "DISPLAY="+display, "TURNVIEW_HOME=Z:"+home.Data(), "HOME="+home.Dir)
		d.home.Start(app)
		d.awaitTitle("Turnview")
		d.xdotool("sleep 2")
		return app
	}
	app := launch()
	d.xdotool("key o n e Return")
	d.reads("✓ Completed")
	output(t, d.command("xdotool", "type", demo.HoldInAnswer))
	d.xdotool("key Return")
	d.reads("You asked: " + demo.HoldInAnswer)
	d.xdotool("key ctrl+period")
	d.reads("■ Cancelled")
	d.xdotool("key ctrl+q")
	testkit.Check(t, app.Wait())

	launch()
	d.xdotool("key t w o Return")
	d.reads("Your previous prompt was: " + demo.HoldInAnswer)
	if logged := home.Read(".local/share/turnview/turnview.log"); !strings.Contains(logged, "conversations run on pipes") {
		t.Errorf("the log has %q", logged)
	}
}
