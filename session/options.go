package session

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/agent/demo"
	"turnview/session/agent/pi"
)

const (
	defaultAgent    = "demo"
	standardProfile = "standard"
	trialProfile    = "trial"
	// projectAccess is the level that a project gets unless another is chosen.
	projectAccess agent.Access = "ask"
)

var adapters = map[string]agent.Adapter{defaultAgent: demo.Adapter{}, "pi": pi.Adapter{}}

// Options are a conversation's choices, as on the command line. Each may be
// empty for its default.
type Options struct {
	Agent, Model, Effort, Project, Access, Profile string
}

// Choices returns the agents that a person can pick with no more questions.
func Choices() []Options {
	return []Options{{Agent: defaultAgent}, {Agent: "pi"}, {Agent: "pi", Model: pi.LocalModel}}
}

// Args returns the options as flags.
func (o Options) Args() []string {
	var args []string
	for _, flag := range [][2]string{
		{"agent", o.Agent}, {"model", o.Model}, {"effort", o.Effort},
		{"project", o.Project}, {"access", o.Access}, {"profile", o.Profile},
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
}

// Plan checks the options. Its errors list the choices.
func (o Options) Plan() (Plan, error) {
	o.Agent = cmp.Or(o.Agent, defaultAgent)
	plan := Plan{Options: o, adapter: adapters[o.Agent]}
	if plan.adapter == nil {
		return Plan{}, notAmong("there is no agent", o.Agent, slices.Sorted(maps.Keys(adapters)))
	}
	var err error
	if plan.Description, err = plan.adapter.Describe(plan.agentOptions()); err != nil {
		return Plan{}, err
	}
	profiles := map[string]Limits{standardProfile: standardLimits()}
	if plan.Description.Trial {
		profiles[trialProfile] = trialLimits()
	}
	var known bool
	if plan.Limits, known = profiles[cmp.Or(o.Profile, standardProfile)]; !known {
		return Plan{}, notAmong(o.Agent+" has no profile", o.Profile, slices.Sorted(maps.Keys(profiles)))
	}
	access := plan.Description.Access[0]
	if o.Project != "" {
		access = projectAccess
	}
	access = cmp.Or(agent.Access(o.Access), access)
	if !slices.Contains(plan.Description.Access, access) {
		return Plan{}, notAmong(o.Agent+" cannot enforce the access level", access, plan.Description.Access)
	}
	if access == agent.Sample && o.Project != "" {
		return Plan{}, errors.New("sample access runs in a scratch folder, so it takes no --project")
	}
	return plan, nil
}

func (p Plan) agentOptions() agent.Options {
	return agent.Options{Model: p.Options.Model, Effort: p.Options.Effort, SampleReads: p.Limits.SampleReads, NoRetries: p.Limits.NoRetries}
}

func notAmong[T ~string](problem string, value T, choices []T) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("%s %q; choose one of: %s", problem, value, strings.Join(names, ", "))
}
