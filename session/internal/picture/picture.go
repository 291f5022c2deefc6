// Package picture checks images, and makes attachments of them.
package picture

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // each registers its decoder
	_ "image/jpeg"
	_ "image/png"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	_ "golang.org/x/image/webp" // and so does this

	"turnview/session/agent"
	"turnview/session/store"
)

// An image has at most MaxBytes, and maxSide pixels a side.
const (
	MaxBytes = 10 << 20
	maxSide  = 8000
)

// MediaTypes lists the formats that an image can have, by extension.
var MediaTypes = map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}

// Read refuses a file that cannot go to a model, and says why.
func Read(file string) (store.Attachment, error) {
	info, err := os.Stat(file)
	if err != nil {
		return store.Attachment{}, store.Refusal("the image cannot be read: " + err.Error())
	} else if !info.Mode().IsRegular() {
		return store.Attachment{}, store.Refusal(fmt.Sprintf("the image %q is not a file", file))
	}
	from, err := os.Open(file)
	var data []byte
	if err == nil {
		defer func() { _ = from.Close() }()
		data, err = io.ReadAll(io.LimitReader(from, MaxBytes+1))
	}
	if err != nil {
		return store.Attachment{}, store.Refusal("the image cannot be read: " + err.Error())
	}
	return New(filepath.Base(file), data)
}

// New is Read for a file's content. The Attachment's extension is that of its real format.
func New(name string, data []byte) (store.Attachment, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	var problem string
	switch {
	case len(data) > MaxBytes:
		problem = fmt.Sprintf("is past the limit of %d MiB", MaxBytes>>20)
	case MediaTypes[extensionOf(format)] == "":
		problem = "is not a PNG, JPEG, GIF or WebP file"
	case max(config.Width, config.Height) > maxSide:
		problem = fmt.Sprintf("has %d×%d pixels, and the limit is %d a side", config.Width, config.Height, maxSide)
	case err == nil:
		_, _, err = image.Decode(bytes.NewReader(data)) // an agent would tell only the model of one that is cut short
	}
	if problem == "" && err != nil {
		problem = "cannot be decoded (" + err.Error() + ")"
	}
	if problem != "" {
		return store.Attachment{}, store.Refusal(fmt.Sprintf("the image %q %s", name, problem))
	}
	return store.NewAttachment(strings.TrimSuffix(name, path.Ext(name)), extensionOf(format), data), nil
}

func extensionOf(format string) string { return "." + strings.Replace(format, "jpeg", "jpg", 1) }

// Unpack returns an event without its images, and after it an Attached event for each one that is fit to show.
// An Attached event that has images only stands for those.
func Unpack(event agent.Event) (events []agent.Event, attachments []store.Attachment) {
	images := event.Images
	event.Images = nil
	var call string
	if event.Kind == agent.ToolEnded {
		call = event.Item
	}
	if event.Kind != agent.Attached || len(images) == 0 {
		events = append(events, event)
	}
	for _, given := range images {
		attachment, err := New("image", given.Data)
		if given.Path != "" {
			attachment, err = Read(given.Path)
		}
		if err != nil {
			events = append(events, agent.Event{Kind: agent.Notice, Text: "An image is not shown: " + err.Error() + "."})
			continue
		}
		events = append(events, agent.Event{Kind: agent.Attached, Item: attachment.Name, Parent: call})
		attachments = append(attachments, attachment)
	}
	return events, attachments
}

// UnpackAll is Unpack for the events of a turn that was held elsewhere.
func UnpackAll(turn *agent.PastTurn) (attachments []store.Attachment) {
	var all []agent.Event
	for _, event := range turn.Events {
		events, more := Unpack(event)
		all = append(all, events...)
		attachments = append(attachments, more...)
	}
	turn.Events = all
	return attachments
}
