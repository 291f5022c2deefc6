package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/shlex"

	"turnview/session/agent"
)

// An item is a part of a turn. Which fields it has depends on its Type.
type item struct {
	Type, ID, Status string
	Text             string
	Summary          []string
	Content          json.RawMessage

	Command, AggregatedOutput      string
	ExitCode                       int
	Changes                        []change
	Server, Tool                   string
	Arguments                      json.RawMessage
	Result                         toolResult
	Error                          struct{ Message string }
	Query, Path, Prompt            string
	Action                         webAction
	Results                        []struct{ Title, URL string }
	SavedPath, RevisedPrompt       string
	DurationMs                     int
	ClientID                       string
	Kind, AgentThreadID, AgentPath string
	Questions                      []struct {
		Title   string
		Options []string
	}

	thread string
	// forGoal is set for a command that has outlasted a turn towards a goal.
	forGoal bool
	// shown is the text that has been passed on, and denial the person's answer if it was no.
	shown  strings.Builder
	denial string
	// open is whether it is a tool call that shows, and has not ended. afterEnd, if set, is called when it does.
	open     bool
	afterEnd func(context.Context)
}

// inScript reports whether the model's JavaScript has made the call, by the id that Codex then gives it.
func (it *item) inScript() bool { return strings.HasPrefix(it.ID, "exec-") }

type toolResult struct {
	Content           []part
	StructuredContent json.RawMessage
}

// These types are our own, for calls in a rollout that no item of Codex's describes. Prompt is their subject.
const pastCall, pastHelper = "past call", "past sub-agent"

// goesOn ends the output of a command that has outlasted its call.
const goesOn = "It goes on in the background."

// A webAction is what a search did. In a rollout, the same field of a local shell call has a Command.
type webAction struct {
	Command             any
	Query, URL, Pattern string
	Queries             []string
}

type part struct {
	Type, Text string
	// An image is Data in base64, or a URL with that in it.
	Data string
	URL  string `json:"image_url"`
}

func imagesIn(parts []part) (images []agent.Image) {
	for _, p := range parts {
		if _, data, inline := strings.Cut(p.URL, ";base64,"); inline || p.Type == "image" && p.Data != "" {
			images = append(images, agent.ImageFromBase64(cmp.Or(data, p.Data)))
		}
	}
	return images
}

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
	Plan        []planStep
}

type planStep struct{ Step, Status string }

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

// call returns the start of an item's tool call. It reports false for an item that is none.
func (it *item) call(folder string) (event agent.Event, ok bool) {
	start := func(tool string, action agent.Action, subject string) (agent.Event, bool) {
		return agent.Event{Kind: agent.ToolStarted, Item: it.ID, Tool: tool, Action: action, Text: subject}, true
	}
	switch it.Type {
	case "commandExecution":
		return start("shell", agent.Commanding, unwrap(it.Command))
	case "fileChange":
		_, names := diffOf(folder, it.Changes)
		return start("edit", agent.Editing, names)
	case "mcpToolCall":
		return start(it.Server+"."+it.Tool, "", string(it.Arguments))
	case "dynamicToolCall":
		return start(it.Tool, "", string(it.Arguments))
	case pastCall:
		return start(it.Tool, "", it.Prompt)
	case pastHelper:
		return start("sub-agent", agent.Delegating, it.Prompt)
	case "imageView":
		return start("view image", agent.Reading, relative(folder, it.Path))
	case "imageGeneration":
		return start("make image", "", it.RevisedPrompt)
	case "sleep":
		return start("wait", "", fmt.Sprintf("%g s", float64(it.DurationMs)/1000))
	case "webSearch":
		page := strings.TrimSpace(it.Action.URL + " " + it.Action.Pattern)
		return start("web search", agent.Browsing, cmp.Or(it.Query, it.Action.Query, strings.Join(it.Action.Queries, "; "), page))
	default:
		return event, false
	}
}

// ending trusts the whole output over the deltas, which can miss its start.
func (it *item) ending(folder string) agent.Event {
	event := agent.Event{Kind: agent.ToolEnded, Item: it.ID, Failed: it.Status == "failed" || it.Status == "declined"}
	switch {
	case it.Status == "declined":
		event.Text = cmp.Or(it.denial, "Denied: this conversation's access does not allow it.")
		event.Cause = agent.Denied
	case it.Type == "fileChange" && event.Failed:
		event.Text = strings.TrimSpace("The change could not be applied.\n" + it.AggregatedOutput)
	case it.Type == "fileChange":
		event.Text, _ = diffOf(folder, it.Changes)
		event.Diff = true
	case it.ExitCode != 0:
		event.Text = withLine(it.AggregatedOutput, fmt.Sprint("Exit status ", it.ExitCode))
		event.Failed = true
		event.ExitStatus = it.ExitCode
	default:
		event.Text = it.output()
		event.Images = imagesIn(it.Result.Content)
	}
	return event
}

func (it *item) output() string {
	if it.SavedPath != "" {
		return "Saved as " + it.SavedPath
	}
	var pages []string
	for _, page := range it.Results {
		pages = append(pages, strings.TrimSpace(page.Title+" "+page.URL))
	}
	structured := strings.TrimPrefix(string(it.Result.StructuredContent), "null")
	return cmp.Or(it.AggregatedOutput, it.Error.Message, textOf(it.Result.Content), structured, strings.TrimSpace(strings.Join(pages, "\n")))
}

func withLine(output, line string) string {
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	return output + line
}
