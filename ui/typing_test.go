package ui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

var largePastes = []string{
	strings.Repeat("eight\tkB\r\n", 800), strings.Repeat("two hundred 語 kB\n", 10_500), strings.Repeat("x", 800_000),
}

func TestPastesAreSentWhole(t *testing.T) {
	home, model := testkit.NewHome(t), testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) { reply.Answer("ok") })
	home.AddPi(testkit.NewPi, model)
	p := open(t, home, client.Options{Agent: "pi"})
	const escaped = `{"m":"[\n {\"a\":1}]"}`
	for range 200 {
		p.Pastes(escaped)
	}
	p.Presses(enter)
	p.isReadyFor(2)

	p.Types("Old: ")
	p.Pastes(strings.Repeat("unwanted", 1000))
	p.Presses(shell.Bare(fyne.KeyBackspace))
	for _, text := range largePastes {
		p.Pastes(text)
		p.Types(" New: x")
	}
	want := "Old: " + strings.Join(largePastes, " New: x") + " New: x"
	p = p.reopen()
	p.HasPrompt(want)
	if chips := len(p.current().Draft().Chips); chips != 3 {
		t.Errorf("%d chips for three pastes", chips)
	}
	p.Sees(fmt.Sprintf("%d of 1048576 bytes", len(want)))
	p.Presses(enter)
	p.isReadyFor(3)
	if prompts := model.Requests()[1].Prompts; prompts[0] != strings.Repeat(escaped, 200) || prompts[1] != want {
		t.Errorf("sent %d and %d bytes", len(prompts[0]), len(prompts[1]))
	}
}

func TestUpRecallsEarlierPrompts(t *testing.T) {
	p, _, _ := openPi(t)
	p.Sends("one")
	p.isReadyFor(2)
	p.Pastes(largePastes[0])
	p.Pastes("two\nlines")
	p.Presses(enter)
	p.isReadyFor(3)
	for _, step := range []struct {
		key   fyne.KeyName
		text  string
		chips int
	}{{fyne.KeyUp, largePastes[0] + "two\nlines", 1}, {fyne.KeyUp, "one", 0}, {fyne.KeyUp, "one", 0}, {fyne.KeyDown, largePastes[0] + "two\nlines", 1}, {fyne.KeyDown, "", 0}} {
		if p.Presses(shell.Bare(step.key)); len(p.current().Draft().Chips) != step.chips {
			t.Errorf("%q has %d chips", step.text, len(p.current().Draft().Chips))
		}
		p.HasPrompt(step.text)
	}
	p.Types("unsent")
	p.Presses(shell.Bare(fyne.KeyUp))
	p.HasPrompt("unsent")
}

func TestSettingsDialog(t *testing.T) {
	home := testkit.NewHome(t)
	p := open(t, home, client.Options{})
	p.Presses(shell.Ctrl(fyne.KeyComma))
	choices := []string{"Light", "Go Mono", "Monospace, like code", "18", "Starts a new line", "Start for each turn, and use less memory", "Programs may set the clipboard"}
	type dropDown interface {
		fyne.Focusable
		SetSelected(string)
	}
	lists := panetest.All[dropDown](p.Person)
	for i, choice := range choices {
		lists[i].SetSelected(choice)
		p.Canvas().Focus(lists[i])
	}
	p.Presses(enter)
	if saved, _ := os.ReadFile(p.env.settingsPath); string(saved) != "theme = \"light\"\nfont = \"Go Mono\"\nfont_size = 18\nenter = \"newline\"\nruntime = \"per-turn\"\nterminal_clipboard = \"write\"\nmonospace = true\n" {
		t.Errorf("saved %q", saved)
	}
	p.shutDown()

	p = open(t, home, client.Options{})
	p.Sends("not sent")
	p.HasPrompt("not sent\n")
	if red, _, _, _ := p.App.Settings().Theme().Color(theme.ColorNameBackground, theme.VariantDark).RGBA(); red < 0x8000 || p.View().TextSize() != 18 {
		t.Error("the theme or the size was not kept")
	}
	p.Presses(shell.Ctrl(fyne.KeyReturn))
	p.Sees("Working · ")
}

func TestWrongSettingIsShownAndKept(t *testing.T) {
	home := testkit.NewHome(t)
	const text = "\uFEFFfont_size = 21\r\nfont = \"DejaVu Sans\"\r\n"
	path := home.Write("settings.toml", text)
	p := open(t, home, client.Options{})
	p.Sees(`settings.toml, line 2: font cannot be used: the font "DejaVu Sans" is not monospace`)
	p.Presses(shell.Ctrl(fyne.KeyComma))
	p.Presses(enter)
	if saved, _ := os.ReadFile(path); string(saved) != text || !p.Dialogs.IsOpen() || p.View().TextSize() != 21 {
		t.Errorf("the file is now %q, or nothing says that it was not saved", saved)
	}
	p.Presses(escape)
	home.Write("settings.toml", "font_size = 21")
	if p.Presses(shell.Ctrl(fyne.KeyComma)); p.Shows("font cannot be used") {
		t.Error("the complaint outlived the wrong value")
	}
}
