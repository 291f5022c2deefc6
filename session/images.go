package session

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

	"turnview/session/internal/engine"
	"turnview/session/store"
)

// These bound a prompt's images. Together they fit one line of an agent's, and the requests of the large providers.
const (
	MaxImages      = 8
	MaxImageBytes  = 10 << 20
	maxImagesBytes = 20 << 20
	maxImageSide   = 8000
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
	case engine.MediaTypes[extensionOf(format)] == "":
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
