package codex

import (
	"context"
	"errors"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

const (
	goalActive, goalPaused = "active", "paused"
	// goalPatience is how long Codex gets to begin a turn towards an active goal. It sometimes begins none.
	goalPatience = 2 * time.Second
)

// A goal has Codex begin turn after turn, for as long as it is active. The zero goal is none.
type goal struct{ Objective, Status string }

func (g goal) state() (state agent.GoalState, news string) {
	switch g.Status {
	case "":
		return "", "The goal has been dropped."
	case goalActive:
		return agent.GoalActive, "Codex has a goal, and begins turns by itself until that is reached: " + g.Objective
	case "complete":
		return agent.GoalComplete, "The goal has been reached."
	case "blocked":
		return agent.GoalBlocked, "Codex cannot get further with its goal."
	case "usageLimited", "budgetLimited":
		return agent.GoalLimited, "The goal has run into a limit on its use of the model."
	default:
		return agent.GoalPaused, "The goal is paused. " + agent.ResumeGoal + " takes it up again."
	}
}

func (s *session) setGoal(turn agent.Turn, now goal) {
	if now == s.goal {
		return
	}
	s.goal = now
	state, news := now.state()
	turn.Emit(agent.Event{Kind: agent.GoalChanged, Text: now.Objective, Item: string(state)})
	turn.Notify(news)
}

// pauseStoredGoal comes before a thread is resumed, when Codex would take an active goal up at once.
func (s *session) pauseStoredGoal(ctx context.Context, turn agent.Turn) error {
	var stored struct{ Goal goal }
	params := object{"threadId": s.native.ID}
	err := s.runtime.Call(ctx, turn.Cancel, "thread/goal/get", params, &stored)
	if _, refused := errors.AsType[*jsonrpc.Failure](err); refused { // goals are switched off
		return nil
	}
	s.goal = stored.Goal
	if err != nil || s.goal.Status != goalActive {
		return err
	}
	params["status"] = goalPaused
	err = s.runtime.Call(ctx, turn.Cancel, "thread/goal/set", params, nil)
	s.setGoal(turn, goal{s.goal.Objective, goalPaused})
	return err
}

// pauseGoal has the run wait for the reply, by when Codex has told of any turn that it had begun.
func (r *run) pauseGoal(ctx context.Context) {
	if r.goal.Status != goalActive || r.pausing {
		return
	}
	r.pausing = true
	r.awaited[r.runtime.Request(ctx, "thread/goal/set", object{"threadId": r.native.ID, "status": goalPaused})] = func(m jsonrpc.Message) error {
		if m.Error != nil {
			return errors.New("the goal could not be paused, so Codex was stopped: " + m.Error.Message)
		}
		r.pausing = false
		r.noteGoalStopped()
		return nil
	}
}

// noteGoalStopped also covers a runtime that has been killed, since the next one pauses the goal.
func (r *run) noteGoalStopped() {
	if r.goal.Status == goalActive {
		r.setGoal(r.turn, goal{r.goal.Objective, goalPaused})
	}
}

// runGoalCommand sets, resumes or drops the goal. A goal that becomes active has its first turn in ours.
func (r *run) runGoalCommand(ctx context.Context, argument string) {
	method, params := "thread/goal/set", object{"threadId": r.native.ID, "status": goalActive}
	switch argument {
	case "":
		r.markSent()
		r.turn.Notify(describeGoal(r.goal))
		return
	case "clear":
		method = "thread/goal/clear"
		delete(params, "status")
	case "pause":
		params["status"] = goalPaused
	case "resume":
	default:
		params["objective"] = argument
	}
	r.awaited[r.runtime.Request(ctx, method, params)] = func(m jsonrpc.Message) error {
		r.markSent()
		if m.Error != nil {
			r.turn.Notify("The goal was not changed: " + m.Error.Message)
			return nil
		}
		var reply struct{ Goal goal }
		_ = jsonrpc.Loosely(m.Result, &reply) // the line has been read as JSON already
		r.setGoal(r.turn, reply.Goal)
		if r.goal.Status == goalActive && r.running == "" {
			r.goalWait = time.After(goalPatience)
		}
		return nil
	}
}

func describeGoal(g goal) string {
	if g.Objective == "" {
		return "There is no goal. Write one after /goal to set it."
	}
	state, _ := g.state()
	return "The goal is " + string(state) + ": " + g.Objective
}
