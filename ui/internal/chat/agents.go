package chat

import (
	"context"
	"slices"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
)

// agents is what the pane has found out about the agents on this machine.
type agents struct {
	tasks *shell.Tasks
	// offers lists those that can be chosen, by profile.
	offers     map[string][]client.Setup
	examined   map[string]*examination
	allowances map[string]allowance
	// waiting is what the person has asked for, and needs the examination awaited.
	waiting func()
	awaited *examination
	// onExamined, if set, is called after each examination.
	onExamined func()
}

// An examination is how an agent stands, once a child of ours has found out.
type examination struct {
	client.Examination
	done bool
}

func newAgents(tasks *shell.Tasks, offers []client.Setup) *agents {
	return &agents{tasks: tasks, offers: map[string][]client.Setup{"": offers}, examined: map[string]*examination{}, allowances: map[string]allowance{}}
}

// listOffers reads them again, since the settings may name other agents now.
func (a *agents) listOffers(profile string) {
	a.tasks.Go(func(_ context.Context, c *client.Client) func() {
		offers := c.Offers(profile)
		return func() { a.offers[profile] = offers }
	})
}

// installable returns the offers whose programs have to be found on this machine.
func (a *agents) installable() []client.Setup {
	return slices.DeleteFunc(slices.Clone(a.offers[""]), func(offer client.Setup) bool { return !offer.Can.ChooseModel })
}

// titleOf returns an agent's name as people know it.
func (a *agents) titleOf(name string) string {
	for _, offer := range a.installable() {
		if offer.Options.Agent == name {
			return offer.Title
		}
	}
	return name
}

// known returns what has been found out so far, and starts nothing.
func (a *agents) known(name string) examination {
	if e := a.examined[name]; e != nil {
		return *e
	}
	return examination{}
}

// examine asks at most once, until the agent is forgotten.
func (a *agents) examine(name string) *examination {
	if e := a.examined[name]; e != nil {
		return e
	}
	e := &examination{}
	a.examined[name] = e
	a.tasks.Go(func(ctx context.Context, c *client.Client) func() {
		found := c.Examine(ctx, name)
		return func() {
			*e = examination{Examination: found, done: true}
			if a.onExamined != nil {
				a.onExamined()
			}
			if then := a.waiting; a.awaited == e {
				a.forgetWaiting()
				then()
			}
		}
	})
	return e
}

// whenExamined calls then as soon as an agent has been, unless the person asks for something else first.
func (a *agents) whenExamined(name string, then func(client.Examination)) {
	e := a.examine(name)
	if e.done {
		then(e.Examination)
		return
	}
	a.awaited = e
	a.waiting = func() { then(e.Examination) }
}

func (a *agents) isWaitedFor() bool { return a.awaited != nil }

func (a *agents) forgetWaiting() {
	a.awaited = nil
	a.waiting = nil
}

func (a *agents) forget(name string) { delete(a.examined, name) }

func (a *agents) forgetAll() {
	clear(a.examined)
	a.listOffers("")
}

// noteAllowance takes a conversation's report if that is the newest. Until there is one, it has the store's.
func (a *agents) noteAllowance(name string, state conversation.State) {
	known, asked := a.allowances[name]
	if state.Metered.After(known.reported) {
		a.allowances[name] = allowance{state.Limits, state.Metered}
		return
	}
	if asked || name == "" {
		return
	}
	a.allowances[name] = allowance{}
	a.tasks.Go(func(_ context.Context, c *client.Client) func() {
		limits := c.Allowance(name)
		return func() {
			if a.allowances[name].reported.IsZero() {
				a.allowances[name] = allowance{limits: limits}
			}
		}
	})
}
