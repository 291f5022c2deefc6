// Package draft is a prompt as a document: typed text, with large pastes and images beside it as chips.
package draft

import (
	"slices"
	"strings"

	"turnview/session/client"
)

// MaxTyped is how many bytes of pasted text an editor takes as typed. Fyne's Entry wraps all its text on each key.
const MaxTyped = 12 << 10

// A Document is a value: no method changes it.
type Document struct {
	Typed string
	Chips []*Chip
}

// A Chip is a paste, or an image by the name of its attachment.
type Chip struct{ Text, Image string }

// FromStored makes a chip of a text that would slow the editor down.
func FromStored(stored client.Draft) Document {
	d := Document{Typed: stored.Typed}
	if len(stored.Typed) > 2*MaxTyped {
		d = Document{Chips: []*Chip{{Text: stored.Typed}}}
	}
	for _, text := range stored.Pastes {
		d.Chips = append(d.Chips, &Chip{Text: text})
	}
	for _, name := range stored.Images {
		d.Chips = append(d.Chips, &Chip{Image: name})
	}
	return d
}

// FromPrompt returns the Document of a prompt that was sent or queued.
func FromPrompt(text string, images []string) Document {
	return FromStored(client.Draft{Typed: text, Images: images})
}

// Stored returns the Document as the store keeps it, to be sent under an operation id.
func (d Document) Stored(operation string) client.Draft {
	return client.Draft{Operation: operation, Typed: d.Typed, Pastes: d.Pastes(), Images: d.Images()}
}

// Then returns d followed by another Document.
func (d Document) Then(next Document) Document {
	if d.Typed != "" && next.Typed != "" {
		d.Typed += "\n\n"
	}
	return Document{d.Typed + next.Typed, slices.Concat(d.Chips, next.Chips)}
}

// With returns d with one more chip.
func (d Document) With(chip *Chip) Document { return d.Then(Document{Chips: []*Chip{chip}}) }

// Without returns d with a chip taken out.
func (d Document) Without(chip *Chip) Document {
	d.Chips = slices.DeleteFunc(slices.Clone(d.Chips), func(other *Chip) bool { return other == chip })
	return d
}

// Equal reports whether two have the same text and the very same chips.
func (d Document) Equal(other Document) bool {
	return d.Typed == other.Typed && slices.Equal(d.Chips, other.Chips)
}

// IsBlank reports whether there is nothing to send.
func (d Document) IsBlank() bool { return len(d.Chips) == 0 && strings.TrimSpace(d.Typed) == "" }

// Pastes returns the texts of the chips that are no images.
func (d Document) Pastes() (texts []string) {
	for _, chip := range d.Chips {
		if chip.Image == "" {
			texts = append(texts, chip.Text)
		}
	}
	return texts
}

// Images returns the name of each image once.
func (d Document) Images() (names []string) {
	for _, chip := range d.Chips {
		if chip.Image != "" && !slices.Contains(names, chip.Image) {
			names = append(names, chip.Image)
		}
	}
	return names
}

const gap = "\n\n"

func (d Document) texts() []string {
	if strings.TrimSpace(d.Typed) == "" {
		return d.Pastes()
	}
	return append([]string{d.Typed}, d.Pastes()...)
}

// Text is the prompt that is sent: the typed text, and then each paste whole.
func (d Document) Text() string { return strings.Join(d.texts(), gap) }

// Size returns the size of Text as the limit counts it, and that limit. It copies no paste.
func (d Document) Size(limits client.Limits) (size, limit int) {
	for i, text := range d.texts() {
		var part int
		part, limit = limits.PromptSize(text)
		size += part
		if i > 0 {
			size += len(gap)
		}
	}
	return size, limit
}
