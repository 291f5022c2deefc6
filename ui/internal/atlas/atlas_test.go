package atlas

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/text/encoding/unicode"

	"turnview/fixtures/testkit"
)

func TestSeparatorsFillTheirCells(t *testing.T) {
	for _, size := range []float32{10, 14, 27} {
		a := New(BuiltInFonts(nil), size)
		left, right, middle, bottom := 0, a.Cell.X-1, a.Cell.Y/2, a.Cell.Y-1
		for text, flat := range map[string]int{"\uE0B0": left, "\uE0B2": right, "\uE0B4": left, "\uE0B6": right} {
			mask := a.Glyph(text, 1, Style{}).Mask
			covered := func(x, y int) bool { return mask.AlphaAt(x, y).A > 100 }
			if !covered(flat, 1) || !covered(flat, bottom-1) || !covered(right-flat, middle) || covered(right-flat, 0) || covered(right-flat, bottom) {
				t.Errorf("%+q at %v does not have its shape", text, size)
			}
		}
		if thin := a.Glyph("\uE0B1", 1, Style{}).Mask; thin.AlphaAt(left, middle).A > 0 || thin.AlphaAt(right, middle).A == 0 {
			t.Errorf("the thin arrow at %v does not have its shape", size)
		}
	}
}

func TestARecordSymbolIsADotUnlessItIsAskedForAsAnEmoji(t *testing.T) {
	a := New(SystemFonts(nil), 14)
	dot := a.Glyph("⏺", 1, Style{}).Mask
	if dot == nil || dot.AlphaAt(a.Cell.X/2, a.Cell.Y/2).A != 0xFF || dot.AlphaAt(0, a.Cell.Y/2-a.Cell.X/2).A != 0 {
		t.Error("it is no dot")
	}
	if emoji := a.Glyph("⏺\uFE0F", 2, Style{}); emoji.Mask != nil && emoji.Mask.Rect == dot.Rect {
		t.Error("the emoji is drawn as the dot")
	}
}

func TestAFontInTheHomeFolderIsUsed(t *testing.T) {
	const family = "My Mono"
	renamed := string(gomono.TTF)
	for _, encode := range []func(string) (string, error){
		unicode.UTF8.NewEncoder().String, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String,
	} {
		old, _ := encode(BuiltInFamily)
		name, _ := encode(family)
		renamed = strings.ReplaceAll(renamed, old, name)
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	testkit.Check(t, os.MkdirAll(filepath.Join(home, ".fonts", "mine"), 0o700))
	testkit.Check(t, os.WriteFile(filepath.Join(home, ".fonts", "mine", "my.ttf"), []byte(renamed), 0o600))
	fonts, err := SystemFonts(nil).WithFamily(family)
	testkit.Check(t, err)
	if used := fonts.primary(Style{}).Describe().Family; used != family || !slices.Contains(Families(), family) {
		t.Errorf("%q is used, and %q are listed", used, Families())
	}
}
