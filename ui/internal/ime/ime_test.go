package ime

import (
	"strings"
	"testing"
)

// A desk records what reaches the window.
type desk struct {
	seen  strings.Builder
	later []func()
}

func (d *desk) Type(r rune)         { d.seen.WriteRune(r) }
func (d *desk) Compose(string, int) {}
func (d *desk) Later(work func())   { d.later = append(d.later, work) }

// These are the events as macOS and X11's own protocol give them: each key, and after it any text that it has made.
func TestAConfirmingKeyDoesNothingElseWhereTheMethodCannotBeAsked(t *testing.T) {
	for events, want := range map[string]string{
		"a=a ⏎":          "a⏎",
		"n i _=你 ⏎":      "你⏎",
		"g i t ⏎=git ⏎":  "git⏎",
		"g i t ⏎ =git ⏎": "git⏎",
		"a=한 b=글 ⏎=자 ⏎":  "한글자⏎",
		"n i ⌫ ⌫ ⌫ ⏎":    "⌫⏎",
		"n i ⎋ ⎋ ⏎":      "⎋⏎",
		"´ e=é ⌫ ⏎":      "é⌫⏎",
	} {
		d := &desk{}
		f := &Filter{Window: d, Guesses: true}
		for event := range strings.FieldsSeq(events) {
			name, text, _ := strings.Cut(event, "=")
			if symbol := map[string]uint32{"⏎": Return, "⌫": Backspace, "⎋": Escape}[name]; symbol != 0 {
				f.Key(Key{Symbol: symbol, Pass: func() { d.seen.WriteString(name) }})
			} else if name != "" {
				f.Key(Key{Prints: true, Pass: func() {}})
			}
			for _, r := range text {
				f.Char(r)
			}
			for _, work := range d.later {
				work()
			}
			d.later = nil
		}
		if got := d.seen.String(); got != want {
			t.Errorf("%s gives %s", events, got)
		}
	}
}
