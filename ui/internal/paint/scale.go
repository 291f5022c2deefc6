package paint

import (
	"bytes"
	"errors"
	"image"

	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/draw"
)

// maxPixels keeps a small file from taking all memory.
const maxPixels = 100_000_000

// ScaleDown decodes an image, and makes it fit a size. It also returns the size that it has itself.
func ScaleDown(data []byte, room image.Point) (scaled image.Image, own image.Point, err error) {
	if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && config.Width*config.Height > maxPixels {
		return nil, own, errors.New("it has too many pixels")
	}
	whole, err := imaging.Decode(bytes.NewReader(data), imaging.Backends(imaging.GO_IMAGE)) // which turns a photo as its EXIF says
	if err != nil {
		return nil, own, err
	}
	own = whole.Bounds().Size()
	factor := min(1, float32(room.X)/float32(own.X), float32(room.Y)/float32(own.Y))
	picture := image.NewRGBA(image.Rect(0, 0, max(int(float32(own.X)*factor), 1), max(int(float32(own.Y)*factor), 1)))
	draw.BiLinear.Scale(picture, picture.Rect, whole, whole.Bounds(), draw.Src, nil)
	return picture, own, nil
}
