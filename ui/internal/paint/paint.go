// Package paint draws shapes and typeset text into a picture, for the widgets that lay out their own text.
package paint

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"fyne.io/fyne/v2/theme"

	"turnview/ui/internal/atlas"
	"turnview/ui/internal/typeset"
)

// Fonts returns the system's, with those of the window's theme for prose. Any goroutine may call it.
var Fonts = sync.OnceValue(func() *atlas.Fonts {
	var emoji []byte
	if bundled := theme.DefaultEmojiFont(); bundled != nil {
		emoji = bundled.Content()
	}
	system := atlas.SystemFonts(emoji)
	system.UseForProse(map[atlas.Style][]byte{
		{}: theme.DefaultTextFont().Content(), {Bold: true}: theme.DefaultTextBoldFont().Content(),
		{Italic: true}: theme.DefaultTextItalicFont().Content(), {Bold: true, Italic: true}: theme.DefaultTextBoldItalicFont().Content(),
	})
	return system
})

// ScaleOf returns the pixels to a unit of a raster that is being drawn, which is the only place that tells the true scale on every platform.
func ScaleOf(pixels int, units float32) float32 {
	return max(float32(math.Round(float64(float32(pixels)/max(units, 1))*20)/20), 0.1)
}

// A Picture is opaque. Each method keeps to its clip.
type Picture struct{ Image *image.RGBA }

// Fill covers an area.
func (p Picture) Fill(area image.Rectangle, c color.RGBA) {
	draw.Draw(p.Image, area, &image.Uniform{c}, image.Point{}, draw.Src)
}

// FillRounded covers an area but for its corners.
func (p Picture) FillRounded(area image.Rectangle, radius int, c color.RGBA, clip image.Rectangle) {
	radius = max(min(radius, area.Dx()/2, area.Dy()/2), 0)
	inner := area.Inset(radius)
	p.Fill(image.Rect(area.Min.X, inner.Min.Y, area.Max.X, inner.Max.Y).Intersect(clip), c)
	p.Fill(image.Rect(inner.Min.X, area.Min.Y, inner.Max.X, area.Max.Y).Intersect(clip), c)
	for _, corner := range [][2]image.Point{
		{area.Min, inner.Min}, {area.Max, inner.Max},
		{{area.Min.X, area.Max.Y}, {inner.Min.X, inner.Max.Y}}, {{area.Max.X, area.Min.Y}, {inner.Max.X, inner.Min.Y}},
	} {
		centre := corner[1]
		p.Shade(image.Rectangle{corner[0], centre}.Canon().Intersect(clip), c, func(x, y float64) float64 {
			return float64(radius) + 0.5 - math.Hypot(x-float64(centre.X), y-float64(centre.Y))
		})
	}
}

// Shade covers each pixel of an area as far as coverage says of its centre, from 0 to 1.
func (p Picture) Shade(area image.Rectangle, c color.RGBA, coverage func(x, y float64) float64) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			alpha := min(max(coverage(float64(x)+0.5, float64(y)+0.5), 0), 1)
			p.Image.SetRGBA(x, y, Blend(p.Image.RGBAAt(x, y), c, uint8(255*alpha)))
		}
	}
}

// Cluster draws shaped text whose pen is at x on the baseline.
func (p Picture) Cluster(c *typeset.Cluster, span typeset.Span, x float32, baseline int, ink color.RGBA, clip image.Rectangle) {
	a := span.Atlas
	origin := image.Pt(int(x+0.5), baseline-a.Baseline)
	switch {
	case c.Cells == " ":
	case c.Face != nil:
		for _, glyph := range c.Glyphs {
			mask, left := a.Outline(c.Face, glyph.ID, span.Style, x+glyph.X)
			p.tint(mask, image.Pt(left, baseline+int(math.Round(float64(glyph.Y)))), ink, clip)
			x += glyph.Advance
		}
	case c.IsLabel:
		for i := range len(c.Cells) {
			p.Glyph(a.Glyph(c.Cells[i:i+1], 1, span.Style), origin.Add(image.Pt(i*a.Cell.X, 0)), ink, clip)
		}
	case c.Columns > 0:
		p.Glyph(a.Glyph(c.Cells, c.Columns, span.Style), origin, ink, clip)
	}
}

// Glyph draws a grapheme whose cell has its top left corner at origin.
func (p Picture) Glyph(glyph atlas.Glyph, origin image.Point, ink color.RGBA, clip image.Rectangle) {
	if glyph.Color == nil {
		p.tint(glyph.Mask, origin, ink, clip)
		return
	}
	area := glyph.Color.Rect.Add(origin).Intersect(clip)
	draw.Draw(p.Image, area, glyph.Color, area.Min.Sub(origin), draw.Over)
}

func (p Picture) tint(mask *image.Alpha, origin image.Point, ink color.RGBA, clip image.Rectangle) {
	area := mask.Rect.Add(origin).Intersect(clip)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		coverage := mask.Pix[mask.PixOffset(area.Min.X-origin.X, y-origin.Y):][:area.Dx()]
		pixels := p.Image.Pix[p.Image.PixOffset(area.Min.X, y):]
		for i, alpha := range coverage {
			if alpha != 0 {
				pixel := pixels[4*i : 4*i+3]
				pixel[0], pixel[1], pixel[2] = mix(pixel[0], ink.R, alpha), mix(pixel[1], ink.G, alpha), mix(pixel[2], ink.B, alpha)
			}
		}
	}
}

// Blend lays one colour over another.
func Blend(under, over color.RGBA, alpha uint8) color.RGBA {
	return color.RGBA{mix(under.R, over.R, alpha), mix(under.G, over.G, alpha), mix(under.B, over.B, alpha), 0xFF}
}

func mix(under, over, alpha uint8) uint8 {
	return uint8((uint(under)*uint(255-alpha) + uint(over)*uint(alpha) + 127) / 255)
}

// Stroke joins points with a thin line. They count in units from the centre of an area.
func (p Picture) Stroke(area image.Rectangle, unit float64, c color.RGBA, clip image.Rectangle, points ...[2]float64) {
	centreX, centreY := float64(area.Min.X+area.Max.X)/2, float64(area.Min.Y+area.Max.Y)/2
	p.Shade(area.Intersect(clip), c, func(x, y float64) float64 {
		x, y = (x-centreX)/unit, (y-centreY)/unit
		nearest := math.Inf(1)
		for i, a := range points[1:] {
			dx, dy := points[i][0]-a[0], points[i][1]-a[1]
			along := min(max(((x-a[0])*dx+(y-a[1])*dy)/(dx*dx+dy*dy), 0), 1)
			nearest = min(nearest, math.Hypot(x-a[0]-along*dx, y-a[1]-along*dy))
		}
		return (0.6-nearest)*unit + 0.5
	})
}
