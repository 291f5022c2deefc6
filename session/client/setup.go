package client

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"turnview/session"
	"turnview/session/agent"
	"turnview/session/control"
)

// examineGrace is how long an examination that is no longer wanted gets to tidy up.
const examineGrace = 5 * time.Second

// A Setup is a conversation's choices, checked against their agent, and what follows from them.
type Setup struct {
	Options Options
	// Choices is what the store keeps of the Options.
	Choices Choices
	Limits  Limits

	// Title names the agent. Notice is shown before anything is sent, and Example is a prompt to offer, if any.
	Title, Notice, Example string
	// Levels lists the access levels on offer, narrowest first. Enforces says what the chosen one means.
	Levels   []agent.Access
	Enforces string
	// Remote reports whether prompts may leave this machine.
	Remote bool
	Can    Abilities
	// NoImages says why a prompt can have no images, or is empty if it can.
	NoImages string
}

// Abilities says which of the optional things an agent can do.
type Abilities struct{ ChooseModel, ChooseMode, Steer, Compact, SignIn, OpenOwnUI bool }

func setupOf(plan session.Plan) Setup {
	d := plan.Description
	setup := Setup{
		Options: plan.Options, Choices: plan.Choices(), Limits: plan.Limits,
		Title: d.Title, Notice: d.Notice, Example: d.Example, Levels: d.Access, Enforces: d.Enforces, Remote: plan.IsRemote(),
		Can: Abilities{
			ChooseModel: plan.CanChooseModel(), ChooseMode: plan.CanChooseMode(), Steer: plan.CanSteer(), Compact: plan.CanCompact(),
			SignIn: plan.CanSignIn(), OpenOwnUI: plan.HasOwnUI(),
		},
	}
	if err := plan.CheckImages(); err != nil {
		setup.NoImages = err.Error()
	}
	return setup
}

// SetupOf returns the Setup of stored choices. If their agent is unknown it has no abilities, and [Client.Obstacle] says why.
func (c *Client) SetupOf(choices Choices) Setup {
	plan, err := session.Resume(choices)
	if err != nil {
		return Setup{Options: Options{Agent: choices.Agent}, Choices: choices, NoImages: err.Error()}
	}
	return setupOf(plan)
}

// Offers returns the agents that a person can pick under a profile, which may be empty.
func (c *Client) Offers(profile string) (offers []Setup) {
	for _, options := range session.Choices() {
		options.Profile = profile
		if plan, err := options.Plan(); err == nil {
			offers = append(offers, setupOf(plan))
		}
	}
	return offers
}

// Fit checks options, after giving them the access that was last chosen for
// their project, and dropping a project or an access that their agent cannot have.
func (c *Client) Fit(options Options) (Setup, error) {
	bare, err := Options{Agent: options.Agent, Model: options.Model}.Plan()
	if err != nil {
		return Setup{}, err
	}
	levels := bare.Description.Access
	if !slices.Contains(levels, agent.Ask) {
		options.Project = ""
	}
	if options.Project != "" && options.Access == "" {
		folder, _ := session.CanonicalFolder(options.Project) // the plan reports one that is no folder
		project, _ := c.store.Project(folder)
		options.Access = project.Access
	}
	if !slices.Contains(levels, agent.Access(options.Access)) {
		options.Access = ""
	}
	plan, err := options.Plan()
	if err != nil {
		return Setup{}, err
	}
	return setupOf(plan), nil
}

// Examine finds out how an agent stands, in a child process. A failure is told in the Advice.
func (c *Client) Examine(ctx context.Context, name string) Examination {
	doctor, err := c.launcher.Helper(ctx, "doctor", "--json", "--agent", name)
	var output []byte
	if err == nil {
		doctor.WaitDelay = examineGrace
		output, err = doctor.Output()
	}
	var found [1]Examination
	if err == nil {
		err = json.Unmarshal(output, &found)
	}
	if err != nil {
		found[0].Advice = "It could not be examined: " + err.Error()
	}
	return found[0]
}

// Allowance returns the limits of an agent's account as they were last reported. Like [Client.Recall] it gives nothing on an error.
func (c *Client) Allowance(agentName string) (limits []control.Limit) {
	stored, _ := c.store.Allowance(agentName)
	for _, limit := range stored {
		limits = append(limits, control.Limit(limit))
	}
	return limits
}
