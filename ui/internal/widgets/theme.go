package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/session/settings"
)

// Colours of our own, beside Fyne's.
const (
	ColorQuietText     fyne.ThemeColorName = "quietText"
	ColorNotice        fyne.ThemeColorName = "notice"
	ColorWarningNotice fyne.ThemeColorName = "warningNotice"
	ColorWaiting       fyne.ThemeColorName = "waiting"
	ColorNone          fyne.ThemeColorName = "none"
)

// colors holds the light and then the dark value, as 0xRRGGBBAA.
var colors = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xF4F5F8FF, 0x1B1F2AFF},
	theme.ColorNameForeground:          {0x1D2230FF, 0xDFE3ECFF},
	theme.ColorNamePrimary:             {0x2459CCFF, 0x82ACFFFF},
	theme.ColorNameForegroundOnPrimary: {0xFFFFFFFF, 0x10141CFF},
	theme.ColorNameButton:              {0xE2E5ECFF, 0x2E3546FF},
	theme.ColorNameDisabledButton:      {0xECEEF3FF, 0x212633FF},
	theme.ColorNameDisabled:            {0x9AA1B0FF, 0x666E82FF},
	theme.ColorNamePlaceHolder:         {0x6B7280FF, 0x8B93A6FF},
	theme.ColorNameInputBackground:     {0xFFFFFFFF, 0x14171FFF},
	theme.ColorNameInputBorder:         {0xBEC5D2FF, 0x566078FF},
	theme.ColorNameSeparator:           {0xDDE1E9FF, 0x2C3242FF},
	theme.ColorNameMenuBackground:      {0xFFFFFFFF, 0x313849FF},
	theme.ColorNameOverlayBackground:   {0xF0F2F6FF, 0x222735FF},
	theme.ColorNameFocus:               {0x2459CC2A, 0x82ACFF2A},
	theme.ColorNameSelection:           {0x2459CC40, 0x82ACFF50},
	theme.ColorNameError:               {0xC0262DFF, 0xFF8585FF},
	theme.ColorNameSuccess:             {0x1C8242FF, 0x7FD494FF},
	ColorQuietText:                     {0x596070FF, 0xA2A9BAFF},
	ColorNotice:                        {0xE6EDFBFF, 0x222C42FF},
	ColorWarningNotice:                 {0xFDF1CFFF, 0x3A3220FF},
	ColorWaiting:                       {0xC77700FF, 0xF0C062FF},
	ColorNone:                          {0, 0},
}

// NewTheme returns the window's theme for one of the settings' values. The empty one follows the system.
func NewTheme(setting string) fyne.Theme { return windowTheme{theme.DefaultTheme(), setting} }

type windowTheme struct {
	fyne.Theme
	// setting is the person's choice of theme.
	setting string
}

func (t windowTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	switch t.setting {
	case settings.LightTheme:
		variant = theme.VariantLight
	case settings.DarkTheme:
		variant = theme.VariantDark
	}
	pair, ok := colors[name]
	if !ok {
		return t.Theme.Color(name, variant)
	}
	value := pair[0]
	if variant == theme.VariantDark {
		value = pair[1]
	}
	return color.NRGBA{uint8(value >> 24), uint8(value >> 16), uint8(value >> 8), uint8(value)}
}

func (t windowTheme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNameCaptionText:
		return 12
	case theme.SizeNameInnerPadding:
		return 7
	default:
		return t.Theme.Size(name)
	}
}
