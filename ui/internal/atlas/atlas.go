// Package atlas finds the fonts for a text, draws each glyph once, and keeps the result. A glyph is a grapheme in whole-pixel cells, or a part of shaped text.
package atlas

import (
	"image"
	"image/color"
	"math"
	"strings"

	"github.com/go-text/render"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"
)

const (
	// maxBytes bounds the cache, which starts afresh when it is full.
	maxBytes = 16 << 20
	// maxGraphemeBytes is more than any emoji needs. Marks beyond it are not drawn.
	maxGraphemeBytes = 64
	lineHeight       = 1.42 // in ems
	slant            = 0.2
	// shapingSize is large because the shaper rounds its size to whole pixels.
	shapingSize = 256
)

// A Glyph is a picture whose origin is its cell's top left corner. It may reach
// into the cells beside it. Exactly one field is set.
type Glyph struct {
	// Mask is to be tinted with the text's colour.
	Mask *image.Alpha
	// Color is an emoji.
	Color *image.RGBA
}

type key struct {
	text  string
	width int
	style Style
}

// An Atlas holds glyphs of one size. Only one goroutine may ask it for pictures.
type Atlas struct {
	// Cell is the size of a cell, and Baseline the text's distance from its top, in pixels.
	Cell     image.Point
	Baseline int
	// Stroke is the thickness of a thin line.
	Stroke int

	fonts    *Fonts
	size     float32
	shaper   shaping.HarfbuzzShaper
	glyphs   map[key]Glyph
	outlines map[outlineKey]*image.Alpha
	bytes    int
}

// New returns an Atlas for text of the given size in device pixels.
func New(fonts *Fonts, size float32) *Atlas {
	fontLock.Lock()
	defer fontLock.Unlock()
	height := max(round(size*lineHeight), 2)
	return &Atlas{
		Cell:     image.Pt(max(round(size*advance(fonts.primary(Style{}), 'M')), 1), height),
		Baseline: round(float32(height)/2 + size*0.35), // centres the capitals
		Stroke:   max(round(size/14), 1),
		fonts:    fonts, size: size, glyphs: map[key]Glyph{}, outlines: map[outlineKey]*image.Alpha{},
	}
}

func round(x float32) int { return int(math.Round(float64(x))) }

// Glyph returns the picture of a grapheme that is width cells wide.
func (a *Atlas) Glyph(text string, width int, style Style) Glyph {
	k := key{text[:min(len(text), maxGraphemeBytes)], width, style}
	glyph, ok := a.glyphs[k]
	if ok {
		return glyph
	}
	a.makeRoom()
	k.text = strings.Clone(k.text)
	glyph = a.draw([]rune(k.text), image.Rect(0, 0, width*a.Cell.X, a.Cell.Y), style)
	if a.glyphs[k] = glyph; glyph.Mask != nil {
		a.bytes += len(glyph.Mask.Pix)
	} else {
		a.bytes += len(glyph.Color.Pix)
	}
	return glyph
}

func (a *Atlas) makeRoom() {
	if a.bytes > maxBytes {
		clear(a.glyphs)
		clear(a.outlines)
		a.bytes = 0
	}
}

func (a *Atlas) draw(grapheme []rune, cell image.Rectangle, style Style) Glyph {
	fontLock.Lock()
	defer fontLock.Unlock()
	if mask := a.box(grapheme[0]); mask != nil {
		return Glyph{Mask: mask}
	}
	if mask := a.symbol(grapheme[0]); mask != nil && cell.Dx() == a.Cell.X {
		return Glyph{Mask: mask}
	}
	face := a.fonts.faceFor(grapheme, cell.Dx() > a.Cell.X, style)
	if face == nil {
		return Glyph{Mask: a.missing(cell)}
	}
	margin := a.Cell.X / 2
	picture := image.NewRGBA(image.Rect(0, 0, cell.Dx()+2*margin, cell.Dy()))
	lacks := a.fonts.lacks(face, style)
	colored := a.paint(picture, grapheme, face, cell.Dx(), lacks.Bold)
	if lacks.Italic && !colored {
		upright := picture
		picture = image.NewRGBA(upright.Rect)
		shear := f64.Aff3{1, -slant, slant * float64(cell.Dy()) / 2, 0, 1, 0}
		draw.BiLinear.Transform(picture, shear, upright, upright.Rect, draw.Src, nil)
	}
	picture.Rect = picture.Rect.Sub(image.Pt(margin, 0))
	if colored {
		return Glyph{Color: picture}
	}
	mask := image.NewAlpha(picture.Rect)
	for i := range mask.Pix {
		mask.Pix[i] = picture.Pix[4*i+3]
	}
	return Glyph{Mask: mask}
}

// paint centres the grapheme in picture, shrinking it if it is wider than room.
func (a *Atlas) paint(picture *image.RGBA, grapheme []rune, face *font.Face, room int, embolden bool) (colored bool) {
	run := a.shaper.Shape(shaping.Input{
		Text: grapheme, RunEnd: len(grapheme), Face: face, Size: fixed.I(shapingSize), Script: language.LookupScript(grapheme[0]),
	})
	ems := float32(run.Advance) / 64 / shapingSize
	size := a.size
	if round(size*ems) > room {
		size = float32(room) / ems
	}
	renderer := render.Renderer{FontSize: shapingSize, PixScale: size / shapingSize, Color: color.White}
	left := round((float32(picture.Rect.Dx()) - size*ems) / 2)
	renderer.DrawShapedRunAt(run, picture, left, a.Baseline)
	for _, glyph := range run.Glyphs {
		switch data := face.GlyphData(glyph.GlyphID).(type) {
		case font.GlyphSVG:
			return true
		case font.GlyphBitmap:
			return data.Format != font.BlackAndWhite
		}
	}
	if embolden {
		renderer.DrawShapedRunAt(run, picture, left+a.Stroke, a.Baseline)
	}
	return false
}
