package session

import (
	"fmt"

	"turnview/session/internal/picture"
	"turnview/session/store"
)

// These bound a prompt's images. Together they fit one line of an agent's, and the requests of the large providers.
const (
	MaxImages      = 8
	MaxImageBytes  = picture.MaxBytes
	maxImagesBytes = 20 << 20
)

// ReadImage refuses a file that cannot go to a model, and says why.
func ReadImage(file string) (store.Attachment, error) { return picture.Read(file) }

// NewImage is ReadImage for a file's content. The Attachment's extension is that of its real format.
func NewImage(name string, data []byte) (store.Attachment, error) { return picture.New(name, data) }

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
