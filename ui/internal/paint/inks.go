package paint

import "image/color"

// Inks are the colours of text and of the marks on it, for one kind of background.
type Inks struct {
	// Current lies under the current match, and Thumb is the scrollbar's.
	Selection, Match, Current, Thumb color.RGBA
	// Basic are the sixteen colours of a terminal.
	Basic [16]color.RGBA
}

// Hex takes 0xRRGGBB.
func Hex(rgb uint32) color.RGBA {
	return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xFF}
}

func hexes(values [16]uint32) (colors [16]color.RGBA) {
	for i, value := range values {
		colors[i] = Hex(value)
	}
	return colors
}

// The inks for a light and for a dark background.
var (
	LightInks = Inks{
		Selection: Hex(0xB9D2FF), Match: Hex(0xFDEBA6), Current: Hex(0xFFB63D), Thumb: Hex(0xB4BBC9),
		Basic: hexes([16]uint32{
			0x1D2230, 0xC0262D, 0x19733A, 0x8A5A00, 0x2459CC, 0x8B3BB8, 0x0B7080, 0x6B7280,
			0x596070, 0xD23038, 0x1C8242, 0x976400, 0x2F68E0, 0x9A48C9, 0x0D7C8E, 0x8A91A0,
		}),
	}
	DarkInks = Inks{
		Selection: Hex(0x2D4A85), Match: Hex(0x57491A), Current: Hex(0xF2B84B), Thumb: Hex(0x4A5368),
		Basic: hexes([16]uint32{
			0x3A4152, 0xFF8585, 0x7FD494, 0xEBC36A, 0x82ACFF, 0xD2A0F5, 0x6CD0DC, 0xC5CAD6,
			0x8B93A6, 0xFFA3A3, 0x9CE5AD, 0xF5D78E, 0xA3C2FF, 0xE1BBFA, 0x92E2EB, 0xFFFFFF,
		}),
	}
)

// OnCurrent is the ink of the current match, which is bright on any background.
var OnCurrent = Hex(0x1D2230)

// IsDark reports whether a background needs [DarkInks].
func IsDark(background color.Color) bool {
	return color.GrayModel.Convert(background).(color.Gray).Y < 0x80
}

// InksOn returns those that suit a background.
func InksOn(background color.Color) Inks {
	if IsDark(background) {
		return DarkInks
	}
	return LightInks
}
