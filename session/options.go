package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/registry"
	"turnview/session/internal/workspace"
	"turnview/session/settings"
	"turnview/session/store"
)

const (
	standardProfile = "standard"
	trialProfile    = "trial"
)

// Agents returns the names of the agents: the built-in ones, and then those of the settings.
func Agents() []string { return registry.Names() }

// Importers returns, by agent, the adapters that can read that agent's own sessions.
func Importers() map[string]agent.Importer {
	importers := map[string]agent.Importer{}
	for name, importer := range registry.Importers() {
		importers[name] = importer
	}
	return importers
}

// OpenStore opens the person's store.
func OpenStore() (*store.Store, error) {
	dir, err := settings.DataDir()
	if err != nil {
		return nil, err
	}
	return store.Open(dir)
}

// Options are a conversation's choices, as on the command line. Each may be
// empty for its default.
type Options struct {
	Agent, Model, Effort, Project, Access, Profile string
	// Trust gives the project the person's trust, from now on.
	Trust bool
	// Mode is one of the agent's own.
	Mode string
}

// Choices returns the agents that a person can pick with no more questions.
func Choices() []Options {
	var choices []Options
	for _, offer := range registry.Offers() {
		choices = append(choices, Options{Agent: offer.Agent, Model: offer.Model})
	}
	return choices
}

// Args returns the options as flags.
func (o Options) Args() []string {
	var args []string
	for _, flag := range [][2]string{
		{"agent", o.Agent}, {"model", o.Model}, {"effort", o.Effort},
		{"project", o.Project}, {"access", o.Access}, {"profile", o.Profile}, {"mode", o.Mode},
	} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0]+"="+flag[1])
		}
	}
	return args
}

// A Plan is Options that have been checked against their agent.
type Plan struct {
	Options     Options
	Description agent.Description
	Limits      Limits
	adapter     agent.Adapter
	without     string
}

// Plan checks the options for a new conversation. Its errors list the choices.
func (o Options) Plan() (Plan, error) {
	plan, err := o.plan()
	if err == nil && o.Project != "" {
		plan.Options.Project, err = CanonicalFolder(o.Project)
	} else if err == nil && o.Trust {
		err = errors.New("--trust needs a --project")
	}
	return plan, err
}

// Resume returns the Plan of a stored conversation, whose project may have gone.
func Resume(c store.Choices) (Plan, error) {
	plan, err := Options{Agent: c.Agent, Model: c.Model, Effort: c.Effort, Project: c.Project, Access: c.Access, Mode: c.Mode}.plan()
	plan.without = c.Without
	return plan, err
}

// CanonicalFolder returns a folder's absolute path with no link in it.
func CanonicalFolder(path string) (string, error) { return workspace.Canonical(path) }

func (o Options) plan() (Plan, error) {
	if o.Agent = cmp.Or(o.Agent, registry.Default); o.Project != "" {
		o.Access = cmp.Or(o.Access, string(agent.Ask))
	}
	plan := Plan{Options: o, adapter: registry.Find(o.Agent, o.Model)}
	if plan.adapter == nil {
		return Plan{}, notAmong("there is no agent", o.Agent, Agents())
	}
	var err error
	if plan.Description, err = plan.adapter.Describe(plan.agentOptions()); err != nil {
		return Plan{}, err
	}
	if o.Mode != "" && !plan.CanChooseMode() {
		return Plan{}, errors.New(plan.Description.Title + " has no modes to choose from")
	}
	profiles := map[string]Limits{standardProfile: standardLimits()}
	if _, ok := plan.adapter.(agent.Restrictable); ok {
		profiles[trialProfile] = trialLimits()
	}
	var known bool
	if plan.Limits, known = profiles[cmp.Or(o.Profile, standardProfile)]; !known {
		return Plan{}, notAmong(o.Agent+" has no profile", o.Profile, slices.Sorted(maps.Keys(profiles)))
	}
	access := cmp.Or(agent.Access(o.Access), plan.Description.Access[0])
	switch plan.Options.Access = string(access); {
	case !slices.Contains(plan.Description.Access, access):
		return Plan{}, notAmong(o.Agent+" cannot enforce the access level", access, plan.Description.Access)
	case access == agent.Sample && o.Project != "":
		return Plan{}, errors.New("sample access runs in a scratch folder, so it takes no --project")
	case access != agent.Sample && o.Profile == trialProfile:
		return Plan{}, errors.New("the trial profile has sample access only")
	}
	// What is said of an agent may depend on the level and the limits, which are known only now.
	plan.Description, err = plan.adapter.Describe(plan.agentOptions())
	return plan, err
}

// Choices returns what the store keeps of the Plan.
func (p Plan) Choices() store.Choices {
	o := p.Options
	return store.Choices{Agent: o.Agent, Model: o.Model, Effort: o.Effort, Project: o.Project, Access: o.Access, Without: p.without, Mode: o.Mode}
}

// checkInstalled runs nothing, and says what to do if the agent is missing.
func (p Plan) checkInstalled(ctx context.Context) error {
	session, err := p.adapter.Open(agent.Options{Program: p.program()})
	if err != nil {
		return err
	}
	return session.Close(ctx)
}

func (p Plan) agentOptions() agent.Options {
	o := p.Options
	options := agent.Options{
		Model: o.Model, Effort: o.Effort, Mode: o.Mode, Project: o.Project, Access: agent.Access(o.Access), SampleReads: p.Limits.SampleReads,
		Without: strings.FieldsFunc(p.without, func(r rune) bool { return r == '\n' }),
	}
	if restrictable, ok := p.adapter.(agent.Restrictable); ok && p.Limits.NoRetries {
		return restrictable.Restrict(options)
	}
	return options
}

func notAmong[T ~string](problem string, value T, choices []T) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("%s %q; choose one of: %s", problem, value, strings.Join(names, ", "))
}
