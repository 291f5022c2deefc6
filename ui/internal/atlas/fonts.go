package atlas

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/gomonoitalic"
)

var quiet = log.New(io.Discard, "", 0)

// fontLock guards all fonts and shapers, which keep caches. Text is shaped by whichever goroutine asks a History for its rows.
var fontLock sync.Mutex

// A Style picks one of a family's four faces.
type Style struct{ Bold, Italic bool }

var builtIn = map[Style][]byte{
	{}: gomono.TTF, {Bold: true}: gomonobold.TTF,
	{Italic: true}: gomonoitalic.TTF, {Bold: true, Italic: true}: gomonobolditalic.TTF,
}

// Fonts finds a face for any text. Faces are loaded when first needed, since
// one CJK font costs more memory than the rest of the window.
type Fonts struct {
	system *fontscan.FontMap // nil if there are no system fonts
	// inHome has the families that the system's index lacks.
	inHome map[string]bool
	family string // empty for the built-in Go Mono
	faces  map[Style]*font.Face
	emoji  func() *font.Face
	prose  *proseFonts
}

// BuiltInFonts uses Go Mono, and the given font file for emoji.
func BuiltInFonts(emoji []byte) *Fonts {
	prose := &proseFonts{files: builtIn, faces: map[Style]*font.Face{}, known: map[faceKey]*font.Face{}}
	return &Fonts{faces: map[Style]*font.Face{}, prose: prose, emoji: sync.OnceValue(func() *font.Face { return parse(emoji) })}
}

// SystemFonts prefers the system's monospace font, and its others for what that lacks.
func SystemFonts(emoji []byte) *Fonts {
	f := BuiltInFonts(emoji)
	system := fontscan.NewFontMap(quiet)
	if system.UseSystemFonts("") != nil {
		return f
	}
	f.system, f.inHome = system, addHomeFonts(system)
	if face := f.resolve(fontscan.Monospace, Style{}, 'M'); face != nil && isMonospace(face) {
		f.family, _ = system.FontMetadata(face.Font)
	}
	return f
}

func isMonospace(face *font.Face) bool {
	return draws(face, 'M') && advance(face, 'i') == advance(face, 'M')
}

// BuiltInFamily is always there.
const BuiltInFamily = "Go Mono"

// WithFamily returns Fonts that prefer a monospace family; f itself for an empty name.
func (f *Fonts) WithFamily(name string) (*Fonts, error) {
	fontLock.Lock()
	defer fontLock.Unlock()
	chosen := &Fonts{system: f.system, faces: map[Style]*font.Face{}, emoji: f.emoji, prose: f.prose}
	if name == "" {
		return f, nil
	} else if strings.EqualFold(name, BuiltInFamily) {
		return chosen, nil
	}
	if f.system == nil || len(f.system.FindSystemFonts(name)) == 0 && !f.inHome[font.NormalizeFamily(name)] {
		return nil, fmt.Errorf("the font %q is not installed", name)
	}
	if chosen.family = name; !isMonospace(chosen.primary(Style{})) {
		return nil, fmt.Errorf("the font %q is not monospace", name)
	}
	return chosen, nil
}

var monospaceName = regexp.MustCompile(`mono|code|consol|courier|menlo|monaco|hack|iosevka|terminus`)

// Families lists the installed families that go by a monospace name. Loading
// every font to make sure would take too long.
func Families() []string {
	names := map[string]string{font.NormalizeFamily(BuiltInFamily): BuiltInFamily}
	installed, _ := fontscan.SystemFonts(quiet, "")
	for _, entry := range installed {
		if names[entry.Family] == "" && monospaceName.MatchString(entry.Family) {
			names[entry.Family] = cmp.Or(familyName(entry.Location), entry.Family)
		}
	}
	for _, path := range homeFontFiles() {
		if name := familyName(fontscan.Location{File: path}); monospaceName.MatchString(font.NormalizeFamily(name)) {
			names[font.NormalizeFamily(name)] = name
		}
	}
	return slices.Sorted(maps.Values(names))
}

// familyName returns a name as its makers spell it; the index has lost case and spaces.
func familyName(at fontscan.Location) string {
	file, err := os.Open(at.File)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	loaders, err := opentype.NewLoaders(file)
	if err != nil || int(at.Index) >= len(loaders) {
		return ""
	}
	description, _ := font.Describe(loaders[at.Index], nil)
	return description.Family
}

func parse(file []byte) *font.Face {
	face, err := font.ParseTTF(bytes.NewReader(file))
	if err != nil {
		return nil
	}
	return face
}

// advance returns a character's width in ems.
func advance(face *font.Face, r rune) float32 {
	glyph, _ := face.NominalGlyph(r)
	return face.HorizontalAdvance(glyph) / float32(face.Upem())
}

func (f *Fonts) resolve(family string, style Style, r rune) *font.Face {
	if f.system == nil {
		return nil
	}
	aspect := font.Aspect{Style: font.StyleNormal, Weight: font.WeightNormal}
	if style.Bold {
		aspect.Weight = font.WeightBold
	}
	if style.Italic {
		aspect.Style = font.StyleItalic
	}
	f.system.SetQuery(fontscan.Query{Families: []string{family}, Aspect: aspect})
	f.system.SetScript(language.LookupScript(r))
	return f.system.ResolveFace(r)
}

func (f *Fonts) primary(style Style) *font.Face {
	if f.faces[style] == nil {
		if f.family != "" {
			f.faces[style] = f.resolve(f.family, style, 'M')
		} else {
			f.faces[style] = parse(builtIn[style])
		}
	}
	return f.faces[style]
}

// lacks returns the parts of style that face does not have by itself.
func (f *Fonts) lacks(face *font.Face, style Style) Style {
	if f.family == "" && face == f.faces[style] {
		return Style{}
	}
	aspect := face.Describe().Aspect
	return Style{Bold: style.Bold && aspect.Weight < font.WeightSemibold, Italic: style.Italic && aspect.Style != font.StyleItalic}
}

// faceFor returns the first face that has all of a grapheme; failing that, one
// that has its first character; or nil.
func (f *Fonts) faceFor(grapheme []rune, wide bool, style Style) *font.Face {
	first := grapheme[0]
	candidates := []func() *font.Face{
		func() *font.Face { return f.primary(style) },
		func() *font.Face { return f.resolve(fontscan.Monospace, style, first) },
		func() *font.Face { return f.resolve(fontscan.Monospace, style, grapheme[len(grapheme)-1]) },
		f.emoji,
	}
	if wide && (unicode.Is(unicode.So, first) || slices.Contains(grapheme, '\uFE0F')) {
		systemEmoji := func() *font.Face { return f.resolve(fontscan.Emoji, Style{}, first) }
		candidates = slices.Insert(candidates, 0, systemEmoji, f.emoji)
	}
	var partial *font.Face
	for _, candidate := range candidates {
		face := candidate()
		if face == nil || !draws(face, first) {
			continue
		}
		if !slices.ContainsFunc(grapheme[1:], func(r rune) bool { return !isInvisible(r) && !draws(face, r) }) {
			return face
		}
		if partial == nil {
			partial = face
		}
	}
	return partial
}

func isInvisible(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Variation_Selector) }

// draws is false for COLR glyphs too, which the renderer would leave blank.
func draws(face *font.Face, r rune) bool {
	glyph, ok := face.NominalGlyph(r)
	if !ok {
		return false
	}
	switch face.GlyphData(glyph).(type) {
	case font.GlyphOutline, font.GlyphBitmap, font.GlyphSVG:
		return true
	default:
		return false
	}
}
