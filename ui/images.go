package ui

import (
	"bytes"
	"errors"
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
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/draw"

	"turnview/session"
	"turnview/session/store"
	"turnview/ui/internal/clipboard"
	"turnview/ui/internal/conversation"
)

var thumbnailSize = fyne.NewSize(72, 48)

func (w *window) takesImages(conversation.State) bool { return w.plan.CheckImages() == nil }

func looksLikeImage(file string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(file)))
}

func (w *window) pickImage() {
	w.askForPath(pathQuestion{
		title: "Add an image", verb: "Add", browse: w.browseFiles,
		note: fmt.Sprintf("PNG, JPEG, GIF or WebP, up to %d MiB. You can also paste one into the prompt, or drop it on the window.", session.MaxImageBytes>>20),
		use: func(file string) error {
			_, err := os.Stat(file)
			if err == nil {
				w.attachFile(file)
			}
			return err
		},
	}, "")
}

func (w *window) attachFile(file string) {
	w.attach(func() (store.Attachment, error) { return session.ReadImage(file) }, w.refuseImage)
}

func (w *window) refuseImage(err error) {
	w.tell("The image was not added", conversation.Sentence(err.Error())+".")
}

func (w *window) pasteImage() {
	reader := clipboard.Reader{Env: w.env, Wayland: os.Getenv("WAYLAND_DISPLAY") != "", Limit: session.MaxImageBytes + 1, Prepare: inBackground}
	w.attach(func() (store.Attachment, error) {
		data, err := reader.Image(w.running)
		if err != nil {
			return store.Attachment{}, err
		}
		return session.NewImage("pasted", data)
	}, func(err error) {
		if _, refused := errors.AsType[store.Refusal](err); refused {
			w.refuseImage(err)
		} else {
			w.mention(conversation.Sentence(err.Error()) + ".")
		}
	})
}

// attach stores an image with the conversation, so that it outlasts a crash as the rest of the form does.
func (w *window) attach(load func() (store.Attachment, error), refuse func(error)) {
	t, unfit := w.tab, w.plan.CheckImages()
	if len(w.form.draft.parts().images())+t.attaching >= session.MaxImages {
		unfit = store.Refusal(fmt.Sprint("a prompt takes at most ", session.MaxImages, " images"))
	}
	t.attaching++
	w.invalidate()
	w.background.Go(func() {
		picture, err := load()
		if err == nil {
			err = unfit
		}
		if err == nil {
			err = w.store.Attach(t.id, picture)
		}
		w.post(func() {
			w.followTabs()
			if t.attaching--; err != nil {
				t.attached = nil
				refuse(err)
			} else if !slices.Contains(t.written.images(), picture.Name) {
				t.written.chips = append(slices.Clip(t.written.chips), &chip{image: picture.Name})
				w.form.draft.show(w.written)
			}
			if then := t.attached; t.attaching == 0 && then != nil {
				if t.attached = nil; t == w.tab {
					then()
				}
			}
		})
	})
}

// discardImage leaves nothing on disk of an image that was never sent.
func (w *window) discardImage(name string) {
	w.followTabs()
	held := slices.Concat([]parts{w.unsent(), w.sent}, w.earlier)
	if name != "" && !slices.ContainsFunc(held, func(p parts) bool { return slices.Contains(p.images(), name) }) {
		_ = w.store.Detach(w.id, name) // what stays goes with the conversation
	}
}

// loadImage calls use, on the UI thread, with an image that is scaled down to fit a size.
func (w *window) loadImage(name string, size fyne.Size, use func(scaled image.Image, facts string, err error)) {
	id, scale := w.id, max(w.Canvas().Scale(), 2)
	w.background.Go(func() {
		stored, err := w.store.Attachment(id, name)
		if err == nil {
			_, err = session.NewImage(path.Base(name), stored.Data) // an import may have brought anything
		}
		var whole image.Image
		if err == nil {
			whole, _, err = image.Decode(bytes.NewReader(stored.Data))
		}
		if err != nil {
			w.post(func() { use(nil, "", err) })
			return
		}
		from := whole.Bounds().Size()
		factor := min(1, scale*size.Width/float32(from.X), scale*size.Height/float32(from.Y))
		scaled := image.NewRGBA(image.Rect(0, 0, max(int(float32(from.X)*factor), 1), max(int(float32(from.Y)*factor), 1)))
		draw.BiLinear.Scale(scaled, scaled.Rect, whole, whole.Bounds(), draw.Src, nil)
		facts := fmt.Sprintf("%d×%d · %s", from.X, from.Y, formatBytes(len(stored.Data)))
		w.post(func() { use(scaled, facts, nil) })
	})
}

func (w *window) imageChip(name string, remove func()) fyne.CanvasObject {
	thumbnail, paper := &canvas.Image{FillMode: canvas.ImageFillContain}, newSwatch(5)
	thumbnail.SetMinSize(thumbnailSize)
	paper.set(theme.ColorNameButton)
	title, detail := newLine(theme.SizeNameText), newLine(theme.SizeNameCaptionText)
	title.set(run{path.Base(name), theme.ColorNameForeground, false})
	w.loadImage(name, thumbnailSize, func(scaled image.Image, facts string, err error) {
		if detail.set(run{facts, colorQuietText, false}); err != nil {
			detail.set(run{"cannot be read", theme.ColorNameError, false})
		}
		thumbnail.Image = scaled
		thumbnail.Refresh()
	})
	label := container.NewGridWrap(fyne.NewSize(130, thumbnailSize.Height), middle(tightColumn(title, detail)))
	shown := container.NewStack(container.NewHBox(thumbnail, label), newTapArea(func() { w.showImage(name) }))
	return container.NewStack(paper, container.NewPadded(container.NewHBox(shown, container.NewCenter(iconButton(theme.CancelIcon(), remove)))))
}

func (w *window) showImage(name string) {
	room := w.Canvas().Size().SubtractWidthHeight(80, 80)
	w.loadImage(name, room, func(scaled image.Image, facts string, err error) {
		if w.dialog != nil {
			return
		} else if err != nil {
			w.complain("The image cannot be shown", err)
			return
		}
		picture := &canvas.Image{Image: scaled, FillMode: canvas.ImageFillContain}
		size := scaled.Bounds().Size()
		factor := min(1, (room.Width-40)/float32(size.X), (room.Height-130)/float32(size.Y))
		picture.SetMinSize(fyne.NewSize(float32(size.X)*factor, float32(size.Y)*factor))
		w.ask(dialog.NewCustom(store.Shorten(path.Base(name), 40)+" · "+facts, "Close", container.NewCenter(picture), w))
	})
}
