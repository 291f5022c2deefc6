package chat

import (
	"cmp"
	"context"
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
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const (
	setupWidth     = 600
	recentProjects = 10
	otherFolder    = "Another folder…"
)

// A setupScreen takes the history's place in a conversation that has no turn yet.
type setupScreen struct {
	*fyne.Container
	pane                                 *Pane
	agent, folder, model, effort, access *chooser
	trust                                *widget.Check
	enforces, found                      *widgets.Caption
	example                              *widget.Button
	// labels holds the label beside each field, and signIn a button for each agent that has a sign-in.
	labels map[fyne.CanvasObject]fyne.CanvasObject
	signIn map[string]*widget.Button

	recent []string
	// recentRead is whether recent has been asked for since it may have changed.
	recentRead bool
}

// A chooser is a Select whose options and choice always come from the conversation.
type chooser struct {
	*widget.Select
	values []string
}

func (p *Pane) newChooser(choose func(value string)) *chooser {
	c := &chooser{Select: widget.NewSelect(nil, nil)}
	c.OnChanged = func(string) { p.services.AndGoHome(func() { choose(c.values[c.SelectedIndex()]) }) }
	return c
}

func (c *chooser) draw(values []string, chosen string, label func(value string) string) {
	if !slices.Contains(values, chosen) {
		values = append([]string{chosen}, values...)
	}
	c.values = values
	labels := make([]string, len(values))
	for i, value := range values {
		labels[i] = label(value)
	}
	if !slices.Equal(labels, c.Options) || c.Selected != label(chosen) {
		c.Options = labels
		c.Selected = label(chosen)
		c.Refresh()
	}
}

func newSetupScreen(p *Pane) *setupScreen {
	s := &setupScreen{
		pane:     p,
		enforces: widgets.NewCaption().Wrapped(),
		found:    widgets.NewCaption().Wrapped(),
		example:  p.services.Button("", theme.MediaPlayIcon(), p.sendExample),
		labels:   map[fyne.CanvasObject]fyne.CanvasObject{},
		signIn:   map[string]*widget.Button{},
	}
	s.agent = p.newChooser(s.chooseAgent)
	s.folder = p.newChooser(s.chooseFolder)
	s.model = p.newChooser(func(id string) { p.chooseModel(p.agents.known(p.options().Agent).Catalogue, id) })
	s.effort = p.newChooser(p.chooseEffort)
	s.access = p.newChooser(func(access string) { p.chooseAccess(agent.Access(access)) })
	s.trust = widget.NewCheck("Trust it: load its instructions, and run its extensions", func(trusted bool) {
		p.services.AndGoHome(func() { p.setTrust(trusted) })
	})

	rows := container.New(layout.NewFormLayout())
	addRow := func(label string, field fyne.CanvasObject) {
		s.labels[field] = widget.NewLabelWithStyle(label, fyne.TextAlignTrailing, fyne.TextStyle{})
		rows.Objects = append(rows.Objects, s.labels[field], field)
	}
	addRow("Agent", s.agent.Select)
	addRow("Folder", s.folder.Select)
	addRow("", s.trust)
	addRow("Model", s.model.Select)
	addRow("Effort", s.effort.Select)
	addRow("Access", s.access.Select)
	addRow("", s.enforces)

	title := widget.NewLabelWithStyle("Choose how to work, and write a prompt below", fyne.TextAlignCenter, fyne.TextStyle{Bold: true})
	title.SizeName = theme.SizeNameSubHeadingText
	title.Truncation = fyne.TextTruncateEllipsis
	findings := container.NewBorder(nil, nil, nil, s.newRemedies(), s.found)
	column := container.NewVBox(title, rows, container.NewCenter(s.example), widget.NewSeparator(), findings)
	s.Container = container.NewStack(widgets.NewSwatch(0, theme.ColorNameBackground), container.NewVScroll(widgets.Column(setupWidth, column)))
	s.Hide()
	return s
}

// newRemedies returns the buttons beside the findings.
func (s *setupScreen) newRemedies() fyne.CanvasObject {
	p := s.pane
	buttons := container.NewVBox()
	for _, offer := range p.agents.offers[""] {
		if offer.Can.SignIn {
			button := p.services.Button("Sign in to "+offer.Title, theme.LoginIcon(), func() { p.SignIn(offer) })
			button.Hide()
			s.signIn[offer.Options.Agent] = button
			buttons.Add(button)
		}
	}
	again := p.services.Button("Check again", theme.ViewRefreshIcon(), p.agents.forgetAll)
	again.Importance = widget.LowImportance
	buttons.Add(again)
	return buttons
}

func (s *setupScreen) offers() []client.Setup { return s.pane.agents.offers[s.pane.options().Profile] }

func (s *setupScreen) chooseAgent(title string) {
	offers := s.offers()
	if i := slices.IndexFunc(offers, func(offer client.Setup) bool { return offer.Title == title }); i >= 0 {
		s.pane.chooseAgent(offers[i].Options)
	}
}

func (s *setupScreen) chooseFolder(path string) {
	if path == otherFolder {
		s.pane.askForFolder()
	} else {
		s.pane.chooseFolder(path)
	}
}

func (p *Pane) sendExample() {
	example := p.conversation.Setup().Example
	p.editor.Paste(example)
	// With other text in the draft, the person decides when it goes.
	if p.conversation.Draft().Text() == example {
		p.send()
	}
}

func (s *setupScreen) forgetProjects() { s.recentRead = false }

// update asks for what the screen shows, and does not have yet.
func (s *setupScreen) update() {
	p := s.pane
	for _, offer := range p.agents.offers[""] {
		if offer.Can.ChooseModel {
			p.agents.examine(offer.Options.Agent)
		}
	}
	if s.recentRead {
		return
	}
	s.recentRead = true
	p.agents.listOffers(p.options().Profile)
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		recent, _ := c.RecentProjects(recentProjects) // the list reports a store that cannot be read
		return func() { s.recent = recent }
	})
}

func (s *setupScreen) draw(state conversation.State, setup client.Setup) {
	var relayout widgets.Relayout
	relayout.SetVisible(s.Container, isNew(state))
	if !isNew(state) {
		return
	}
	s.drawChoosers(setup)
	if s.trust.Checked != state.Trusted && !state.Changing {
		s.trust.Checked = state.Trusted
		s.trust.Refresh()
	}
	relayout.Note(s.enforces.Set(setup.Enforces, widgets.ColorQuietText))
	relayout.Note(s.found.Set(s.findings(), widgets.ColorQuietText))
	for name, button := range s.signIn {
		relayout.SetVisible(button, s.pane.agents.known(name).SignedOut)
	}
	showRow := func(field fyne.CanvasObject, applies bool) {
		widgets.SetVisible(s.labels[field], applies)
		relayout.SetVisible(field, applies)
	}
	showRow(s.folder.Select, state.Stored && slices.Contains(setup.Levels, agent.Ask))
	showRow(s.trust, setup.Options.Project != "")
	showRow(s.model.Select, setup.Can.ChooseModel)
	showRow(s.effort.Select, setup.Can.ChooseModel)
	relayout.SetVisible(s.example, setup.Example != "")
	if relayout.Needed || s.example.Text != setup.Example {
		s.example.SetText(setup.Example)
		s.Refresh()
	}
}

func (s *setupScreen) drawChoosers(setup client.Setup) {
	options := setup.Options
	var titles []string
	for _, offer := range s.offers() {
		titles = append(titles, offer.Title)
	}
	s.agent.draw(titles, cmp.Or(setup.Title, options.Agent), func(title string) string { return title })
	s.folder.draw(slices.Concat(s.recent, []string{"", otherFolder}), options.Project, func(path string) string {
		return cmp.Or(words.ShortPath(path), "None: a scratch folder")
	})

	catalogue := s.pane.agents.known(options.Agent).Catalogue
	models := []string{""}
	for _, model := range catalogue.Listed() {
		models = append(models, model.ID)
	}
	agentsDefault := setup.Title + "'s default"
	s.model.draw(models, options.Model, func(id string) string {
		return cmp.Or(id, strings.TrimSuffix(agentsDefault+": "+catalogue.Default, ": "))
	})
	model, _ := catalogue.Find(options.Model)
	s.effort.draw(append([]string{""}, model.Efforts...), options.Effort, func(effort string) string { return cmp.Or(effortLabel(model, effort), agentsDefault) })

	var levels []string
	for _, level := range s.pane.accessLevels() {
		levels = append(levels, string(level))
	}
	s.access.draw(levels, options.Access, func(level string) string { return accessLabels[agent.Access(level)] })
}

// findings says of each agent that has to be installed how it stands, and what to do next.
func (s *setupScreen) findings() string {
	var lines []string
	for _, offer := range s.pane.agents.offers[""] {
		if offer.Can.ChooseModel {
			lines = append(lines, finding(offer.Title, s.pane.agents.known(offer.Options.Agent)))
		}
	}
	return strings.Join(lines, "\n")
}

func finding(title string, e examination) string {
	name := strings.TrimSpace(title + " " + e.Version)
	switch {
	case !e.done:
		return "Looking for " + title + "…"
	case !e.Ready:
		return "• " + e.Advice
	case len(e.Models) == 0:
		return "• " + name + " is ready."
	default:
		return strings.TrimSpace("• " + name + " is ready, with " + words.Plural(len(e.Listed()), "model") + ". " + e.Advice)
	}
}
