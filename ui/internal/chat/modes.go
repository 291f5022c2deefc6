package chat

import (
	"cmp"
	"slices"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

// modeInUse returns the agent's own mode for the next turn, as far as that is known.
func (p *Pane) modeInUse(catalogue agent.Catalogue) agent.Mode {
	options := p.options()
	id := cmp.Or(options.Mode, p.state().Mode, catalogue.DefaultMode)
	if len(catalogue.Modes) > 0 && catalogue.CheckMode(id, agent.Access(options.Access)) != nil {
		id = catalogue.DefaultMode
	}
	if i := slices.IndexFunc(catalogue.Modes, func(mode agent.Mode) bool { return mode.ID == id }); i >= 0 {
		return catalogue.Modes[i]
	}
	return agent.Mode{ID: id}
}

func modeName(mode agent.Mode) string {
	return words.Sentence(client.Shorten(client.NameFrom(cmp.Or(mode.Name, mode.ID)), 20))
}

func (p *Pane) pickMode() {
	p.withCatalogue(func(catalogue agent.Catalogue) {
		if len(catalogue.Modes) == 0 {
			p.services.Dialogs.Tell("There is no choice of mode", p.conversation.Setup().Title+" offers none.")
			return
		}
		var actions []*shell.Action
		for _, mode := range catalogue.Modes {
			allowed := mode.IsAllowedBy(agent.Access(p.options().Access))
			label := modeName(mode)
			if !allowed {
				label += ": needs “" + accessLabels[mode.Needs] + "”"
			} else if note := client.NameFrom(mode.Description); note != "" {
				label += ": " + client.Shorten(note, 60)
			}
			choose := func() { p.choose(func(o *client.Options) { o.Mode = mode.ID }) }
			actions = append(actions, shell.Act(label, choose).When(func() bool { return allowed }).Ticked(mode.ID == p.modeInUse(catalogue).ID))
		}
		p.services.Keys.PopUpUnder(p.form.choices.access, actions)
	})
}
