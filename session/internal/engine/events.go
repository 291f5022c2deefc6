package engine

import (
	"fmt"
	"strings"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/picture"
	"turnview/session/store"
	"turnview/session/transcript"
)

// take handles one of the agent's events.
func (t *turn) take(timed timedEvent) error {
	event := timed.Event
	t.earliest = timed.earliest
	switch event.Kind {
	case agent.Asked:
		return t.ask(event.Item, *event.Question)
	case agent.Withdrawn:
		return t.closeQuestions(func(q openQuestion) bool { return q.agentID == event.Item })
	case agent.Unsteered:
		return t.returnLateSteer(event.Text)
	case agent.Used:
		t.recorder.Add(event)
		return t.announce(control.Status{Type: control.Used, Usage: (*control.Usage)(event.Usage)})
	case agent.GoalChanged:
		t.recorder.Add(event)
		t.goalActive = agent.GoalState(event.Item) == agent.GoalActive
		return nil
	case agent.ModeTaken:
		return t.keepMode(event.Mode)
	case agent.Occupied:
		return t.announce(control.Status{Type: control.Occupied, Text: store.NameFrom(event.Text)})
	case agent.Unknown:
		if t.config.Log != nil {
			t.config.Log(fmt.Sprintf("%s sent %.200q, which Turnview does not know", t.runtime.agent.Title, event.Text))
		}
		return nil
	case agent.Notice:
		if event.Once {
			if told, _ := t.writer.HasNotice(event.Text); told { // if that cannot be read, it is told again
				return nil
			}
		}
		return t.show(event)
	case agent.Metered:
		t.recorder.Add(event)
		status := control.Status{Type: control.Metered}
		for _, limit := range event.Limits {
			status.Limits = append(status.Limits, control.Limit(limit))
		}
		return t.announce(status)
	case agent.ModelChosen:
		t.recorder.Add(event)
		status := control.Status{Type: control.Model, Text: event.Text, Effort: event.Item, Mode: event.Mode}
		for _, command := range event.Commands {
			status.Commands = append(status.Commands, control.SlashCommand{Name: command.Name, Description: store.NameFrom(command.Description)})
		}
		return t.announce(status)
	default:
		return t.show(event)
	}
}

// keepMode stores a mode that the runtime has taken.
func (t *turn) keepMode(mode string) error {
	t.takenMode = &mode
	return t.config.Store.ChooseMode(t.id, mode)
}

// show adds an event to the turn, within the limits on output.
func (t *turn) show(event agent.Event) error {
	if err := t.output.admit(&event); err != nil {
		return err
	}
	if event.Kind == agent.ToolEnded && event.Failed && event.Cause == "" && t.cancelled() {
		event.Cause = agent.Cancelled
	}
	if len(event.Images) == 0 || t.config.Limits.InMemory {
		return t.record(event)
	}
	return t.recordWithImages(event)
}

// recordWithImages stores what a tool has returned as attachments. If they cannot be stored, the turn goes on without them.
func (t *turn) recordWithImages(ended agent.Event) error {
	events, attachments := picture.Unpack(ended)
	if err := t.config.Store.Attach(t.id, attachments...); err != nil {
		events = []agent.Event{ended, {Kind: agent.Notice, Text: "The call's images could not be stored: " + err.Error()}}
	}
	for _, event := range events {
		if err := t.record(event); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) notify(text string) error { return t.show(agent.Event{Kind: agent.Notice, Text: text}) }

// record gives the store and the clients the same change.
func (t *turn) record(event agent.Event) error {
	change, err := t.recorder.Record(event)
	if change == nil {
		return err
	}
	t.files.Time(t.recorder, event, change.Position, t.earliest)
	return t.publish(Update{Change: change})
}

// An outputCounter keeps a turn within the limits on what it shows.
type outputCounter struct {
	total, limit int
	// live counts what each running tool has added to total.
	live map[string]int
}

// admit shortens a tool's output if need be, and fails once the turn has had too much.
func (c *outputCounter) admit(event *agent.Event) error {
	switch event.Kind {
	case agent.ToolOutput:
		if event.Replace {
			c.forget(event.Item)
		}
		// What would fall in the gap of a clipped output is not shown live.
		room := transcript.MaxToolOutput/2 - c.live[event.Item]
		event.Text = strings.ToValidUTF8(event.Text[:min(len(event.Text), room)], "")
		c.live[event.Item] += len(event.Text)
	case agent.ToolEnded:
		c.forget(event.Item)
		event.Text = transcript.Clip(event.Text, transcript.MaxToolOutput)
	}
	c.total += len(event.Text)
	if c.total > c.limit {
		return fmt.Errorf("the turn's output passed its limit of %g MiB", float64(c.limit)/(1<<20))
	}
	return nil
}

// forget takes back a tool's live output, which is about to be replaced.
func (c *outputCounter) forget(call string) {
	c.total -= c.live[call]
	delete(c.live, call)
}
