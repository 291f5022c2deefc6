// Package draft is a prompt as a document: typed text, with large pastes, files and images as chips in their places.
package draft

import (
	"fmt"
	"slices"
	"strings"

	"turnview/session/client"
)

// Mark stands in the typed text for a chip. It is Unicode's character for that purpose.
const Mark = "\uFFFC"

// A Document is a value: no method changes it. Its offsets count bytes of Typed.
type Document struct {
	// Typed has a Mark for each of the Chips, in their order.
	Typed string
	Chips []*Chip
}

// A Chip is one piece of a prompt that is not edited letter by letter.
type Chip struct {
	Kind Kind
	// Text is what a Paste or a File is sent as.
	Text string
	// Image is the name of an attachment. It is empty until the image has been stored, and stays so if that has Failed.
	Image  string
	Failed bool
}

// A Kind says what a [Chip] is.
type Kind int

// The kinds.
const (
	Paste Kind = iota
	File
	Image
)

// Of returns a Document that is one chip.
func Of(chip *Chip) Document { return Document{Mark, []*Chip{chip}} }

// Typing returns a Document of plain text. A Mark that is in the text becomes a chip that is sent as one.
func Typing(text string) Document {
	d := Document{Typed: text}
	for range strings.Count(text, Mark) {
		d.Chips = append(d.Chips, &Chip{Text: Mark})
	}
	return d
}

// maxRecalledText is the size from which an earlier prompt comes back as a chip.
const maxRecalledText = 128 << 10

// FromPrompt returns the Document of a prompt that was sent or queued.
func FromPrompt(text string, images []string) Document {
	d := Typing(text)
	if len(text) > maxRecalledText {
		d = Of(&Chip{Text: text})
	}
	for i, name := range images {
		chip, label := Of(&Chip{Kind: Image, Image: name}), imageLabel(i+1)
		if at := strings.Index(d.Typed, label); at >= 0 {
			d = d.Replace(at, at+len(label), chip)
		} else {
			d = d.Join(chip)
		}
	}
	return d
}

// Join returns d with another Document straight after it.
func (d Document) Join(next Document) Document {
	return Document{d.Typed + next.Typed, slices.Concat(d.Chips, next.Chips)}
}

// Then is Join with a blank line between the two.
func (d Document) Then(next Document) Document {
	if d.Typed != "" && next.Typed != "" {
		d.Typed += "\n\n"
	}
	return d.Join(next)
}

// ChipsBefore counts the chips before an offset.
func (d Document) ChipsBefore(offset int) int {
	if len(d.Chips) == 0 {
		return 0
	}
	return strings.Count(d.Typed[:offset], Mark)
}

// Slice returns the part between two offsets.
func (d Document) Slice(from, to int) Document {
	return Document{d.Typed[from:to], d.Chips[d.ChipsBefore(from):d.ChipsBefore(to)]}
}

// Replace returns d with another Document in place of the part between two offsets.
func (d Document) Replace(from, to int, with Document) Document {
	return d.Slice(0, from).Join(with).Join(d.Slice(to, len(d.Typed)))
}

// CutPrefix returns what follows another Document at d's start. If that is not there, it returns d and false.
func (d Document) CutPrefix(start Document) (rest Document, found bool) {
	if !strings.HasPrefix(d.Typed, start.Typed) || !d.Slice(0, len(start.Typed)).Equal(start) {
		return d, false
	}
	return d.Slice(len(start.Typed), len(d.Typed)), true
}

// Find returns the offset of a chip's Mark, or -1.
func (d Document) Find(chip *Chip) int {
	at := -len(Mark)
	for _, other := range d.Chips {
		at += len(Mark)
		at += strings.Index(d.Typed[at:], Mark)
		if other == chip {
			return at
		}
	}
	return -1
}

// Without returns d with a chip taken out.
func (d Document) Without(chip *Chip) Document {
	for at := d.Find(chip); at >= 0; at = d.Find(chip) {
		d = d.Replace(at, at+len(Mark), Document{})
	}
	return d
}

// Equal reports whether two have the same text and the very same chips.
func (d Document) Equal(other Document) bool {
	return d.Typed == other.Typed && slices.Equal(d.Chips, other.Chips)
}

// IsBlank reports whether there is nothing to send.
func (d Document) IsBlank() bool { return strings.TrimSpace(d.Typed) == "" }

// Images returns the name of each image once.
func (d Document) Images() (names []string) {
	for _, chip := range d.Chips {
		if chip.Image != "" && !slices.Contains(names, chip.Image) {
			names = append(names, chip.Image)
		}
	}
	return names
}

// texts returns the pieces of Text. Images go beside a prompt's text, so if one stands amid the words, each is named in its place.
func (d Document) texts() (texts []string) {
	typed := strings.Split(d.Typed, Mark)
	var images []string
	if d.hasImageAmidText(typed) {
		images = d.Images()
	}
	for i, chip := range d.Chips {
		texts = append(texts, typed[i], chip.Text)
		if number := slices.Index(images, chip.Image) + 1; number > 0 {
			texts = append(texts, imageLabel(number))
		}
	}
	return append(texts, typed[len(d.Chips)])
}

func imageLabel(number int) string { return fmt.Sprintf("[image %d]", number) }

func (d Document) hasImageAmidText(typed []string) bool {
	var textSeen, imageAfterText bool
	for i, text := range typed {
		isImage := i < len(d.Chips) && d.Chips[i].Kind == Image
		hasText := strings.TrimSpace(text) != "" || i < len(d.Chips) && !isImage
		if hasText && imageAfterText {
			return true
		}
		textSeen = textSeen || hasText
		imageAfterText = imageAfterText || isImage && textSeen
	}
	return false
}

// Text is the prompt that is sent: what was typed, with each paste whole in its place.
func (d Document) Text() string { return strings.Join(d.texts(), "") }

// Size returns the size of Text as the limit counts it, and that limit. It copies no paste.
func (d Document) Size(limits client.Limits) (size, limit int) {
	for _, text := range d.texts() {
		var part int
		part, limit = limits.PromptSize(text)
		size += part
	}
	return size, limit
}
