//go:build !windows && !darwin

package notify

import (
	"context"
	"strings"

	"github.com/godbus/dbus/v5"
)

// markup escapes a body, in which desktops read a little HTML.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// send uses the session bus if one runs, and never starts one.
func send(ctx context.Context, title, body string) error {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return err
	}
	defer func() { _ = bus.Close() }()
	if err := bus.Auth(nil); err != nil {
		return err
	}
	if err := bus.Hello(); err != nil {
		return err
	}
	const (
		service        = "org.freedesktop.Notifications"
		replacesNone   = uint32(0)
		defaultTimeout = int32(-1)
	)
	return bus.Object(service, "/org/freedesktop/Notifications").CallWithContext(ctx, service+".Notify", 0,
		"Turnview", replacesNone, "", title, markup.Replace(body), []string{}, map[string]dbus.Variant{}, defaultTimeout).Err
}
