package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/shlex"

	"turnview/session/agent"
	"turnview/session/agent/internal/jsonrpc"
)

// An item is a part of a turn. Which fields it has depends on its Type.
type item struct {
	Type, ID, Status string
	Text             string
	Summary          []string
	Content          json.RawMessage

	Command, AggregatedOutput string
	ExitCode                  int
	Changes                   []change
	Server, Tool              string
	Arguments                 json.RawMessage
	Result                    struct{ Content []part }
	Error                     struct{ Message string }
	Query, Path, Prompt       string

	// shown is the text that has been passed on, and denial the person's answer if it was no.
	shown  strings.Builder
	denial string
	// open is whether it is a tool call of our own thread that has not ended.
	open bool
}

type part struct{ Type, Text string }

func textOf(parts []part) string {
	var texts []string
	for _, p := range parts {
		if texts = append(texts, p.Text); p.Text == "" && !strings.HasSuffix(strings.ToLower(p.Type), "text") {
			texts[len(texts)-1] = fmt.Sprintf("[%.40s]", p.Type)
		}
	}
	return strings.Join(texts, "\n")
}

// A plan has the same shape in a notification and in a rollout.
type plan struct {
	Explanation string
	Plan        []struct{ Step, Status string }
}

func (p plan) event() agent.Event {
	var steps []agent.Step
	for _, s := range p.Plan {
		steps = append(steps, agent.Step{Text: s.Step, Active: s.Status == "inProgress" || s.Status == "in_progress", Done: s.Status == "completed"})
	}
	return agent.Checklist(p.Explanation, steps)
}

type change struct {
	Path string
	Kind struct {
		Type     string
		MovePath string `json:"move_path"`
	}
	// Diff is the whole content of a file that is added or deleted.
	Diff string
}

func relative(folder, path string) string {
	if inside, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}

// diffOf returns one unified diff, and the files' names for a heading.
func diffOf(folder string, changes []change) (diff, names string) {
	var all []string
	for _, c := range changes {
		name := relative(folder, c.Path)
		from, to, hunks := name, cmp.Or(relative(folder, c.Kind.MovePath), name), c.Diff
		switch c.Kind.Type {
		case "add":
			from, hunks = "/dev/null", hunksOf("", c.Diff)
		case "delete":
			to, hunks = "/dev/null", hunksOf(c.Diff, "")
		}
		diff, all = diff+"--- "+from+"\n+++ "+to+"\n"+strings.TrimSuffix(hunks, "\n")+"\n", append(all, name)
	}
	return diff, strings.Join(all, ", ")
}

func hunksOf(before, after string) string {
	return strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n")
}

var systemShell = regexp.MustCompile(`^(/usr)?/bin/(ba|z|da)?sh$`)

// unwrap leaves out the shell that Codex puts around a command, unless it is one that the model could have made.
func unwrap(command string) string {
	if words, err := shlex.Split(command); err == nil && len(words) == 3 && systemShell.MatchString(words[0]) && (words[1] == "-lc" || words[1] == "-c") {
		return words[2]
	}
	return command
}

// actions holds what each type of item does.
var actions = map[string]agent.Action{
	"commandExecution": agent.Commanding, "fileChange": agent.Editing, "imageView": agent.Reading,
	"webSearch": agent.Browsing, "collabAgentToolCall": agent.Delegating,
}

func (r *run) startItem(it *item, ours bool) {
	if r.items[it.ID] = it; !ours {
		return
	}
	call := agent.Event{Kind: agent.ToolStarted, Item: it.ID, Tool: it.Type, Action: actions[it.Type], Text: cmp.Or(it.Query, it.Path, it.Prompt, string(it.Arguments))}
	switch it.Type {
	case "userMessage", "agentMessage", "reasoning", "plan", "hookPrompt", "functionCallOutput":
		return
	case "contextCompaction":
		if r.compacting = true; r.turn.Compact {
			r.markSent()
		}
		r.turn.Notify("Codex is compacting the conversation.")
		return
	case "commandExecution":
		call.Tool, call.Text = "shell", unwrap(it.Command)
	case "fileChange":
		_, call.Text = diffOf(r.folder, it.Changes)
		call.Tool = "edit"
	case "mcpToolCall":
		call.Tool = it.Server + "." + it.Tool
	default:
		call.Tool = cmp.Or(it.Tool, it.Type)
	}
	it.open = true
	r.turn.Emit(call)
}

var streamKinds = map[string]agent.Kind{"agentMessage": agent.Answer, "plan": agent.Answer, "reasoning": agent.Thinking, "commandExecution": agent.ToolOutput}

// maxLiveOutput bounds what is kept of a running command. Its whole output comes when it ends.
const maxLiveOutput = 4 << 20

func (r *run) continueItem(id, text string) {
	it := r.items[id]
	if it == nil || text == "" || streamKinds[it.Type] == 0 || it.Type == "commandExecution" && (!it.open || it.shown.Len() > maxLiveOutput) {
		return
	}
	it.shown.WriteString(text)
	r.turn.Emit(agent.Event{Kind: streamKinds[it.Type], Item: id, Text: text})
}

func (r *run) completeItem(done *item) {
	if done == nil {
		return
	}
	if r.items[done.ID] == nil {
		r.startItem(done, true)
	}
	it := r.items[done.ID]
	switch it.Type {
	case "userMessage":
		r.takeUp(done)
	case "agentMessage", "plan", "reasoning":
		// A model may send an item whole, with no deltas.
		if rest, continues := strings.CutPrefix(done.Text+strings.Join(done.Summary, "\n\n"), it.shown.String()); continues {
			r.continueItem(it.ID, rest)
		}
	case "contextCompaction":
		r.compacting = false
		r.turn.Notify(agent.Compacted)
	default:
		if it.open {
			it.open = false
			r.turn.Emit(r.ending(done, it.denial))
		}
	}
}

// takeUp notes that Codex has recorded the prompt or a steer.
func (r *run) takeUp(message *item) {
	var parts []part
	_ = jsonrpc.Loosely(message.Content, &parts) // it has been read once already
	for id, text := range r.steers {
		if r.sent && text == textOf(parts) {
			delete(r.steers, id)
			break
		}
	}
	r.markSent()
}

// ending trusts the whole output over the deltas, which can miss its start.
func (r *run) ending(it *item, denial string) agent.Event {
	event := agent.Event{Kind: agent.ToolEnded, Item: it.ID, Failed: it.Status == "failed" || it.Status == "declined"}
	switch {
	case it.Status == "declined":
		event.Text = cmp.Or(denial, "Denied: this conversation's access does not allow it.")
		event.Cause = agent.Denied
	case it.Type == "fileChange" && event.Failed:
		event.Text = "The change could not be applied."
	case it.Type == "fileChange":
		event.Text, _ = diffOf(r.folder, it.Changes)
		event.Diff = true
	case it.ExitCode != 0:
		event.Text = withLine(it.AggregatedOutput, fmt.Sprint("Exit status ", it.ExitCode))
		event.Failed = true
		event.ExitStatus = it.ExitCode
	default:
		event.Text = cmp.Or(it.AggregatedOutput, it.Error.Message, textOf(it.Result.Content))
	}
	return event
}

func withLine(output, line string) string {
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	return output + line
}

// leaveCommands ends the calls of commands that outlast a turn, such as a server.
func (r *run) leaveCommands() {
	for _, it := range r.items {
		if it.open && it.Type == "commandExecution" && r.result == nil {
			r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: it.ID, Text: withLine(it.shown.String(), "It goes on in the background.")})
		}
	}
}
