package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/session/settings"
)

// Colours of our own, beside Fyne's.
const (
	ColorQuietText fyne.ThemeColorName = "quietText"
	// ColorPanel lies under the list and under cards.
	ColorPanel         fyne.ThemeColorName = "panel"
	ColorChip          fyne.ThemeColorName = "chip"
	ColorNotice        fyne.ThemeColorName = "notice"
	ColorWarningNotice fyne.ThemeColorName = "warningNotice"
	ColorWaiting       fyne.ThemeColorName = "waiting"
	ColorNone          fyne.ThemeColorName = "none"
)

// TerminalIcon is a prompt in a frame, which Fyne's icons lack.
var TerminalIcon = theme.NewThemedResource(fyne.NewStaticResource("terminal.svg", []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">`+
	`<path d="M2 4h20v2H2zM2 18h20v2H2zM2 6h2v12H2zM20 6h2v12h-2zM7.4 8l4 4-4 4L6 14.6 8.6 12 6 9.4zM12 14h6v2h-6z"/></svg>`)))

// BranchIcon marks what has a worktree.
var BranchIcon = theme.NewThemedResource(fyne.NewStaticResource("branch.svg", []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">`+
	`<path d="M7 3h2v18H7zM16 6h2v4.2L9 17v-2.5l7-5.3zM5.500 2h5v4h-5zM14.500 4h5v4h-5zM5.500 18h5v4h-5z"/></svg>`)))

// colors holds the light and then the dark value, as 0xRRGGBBAA.
var colors = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xFFFFFFFF, 0x14171FFF},
	theme.ColorNameForeground:          {0x1D2230FF, 0xDFE3ECFF},
	theme.ColorNamePrimary:             {0x2459CCFF, 0x82ACFFFF},
	theme.ColorNameForegroundOnPrimary: {0xFFFFFFFF, 0x10141CFF},
	theme.ColorNameButton:              {0xE2E5ECFF, 0x2E3546FF},
	theme.ColorNameDisabledButton:      {0xECEEF3FF, 0x212633FF},
	theme.ColorNameDisabled:            {0x9AA1B0FF, 0x666E82FF},
	theme.ColorNamePlaceHolder:         {0x666D7BFF, 0x8B93A6FF},
	theme.ColorNameInputBackground:     {0xFFFFFFFF, 0x14171FFF},
	theme.ColorNameInputBorder:         {0xCCD2DDFF, 0x414A5EFF},
	theme.ColorNameSeparator:           {0xDDE1E9FF, 0x2C3242FF},
	theme.ColorNameMenuBackground:      {0xF0F2F6FF, 0x313849FF},
	theme.ColorNameOverlayBackground:   {0xFBFBFDFF, 0x222735FF},
	theme.ColorNameFocus:               {0x2459CC2A, 0x82ACFF2A},
	theme.ColorNameSelection:           {0x2459CC26, 0x82ACFF38},
	theme.ColorNameError:               {0xC0262DFF, 0xFF8585FF},
	theme.ColorNameSuccess:             {0x19733AFF, 0x7FD494FF},
	ColorQuietText:                     {0x596070FF, 0xA2A9BAFF},
	ColorPanel:                         {0xF5F6F8FF, 0x1A1E28FF},
	ColorChip:                          {0xE1EAFCFF, 0x232F4AFF},
	theme.ColorNameHover:               {0x1D223010, 0xDFE3EC14},
	ColorNotice:                        {0xF1F3F6FF, 0x1E222CFF},
	ColorWarningNotice:                 {0xFDF1CFFF, 0x3A3220FF},
	ColorWaiting:                       {0xA05F00FF, 0xF0C062FF},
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
	case theme.SizeNameInputRadius, theme.SizeNameSelectionRadius:
		return 6
	case theme.SizeNameModalBlurRadius:
		return 0
	default:
		return t.Theme.Size(name)
	}
}
