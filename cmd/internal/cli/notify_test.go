//go:build linux

package cli

import (
	"testing"

	"github.com/godbus/dbus/v5"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
)

type notifications chan string

// Notify is the method of a desktop's notification service.
func (n notifications) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	n <- title + "\n" + body
	return 1, nil
}

func TestARunnerWithNoWindowTellsTheDesktopOfAQuestion(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "dbus-daemon")
	desktop := testkit.NewHome(t)
	address := "unix:path=" + desktop.Dir + "/bus"
	desktop.Start(desktop.Command("", "dbus-daemon", "--session", "--nofork", "--address="+address))
	var bus *dbus.Conn
	testkit.Eventually(t, "the bus", func() bool {
		bus, _ = dbus.Connect(address)
		return bus != nil
	})
	defer func() { _ = bus.Close() }()
	shown := make(notifications, 2)
	testkit.Check(t, bus.Export(shown, "/org/freedesktop/Notifications", "org.freedesktop.Notifications"))
	_, err := bus.RequestName("org.freedesktop.Notifications", 0)
	testkit.Check(t, err)

	u, id := withDemo(t)
	u.home.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	u.does("send", id, "--detach", demo.AskPrompt)
	testkit.Eventually(t, "the notification", func() bool { return len(shown) > 0 })
	wantIn(t, <-shown, "Turnview", "needs your answer")
	u.does("answer", id, "allow")
	u.leavesNothing()
	if wantIn(t, u.export(id).Turns[0].Answer, "The horn sounds"); len(shown) > 0 {
		t.Error("it told of the question twice")
	}
}
