package termtab

import (
	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/ui/internal/shell"
)

// Menus implements [shell.Pane]. They show only the keys that a program does
// not get. The others work in the find bar, and once the program has exited.
func (p *Pane) Menus(common shell.Common) []shell.Menu {
	r := p.reader
	either := func(name fyne.KeyName) []shell.Key { return []shell.Key{shell.Ctrl(name), shell.CtrlShift(name)} }
	menus := []shell.Menu{
		shell.NewMenu("Terminal", []*shell.Action{
			shell.Act("New terminal", common.NewTerminal, shell.CtrlShift(fyne.KeyT)),
			shell.Act("New conversation", common.NewConversation, either(fyne.KeyN)...),
			shell.Separator(),
			shell.Act("Reset its modes", func() { p.shown.terminal.ResetModes() }).When(p.isRunning),
			shell.Act(regionMode, func() { p.shown.terminal.ToggleRegion() }).When(p.isRunning).TickedWhen(p.hasRegion),
			shell.Act("Close terminal", func() { p.askToClose(p.shown) }, either(fyne.KeyW)...).When(func() bool { return p.shown != nil }),
			shell.Separator(),
		}, common.SignInActions(), common.AppActions()),
		shell.NewMenu("Edit", []*shell.Action{
			shell.Act("Copy", r.CopySelection, either(fyne.KeyC)...).When(r.HasSelection),
			shell.Act("Paste", p.paste, append(either(fyne.KeyV), shell.Shift(fyne.KeyInsert))...).When(p.isRunning),
			shell.Act("Quote in prompt", p.quoteSelection, shell.CtrlShift(fyne.KeyI)).When(r.HasSelection),
			shell.Separator(),
			shell.Act("Select all history", r.SelectAll, either(fyne.KeyA)...),
			shell.Act("Close find, or clear selection", func() { r.Escape() }, shell.Bare(fyne.KeyEscape)),
		}),
		r.FindMenu(common, true),
		common.ViewMenu(),
		shell.NewMenu("Go", common.ListActions(), r.PageActions("Latest")),
		common.HelpMenu(),
	}
	for i := range menus {
		menus[i].ReservedKeysOnly = true
	}
	if p.isDock() {
		menus = append(menus, shell.NewMenu("Dock", []*shell.Action{
			shell.Act("Show or hide the terminal", p.links.Hide, shell.DockKey, shell.CtrlShift(shell.DockKey.Name)),
			shell.Act("Prompt", p.links.GoToPrompt, shell.CtrlShift(fyne.KeyL)),
		}))
	}
	return menus
}

func (p *Pane) isRunning() bool { return p.shown != nil && p.shown.running() } // a menu may outlast its terminal

func (p *Pane) paste() {
	text := fyne.CurrentApp().Clipboard().Content()
	if query := p.reader.Query(); query != nil && p.services.Focus.Is(query) {
		query.OnPaste(text)
	} else {
		p.shown.paste(text)
	}
}

func (p *Pane) contextMenu(history.Spot) []*shell.Action {
	return []*shell.Action{
		shell.Act("Paste", p.paste).When(p.isRunning),
		shell.Act("Select all", p.reader.SelectAll),
		shell.Act("Quote in prompt", p.quoteSelection).When(p.reader.HasSelection),
		p.reader.FindSelectionAction(),
	}
}

const regionMode = "Region mode"

func (p *Pane) hasRegion() bool { return p.shown != nil && p.shown.terminal.HasRegion() }
