//go:build !windows && !darwin

package platform

import (
	"os"

	"github.com/godbus/dbus/v5"
)

// AvoidStartingABus must come before Fyne first uses D-Bus. Where no session bus
// runs, Fyne's library would start one with dbus-launch, and leave it behind.
func AvoidStartingABus() {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err == nil {
		_ = bus.Close()
		return
	}
	_ = os.Setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:") // D-Bus's own spelling of "there is none"
}
