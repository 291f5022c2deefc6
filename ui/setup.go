package ui

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session"
	"turnview/session/agent"
)

const (
	setupWidth     = 600
	recentProjects = 10
	otherFolder    = "Another folder…"
)

// A setup is the screen of a conversation that has no turn yet.
type setup struct {
	*fyne.Container
	window                               *window
	agent, folder, model, effort, access *chooser
	trust                                *widget.Check
	enforces, found                      *caption
	example                              *widget.Button
	rows                                 *fyne.Container
	// labels holds the label beside each of the rows that not every agent has.
	labels map[fyne.CanvasObject]fyne.CanvasObject
	recent []string
	// signIn has a button for each agent that has a sign-in.
	signIn map[string]*widget.Button
}

// A chooser is a Select whose options and choice always come from the conversation.
type chooser struct {
	*widget.Select
	values []string
}

func (w *window) newChooser(choose func(value string)) *chooser {
	c := &chooser{Select: widget.NewSelect(nil, nil)}
	c.OnChanged = func(string) {
		choose(c.values[c.SelectedIndex()])
		if w.refresh(); w.dialog == nil {
			w.focusPrompt()
		}
	}
	return c
}

func (c *chooser) show(values []string, chosen string, label func(value string) string) {
	if !slices.Contains(values, chosen) {
		values = slices.Insert(slices.Clone(values), 0, chosen)
	}
	labels := make([]string, len(values))
	for i, value := range values {
		labels[i] = label(value)
	}
	if c.values = values; !slices.Equal(labels, c.Options) || c.Selected != label(chosen) {
		c.Options, c.Selected = labels, label(chosen)
		c.Refresh()
	}
}

// agentChoices returns the agents on offer, and their titles in order.
func agentChoices(profile string) (titles []string, byTitle map[string]session.Plan) {
	byTitle = map[string]session.Plan{}
	for _, options := range session.Choices() {
		options.Profile = profile
		if plan, err := options.Plan(); err == nil {
			titles, byTitle[plan.Description.Title] = append(titles, plan.Description.Title), plan
		}
	}
	return titles, byTitle
}

func newSetup(w *window) *setup {
	s := &setup{window: w, enforces: newCaption(), found: newCaption(), labels: map[fyne.CanvasObject]fyne.CanvasObject{}}
	s.enforces.Wrapping, s.found.Wrapping = fyne.TextWrapWord, fyne.TextWrapWord
	s.agent = w.newChooser(func(title string) {
		_, plans := agentChoices("")
		w.chooseAgent(plans[title].Options)
	})
	s.folder = w.newChooser(func(path string) {
		if path == otherFolder {
			w.askForFolder()
		} else {
			w.chooseFolder(path)
		}
	})
	s.model = w.newChooser(func(id string) { w.chooseModel(w.examine(w.plan.Options.Agent).Catalogue, id) })
	s.effort = w.newChooser(func(effort string) { w.choose(func(o *session.Options) { o.Effort = effort }) })
	s.access = w.newChooser(func(access string) { w.chooseAccess(agent.Access(access)) })
	s.trust = widget.NewCheck("Trust it: load its instructions, and run its extensions", func(trusted bool) {
		w.setTrust(trusted)
		w.focusPrompt()
	})
	s.example = w.formButton("", theme.MediaPlayIcon(), w.sendExample)
	again := w.formButton("Check again", theme.ViewRefreshIcon(), func() { clear(w.examined) })
	again.Importance = widget.LowImportance

	offers := container.NewVBox()
	s.signIn = map[string]*widget.Button{}
	for _, plan := range signInPlans() {
		button := w.formButton("Sign in to "+plan.Description.Title, theme.LoginIcon(), func() { w.signIn(plan) })
		button.Hide()
		s.signIn[plan.Options.Agent] = button
		offers.Add(button)
	}
	offers.Add(again)

	s.rows = container.New(layout.NewFormLayout())
	for i, field := range []fyne.CanvasObject{s.agent.Select, s.folder.Select, s.trust, s.model.Select, s.effort.Select, s.access.Select, s.enforces} {
		s.labels[field] = widget.NewLabelWithStyle([]string{"Agent", "Folder", "", "Model", "Effort", "Access", ""}[i], fyne.TextAlignTrailing, fyne.TextStyle{})
		s.rows.Objects = append(s.rows.Objects, s.labels[field], field)
	}
	title := widget.NewLabelWithStyle("Choose how to work, and write a prompt below", fyne.TextAlignCenter, fyne.TextStyle{Bold: true})
	title.SizeName, title.Truncation = theme.SizeNameSubHeadingText, fyne.TextTruncateEllipsis
	paper := newSwatch(0)
	column := container.NewVBox(title, s.rows, container.NewCenter(s.example), widget.NewSeparator(), container.NewBorder(nil, nil, nil, offers, s.found))
	s.Container = container.NewStack(paper, container.NewVScroll(container.New(columnLayout{setupWidth}, column)))
	return s
}

func (w *window) sendExample() {
	w.form.draft.paste(w.plan.Description.Example)
	// With other text in the form, the person decides when it goes.
	if w.form.draft.parts().text() == w.plan.Description.Example {
		w.send()
	}
}

var accessLabels = map[agent.Access]string{
	agent.Sample: "Sample only", agent.Read: "Read only", agent.Ask: "Ask first", agent.Edit: "Edit freely", agent.Full: "Full access",
}

func (s *setup) show(visible bool) {
	w := s.window
	changed := setVisible(s.Container, visible)
	if !visible {
		return
	} else if changed || s.recent == nil {
		recent, _ := w.store.RecentProjects(recentProjects) // the list reports a store that cannot be read
		s.recent = append([]string{}, recent...)
	}
	options, description := w.plan.Options, w.plan.Description
	titles, _ := agentChoices(options.Profile)
	s.agent.show(titles, cmp.Or(description.Title, options.Agent), func(title string) string { return title })
	s.folder.show(slices.Concat(s.recent, []string{"", otherFolder}), options.Project, func(path string) string { return cmp.Or(shortPath(path), "None: a scratch folder") })
	if s.trust.Checked != w.trusted() {
		s.trust.Checked = w.trusted()
		s.trust.Refresh()
	}
	var catalogue agent.Catalogue
	if description.Models {
		catalogue = w.examine(options.Agent).Catalogue
	}
	model, _ := catalogue.Find(options.Model)
	s.model.show(append([]string{""}, modelIDs(catalogue)...), options.Model, func(id string) string {
		return cmp.Or(id, strings.TrimSuffix(description.Title+"'s default: "+catalogue.Default, ": "))
	})
	s.effort.show(append([]string{""}, model.Efforts...), options.Effort, func(effort string) string { return cmp.Or(effort, description.Title+"'s default") })
	var levels []string
	for _, level := range w.accessLevels() {
		levels = append(levels, string(level))
	}
	s.access.show(levels, options.Access, func(level string) string { return accessLabels[agent.Access(level)] })

	for text, c := range map[string]*caption{description.Enforces: s.enforces, s.findings(): s.found} {
		changed = changed || c.segment.Text != text
		c.set(text, colorQuietText)
	}
	for name, button := range s.signIn {
		changed = setVisible(button, w.examine(name).SignedOut) || changed
	}
	hasFolder := w.conversation.Stored() && slices.Contains(description.Access, agent.Ask)
	for field, applies := range map[fyne.CanvasObject]bool{
		s.folder.Select: hasFolder, s.trust: options.Project != "", s.model.Select: description.Models, s.effort.Select: description.Models,
	} {
		setVisible(s.labels[field], applies)
		changed = setVisible(field, applies) || changed
	}
	if setVisible(s.example, description.Example != "") || s.example.Text != description.Example || changed {
		s.example.SetText(description.Example)
		s.Refresh()
	}
}

func modelIDs(catalogue agent.Catalogue) (ids []string) {
	for _, model := range catalogue.Models {
		ids = append(ids, model.ID)
	}
	return ids
}

// accessLevels returns those that the conversation on view can have.
func (w *window) accessLevels() []agent.Access {
	return slices.DeleteFunc(slices.Clone(w.plan.Description.Access), func(level agent.Access) bool {
		return level == agent.Sample && w.plan.Options.Project != "" || level != agent.Sample && !w.conversation.Stored()
	})
}

// findings says of each agent that has to be installed how it stands, and what to do next.
func (s *setup) findings() string {
	var lines []string
	titles, plans := agentChoices("")
	for _, title := range titles {
		if !plans[title].Description.Models {
			continue
		}
		switch e := s.window.examine(plans[title].Options.Agent); {
		case !e.done:
			lines = append(lines, "Looking for "+title+"…")
		case e.Ready && len(e.Models) == 0:
			lines = append(lines, "• "+strings.TrimSpace(title+" "+e.Version)+" is ready.")
		case e.Ready:
			lines = append(lines, strings.TrimSpace("• "+title+" "+e.Version+" is ready, with "+plural(len(e.Models), "model")+". "+e.Advice))
		default:
			lines = append(lines, "• "+e.Advice)
		}
	}
	return strings.Join(lines, "\n")
}

func (w *window) chooseFolder(path string) {
	w.setup.recent = nil
	w.choose(func(o *session.Options) { o.Project, o.Access = path, "" })
}

func (w *window) askForFolder() {
	w.askForPath(pathQuestion{
		title: "Choose a folder", verb: "Choose", note: "The agent works in this folder.", browse: w.browseFolders,
		use: func(path string) error {
			folder, err := session.CanonicalFolder(path)
			if err == nil {
				w.chooseFolder(folder)
			}
			return err
		},
	}, w.plan.Options.Project)
}
