package shell

import "fyne.io/fyne/v2"

// Common is what the window as a whole can do. Each pane places these among its own actions.
type Common struct {
	NewConversation, NewTerminal func()
	SearchAll, ShowPalette       func()
	// NextWaiting goes to a conversation that needs the person.
	NextWaiting func()
	// Step goes down the sidebar's list, or up for a negative direction.
	Step          func(direction int)
	ToggleSidebar func()
	// SignIns has a label and what it does for each agent that has a sign-in.
	SignIns                      []Labelled
	Settings, Quit               func()
	ShowLog, ShowAbout           func()
	Zoom                         func(direction int)
	Import                       func()
	Rename, Pin, Archive, Delete func()
	ToggleArchived               func()
	ExportMarkdown, ExportJSON   func()
}

// Labelled is something that can be done, with its label.
type Labelled struct {
	Label string
	Run   func()
}

// SignInActions is a submenu of the agents that have a sign-in, or nothing if none has.
func (c Common) SignInActions() []*Action {
	if len(c.SignIns) == 0 {
		return nil
	}
	var agents []*Action
	for _, signIn := range c.SignIns {
		agents = append(agents, Act(signIn.Label, signIn.Run))
	}
	return []*Action{Submenu("Sign in", agents)}
}

// AppActions end the first menu.
func (c Common) AppActions() []*Action {
	quit := Act("Quit", c.Quit, Ctrl(fyne.KeyQ), CtrlShift(fyne.KeyQ))
	quit.quits = true
	return []*Action{Act("Settings…", c.Settings, Ctrl(fyne.KeyComma)), quit}
}

// ListActions go to other conversations.
func (c Common) ListActions() []*Action {
	return []*Action{
		Act("Go to, or do…", c.ShowPalette, Ctrl(fyne.KeyK), CtrlShift(fyne.KeyK)),
		Act("Next that waits for you", c.NextWaiting, Bare(fyne.KeyF8), CtrlShift(fyne.KeyF8)),
		Act("Next conversation", func() { c.Step(1) }, NextTab),
		Act("Previous conversation", func() { c.Step(-1) }, PreviousTab),
		Separator(),
	}
}

// ViewMenu is the same in every pane, after any actions of the pane's own.
func (c Common) ViewMenu(own ...*Action) Menu {
	return NewMenu("View", own, []*Action{
		Act("Show or hide the list", c.ToggleSidebar, Ctrl(fyne.KeyB), CtrlShift(fyne.KeyB)),
		Act("Show or hide what is archived", c.ToggleArchived),
		Separator(),
		// Plus is its own key on some layouts, and Shift with Equal on others.
		Act("Larger text", func() { c.Zoom(1) }, Ctrl(fyne.KeyPlus), Ctrl(fyne.KeyEqual), CtrlShift(fyne.KeyEqual)),
		Act("Smaller text", func() { c.Zoom(-1) }, Ctrl(fyne.KeyMinus)),
		Act("Usual text size", func() { c.Zoom(0) }, Ctrl(fyne.Key0), CtrlShift(fyne.Key0)),
	})
}

// HelpMenu is the same in every pane.
func (c Common) HelpMenu() Menu {
	return NewMenu("Help", []*Action{
		Act("Show the log", c.ShowLog),
		Act("About", c.ShowAbout), // macOS moves an item of this name to the application's menu
	})
}
