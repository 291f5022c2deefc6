package acp

import (
	"slices"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
)

// A choice is one of the agent's options. It has no values if the agent does not offer it.
type choice struct {
	// id is empty for a model or a mode that is offered in the older way, with a method of its own.
	id       sdk.SessionConfigId
	category sdk.SessionConfigOptionCategory
	current  string
	values   []value
	isSwitch bool
}

type value struct{ id, name, description string }

func (c choice) ids() (ids []string) {
	for _, v := range c.values {
		ids = append(ids, v.id)
	}
	return ids
}

func (c choice) offers(id string) bool { return slices.Contains(c.ids(), id) }

// choices are a session's options as they now stand.
type choices struct {
	options               []choice
	olderModel, olderMode choice
	// firstMode is the one in which the session was opened.
	firstMode string
}

func newChoices(opened opening) choices {
	c := choices{olderModel: choice{category: sdk.SessionConfigOptionCategoryModel}, olderMode: choice{category: sdk.SessionConfigOptionCategoryMode}}
	c.setOptions(opened.ConfigOptions)
	if models := opened.Models; models != nil {
		c.olderModel.current = models.CurrentModelID
		for _, model := range models.AvailableModels {
			c.olderModel.values = append(c.olderModel.values, value{id: model.ModelID, name: model.Name})
		}
	}
	if modes := opened.Modes; modes != nil {
		c.olderMode.current = string(modes.CurrentModeId)
		for _, mode := range modes.AvailableModes {
			c.olderMode.values = append(c.olderMode.values, value{string(mode.Id), mode.Name, orZero(mode.Description)})
		}
	}
	c.firstMode = c.mode().current
	return c
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func (c *choices) setOptions(options []sdk.SessionConfigOption) {
	c.options = nil
	for _, option := range options {
		if o := option.Select; o != nil {
			c.options = append(c.options, choice{id: o.Id, category: orZero(o.Category), current: string(o.CurrentValue), values: valuesOf(o.Options)})
		} else if o := option.Boolean; o != nil {
			c.options = append(c.options, choice{id: o.Id, current: strconv.FormatBool(o.CurrentValue), values: []value{{id: "true"}, {id: "false"}}, isSwitch: true})
		}
	}
}

func valuesOf(options sdk.SessionConfigSelectOptions) (values []value) {
	offered := slices.Clone(orZero(options.Ungrouped))
	for _, group := range orZero(options.Grouped) {
		offered = append(offered, group.Options...)
	}
	for _, one := range offered {
		values = append(values, value{string(one.Value), one.Name, orZero(one.Description)})
	}
	return values
}

// find goes by the usual ids if no option has the category, which an agent need not give.
func (c *choices) find(category sdk.SessionConfigOptionCategory, otherwise *choice, ids ...sdk.SessionConfigId) *choice {
	i := slices.IndexFunc(c.options, func(o choice) bool { return category != "" && o.category == category })
	if i < 0 {
		i = slices.IndexFunc(c.options, func(o choice) bool { return slices.Contains(ids, o.id) })
	}
	if i < 0 {
		return otherwise
	}
	return &c.options[i]
}

func (c *choices) model() *choice {
	return c.find(sdk.SessionConfigOptionCategoryModel, &c.olderModel, "model")
}

func (c *choices) mode() *choice {
	return c.find(sdk.SessionConfigOptionCategoryMode, &c.olderMode, "mode")
}

func (c *choices) effort() *choice {
	return c.find(sdk.SessionConfigOptionCategoryThoughtLevel, &choice{}, "effort", "reasoning_effort", "thought_level")
}

func (c *choices) withID(id string) *choice { return c.find("", &choice{}, sdk.SessionConfigId(id)) }

// catalogue gives every model the efforts of the one in use, since asking means switching.
func (s *session) catalogue() agent.Catalogue {
	models, modes := s.choices.model(), s.choices.mode()
	catalogue := agent.Catalogue{Default: models.current, DefaultMode: modes.current, Commands: s.allCommands()}
	for _, v := range models.values {
		catalogue.Models = append(catalogue.Models, agent.Model{ID: v.id, Name: v.name, Efforts: s.choices.effort().ids(), TextOnly: !s.TakesImages()})
	}
	for _, v := range modes.values {
		catalogue.Modes = append(catalogue.Modes, agent.Mode{ID: v.id, Name: v.name, Description: v.description, Needs: s.accessFor(v.id)})
	}
	return catalogue
}
