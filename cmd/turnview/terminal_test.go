//go:build linux

package main

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func TestVimWithARealKeyboardAndMouse(t *testing.T) {
	testkit.Need(t, "vim")
	d, display := newDesktop(t)
	home := testkit.NewHome(t)
	file := home.Write("two words", "one\ntwo\nthree\n")
	app, window := d.launch(home, display, "term", "--", "vim", "-u", "DEFAULTS", "-c", "set mouse=a", file)
	onScreen := func(text string) {
		d.copies("ctrl+shift+a ctrl+shift+c", text, func(all string) bool { return strings.Contains(all, text) })
	}
	onScreen("three")
	d.xdotool("mousemove --window %s 600 100 sleep 0.2 click 1 key shift+a Tab 1 ctrl+w 2 Escape sleep 0.3 key ctrl+a colon w Return", window)
	testkit.Eventually(t, "the file to be saved", func() bool { return home.Read("two words") == "one\ntwo\t3\nthree\n" })

	testkit.Check(t, program(t, home, display, "term", "--", "sh", "-c", "echo second; exit 4").Run())
	d.awaitTitle("Turnview · sh")
	onScreen("second")
	d.xdotool("key ctrl+shift+q sleep 0.5 key Return")
	testkit.Check(t, app.Wait())
	testkit.Eventually(t, "vim to have gone", func() bool { return len(home.Processes()) == 0 })
}
