package client

import (
	"path"

	"turnview/session"
)

// ReadImage reads a file, and refuses one that cannot go to a model.
func (c *Client) ReadImage(file string) (Image, error) { return session.ReadImage(file) }

// NewImage is ReadImage for a file's content.
func (c *Client) NewImage(name string, data []byte) (Image, error) {
	return session.NewImage(name, data)
}

// AddImage keeps an image with a conversation, so that it outlasts a crash as the rest of a draft does.
func (c *Client) AddImage(id string, image Image) error { return c.store.Attach(id, image) }

// RemoveImage removes one that has been taken out of the draft, unless a turn or a queued prompt has it.
func (c *Client) RemoveImage(id, name string) error { return c.store.Detach(id, name) }

// Image reads one of a conversation's images. It checks it again, since an import may have brought anything.
func (c *Client) Image(id, name string) (Image, error) {
	image, err := c.store.Attachment(id, name)
	if err == nil {
		_, err = session.NewImage(path.Base(name), image.Data)
	}
	return image, err
}

// ImagePath returns the path by which a prompt command names one of a conversation's images.
func (c *Client) ImagePath(id, name string) string { return c.store.AttachmentPath(id, name) }
