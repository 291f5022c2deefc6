// Package notify shows a desktop notification from a process that has no window.
package notify

import (
	"context"
	"time"
)

// patience bounds the wait for the desktop.
const patience = 10 * time.Second

// Send shows a title and a body, both as plain text. It fails where there is no desktop.
func Send(title, body string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return send(ctx, title, body)
}
