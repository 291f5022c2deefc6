package draft

import (
	"strings"
	"unicode/utf8"

	"turnview/session/client"
)

// Stored returns the Document as the store keeps it, to be sent under an operation id.
func (d Document) Stored(operation string) client.Draft {
	stored := client.Draft{Form: client.Form{Operation: operation}}
	var typed strings.Builder
	pieces := strings.Split(d.Typed, Mark)
	for i, chip := range d.Chips {
		typed.WriteString(pieces[i])
		place := client.ChipPlace{Offset: typed.Len()}
		switch {
		case chip.Kind == Paste:
			place.Kind = client.PasteChip
			stored.Pastes = append(stored.Pastes, chip.Text)
		case chip.Kind == File:
			place.Kind = client.FileChip
			place.Length = len(chip.Text)
			typed.WriteString(chip.Text)
		case chip.Image == "":
			continue
		default:
			place.Kind = client.ImageChip
			stored.Images = append(stored.Images, chip.Image)
		}
		stored.Chips = append(stored.Chips, place)
	}
	stored.Typed = typed.String() + pieces[len(d.Chips)]
	return stored
}

// FromStored undoes Stored. Pastes and images that have no place, as in format 1 of the store, follow the text.
func FromStored(stored client.Draft) Document {
	var d Document
	typed, pastes, images := stored.Typed, stored.Pastes, stored.Images
	at := 0
	for _, place := range stored.Chips {
		end := place.Offset + place.Length
		if place.Offset < at || !fits(place, typed) {
			break
		}
		d = d.Join(Typing(typed[at:place.Offset]))
		switch {
		case place.Kind == client.PasteChip && len(pastes) > 0:
			d = d.Join(Of(&Chip{Text: pastes[0]}))
			pastes = pastes[1:]
		case place.Kind == client.ImageChip && len(images) > 0:
			d = d.Join(Of(&Chip{Kind: Image, Image: images[0]}))
			images = images[1:]
		case place.Length > 0:
			d = d.Join(Of(&Chip{Kind: File, Text: typed[place.Offset:end]}))
		}
		at = end
	}
	d = d.Join(Typing(typed[at:]))
	for _, text := range pastes {
		d = d.Then(Of(&Chip{Text: text}))
	}
	return d.Join(FromPrompt("", images))
}

// fits reports whether a chip can stand there. It covers whole characters, and only a file's covers any.
func fits(place client.ChipPlace, typed string) bool {
	isBoundary := func(at int) bool { return at == len(typed) || at >= 0 && at < len(typed) && utf8.RuneStart(typed[at]) }
	hasRightLength := place.Length == 0 || place.Length > 0 && place.Kind != client.PasteChip && place.Kind != client.ImageChip
	return hasRightLength && isBoundary(place.Offset) && isBoundary(place.Offset+place.Length)
}
