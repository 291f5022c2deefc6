package termview

import (
	"image/color"
	"math"
	"unicode/utf8"

	"turnview/ptyhost/history"
	"turnview/ptyhost/vt"
	"turnview/ui/internal/atlas"
	"turnview/ui/internal/paint"
	"turnview/ui/termview/internal/page"
)

type palette struct {
	background, foreground color.RGBA
	// band lies under a prompt, code under code, and rule beside a tool call.
	band, code, rule, thumb color.RGBA
	// tint lies under code inside prose.
	tint                      color.RGBA
	selection, match, current color.RGBA
	ansi                      [16]color.RGBA
}

const (
	ansiRed     = 1
	ansiBlue    = 4
	ansiMagenta = 5
)

// marker returns the colour of the line beside a Block.
func (p *palette) marker(role history.Role) (color.RGBA, bool) {
	switch role {
	case history.RolePrompt, history.RoleSteer, history.RoleImage:
		return p.ansi[ansiBlue], true
	case history.RoleThinking:
		return paint.Blend(p.background, p.ansi[ansiMagenta], 128), true
	case history.RoleTool:
		return p.rule, true
	case history.RoleCancelled:
		return p.current, true
	case history.RoleError:
		return p.ansi[ansiRed], true
	default:
		return p.background, false
	}
}

// turnTick is faint, since a long conversation has a mark on every few pixels of its scrollbar.
func (p *palette) turnTick() color.RGBA { return paint.Blend(p.background, p.ansi[ansiBlue], 110) }

func (p *palette) tone(tone page.Tone) color.RGBA {
	return [...]color.RGBA{
		page.PageTone: p.background, page.PromptTone: p.band, page.CodeTone: p.code, page.RuleTone: p.rule,
		page.CancelledTone: p.thumb, page.ErrorTone: p.ansi[ansiRed],
	}[tone]
}

func withInks(p palette, inks paint.Inks) palette {
	p.selection, p.match, p.current, p.thumb, p.ansi = inks.Selection, inks.Match, inks.Current, inks.Thumb, inks.Basic
	return p
}

var (
	hex = paint.Hex

	lightPalette = withInks(palette{
		background: hex(0xFFFFFF), foreground: hex(0x1D2230), band: hex(0xECF2FE), code: hex(0xF3F4F7), tint: hex(0xEDEFF3), rule: hex(0xDADEE6),
	}, paint.LightInks)
	darkPalette = withInks(palette{
		background: hex(0x14171F), foreground: hex(0xDFE3EC), band: hex(0x1D2639), code: hex(0x1E222C), tint: hex(0x262B37), rule: hex(0x363D4E),
	}, paint.DarkInks)
)

// paletteFor returns the palette that suits a window's background.
func paletteFor(background color.Color) *palette {
	if paint.IsDark(background) {
		return &darkPalette
	}
	return &lightPalette
}

// wireColor is how the protocol gives a colour.
type wireColor interface {
	Palette() (index uint8, ok bool)
	RGB() (r, g, b uint8, ok bool)
}

func resolve[C wireColor](p *palette, c C, fallback color.RGBA) color.RGBA {
	if r, g, b, ok := c.RGB(); ok {
		return color.RGBA{r, g, b, 0xFF}
	}
	if index, ok := c.Palette(); ok && index < 16 {
		return p.ansi[index]
	} else if ok {
		return fixedColors.At(index)
	}
	return fallback
}

// fixedColors gives those that no theme changes.
var fixedColors vt.Colors

const faintAlpha = 172

// colors returns a cell's ink and paper. Marked text drops its own colours,
// which might not be readable on the mark.
func (p *palette) colors(cell history.Cell, paper color.RGBA) (fg, bg color.RGBA) {
	switch cell.Mark {
	case history.Selected:
		return p.foreground, p.selection
	case history.Matched:
		return p.foreground, p.match
	case history.CurrentMatch:
		return paint.OnCurrent, p.current
	}
	fg, bg = resolve(p, cell.Style.Foreground, p.foreground), resolve(p, cell.Style.Background, paper)
	if cell.Style.Foreground == history.Concealed {
		fg = bg
	}
	if cell.Style.Inverse {
		fg, bg = bg, fg
	}
	if cell.Style.Background != 0 && cell.Style.Foreground != cell.Style.Background && cell.Style.Foreground != history.Concealed &&
		(themed(cell.Style.Foreground) || themed(cell.Style.Background)) && !isShape(cell.Text) {
		fg = readable(fg, bg)
	}
	if cell.Style.Faint {
		fg = paint.Blend(bg, fg, faintAlpha)
	}
	return fg, bg
}

// isShape reports whether a cell is a patch of colour, which has to match its neighbour's background.
func isShape(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r >= '▀' && r <= '▟' || atlas.IsSeparator(r)
}

func themed[C wireColor](c C) bool {
	index, _ := c.Palette()
	_, _, _, exact := c.RGB()
	return !exact && index < 16
}

const leastContrast = 4.5

// readable lightens or darkens text as far as its background needs. A program cannot know
// how the theme's colours go together, and they are chosen for the theme's own background.
func readable(fg, bg color.RGBA) color.RGBA {
	const steps = 5
	goal := hex(0xFFFFFF)
	if contrast(goal, bg) < leastContrast {
		goal = hex(0)
	}
	mixed := fg
	for step := 1; step <= steps && contrast(mixed, bg) < leastContrast; step++ {
		mixed = paint.Blend(fg, goal, uint8(255*step/steps))
	}
	return mixed
}

var linear = func() (table [256]float64) {
	for i := range table {
		table[i] = math.Pow((float64(i)/255+0.055)/1.055, 2.4)
	}
	return table
}()

// contrast is WCAG's ratio.
func contrast(a, b color.RGBA) float64 {
	luminance := func(c color.RGBA) float64 { return 0.2126*linear[c.R] + 0.7152*linear[c.G] + 0.0722*linear[c.B] + 0.05 }
	ratio := luminance(a) / luminance(b)
	return max(ratio, 1/ratio)
}
