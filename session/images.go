package session

import (
	"bytes"
	"context"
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
	"time"

	_ "golang.org/x/image/webp" // and so does this

	"turnview/session/agent"
	"turnview/session/store"
)

// These bound a prompt's images. Together they fit one line of an agent's, and the requests of the large providers.
const (
	MaxImages      = 8
	MaxImageBytes  = 10 << 20
	maxImagesBytes = 20 << 20
	maxImageSide   = 8000
	// imageCheckTime bounds the start of a runtime that is asked about its model. The turn starts it again.
	imageCheckTime = 30 * time.Second
)

// ReadImage refuses a file that cannot go to a model, and says why.
func ReadImage(file string) (store.Attachment, error) {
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
		data, err = io.ReadAll(io.LimitReader(from, MaxImageBytes+1))
	}
	if err != nil {
		return store.Attachment{}, store.Refusal("the image cannot be read: " + err.Error())
	}
	return NewImage(filepath.Base(file), data)
}

// NewImage is ReadImage for a file's content. The Attachment's extension is that of its real format.
func NewImage(name string, data []byte) (store.Attachment, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	var problem string
	switch {
	case len(data) > MaxImageBytes:
		problem = fmt.Sprintf("is past the limit of %d MiB", MaxImageBytes>>20)
	case mediaTypes[extensionOf(format)] == "":
		problem = "is not a PNG, JPEG, GIF or WebP file"
	case max(config.Width, config.Height) > maxImageSide:
		problem = fmt.Sprintf("has %d×%d pixels, and the limit is %d a side", config.Width, config.Height, maxImageSide)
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

var mediaTypes = map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}

func extensionOf(format string) string { return "." + strings.Replace(format, "jpeg", "jpg", 1) }

// ReadImages is ReadImage for all of a prompt's.
func ReadImages(files []string) (images []store.Attachment, err error) {
	if len(files) > MaxImages {
		return nil, store.Refusal(fmt.Sprintf("it has %d images, and the limit is %d", len(files), MaxImages))
	}
	size := 0
	for _, file := range files {
		image, err := ReadImage(file)
		if size += len(image.Data); err != nil {
			return nil, err
		} else if size > maxImagesBytes {
			return nil, store.Refusal(fmt.Sprintf("its images are past the limit of %d MiB together", maxImagesBytes>>20))
		}
		images = append(images, image)
	}
	return images, nil
}

// CheckImages says why a conversation takes none, whatever its model.
func (p Plan) CheckImages() error {
	switch {
	case !p.Description.Images:
		return store.Refusal(p.Description.Title + " takes no images")
	case p.Limits.InMemory:
		return store.Refusal("a trial conversation takes no images")
	default:
		return nil
	}
}

// checkImages starts the runtime early, since only that knows its model. If it does not start, the turn fails as any would.
func (h *holder) checkImages(ctx context.Context) error {
	if err := h.plan.CheckImages(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, imageCheckTime)
	defer cancel()
	model := "the model"
	err := h.agent.Start(ctx, agent.Turn{Emit: func(event agent.Event) {
		switch event.Kind {
		case agent.Notice:
			h.early = append(h.early, event)
		case agent.ModelChosen:
			model = strings.TrimSpace("the model " + event.Text)
		}
	}})
	if err == nil && !h.agent.TakesImages() {
		return store.Refusal(model + " takes no images; remove them, or choose another model")
	}
	return nil
}

func (h *holder) imagesOf(prompt store.Prompt) (images []agent.Image) {
	for _, a := range prompt.Images {
		images = append(images, agent.Image{Path: h.store.AttachmentPath(h.id, a.Name), MediaType: mediaTypes[path.Ext(a.Name)], Data: a.Data})
	}
	return images
}
