package chooser

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/godbus/dbus/v5"
)

const fileChooser = "org.freedesktop.portal.FileChooser"

// Ask returns the path, or "" if the person has chosen none. It fails where the desktop has no portal for that.
func Ask(ctx context.Context, r Request) (string, error) {
	conn, err := dbus.ConnectSessionBus(dbus.WithContext(ctx))
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }() // which also closes a dialog that is still open
	responses := make(chan *dbus.Signal, 8)
	conn.Signal(responses)
	if err := conn.AddMatchSignal(dbus.WithMatchInterface("org.freedesktop.portal.Request")); err != nil {
		return "", err
	}
	options := map[string]any{"directory": r.Folder}
	if r.Start != "" {
		options["current_folder"] = []byte(r.Start + "\x00")
	}
	var parent string
	if r.X11Window != 0 {
		parent = fmt.Sprintf("x11:%x", r.X11Window)
	}
	var request dbus.ObjectPath
	portal := conn.Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop")
	if err := portal.CallWithContext(ctx, fileChooser+".OpenFile", 0, parent, r.Title, options).Store(&request); err != nil {
		return "", err
	}
	for response := range responses {
		if response.Path == request {
			return pathIn(response)
		}
	}
	return "", errors.New("the session bus has gone")
}

func pathIn(response *dbus.Signal) (string, error) {
	var status uint32
	var results map[string]dbus.Variant
	if err := dbus.Store(response.Body, &status, &results); err != nil {
		return "", err
	}
	uris, _ := results["uris"].Value().([]string)
	if status != 0 || len(uris) == 0 {
		return "", nil
	}
	address, err := url.Parse(uris[0])
	if err != nil {
		return "", err
	}
	return address.Path, nil
}
