package ui

import (
	"encoding/json"
	"os/exec"
	"slices"
	"time"

	"turnview/session"
	"turnview/session/agent"
)

// An examination is how an agent stands, once a child of ours has found out.
type examination struct {
	session.Examination
	done bool
	// then is what waits for it.
	then []func()
}

// examine asks at most once, until the person has it checked again.
func (w *window) examine(name string) *examination {
	if e := w.examined[name]; e != nil {
		return e
	}
	e := &examination{}
	w.examined[name] = e
	w.background.Go(func() {
		doctor := exec.CommandContext(w.running, w.program, "doctor", "--json", "--agent", name)
		doctor.Env, doctor.WaitDelay = w.env, 5*time.Second
		inBackground(doctor)
		found := []session.Examination{{}}
		output, err := doctor.Output()
		if err == nil {
			err = json.Unmarshal(output, &found)
		}
		if err != nil {
			found[0].Advice = "It could not be examined: " + err.Error()
		}
		w.post(func() {
			e.Examination, e.done = found[0], true
			for _, waiting := range e.then {
				waiting()
			}
		})
	})
	return e
}

// withCatalogue calls use as soon as the current agent's models are known, unless the person has moved on.
func (w *window) withCatalogue(use func(agent.Catalogue)) {
	t, name := w.tab, w.plan.Options.Agent
	if !w.plan.Description.Models {
		w.tell("There is no choice of model", w.plan.Description.Title+" has only its own.")
		return
	}
	e := w.examine(name)
	ready := func() {
		switch w.fetching = false; {
		case t != w.tab || w.dialog != nil:
		case !e.Ready:
			delete(w.examined, name)
			w.tell("The models could not be listed", e.Advice)
		default:
			use(e.Catalogue)
		}
	}
	if e.done {
		ready()
	} else {
		w.fetching, e.then = true, []func(){ready}
	}
}

// fitted gives options the access that was last chosen for their project, and drops a project that their agent cannot have.
func (w *window) fitted(options session.Options) session.Options {
	bare, err := session.Options{Agent: options.Agent, Model: options.Model}.Plan()
	if err != nil {
		return options
	}
	levels := bare.Description.Access
	if !slices.Contains(levels, agent.Ask) {
		options.Project = ""
	}
	if folder, err := session.CanonicalFolder(options.Project); err == nil && options.Project != "" {
		options.Project = folder
	}
	if project, _ := w.store.Project(options.Project); options.Access == "" && options.Project != "" {
		options.Access = project.Access
	}
	if !slices.Contains(levels, agent.Access(options.Access)) {
		options.Access = ""
	}
	return options
}

// choose changes the conversation on view, from its next turn on.
func (w *window) choose(change func(*session.Options)) {
	options := w.plan.Options
	change(&options)
	plan, err := w.fitted(options).Plan()
	switch {
	case err != nil:
	case !w.conversation.Stored():
		err = w.beginTrial(plan)
	default:
		choices := plan.Choices()
		if choices.Agent == w.plan.Options.Agent {
			choices.Without = w.plan.Choices().Without
		}
		err = w.conversation.Choose(choices)
		w.reloadList()
	}
	w.complain("Nothing was changed", err)
	w.refresh()
}

func (w *window) chooseAgent(choice session.Options) {
	w.choose(func(o *session.Options) { o.Agent, o.Model, o.Effort, o.Access = choice.Agent, choice.Model, "", "" })
}

// chooseModel keeps the effort if the new model has it.
func (w *window) chooseModel(catalogue agent.Catalogue, id string) {
	if err := catalogue.Check(id, ""); err != nil {
		w.complain("The model was not changed", err)
		return
	}
	w.choose(func(o *session.Options) {
		if o.Model = id; catalogue.Check(id, o.Effort) != nil {
			o.Effort = ""
		}
	})
}

func (w *window) chooseAccess(access agent.Access) {
	apply := func() {
		if w.choose(func(o *session.Options) { o.Access = string(access) }); w.plan.Options.Project != "" {
			w.complain("The choice was not remembered", w.store.RememberAccess(w.plan.Options.Project, w.plan.Options.Access))
		}
	}
	if access != agent.Full || w.plan.Options.Access == string(agent.Full) {
		apply()
		return
	}
	w.confirmRisk("Give full access?", "Give full access", "Nothing will ask, and there is no sandbox. The agent can change or delete any file of yours, "+
		"run any program and reach the network, and text that it reads can lead it to.", apply)
}

func (w *window) trusted() bool {
	c, _ := w.storedAs(w.id)
	return c.Trusted
}

func (w *window) setTrust(trusted bool) {
	w.complain("The trust was not changed", w.store.SetTrust(w.plan.Options.Project, trusted))
	w.reloadList()
	w.refresh()
}

// goWithout leaves out what has kept the agent from starting, and tries the turn again.
func (w *window) goWithout() {
	choices, state := w.plan.Choices(), w.conversation.State()
	choices.Without += "\n" + state.Broken
	if err := w.conversation.Choose(choices); err != nil {
		w.complain("Nothing was changed", err)
	} else {
		w.resendTurn()
	}
}

// reload gives what was left out another try.
func (w *window) reload() {
	clear(w.examined)
	if choices := w.plan.Choices(); choices.Without != "" {
		choices.Without = ""
		w.complain("Nothing was changed", w.conversation.Choose(choices))
	}
	w.conversation.Reload()
}
