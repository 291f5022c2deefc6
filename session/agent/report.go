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
	// SignedIn is whether it is known to be. Some agents tell only when they get a prompt.
	SignedIn bool `json:"signed_in"`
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
	// Modes are a [ModeChooser]'s. DefaultMode is the one in which it works under [Ask].
	Modes       []Mode `json:"modes,omitempty"`
	DefaultMode string `json:"default_mode,omitempty"`
}

// A Mode is one of an agent's own ways of working, such as planning.
type Mode struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Needs is the narrowest level that allows it, if the agent is known to ask less in it.
	Needs Access `json:"needs,omitempty"`
}

// IsAllowedBy reports whether a level stays true in the Mode.
func (m Mode) IsAllowedBy(level Access) bool {
	return m.Needs == "" || level == m.Needs || level == Full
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
	// Name is the agent's for it, where it gives one.
	Name string `json:"name,omitempty"`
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

// CheckMode refuses a mode that is not on offer, or that the level does not allow.
func (c Catalogue) CheckMode(id string, level Access) error {
	var ids []string
	for _, mode := range c.Modes {
		ids = append(ids, mode.ID)
	}
	i := slices.Index(ids, id)
	if i < 0 {
		return fmt.Errorf("there is no mode %q; choose one of: %s", id, strings.Join(ids, ", "))
	}
	if !c.Modes[i].IsAllowedBy(level) {
		return fmt.Errorf("the agent asks less in its mode %q, so that needs the access level %s", id, c.Modes[i].Needs)
	}
	return nil
}

// CheckOptions is [Catalogue.Check] and [Catalogue.CheckMode] for an agent that is ready. One that is not says why at the next prompt.
func (r Report) CheckOptions(options Options) error {
	if !r.Ready {
		return nil
	}
	if options.Mode != "" {
		if err := r.CheckMode(options.Mode, options.Access); err != nil || options.Model+options.Effort == "" {
			return err
		}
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
