package chat

import (
	"context"
	"fmt"
	"image"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/clipboard"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/paint"
	"turnview/ui/internal/platform"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

func (p *Pane) takesImages() bool {
	setup := p.conversation.Setup()
	return setup.Title != "" && setup.NoImages == ""
}

func looksLikeImage(file string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(file)))
}

func (p *Pane) pickImage() {
	p.services.Dialogs.AskForPath(shell.PathQuestion{
		Title: "Add an image", Verb: "Add",
		Note: fmt.Sprintf("PNG, JPEG, GIF or WebP, up to %d MiB. You can also paste one into the prompt, or drop it on the window.", client.MaxImageBytes>>20),
		Use: func(c *client.Client, file string) (func(), error) {
			return func() { p.attachFile(file) }, c.CheckPath(file)
		},
	}, "")
}

func (p *Pane) attachFile(file string) {
	p.attach(func(_ context.Context, c *client.Client) (client.Image, error) { return c.ReadImage(file) }, p.refuseImage)
}

func (p *Pane) refuseImage(err error) {
	p.services.Dialogs.Tell("The image was not added", words.Sentence(err.Error())+".")
}

func (p *Pane) pasteImage() {
	board := clipboard.Reader{Env: p.services.Env, Wayland: os.Getenv("WAYLAND_DISPLAY") != "", Limit: client.MaxImageBytes + 1, Prepare: platform.InBackground}
	load := func(ctx context.Context, c *client.Client) (client.Image, error) {
		data, err := board.Image(ctx)
		if err != nil {
			return client.Image{}, err
		}
		return c.NewImage("pasted", data)
	}
	p.attach(load, func(err error) {
		if client.IsRefusal(err) {
			p.refuseImage(err)
		} else {
			p.services.Remarks.Say(words.Sentence(err.Error()) + ".")
		}
	})
}

// attach loads first, since a clipboard with no image is no reason to say that the agent takes none.
func (p *Pane) attach(load func(context.Context, *client.Client) (client.Image, error), refuse func(error)) {
	unfit := p.conversation.Setup().NoImages
	if len(p.conversation.Draft().Images())+p.state().Attaching >= client.MaxImages {
		unfit = fmt.Sprint("a prompt takes at most ", client.MaxImages, " images")
	}
	chip := &draft.Chip{Kind: draft.Image}
	p.editor.InsertBesideSelection(draft.Of(chip)) // there may turn out to be no image
	p.conversation.AddImage(chip, func(ctx context.Context, c *client.Client) (client.Image, error) {
		picture, err := load(ctx, c)
		if err == nil && unfit != "" {
			err = client.Refusal(unfit)
		}
		return picture, err
	}, func(err error) {
		if err != nil {
			p.early = nil
			refuse(err)
		}
	})
}

// A preview is an image that has been scaled down, with the size of the original in words.
type preview struct {
	image image.Image
	facts string
}

// loadPreview calls use, on the UI thread, with an image that fits a size.
func (p *Pane) loadPreview(name string, size fyne.Size, use func(preview, error)) {
	_, scale := p.services.Dialogs.Room()
	scale = max(scale, 2)
	id := p.conversation.ID()
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		result, err := readPreview(c, id, name, fyne.NewSize(scale*size.Width, scale*size.Height))
		return func() { use(result, err) }
	})
}

type thumbnailKey struct {
	name string
	size image.Point
}

// maxThumbnails is several screens of them.
const maxThumbnails = 64

// thumbnail returns the picture of an image in the history, or nil while that is being read.
func (p *Pane) thumbnail(action string, size image.Point) image.Image {
	name, isImage := strings.CutPrefix(action, control.ShowImage+":")
	key := thumbnailKey{name, size}
	picture, asked := p.thumbnails[key]
	if asked || !isImage {
		return picture
	}
	if len(p.thumbnails) >= maxThumbnails {
		clear(p.thumbnails)
	}
	id, thumbnails := p.conversation.ID(), p.thumbnails
	thumbnails[key] = nil
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		loaded, _ := readPreview(c, id, name, fyne.NewSize(float32(size.X), float32(size.Y))) // a click says what is wrong with it
		return func() { thumbnails[key] = loaded.image }
	})
	return nil
}

func readPreview(c *client.Client, conversation, name string, pixels fyne.Size) (preview, error) {
	stored, err := c.Image(conversation, name)
	if err != nil {
		return preview{}, err
	}
	return scaleDown(stored.Data, pixels)
}

func scaleDown(data []byte, pixels fyne.Size) (preview, error) {
	scaled, from, err := paint.ScaleDown(data, image.Pt(int(pixels.Width), int(pixels.Height)))
	if err != nil {
		return preview{}, err
	}
	return preview{scaled, fmt.Sprintf("%d×%d · %s", from.X, from.Y, words.Bytes(len(data)))}, nil
}

// showImage offers to remove an image of the draft, for which remove is not nil.
func (p *Pane) showImage(name string, remove func()) {
	dialogs := p.services.Dialogs
	window, _ := dialogs.Room()
	room := window.SubtractWidthHeight(80, 80)
	p.loadPreview(name, room, func(loaded preview, err error) {
		if dialogs.IsOpen() {
			return
		}
		if err != nil {
			dialogs.Complain("The image cannot be shown", err)
			return
		}
		picture := &canvas.Image{Image: loaded.image, FillMode: canvas.ImageFillContain}
		size := loaded.image.Bounds().Size()
		factor := min(1, (room.Width-40)/float32(size.X), (room.Height-130)/float32(size.Y))
		picture.SetMinSize(fyne.NewSize(float32(size.X)*factor, float32(size.Y)*factor))
		choices := []shell.Labelled{{Label: "Close"}}
		if remove != nil {
			choices = slices.Insert(choices, 0, shell.Labelled{Label: "Remove", Run: remove})
		}
		dialogs.Offer(client.Shorten(path.Base(name), 40)+" · "+loaded.facts, container.NewCenter(picture), choices...)
	})
}
