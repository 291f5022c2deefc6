package chat

import (
	"cmp"
	"path"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"turnview/session/agent"
	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A choiceBar is the form's quiet menus.
type choiceBar struct {
	*fyne.Container
	pane                  *Pane
	agent, effort, access *widgets.Button
}

func newChoiceBar(p *Pane) *choiceBar {
	menu := func(open func()) *widgets.Button { return widgets.MenuButton(p.services.Keys.Guarded(open)) }
	b := &choiceBar{pane: p, agent: menu(p.pickAgent), effort: menu(p.pickEffort), access: menu(p.pickAccess)}
	b.Container = widgets.ShrinkingRow(0, b.agent, b.effort, b.access)
	return b
}

func (b *choiceBar) draw(state conversation.State, setup client.Setup) {
	p := b.pane
	model, effort := p.inUse()
	title := cmp.Or(setup.Title, setup.Options.Agent)
	catalogue := p.agents.known(setup.Options.Agent).Catalogue
	listed, isListed := catalogue.Find(model)
	if name := cmp.Or(listed.Name, listed.ID, model); setup.Can.ChooseModel && name != "" {
		title += " · " + client.Shorten(client.NameFrom(path.Base(name)), 26)
	}
	var relayout widgets.Relayout
	relayout.Note(b.agent.SetText(title))
	relayout.Note(b.effort.SetText(words.Sentence(cmp.Or(effort, "default")) + " effort"))
	hasNone := effort == "" && (isListed && len(listed.Efforts) == 0 || setup.Can.ChooseMode && state.Model != "")
	relayout.SetVisible(b.effort, setup.Can.ChooseModel && state.Stored && !hasNone)

	access := agent.Access(setup.Options.Access)
	label := accessLabels[access]
	if mode := p.modeInUse(catalogue); setup.Options.Mode != "" && mode.ID != catalogue.DefaultMode {
		label += " · " + modeName(mode)
	}
	relayout.Note(b.access.SetText(label))
	relayout.SetVisible(b.access, access == agent.Full || len(p.accessLevels()) > 1)
	if access == agent.Full {
		b.access.SetImportance(widget.DangerImportance)
	} else {
		b.access.SetImportance(widget.LowImportance)
	}

	// A running turn keeps the choices that it began with.
	widgets.SetEnabled(b.agent, isNew(state) || p.canPickModel())
	widgets.SetEnabled(b.effort, p.canPickModel())
	widgets.SetEnabled(b.access, p.canChoose())
	if relayout.Needed {
		b.Refresh()
	}
}
