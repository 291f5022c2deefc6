package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

func (p person) dockReads(text string) {
	p.T.Helper()
	p.Canvas().Capture() // a terminal starts once it has its size
	p.Until(text, func() bool { return p.DockIsShown() && strings.Contains(p.dock.Reader().History().Text(), text) })
}

func TestATerminalUnderTheConversation(t *testing.T) {
	p, _ := openProject(t, client.Options{Agent: "pi"})
	p.Types("see")
	p.Presses(shell.Ctrl(fyne.KeyJ))
	p.Sends("echo in $PWD; kept=yes")
	p.dockReads("in " + p.Home.Dir + "/project")
	p.Presses(shell.CtrlShift(fyne.KeyReturn)) // which in the form would send
	p.Presses(shell.DockKey)
	if p.Types(" this"); p.DockIsShown() {
		t.Fatal("it is not hidden")
	}
	p.Presses(shell.Ctrl(fyne.KeyJ))
	p.Sends(`clear; echo "still $kept"`)
	p.dockReads("still yes")
	p.Presses(shell.CtrlShift(fyne.KeyA))
	p.Presses(shell.CtrlShift(fyne.KeyI))
	if text := p.Prompt().Text(); !strings.HasPrefix(text, "see this\n> ") || !strings.Contains(text, "> still yes") || !p.Focus.Is(p.Prompt()) {
		t.Errorf("the prompt is %q", text)
	}

	first := p.id()
	if p.Presses(shell.Ctrl(fyne.KeyN)); p.DockIsShown() {
		t.Error("another conversation has the first one's terminal")
	}
	p.goTo(first)
	p.dockReads("still yes")
	p.Focus.Set(p.dock.Home())
	p.Canvas().Unfocus() // as a click in the conversation does
	if p.Tasks.Refresh(); p.Focus.ResumeTyping() != p.Prompt() {
		t.Error("a prompt would be typed into the shell")
	}

	p.Home.Write("other/a", "")
	p.ClearsPrompt()
	p.Drops(p.Home.Dir + "/other")
	p.Sees("Terminals\n")
	p.Focus.Set(p.dock.Home())
	p.Sends("echo in $PWD")
	p.dockReads("in " + p.Home.Dir + "/other")
	p.Sends("exit 0")
	p.dock.Reader().View.OnMenu(history.Spot{}, fyne.Position{})
	p.Until("the terminal to go", func() bool { return !p.DockIsShown() })
	p.PicksFromPopUp("Paste")
}

func TestTheLayoutIsRememberedAndASmallWindowKeepsTheForm(t *testing.T) {
	p, _ := openProject(t, client.Options{Agent: "pi"})
	p.Presses(shell.Ctrl(fyne.KeyJ))
	p.Canvas().Capture()
	for _, divider := range panetest.All[*widgets.Divider](p.Person) {
		divider.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{AbsolutePosition: fyne.NewPos(300, 400)}})
		divider.DragEnd()
	}
	left := p.Sizes
	p = p.reopen()
	if p.Until("the terminal", p.DockIsShown); p.Sizes != left || left.SidebarWidth != 300 || left.DockHeight < 300 {
		t.Errorf("the sizes are %+v, and were %+v", p.Sizes, left)
	}

	p.Window.Resize(fyne.NewSize(800, 600))
	p.Canvas().Capture()
	driver, dockTop := p.App.Driver(), p.App.Driver().AbsolutePositionForObject(p.dock.Content()).Y
	for _, button := range panetest.All[*widgets.Button](p.Person) {
		corner := driver.AbsolutePositionForObject(button).Add(button.Size())
		if (button.Text == "Cancel" || button.Text == "End session") && (corner.X > 800 || corner.Y > dockTop) {
			t.Errorf("%s ends at %v", button.Text, corner)
		}
	}
	if height := p.View().Size().Height; height > 0 {
		t.Errorf("the history is left with a height of %g", height)
	}
}
