package chat

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const (
	startWidth     = 560
	recentProjects = 4
)

// A startScreen takes the history's place in a conversation that has no turn yet.
type startScreen struct {
	*fyne.Container
	pane                    *Pane
	heading                 *widget.Label
	about, found            *widgets.Caption
	folder, example, again  *widgets.Button
	importer, copier, place *widgets.Button
	recentButtons           []*widgets.Button
	// signIn has a button for each agent that has a sign-in.
	signIn map[string]*widgets.Button

	recent []string
	// unimported counts the sessions that the person's agents have kept, while none has been imported.
	unimported int
	// recentRead is whether those have been asked for since they may have changed.
	recentRead bool
}

func centred(buttons ...fyne.CanvasObject) *fyne.Container {
	return widgets.SpacedRow(8, slices.Concat([]fyne.CanvasObject{layout.NewSpacer()}, buttons, []fyne.CanvasObject{layout.NewSpacer()})...)
}

func newStartScreen(p *Pane) *startScreen {
	flat := func(text string, icon fyne.Resource, run func()) *widgets.Button {
		return widgets.FlatButton(text, icon, func() { p.services.AndGoHome(run) })
	}
	s := &startScreen{
		pane:     p,
		heading:  &widget.Label{Alignment: fyne.TextAlignCenter, SizeName: theme.SizeNameSubHeadingText, Truncation: fyne.TextTruncateEllipsis},
		about:    widgets.NewCaption().Wrapped().Centred(),
		found:    widgets.NewCaption().Wrapped().Centred(),
		folder:   p.services.Button("", theme.FolderOpenIcon(), p.askForFolder),
		example:  p.services.Button("", theme.MediaPlayIcon(), p.sendExample),
		place:    widgets.NewButton("", widgets.BranchIcon, p.services.Keys.Guarded(p.pickPlace)),
		again:    flat("Check again", theme.ViewRefreshIcon(), p.agents.forgetAll),
		importer: flat("", nil, func() { p.links.Import() }),
		signIn:   map[string]*widgets.Button{},
	}
	s.place.Opens = true
	s.copier = flat("Copy this", theme.ContentCopyIcon(), func() { shell.Copy(s.found.String()) })
	var recent, remedies []fyne.CanvasObject
	for i := range recentProjects {
		s.recentButtons = append(s.recentButtons, flat("", theme.HistoryIcon(), func() { p.chooseFolder(s.otherProjects()[i]) }))
		recent = append(recent, s.recentButtons[i])
	}
	for _, offer := range p.agents.offers[""] {
		if offer.Can.SignIn {
			s.signIn[offer.Options.Agent] = p.services.Button("Sign in to "+offer.Title, theme.LoginIcon(), func() { p.SignIn(offer) })
			remedies = append(remedies, s.signIn[offer.Options.Agent])
		}
	}
	column := widgets.NewColumn(widgets.SpacedColumn(4,
		s.heading, s.about, s.found, centred(append(remedies, s.copier, s.again)...), centred(s.place, s.folder, s.example), centred(recent...), centred(s.importer)))
	column.Width = startWidth
	s.Container = container.NewStack(widgets.NewSwatch(0, theme.ColorNameBackground), widgets.NewTapArea(p.services.Focus.GoHome), container.NewVScroll(column.Container))
	s.Hide()
	return s
}

func (p *Pane) sendExample() {
	example := p.conversation.Setup().Example
	p.editor.Paste(example)
	// With other text in the draft, the person decides when it goes.
	if p.conversation.Draft().Text() == example {
		p.send()
	}
}

func (s *startScreen) forgetProjects() { s.recentRead = false }

func (s *startScreen) otherProjects() []string {
	return slices.DeleteFunc(slices.Clone(s.recent), func(path string) bool { return path == s.pane.options().Project })
}

// update asks for what the screen shows, and does not have yet.
func (s *startScreen) update() {
	p := s.pane
	for _, offer := range p.agents.installable() {
		p.agents.examine(offer.Options.Agent)
	}
	if s.recentRead {
		return
	}
	s.recentRead = true
	p.agents.listOffers(p.options().Profile)
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		recent, unimported := findProjects(c)
		return func() { s.recent, s.unimported = recent, unimported }
	})
}

// findProjects falls back on the folders of the agents' own sessions, while Turnview has had no turn.
func findProjects(c *client.Client) (folders []string, unimported int) {
	folders, _ = c.RecentProjects(4 * recentProjects) // the list reports a store that cannot be read
	if list, _ := c.List(); !slices.ContainsFunc(list, func(c client.Conversation) bool { return c.Turns > 0 }) {
		projects, _ := c.Discover() // Import tells of what cannot be read
		for _, project := range projects {
			unimported += project.New
			if !slices.Contains(folders, project.Folder) {
				folders = append(folders, project.Folder)
			}
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return c.CheckPath(folder) != nil }), unimported
}

func takesProject(setup client.Setup) bool {
	return !setup.Limits.InMemory && slices.Contains(setup.Levels, agent.Ask)
}

func (s *startScreen) draw(state conversation.State, setup client.Setup) {
	var relayout widgets.Relayout
	relayout.SetVisible(s.Container, isNew(state))
	if !isNew(state) {
		return
	}
	heading, about := s.introduction(setup)
	if s.heading.Text != heading {
		s.heading.SetText(heading)
	}
	relayout.Note(s.about.Set(about, widgets.ColorQuietText))
	relayout.SetVisible(s.about, about != "")
	s.drawTroubles(&relayout, setup)
	s.drawProjects(&relayout, setup)
	relayout.SetVisible(s.place, s.pane.canChoosePlace())
	relayout.Note(s.place.SetText(placeLabel(state.Worktree)))
	relayout.SetVisible(s.example, setup.Example != "" && !s.pane.isLookingForAgent())
	relayout.Note(s.example.SetText(setup.Example))
	relayout.SetVisible(s.importer, s.unimported > 0)
	relayout.Note(s.importer.SetText("Import " + words.Plural(s.unimported, "earlier session") + "…"))
	if relayout.Needed {
		s.Refresh()
	}
}

func (s *startScreen) introduction(setup client.Setup) (heading, about string) {
	p, project := s.pane, setup.Options.Project
	switch {
	case p.isLookingForAgent():
		return "Looking for a coding agent…", ""
	case p.search.on == p.conversation:
		return "Turnview needs a coding agent", "Get one as it says below. Until then there is a scripted demo, which needs nothing."
	case project != "":
		return "Work on " + filepath.Base(project) + " with " + setup.Title, words.ShortPath(project) + "\n" + setup.Enforces
	case takesProject(setup):
		return "Choose a project for " + setup.Title, "You can also drop a folder on this window.\nWith no project: " + setup.Enforces
	default:
		return setup.Title, setup.Enforces
	}
}

// drawTroubles says what keeps the conversation's agent from working, or every agent while none has been found.
func (s *startScreen) drawTroubles(relayout *widgets.Relayout, setup client.Setup) {
	p := s.pane
	var advice []string
	for _, offer := range p.agents.installable() {
		name := offer.Options.Agent
		found := p.agents.known(name)
		matters := name == setup.Options.Agent && setup.Can.ChooseModel || p.search.on == p.conversation && !p.isLookingForAgent()
		if matters && found.Advice != "" {
			advice = append(advice, found.Advice)
		}
		if button := s.signIn[name]; button != nil {
			relayout.SetVisible(button, matters && found.SignedOut)
		}
	}
	relayout.Note(s.found.Set(strings.Join(advice, "\n\n"), theme.ColorNameForeground))
	relayout.SetVisible(s.found, len(advice) > 0)
	relayout.SetVisible(s.again, len(advice) > 0)
	relayout.SetVisible(s.copier, len(advice) > 0)
}

func (s *startScreen) drawProjects(relayout *widgets.Relayout, setup client.Setup) {
	relayout.SetVisible(s.folder, takesProject(setup))
	label := "Choose a folder…"
	if setup.Options.Project != "" {
		label = "Another folder…"
	}
	relayout.Note(s.folder.SetText(label))
	others := s.otherProjects()
	for i, button := range s.recentButtons {
		relayout.SetVisible(button, takesProject(setup) && i < len(others))
		if i < len(others) {
			relayout.Note(button.SetText(client.Shorten(filepath.Base(others[i]), 12)))
		}
	}
}
