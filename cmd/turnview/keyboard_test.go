//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

// addBus starts a session bus of the test's own. It starts only the named services of the system's, since others mount folders and outlive it.
func (d desktop) addBus(other *testkit.Home, services ...string) {
	testkit.Need(d.t, "dbus-daemon")
	address := "unix:path=" + d.home.Dir + "/bus"
	for _, name := range services {
		service, err := os.ReadFile("/usr/share/dbus-1/services/" + name + ".service")
		testkit.Check(d.t, err)
		d.home.Write("services/"+name+".service", string(service))
	}
	config := d.home.Write("bus.conf", fmt.Sprintf(`<busconfig><type>session</type><listen>%s</listen><servicedir>%s/services</servicedir><policy context="default">`+
		`<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`, address, d.home.Dir))
	for _, home := range []*testkit.Home{other, d.home} {
		home.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	}
	d.home.Start(d.command("dbus-daemon", "--nofork", "--config-file="+config))
	testkit.Eventually(d.t, "the bus", func() bool { return testkit.Exists(d.home.Dir + "/bus") })
}

func (d desktop) addFcitx(home *testkit.Home) {
	testkit.Need(d.t, "fcitx5", "fcitx5-remote")
	d.addBus(home)
	profile := "[Groups/0]\nName=Default\nDefault Layout=us\nDefaultIM=pinyin\n[GroupOrder]\n0=Default\n"
	for i, method := range []string{"keyboard-us", "pinyin", "hangul"} {
		profile += fmt.Sprintf("[Groups/0/Items/%d]\nName=%s\n", i, method)
	}
	d.home.Write(".config/fcitx5/profile", profile)
	home.Setenv("XMODIFIERS", "@im=fcitx")
	d.home.Start(d.command("fcitx5", "--disable=cloudpinyin,notificationitem,notifications,wayland,waylandim"))
	testkit.Eventually(d.t, "fcitx5", func() bool { return d.command("fcitx5-remote").Run() == nil })
}

func (d desktop) switchTo(method string) {
	testkit.Eventually(d.t, method, func() bool {
		_ = d.command("fcitx5-remote", "-s", method).Run() // it takes effect once the window has the focus
		current, _ := d.command("fcitx5-remote", "-n").Output()
		return strings.TrimSpace(string(current)) == method
	})
}

func (d desktop) fieldHolds(want string) {
	d.t.Helper()
	d.copies("ctrl+a ctrl+c End", want, func(text string) bool { return text == want })
}

func echoingHome(t *testing.T) (*testkit.Home, *testkit.Model) {
	home := testkit.NewHome(t)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) { reply.Answer("echo of " + request.Prompt()) })
	home.AddPi(testkit.NewPi, model)
	return home, model
}

func TestFcitxInTheFormTheFindBarAndATerminal(t *testing.T) {
	d, display := newDesktop(t)
	home, model := echoingHome(t)
	d.addFcitx(home)
	_, window := d.launch(home, display, "--agent", "pi")
	const pinyin = "n i h a o o BackSpace space g i t Return"
	d.switchTo("pinyin")
	d.xdotool("key %s", pinyin)
	d.fieldHolds("你好git")

	d.xdotool("key n i")
	var candidates, top struct{ x, y int }
	geometry := func(window string, x, y *int) bool {
		output, _ := d.command("xwininfo", "-id", window).Output()
		_, rest, _ := strings.Cut(string(output), "Absolute upper-left X:")
		_, err := fmt.Sscanf(rest, "%d\n Absolute upper-left Y: %d", x, y)
		return err == nil && strings.Contains(rest, "IsViewable")
	}
	candidatesShown := func() bool {
		found, _ := d.command("xdotool", "search", "--name", "Fcitx5 Input Window").Output()
		return geometry(strings.TrimSpace(string(found)), &candidates.x, &candidates.y)
	}
	testkit.Eventually(t, "candidates beside the caret", func() bool {
		shown := candidatesShown() && geometry(window, &top.x, &top.y)
		x, y := candidates.x-top.x, candidates.y-top.y
		return shown && x > 370 && x < 450 && y > 600 && y < 700
	})
	d.xdotool("key Escape")
	// A switch that overtook the key would make fcitx5 commit the two letters.
	testkit.Eventually(t, "the candidates to go", func() bool { return !candidatesShown() })

	d.switchTo("hangul")
	d.xdotool("key g k s r m f")
	d.xdotool("mousemove --window %s 1035 685 sleep 0.2 click 1", window) // Send, with the last syllable still being composed
	d.reads("echo of 你好git한글")
	d.xdotool("key r k space s k Return")
	d.reads("echo of 가 나")

	d.switchTo("pinyin")
	d.xdotool("key ctrl+f %s", pinyin)
	d.fieldHolds("你好git")
	d.xdotool("key Escape")

	script := `: >started; read line; echo "$line $XMODIFIERS" >typed`
	testkit.Check(t, program(t, home, display, "term", "--", "sh", "-c", "cd; "+script).Run())
	testkit.Eventually(t, "the terminal", func() bool { return testkit.Exists(home.Dir + "/started") })
	d.xdotool("key %s s h i space Return", pinyin)
	testkit.Eventually(t, "the line", func() bool { return home.Read("typed") != "" })
	if got := home.Read("typed"); got != "你好git是 @im=fcitx\n" || !slices.Equal(model.Requests()[1].Prompts, []string{"你好git한글", "가 나"}) {
		t.Errorf("the terminal got %q, and the model %q", got, model.Requests()[1].Prompts)
	}
}

func TestDeadKeysAltGrAndCancelOnAFrenchKeyboard(t *testing.T) {
	testkit.Need(t, "setxkbmap")
	for _, withMethod := range []bool{false, true} {
		t.Run(fmt.Sprint("with fcitx5: ", withMethod), func(t *testing.T) {
			d, display := newDesktop(t)
			home := testkit.NewHome(t)
			if withMethod {
				d.addFcitx(home)
			}
			testkit.Check(t, d.command("setxkbmap", "fr").Run())
			d.launch(home, display, "--agent", "demo")
			// By their codes: the circumflex and e, é, and with AltGr the euro sign and the at sign.
			d.xdotool("key 34 26 11 keydown 108 key 26 19 keyup 108")
			d.fieldHolds("êé€@")
			d.xdotool("key 83 BackSpace ctrl+shift+l keydown shift key 38 Return keyup shift") // a key of the keypad, and then Shift from the history on
			d.fieldHolds("êé€Q\n")
			d.xdotool("key ctrl+a type --args 1 hold key space type --args 1 in key space type --args 1 the key space type --args 1 answer key Return")
			d.reads("You asked")
			d.xdotool("keydown Escape sleep 1.2 keyup Escape sleep 2")
			d.copies("ctrl+shift+a ctrl+shift+c Escape", "the turn to go on", func(all string) bool { return strings.HasSuffix(strings.TrimSpace(all), "answer") })
			d.xdotool("key Escape Escape")
			d.reads("Cancelled")
		})
	}
}
