// Package lifecycle starts, stops and kills an agent's runtime, in one way for every adapter.
package lifecycle

import (
	"context"
	"errors"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/keeper"
)

// restartGrace lets a runtime that is being replaced finish its record.
const restartGrace = 2 * time.Second

// Hooks are the parts of a runtime's life that differ between agents. Only Title and Open are required.
type Hooks struct {
	// Title is the agent's name in messages.
	Title string
	// Open calls [Runtime.Launch] unless the runtime is launched already. It then
	// opens the agent's session, and checks that the agent has taken its options.
	Open func(context.Context, agent.Turn) error
	// Resources returns a value that changes when the person's instructions, skills or extensions do.
	Resources func() string
	// KeepsStarting reports whether a start that was cancelled may go on, for the next turn to use.
	KeepsStarting func() bool
	// StartGrace is how long a runtime that is still starting gets to exit before it is killed.
	StartGrace time.Duration
	// Farewell comes before an orderly stop, and returns how long the agent then gets to exit.
	Farewell func(context.Context) time.Duration
	// Gone is called after the runtime has been stopped or killed.
	Gone func()
}

// A Runtime is the process of one agent Session, which comes and goes.
type Runtime struct {
	Hooks
	process *keeper.Runtime
	ready   bool
	// loaded is what Resources returned just before the launch.
	loaded string
}

// Start makes sure that a runtime is ready and has loaded the person's files as they are now.
func (r *Runtime) Start(ctx context.Context, turn agent.Turn) error {
	r.dropIfStale(ctx, turn)
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	if r.ready {
		return nil
	}
	err := r.Open(ctx, turn)
	if err == nil {
		r.ready = true
		r.process.Started()
		return nil
	}
	onlyCancelled := errors.Is(err, agent.ErrCancelled) && ctx.Err() == nil
	keep := onlyCancelled && r.Launched() && r.KeepsStarting != nil && r.KeepsStarting()
	if !keep {
		r.Kill()
	}
	return err
}

// dropIfStale lets go of a runtime that has died or is out of date, and tells the person.
func (r *Runtime) dropIfStale(ctx context.Context, turn agent.Turn) {
	switch {
	case !r.Launched():
	case r.process.Exited():
		r.Kill()
		turn.Notify(r.Title + " had stopped. A new one takes over the conversation.")
	case r.loaded != r.resources():
		ctx, cancel := context.WithTimeout(ctx, restartGrace)
		defer cancel()
		r.Stop(ctx)
		turn.Notify("Your instructions, skills or extensions have changed, so the agent starts again.")
	}
}

func (r *Runtime) resources() string {
	if r.Resources == nil {
		return ""
	}
	return r.Resources()
}

// Launch runs the agent's program under a keeper.
func (r *Runtime) Launch(spec keeper.Spec) (*keeper.Runtime, error) {
	spec.Name = r.Title
	r.loaded = r.resources()
	var err error
	r.process, err = keeper.Start(spec)
	return r.process, err
}

// Launched reports whether the program has been run, and not stopped or killed since.
func (r *Runtime) Launched() bool { return r.process != nil }

// Ready reports whether Open has succeeded for the launched program.
func (r *Runtime) Ready() bool { return r.ready }

// Live reports whether the program is running.
func (r *Runtime) Live() bool { return r.Launched() && !r.process.Exited() }

// HasJobs reports whether a process that began after the start is still running.
func (r *Runtime) HasJobs() bool { return r.ready && r.process.HasJobs() }

// Stop asks the agent to exit, and kills it once ctx ends.
func (r *Runtime) Stop(ctx context.Context) {
	defer r.Kill()
	if !r.ready {
		return
	}
	if r.Farewell != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Farewell(ctx))
		defer cancel()
	}
	r.process.Stop(ctx)
}

// Kill returns once the agent and all its descendants are gone.
func (r *Runtime) Kill() {
	if !r.Launched() {
		return
	}
	if !r.ready && r.StartGrace > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), r.StartGrace)
		defer cancel()
		r.process.Stop(ctx)
	}
	r.process.Kill()
	r.process = nil
	r.ready = false
	if r.Gone != nil {
		r.Gone()
	}
}

// Close is Stop, for a Session that has nothing else to clear away.
func (r *Runtime) Close(ctx context.Context) error {
	r.Stop(ctx)
	return nil
}
