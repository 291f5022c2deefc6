package agent

import (
	"fmt"
	"slices"
	"strings"
)

// A Report is how an agent stands on this machine.
type Report struct {
	// Program and Version are empty if it was not found.
	Program string `json:"program"`
	Version string `json:"version"`
	// Tested lists the versions that Turnview is tested with, oldest first.
	Tested []string `json:"tested"`
	Ready  bool     `json:"ready"`
	// SignedOut is whether a sign-in is all that it lacks.
	SignedOut bool `json:"signed_out"`
	// Advice says what to do next, if it is not Ready or could be better.
	Advice    string `json:"advice"`
	Catalogue `json:"catalogue"`
}

// A Catalogue is what an agent offers.
type Catalogue struct {
	Models []Model `json:"models"`
	// Default is the model that the agent's own settings give.
	Default  string    `json:"default"`
	Commands []Command `json:"commands"`
}

// A Model has the efforts that it supports.
type Model struct {
	ID      string   `json:"id"`
	Efforts []string `json:"efforts"`
	// TextOnly is whether it is known to take no images.
	TextOnly bool `json:"text_only"`
	// Hidden is whether the agent takes it, but leaves it out of its own list.
	Hidden bool `json:"hidden,omitempty"`
	// EffortNotes has the agent's description of each effort, where it gives one.
	EffortNotes map[string]string `json:"effort_notes,omitempty"`
}

// A Command is one of the agent's own, which a prompt runs by starting with a slash and its Name.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Find returns a model by its ID, or the default for "".
func (c Catalogue) Find(id string) (Model, bool) {
	if id == "" {
		id = c.Default
	}
	if i := slices.IndexFunc(c.Models, func(m Model) bool { return m.ID == id }); i >= 0 {
		return c.Models[i], true
	}
	return Model{}, false
}

// Listed returns the models to offer.
func (c Catalogue) Listed() []Model {
	return slices.DeleteFunc(slices.Clone(c.Models), func(m Model) bool { return m.Hidden })
}

// Check refuses a model or an effort, either of which may be empty, with the valid choices.
func (c Catalogue) Check(id, effort string) error {
	model, known := c.Find(id)
	if !known {
		var ids []string
		for _, m := range c.Listed() {
			ids = append(ids, m.ID)
		}
		return fmt.Errorf("there is no model %q, or no sign-in for it; choose one of: %s", id, strings.Join(ids, ", "))
	} else if effort != "" && !slices.Contains(model.Efforts, effort) {
		return fmt.Errorf("the model %s has no effort %q; choose one of: %s", model.ID, effort, strings.Join(model.Efforts, ", "))
	}
	return nil
}

// CheckOptions is [Catalogue.Check] for an agent that is ready. One that is not says why at the next prompt.
func (r Report) CheckOptions(options Options) error {
	if !r.Ready {
		return nil
	}
	return r.Check(options.Model, options.Effort)
}

// Differs is the error for a runtime that reports something other than what it was given, or nil.
func Differs(what, wanted, got string) error {
	if wanted == "" || got == wanted {
		return nil
	}
	return fmt.Errorf("the agent started with the %s %q in place of %q", what, got, wanted)
}
