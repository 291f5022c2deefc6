package diffview

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/client"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/words"
)

const (
	// A file of up to maxColouredFile bytes is coloured as a whole. Of a larger one only the hunks are, up to as many bytes.
	maxColouredFile = 200_000
	// maxPicture is the longer side of an image as it is kept, in pixels.
	maxPicture = 640
)

// Details are what a File shows beyond its patch.
type Details struct {
	// Problem is why the file's contents are not known.
	Problem error
	// lines are those after the change.
	lines []string
	// colours has each side's, by line number.
	colours [2]map[int][]protocol.Span
	sizes   [2]int
	images  [2]image.Image
	// dimensions are those of the images as they really are.
	dimensions [2]image.Point
}

const oldSide, newSide = 0, 1

// ReadDetails takes a while, and so is not for the UI thread.
func ReadDetails(ctx context.Context, f *client.ReviewFile) *Details {
	before, after, err := f.Contents(ctx)
	d := &Details{Problem: err}
	for side, content := range [][]byte{before, after} {
		d.sizes[side] = len(content)
		d.colours[side] = map[int][]protocol.Span{}
		switch {
		case f.IsBinary():
			d.images[side], d.dimensions[side], _ = paint.ScaleDown(content, image.Pt(maxPicture, maxPicture)) // it may be no image
		case err == nil && len(content) <= maxColouredFile:
			d.colour(f, side, 0, slices.Collect(strings.Lines(string(content))))
		default:
			d.colourHunks(f, side)
		}
	}
	if !f.IsBinary() {
		d.lines = slices.Collect(strings.Lines(string(after)))
	}
	return d
}

func (d *Details) colourHunks(f *client.ReviewFile, side int) {
	room := maxColouredFile
	for _, hunk := range f.Hunks() {
		start, lines := hunk.OldStart, hunk.Old()
		if side == newSide {
			start, lines = hunk.NewStart, hunk.New()
		}
		for _, text := range lines {
			room -= len(text)
		}
		if room < 0 {
			return
		}
		d.colour(f, side, start, lines)
	}
}

func (d *Details) colour(f *client.ReviewFile, side, start int, lines []string) {
	for i, text := range lines {
		lines[i] = printable((&line{text: text}).bare())
	}
	for i, spans := range client.Highlight(f.Name(), lines) {
		d.colours[side][start+i+1] = spans
	}
}

func (d *Details) coloursOf(l *line) []protocol.Span {
	switch {
	case d == nil:
		return nil
	case l.mark == '-':
		return d.colours[oldSide][l.old]
	default:
		return d.colours[newSide][l.new]
	}
}

func (d *Details) hasImages() bool { return d.images[oldSide] != nil || d.images[newSide] != nil }

func (d *Details) describeBinary() string {
	var sides []string
	for side, size := range d.sizes {
		if d.images[side] != nil {
			sides = append(sides, fmt.Sprintf("%d×%d, %s", d.dimensions[side].X, d.dimensions[side].Y, words.Bytes(size)))
		} else if size > 0 {
			sides = append(sides, words.Bytes(size))
		}
	}
	if d.hasImages() {
		return "An image: " + strings.Join(sides, " before, and now ")
	}
	return "A binary file: " + strings.Join(sides, " before, and now ")
}
