package atlas

import (
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// This file is for text that is shaped a run at a time, and keeps to no grid. Any goroutine may call FaceFor and Shape.

// subpixels is how many places a glyph can have within a pixel. With fewer, proportional text looks unevenly spaced.
const subpixels = 4

type faceKey struct {
	grapheme string
	style    Style
}

// maxKnownFaces bounds what is remembered of FaceFor's answers.
const maxKnownFaces = 1 << 14

// FaceFor returns the proportional face that has outlines for a grapheme, or nil if it has to be drawn in cells, as an emoji is.
func (a *Atlas) FaceFor(grapheme string, style Style) *font.Face {
	fontLock.Lock()
	defer fontLock.Unlock()
	prose := a.fonts.prose
	key := faceKey{grapheme[:min(len(grapheme), maxGraphemeBytes)], style}
	face, known := prose.known[key]
	if !known {
		if len(prose.known) >= maxKnownFaces {
			clear(prose.known)
		}
		face = a.fonts.proportionalFace([]rune(key.grapheme), style)
		key.grapheme = strings.Clone(key.grapheme) // or the key would hold on to all the text around it
		prose.known[key] = face
	}
	return face
}

// proseFonts is shared by all the Fonts of a window, whatever their monospace family.
type proseFonts struct {
	files map[Style][]byte
	faces map[Style]*font.Face
	known map[faceKey]*font.Face
}

// UseForProse sets the font files that proportional text prefers.
func (f *Fonts) UseForProse(files map[Style][]byte) { f.prose.files = files }

func (f *Fonts) proportionalFace(grapheme []rune, style Style) *font.Face {
	hasAll := func(face *font.Face) bool {
		return face != nil && !slices.ContainsFunc(grapheme, func(r rune) bool { return !isInvisible(r) && !hasOutline(face, r) })
	}
	if f.prose.faces[style] == nil {
		f.prose.faces[style] = parse(f.prose.files[style])
	}
	if face := f.prose.faces[style]; hasAll(face) {
		return face
	}
	for _, r := range []rune{grapheme[0], grapheme[len(grapheme)-1]} {
		if face := f.resolve(fontscan.SansSerif, style, r); hasAll(face) {
			return face
		}
	}
	if face := f.resolve(fontscan.SansSerif, style, grapheme[0]); unicode.IsLetter(grapheme[0]) && face != nil && hasOutline(face, grapheme[0]) {
		return face
	}
	return nil
}

func hasOutline(face *font.Face, r rune) bool {
	glyph, ok := face.NominalGlyph(r)
	if !ok {
		return false
	}
	_, isOutline := face.GlyphData(glyph).(font.GlyphOutline)
	return isOutline
}

// A Run is a stretch of a text in one face, script and direction. The text around it decides how its ends join.
type Run struct {
	Text        []rune
	From, To    int
	Face        *font.Face
	Script      language.Script
	RightToLeft bool
}

// A Shaped is a glyph of a Run. Its lengths are pixels.
type Shaped struct {
	ID font.GID
	// Rune is the index of the first rune that the glyph stands for.
	Rune          int
	Advance, X, Y float32
}

// noLigatures keeps the letters of "fi" apart, so that each can be selected. Scripts that need to join do so by other features.
var noLigatures = []shaping.FontFeature{{Tag: opentype.MustNewTag("liga")}, {Tag: opentype.MustNewTag("clig")}}

// Shape returns a Run's glyphs from left to right.
func (a *Atlas) Shape(run Run) []Shaped {
	input := shaping.Input{Text: run.Text, RunStart: run.From, RunEnd: run.To, Face: run.Face, Script: run.Script, Size: fixed.I(shapingSize)}
	if run.RightToLeft {
		input.Direction = di.DirectionRTL
	}
	if run.Script == language.Latin {
		input.FontFeatures = noLigatures
	}
	fontLock.Lock()
	defer fontLock.Unlock()
	output := a.shaper.Shape(input)
	scale := a.size / shapingSize / 64
	glyphs := make([]Shaped, len(output.Glyphs))
	for i, g := range output.Glyphs {
		glyphs[i] = Shaped{ID: g.GlyphID, Rune: g.TextIndex(), Advance: float32(g.Advance) * scale, X: float32(g.XOffset) * scale, Y: -float32(g.YOffset) * scale}
	}
	return glyphs
}

type outlineKey struct {
	face     *font.Face
	id       font.GID
	style    Style
	subpixel int
}

// Outline returns the picture of a shaped glyph whose pen is at x on the baseline, and the whole pixel that is its origin.
func (a *Atlas) Outline(face *font.Face, id font.GID, style Style, x float32) (mask *image.Alpha, origin int) {
	steps := round(x * subpixels)
	origin = int(math.Floor(float64(steps) / subpixels))
	key := outlineKey{face, id, style, steps - origin*subpixels}
	mask = a.outlines[key]
	if mask == nil {
		a.makeRoom()
		mask = a.rasterize(key)
		a.outlines[key] = mask
		a.bytes += len(mask.Pix)
	}
	return mask, origin
}

func (a *Atlas) rasterize(key outlineKey) *image.Alpha {
	fontLock.Lock()
	defer fontLock.Unlock()
	outline, _ := key.face.GlyphData(key.id).(font.GlyphOutline)
	lacks := a.fonts.lacks(key.face, key.style)
	scale := a.size / float32(key.face.Upem())
	place := func(p opentype.SegmentPoint) (x, y float32) {
		x, y = p.X*scale+float32(key.subpixel)/subpixels, -p.Y*scale
		if lacks.Italic {
			x -= slant * y
		}
		return x, y
	}
	var bounds image.Rectangle
	for _, segment := range outline.Segments {
		for _, p := range segment.ArgsSlice() {
			x, y := place(p)
			bounds = bounds.Union(image.Rect(-1, -1, 1+a.Stroke, 1).Add(image.Pt(round(x), round(y))))
		}
	}
	mask := image.NewAlpha(bounds)
	strikes := []float32{0}
	if lacks.Bold {
		strikes = append(strikes, float32(a.Stroke)/2)
	}
	for _, offset := range strikes {
		raster := vector.NewRasterizer(bounds.Dx(), bounds.Dy())
		trace(raster, outline, func(p opentype.SegmentPoint) (float32, float32) {
			x, y := place(p)
			return x + offset - float32(bounds.Min.X), y - float32(bounds.Min.Y)
		})
		raster.Draw(mask, bounds, image.Opaque, image.Point{})
	}
	return mask
}

func trace(raster *vector.Rasterizer, outline font.GlyphOutline, place func(opentype.SegmentPoint) (x, y float32)) {
	for _, segment := range outline.Segments {
		ax, ay := place(segment.Args[0])
		bx, by := place(segment.Args[1])
		cx, cy := place(segment.Args[2])
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			raster.ClosePath()
			raster.MoveTo(ax, ay)
		case opentype.SegmentOpLineTo:
			raster.LineTo(ax, ay)
		case opentype.SegmentOpQuadTo:
			raster.QuadTo(ax, ay, bx, by)
		case opentype.SegmentOpCubeTo:
			raster.CubeTo(ax, ay, bx, by, cx, cy)
		}
	}
	raster.ClosePath()
}
