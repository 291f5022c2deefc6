package chat

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2/theme"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

const nothingChanged = "Nothing was changed"

var accessLabels = map[agent.Access]string{
	agent.Sample: "Sample only", agent.Read: "Read only", agent.Ask: "Ask first", agent.Edit: "Edit freely", agent.Full: "Full access",
}

// choose changes the conversation from its next turn on. A trial's choices are fixed, so another trial takes its place.
func (p *Pane) choose(change func(*client.Options)) {
	if p.state().Stored {
		p.conversation.Choose(change, p.complain(nothingChanged))
		return
	}
	trial, options := p.conversation, p.options()
	change(&options)
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		setup, err := c.Fit(options)
		return func() {
			p.services.Dialogs.Complain(nothingChanged, err)
			if err == nil && trial == p.conversation {
				p.links.BeginTrial(setup)
			}
		}
	})
}

// chooseModel keeps the effort if the new model has it.
func (p *Pane) chooseModel(catalogue agent.Catalogue, id string) {
	if err := catalogue.Check(id, ""); err != nil {
		p.services.Dialogs.Complain("The model was not changed", err)
		return
	}
	p.choose(func(o *client.Options) {
		o.Model = id
		if catalogue.Check(id, o.Effort) != nil {
			o.Effort = ""
		}
	})
}

func (p *Pane) chooseEffort(effort string) { p.choose(func(o *client.Options) { o.Effort = effort }) }

func (p *Pane) chooseFolder(path string) {
	p.start.forgetProjects()
	p.choose(func(o *client.Options) {
		o.Project = path
		o.Access = ""
	})
}

func (p *Pane) askForFolder() {
	p.services.Dialogs.AskForPath(shell.PathQuestion{
		Title: "Choose a folder", Verb: "Choose", Note: "The agent works in this folder.", Folder: true,
		Use: func(c *client.Client, path string) (func(), error) {
			folder, err := c.CanonicalFolder(path)
			return func() { p.chooseFolder(folder) }, err
		},
	}, p.options().Project)
}

// accessLevels returns those that the conversation can have.
func (p *Pane) accessLevels() []agent.Access {
	setup := p.conversation.Setup()
	return slices.DeleteFunc(slices.Clone(setup.Levels), func(level agent.Access) bool {
		if level == agent.Sample {
			return setup.Options.Project != ""
		}
		return setup.Limits.InMemory
	})
}

func (p *Pane) chooseAccess(access agent.Access) {
	if access != agent.Full || p.options().Access == string(agent.Full) {
		p.setAccess(access)
		return
	}
	p.services.Dialogs.Confirm(shell.Confirmation{
		Title: "Give full access?", Yes: "Give full access", Cautious: true,
		Text: "Nothing will ask, and there is no sandbox. The agent can change or delete any file of yours, " +
			"run any program and reach the network, and text that it reads can lead it to.",
		Then: func() { p.setAccess(access) },
	})
}

func (p *Pane) setAccess(access agent.Access) {
	p.choose(func(o *client.Options) { o.Access = string(access) })
	if p.options().Project == "" {
		return
	}
	p.conversation.Change(func(c *client.Client, row client.Conversation) error {
		return c.RememberAccess(row.Project, row.Access)
	}, p.complain("The choice was not remembered"))
}

// goWithout leaves out what has kept the agent from starting, and tries the turn again.
func (p *Pane) goWithout() {
	broken := p.state().Broken
	p.conversation.Change(func(c *client.Client, row client.Conversation) error {
		row.Without += "\n" + broken
		return c.Choose(row.ID, row.Choices)
	}, p.complain(nothingChanged))
	p.resendTurn()
}

// reload gives what was left out another try.
func (p *Pane) reload() {
	p.agents.forgetAll()
	if p.conversation.Setup().Choices.Without != "" {
		p.conversation.Change(func(c *client.Client, row client.Conversation) error {
			row.Without = ""
			return c.Choose(row.ID, row.Choices)
		}, p.complain(nothingChanged))
	}
	p.conversation.Reload()
}

// SignIn runs an agent's own sign-in, and afterwards looks at the agent again.
func (p *Pane) SignIn(setup client.Setup) {
	p.links.SignIn(setup, func() { p.agents.forget(setup.Options.Agent) })
}

// withCatalogue calls use as soon as the agent's models are known, unless the person has moved on.
func (p *Pane) withCatalogue(use func(agent.Catalogue)) {
	setup, dialogs := p.conversation.Setup(), p.services.Dialogs
	if !setup.Can.ChooseModel {
		dialogs.Tell("There is no choice of model", setup.Title+" has only its own.")
		return
	}
	p.agents.whenExamined(setup.Options.Agent, func(found client.Examination) {
		switch {
		case dialogs.IsOpen():
		case found.Ready:
			use(found.Catalogue)
		default:
			p.agents.forget(setup.Options.Agent)
			dialogs.Tell("The models could not be listed", found.Advice)
		}
	})
}

// inUse returns the model and the effort of the next turn, as far as they are known.
func (p *Pane) inUse() (model, effort string) {
	state, options := p.state(), p.options()
	return cmp.Or(options.Model, state.Model), cmp.Or(options.Effort, state.Effort)
}

// pickAgent changes the agent of a conversation that has no turn yet. Any other can be handed over.
func (p *Pane) pickAgent() {
	setup := p.conversation.Setup()
	others := []*shell.Action{
		shell.Act("Model…", p.pickModel).When(p.canPickModel),
		shell.Act("Try with…", func() { p.offerTries(0) }).When(p.while(canTry)),
	}
	if !isNew(p.state()) {
		p.services.Keys.PopUpUnder(p.form.choices.agent, append(others, shell.Act("Continue with…", p.offerHandOver).When(p.while(canGoBack))))
		return
	}
	var actions []*shell.Action
	for _, offer := range p.agents.offers[setup.Options.Profile] {
		label := offer.Title
		if found := p.agents.known(offer.Options.Agent); found.SignedOut && offer.Can.ChooseModel {
			label += " (not signed in)"
		} else if found.done && found.Program == "" {
			label += " (not installed)"
		}
		actions = append(actions, shell.Act(label, func() { p.chooseAgent(offer.Options) }).Ticked(offer.Title == setup.Title))
	}
	p.services.Keys.PopUpUnder(p.form.choices.agent, slices.Concat(actions, []*shell.Action{shell.Separator()}, others))
}

func (p *Pane) pickModel() {
	p.withCatalogue(func(catalogue agent.Catalogue) {
		current, _ := p.inUse()
		var entries []shell.Entry
		for _, model := range catalogue.Listed() {
			e := shell.Entry{ID: model.ID, Name: cmp.Or(client.NameFrom(model.Name), model.ID), Detail: "No efforts", Mark: widgets.ColorNone}
			if len(model.Efforts) > 0 {
				e.Detail = "Efforts: " + strings.Join(model.Efforts, ", ")
			}
			if model.ID == cmp.Or(current, catalogue.Default) {
				e.Detail = "In use · " + e.Detail
				e.Mark = theme.ColorNamePrimary
			}
			entries = append(entries, e)
		}
		p.services.Dialogs.PickByName("Model for the next turn", "model", entries, func(id string) { p.chooseModel(catalogue, id) })
	})
}

// effortLabel adds the agent's description, since some efforts mean far more than their names say.
func effortLabel(model agent.Model, effort string) string {
	if note := client.NameFrom(model.EffortNotes[effort]); note != "" {
		return effort + ": " + client.Shorten(note, 80)
	}
	return effort
}

func (p *Pane) pickEffort() {
	p.withCatalogue(func(catalogue agent.Catalogue) {
		id, current := p.inUse()
		model, _ := catalogue.Find(id)
		if len(model.Efforts) == 0 {
			p.services.Dialogs.Complain("The efforts are not known", catalogue.Check(id, ""))
			return
		}
		var actions []*shell.Action
		for _, effort := range model.Efforts {
			actions = append(actions, shell.Act(effortLabel(model, effort), func() { p.chooseEffort(effort) }).Ticked(effort == current))
		}
		p.services.Keys.PopUpUnder(p.form.choices.effort, actions)
	})
}

func (p *Pane) pickAccess() {
	options := p.options()
	var actions []*shell.Action
	for _, level := range p.accessLevels() {
		actions = append(actions, shell.Act(accessLabels[level], func() { p.chooseAccess(level) }).Ticked(string(level) == options.Access))
	}
	if p.canPickMode() {
		label := "Mode…"
		if mode := p.modeInUse(p.agents.known(options.Agent).Catalogue); mode.ID != "" {
			label = "Mode: " + modeName(mode) + "…"
		}
		actions = append(actions, shell.Separator(), shell.Act(label, p.pickMode))
	}
	if trusted := p.state().Trusted; options.Project != "" {
		actions = append(actions, shell.Separator(), shell.Act("Trust this folder", func() { p.setTrust(!trusted) }).Ticked(trusted))
	}
	p.services.Keys.PopUpUnder(p.form.choices.access, actions)
}
