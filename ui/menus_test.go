package ui

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/shell"
)

func TestEveryMenuFitsTheWindowAsItFirstOpens(t *testing.T) {
	home := testkit.NewHome(t)
	home.Setenv("SHELL", "/bin/sh")
	p := open(t, home, client.Options{Agent: "pi"})
	check := func(first string) {
		menus := p.Person.Shell.Window.MainMenu().Items
		if menus[0].Label != first {
			t.Fatalf("the first menu is %s, want %s", menus[0].Label, first)
		}
		for _, menu := range menus {
			withBar := slices.Concat(menu.Items, []*fyne.MenuItem{{Label: "The menu bar"}})
			if height := widget.NewMenu(fyne.NewMenu("", withBar...)).MinSize().Height; height > firstSize.Height {
				t.Errorf("the menu %s needs a window that is %g high", menu.Label, height)
			}
		}
	}
	check("Conversation")
	p.Presses(shell.CtrlShift(fyne.KeyT))
	check("Terminal")
}

func TestTheMenuBarSignsIn(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, nil)
	p := open(t, home, client.Options{Agent: "pi"})
	p.Picks("Sign in to Pi…")
	p.Canvas().Capture()
	p.Reads("Press Enter to sign in")
}
