package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"turnview/session/agent"
)

// ownCommands are those that this adapter carries out, as Codex's own UI does.
var ownCommands = []agent.Command{
	{Name: "plan", Description: "Work out a plan for what follows, to approve or send back"},
	{Name: "review", Description: "Review uncommitted work; or: branch NAME, commit SHA, or your own instructions"},
	{Name: "goal", Description: "Work towards what follows until it is reached; or: pause, resume, clear"},
}

type skill struct {
	Name, Description, ShortDescription string
	Path, Scope                         string
	Enabled                             bool
}

// listSkills keeps those that can be used. It returns the settings that switch an untrusted project's off, which Codex would load.
func (s *session) listSkills(ctx context.Context, turn agent.Turn) (disabled []object, err error) {
	var found struct {
		Data []struct {
			Skills []skill
			Errors []struct{ Path, Message string }
		}
	}
	err = s.runtime.Call(ctx, turn.Cancel, "skills/list", object{"cwds": []string{s.folder}}, &found)
	s.skills = nil
	for _, entry := range found.Data {
		for _, listed := range entry.Skills {
			if listed.Scope == "repo" && !s.options.Trusted {
				disabled = append(disabled, object{"path": listed.Path, "enabled": false})
			} else if listed.Enabled {
				s.skills = append(s.skills, listed)
			}
		}
		for _, bad := range entry.Errors {
			turn.Notify(fmt.Sprintf("The skill %s failed to load, and Codex goes on without it: %s", bad.Path, bad.Message))
		}
	}
	return disabled, err
}

// skillPrefix keeps a skill's command apart from any other. It is the one that Pi uses.
const skillPrefix = "skill:"

func (s *session) commands() []agent.Command {
	commands := slices.Clone(ownCommands)
	for _, usable := range s.skills {
		commands = append(commands, agent.Command{Name: skillPrefix + usable.Name, Description: cmp.Or(usable.ShortDescription, usable.Description)})
	}
	return commands
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// begin makes the request that the turn's prompt stands for, or has the run wait until it can.
func (r *run) begin(ctx context.Context) {
	r.promptID = rand.Text()
	r.limitsRequest = r.runtime.Request(ctx, "account/rateLimits/read", nil)
	command, _ := cutWord(cmp.Or(r.turn.Typed, r.turn.Prompt))
	// These cannot join a turn that Codex has begun towards its goal.
	if r.amidGoal && (r.turn.Compact || command == "/plan" || command == "/review") {
		r.pauseGoal(ctx)
		r.waitsForQuiet = true
		return
	}
	r.request(ctx)
}

func (r *run) request(ctx context.Context) {
	command, argument := cutWord(cmp.Or(r.turn.Typed, r.turn.Prompt))
	// earlier is the transcript that a fresh session gets before the person's words.
	var earlier string
	if r.turn.Typed != "" {
		earlier = strings.TrimSuffix(r.turn.Prompt, r.turn.Typed)
	}
	prompt := object{"clientUserMessageId": r.promptID, "input": input(r.turn.Prompt, r.turn.Images...)}
	used := slices.IndexFunc(r.skills, func(s skill) bool { return command == "/"+skillPrefix+s.Name })
	switch {
	case r.turn.Compact:
		r.owesNext = true
		r.startTurn(ctx, "thread/compact/start", object{})
		return
	case command == "/goal":
		r.injectTranscript(ctx)
		r.runGoalCommand(ctx, argument)
		return
	case command == "/review":
		r.injectTranscript(ctx)
		r.startTurn(ctx, "review/start", object{"target": reviewTarget(argument)})
		return
	case command == "/plan":
		r.planning = true
		prompt["input"] = input(earlier+cmp.Or(argument, "Make a plan for what we have discussed."), r.turn.Images...)
		prompt["collaborationMode"] = r.mode(r.planning)
	case used >= 0:
		chosen := r.skills[used]
		text := earlier + strings.TrimSpace("$"+chosen.Name+" "+argument)
		prompt["input"] = append(input(text, r.turn.Images...), object{"type": "skill", "name": chosen.Name, "path": chosen.Path})
	}
	r.startTurn(ctx, "turn/start", prompt)
}

// injectTranscript gives a fresh session the earlier turns, for a command that has no prompt to carry them.
func (r *run) injectTranscript(ctx context.Context) {
	if r.turn.Typed != "" {
		message := object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": r.turn.Prompt}}}
		r.runtime.Request(ctx, "thread/inject_items", object{"threadId": r.native.ID, "items": []object{message}})
	}
}

func reviewTarget(argument string) object {
	kind, name := cutWord(argument)
	oneName := name != "" && !strings.ContainsFunc(name, unicode.IsSpace)
	switch {
	case argument == "":
		return object{"type": "uncommittedChanges"}
	case kind == "branch" && oneName:
		return object{"type": "baseBranch", "branch": name}
	case kind == "commit" && oneName:
		return object{"type": "commit", "sha": name}
	default:
		return object{"type": "custom", "instructions": argument}
	}
}

// mode has to name the model and the effort, which it would otherwise replace.
func (s *session) mode(planning bool) object {
	settings := object{"model": s.model, "reasoning_effort": nil, "developer_instructions": nil}
	if s.effort != "" {
		settings["reasoning_effort"] = s.effort
	}
	if planning {
		return object{"mode": "plan", "settings": settings}
	}
	return object{"mode": "default", "settings": settings}
}

func (r *run) askAboutPlan() {
	r.proposed = false
	q := agent.Question{Form: agent.Proceed, Title: "Go ahead with this plan?"}
	r.askOfOurOwn(rand.Text(), q, func(ctx context.Context, reply agent.Reply) {
		text := reply.Text
		if reply.Yes {
			r.planning = false
			text = "Carry out the plan."
		} else if text == "" || reply.Unattended {
			return
		}
		r.startTurn(ctx, "turn/start", object{"input": input(text), "collaborationMode": r.mode(r.planning)})
	})
}

// setUsualMode is needed because plan mode would hold for every later prompt.
func (s *session) setUsualMode(ctx context.Context) error {
	return s.runtime.Call(ctx, nil, "thread/settings/update", object{"threadId": s.native.ID, "collaborationMode": s.mode(false)}, nil)
}
