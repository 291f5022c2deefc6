package ui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/fixtures/testkit"
	"turnview/session"
)

func (p person) pastes(text string) {
	p.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutPaste{Clipboard: fixedClipboard(text)})
}

var largePastes = []string{
	strings.Repeat("eight\tkB\r\n", 800), strings.Repeat("two hundred 語 kB\n", 10_500), strings.Repeat("x", 800_000),
}

func TestPastesAreSentWhole(t *testing.T) {
	home, model := testkit.NewHome(t), testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) { reply.Answer("ok") })
	home.AddPi(testkit.NewPi, model)
	p := open(t, home, session.Options{Agent: "pi"})
	const escaped = `{"m":"[\n {\"a\":1}]"}`
	for range 200 {
		p.pastes(escaped)
	}
	p.press(fyne.KeyReturn, 0)
	p.sees(p.form.status, "Ready · turn 2")

	p.pastes(strings.Repeat("unwanted", 1000))
	for _, text := range largePastes {
		p.pastes(text)
	}
	chips := p.form.draft.chipRow
	test.Tap(chips.Objects[0].(*fyne.Container).Objects[0].(*widget.Button))
	if p.types("Look:"); len(chips.Objects) != 3 || chips.Objects[0].(*fyne.Container).Objects[0].(*widget.Button).Text != "Pasted text · 800 lines · 8 kB" {
		t.Errorf("%d chips, the first saying %q", len(chips.Objects), chips.Objects[0].(*fyne.Container).Objects[0].(*widget.Button).Text)
	}
	want := "Look:\n\n" + strings.Join(largePastes, "\n\n")
	p.sees(p.form.usage, fmt.Sprintf("%d of 1048576 bytes", len(want)))
	p.wantForm("Look:")
	p.press(fyne.KeyReturn, 0)
	p.sees(p.form.status, "Ready · turn 3")
	if prompts := model.Requests()[1].Prompts; prompts[0] != strings.Repeat(escaped, 200) || prompts[1] != want || p.form.draft.chipScroll.Visible() {
		t.Errorf("sent %d and %d bytes", len(prompts[0]), len(prompts[1]))
	}
}

func TestUpRecallsEarlierPrompts(t *testing.T) {
	p, _, _ := openPi(t)
	p.sends("one")
	p.sees(p.form.status, "Ready · turn 2")
	p.pastes(largePastes[0])
	p.pastes("two\nlines")
	p.press(fyne.KeyReturn, 0)
	p.sees(p.form.status, "Ready · turn 3")
	for _, step := range []struct {
		key   fyne.KeyName
		text  string
		chips int
	}{{fyne.KeyUp, "two\nlines", 1}, {fyne.KeyUp, "one", 0}, {fyne.KeyUp, "one", 0}, {fyne.KeyDown, "two\nlines", 1}, {fyne.KeyDown, "", 0}} {
		if p.press(step.key, 0); len(p.form.draft.chips) != step.chips {
			t.Errorf("%q has %d chips", step.text, len(p.form.draft.chips))
		}
		p.wantForm(step.text)
	}
	p.types("unsent")
	p.press(fyne.KeyUp, 0)
	p.wantForm("unsent")
}

func TestSettingsDialog(t *testing.T) {
	home := testkit.NewHome(t)
	p := open(t, home, session.Options{})
	p.press(fyne.KeyComma, ctrl)
	choices := []string{"Light", "Go Mono", "18", "Starts a new line", "Start for each turn, and use less memory", "Programs may set the clipboard"}
	for _, object := range test.LaidOutObjects(p.Canvas().Overlays().Top()) {
		if choice, ok := object.(*dialogSelect); ok {
			choice.SetSelected(choices[0])
			choices = choices[1:]
			p.Canvas().Focus(choice)
		}
	}
	p.press(fyne.KeyReturn, 0)
	if saved, _ := os.ReadFile(p.settingsFile.Path); string(saved) != "theme = \"light\"\nfont = \"Go Mono\"\nfont_size = 18\nenter = \"newline\"\nruntime = \"per-turn\"\nterminal_clipboard = \"write\"\n" {
		t.Errorf("saved %q", saved)
	}
	p.shutDown()

	p = open(t, home, session.Options{})
	p.sends("not sent")
	p.wantForm("not sent\n")
	if red, _, _, _ := p.app.Settings().Theme().Color(theme.ColorNameBackground, theme.VariantDark).RGBA(); red < 0x8000 || p.view.TextSize() != 18 {
		t.Error("the theme or the size was not kept")
	}
	p.press(fyne.KeyReturn, ctrl)
	p.sees(p.form.status, "Working")
}

func TestWrongSettingIsShownAndKept(t *testing.T) {
	home := testkit.NewHome(t)
	const text = "\uFEFFfont_size = 21\r\nfont = \"DejaVu Sans\"\r\n"
	path := home.Write("settings.toml", text)
	p := open(t, home, session.Options{})
	p.sees(p.form.problem, `settings.toml, line 2: font cannot be used: the font "DejaVu Sans" is not monospace`)
	p.press(fyne.KeyComma, ctrl)
	p.press(fyne.KeyReturn, 0)
	if saved, _ := os.ReadFile(path); string(saved) != text || p.dialog == nil || p.view.TextSize() != 21 {
		t.Errorf("the file is now %q, or nothing says that it was not saved", saved)
	}
	p.press(fyne.KeyEscape, 0)
	home.Write("settings.toml", "font_size = 21")
	if p.press(fyne.KeyComma, ctrl); p.form.problem.Visible() {
		t.Error("the complaint outlived the wrong value")
	}
}

// BenchmarkTyping is a key and the refresh that follows it.
func BenchmarkTyping(b *testing.B) {
	for name, pastes := range map[string][]string{"no paste": nil, "1 MB pasted": largePastes} {
		b.Run(name, func(b *testing.B) {
			p := open(b, testkit.NewHome(b), session.Options{})
			for _, text := range pastes {
				p.pastes(text)
			}
			p.types("some text that is there already")
			for i := 0; b.Loop(); i++ {
				if i%2 == 0 {
					p.press(fyne.KeyBackspace, 0)
				} else {
					p.types("x")
				}
				p.refresh()
			}
		})
	}
}
