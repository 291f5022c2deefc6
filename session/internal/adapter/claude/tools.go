package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	exact "github.com/go-json-experiment/json"

	"turnview/session/agent"
	"turnview/session/internal/adapter/edits"
	"turnview/session/internal/adapter/jsonrpc"
)

// An input has the arguments of the tools that we know.
type input struct {
	Command     string `json:"command"`
	Description string `json:"description"`
	Unsandboxed bool   `json:"dangerouslyDisableSandbox"`
	Background  bool   `json:"run_in_background"`
	Isolation   string `json:"isolation"`

	File     string  `json:"file_path"`
	Notebook string  `json:"notebook_path"`
	Content  *string `json:"content"`
	Old      *string `json:"old_string"`
	New      string  `json:"new_string"`
	All      bool    `json:"replace_all"`

	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	URL     string `json:"url"`
	Query   string `json:"query"`
	Skill   string `json:"skill"`

	Plan      string     `json:"plan"`
	Questions []question `json:"questions"`
	Todos     []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
}

// parseInput matches names in case, as Claude Code does, or a "Command" could be shown in place of the "command" that runs.
func parseInput(raw json.RawMessage) (in input, understood bool) {
	if exact.Unmarshal(raw, &in) != nil {
		return input{}, false
	}
	return in, true
}

// A call is one use of a tool, live or in a transcript.
type call struct {
	id, tool string
	raw      json.RawMessage
	input
	// folder is the project's, which paths are shown relative to.
	folder string
	// before is the content of an edit's file as its card has read it.
	before string
	denied bool
	// task is the id under which it goes on in the background, if it does.
	task string
}

func newCall(use block, folder string) *call {
	in, _ := parseInput(use.Input)
	return &call{id: use.ID, tool: use.Name, raw: use.Input, input: in, folder: folder}
}

func (c *call) isSubAgent() bool { return c.tool == "Agent" || c.tool == "Task" }

func (c *call) isEdit() bool {
	return c.tool == "Write" && c.Content != nil || c.tool == "Edit" && c.Old != nil
}

// isSilent reports whether the call shows as something else than a call, or is only Claude Code's housekeeping.
func (c *call) isSilent() bool {
	return c.tool == "TodoWrite" || c.tool == "ToolSearch" || c.tool == "ExitPlanMode"
}

func (c *call) short(path string) string {
	if inside, err := filepath.Rel(c.folder, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}

func (c *call) started(parent string) agent.Event {
	start := func(tool string, action agent.Action, subject string) agent.Event {
		return agent.Event{Kind: agent.ToolStarted, Item: c.id, Tool: tool, Action: action, Text: subject, Parent: parent}
	}
	name := strings.ToLower(c.tool)
	switch c.tool {
	case "Bash", "PowerShell":
		return start(name, agent.Commanding, c.Command)
	case "Read":
		return start(name, agent.Reading, c.short(c.File))
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		return start(name, agent.Editing, c.short(cmp.Or(c.File, c.Notebook)))
	case "Grep", "Glob":
		if place := c.short(c.Path); place != "" && place != "." {
			return start(name, agent.Searching, c.Pattern+" in "+place)
		}
		return start(name, agent.Searching, c.Pattern)
	case "WebFetch", "WebSearch":
		return start(name, agent.Browsing, cmp.Or(c.URL, c.Query))
	case "Agent", "Task":
		return start("sub-agent", agent.Delegating, c.Description)
	case "Skill":
		return start("the skill", "", c.Skill)
	case "AskUserQuestion":
		var asked []string
		for _, q := range c.Questions {
			asked = append(asked, q.Question)
		}
		return start("ask you", "", strings.Join(asked, " "))
	case "EnterPlanMode":
		return start("plan mode", "", "")
	default:
		return start(toolName(c.tool), "", compact(c.raw))
	}
}

// toolName turns mcp__server__tool into server.tool.
func toolName(tool string) string {
	if name, isMCP := strings.CutPrefix(tool, "mcp__"); isMCP {
		return strings.Replace(name, "__", ".", 1)
	}
	return tool
}

func compact(raw json.RawMessage) string {
	var text bytes.Buffer
	if json.Compact(&text, raw) != nil || text.String() == "{}" {
		return ""
	}
	return text.String()
}

func (c *call) checklist() agent.Event {
	var steps []agent.Step
	for _, todo := range c.Todos {
		steps = append(steps, agent.Step{Text: todo.Content, Active: todo.Status == "in_progress", Done: todo.Status == "completed"})
	}
	return agent.Checklist("", steps)
}

// diff is made here, since a request has none, and that of a result has spaces in place of tabs.
func (c *call) diff(before string) string {
	if c.Content != nil {
		return edits.Unified(c.short(c.File), before, *c.Content)
	}
	old := *c.Old
	// With text that is only removed, Claude Code also removes the line break after it.
	if c.New == "" && !strings.HasSuffix(old, "\n") && strings.Contains(before, old+"\n") {
		old += "\n"
	}
	return edits.Diff(c.short(c.File), before, edits.Replacement{OldText: old, NewText: c.New, All: c.All})
}

var (
	exitCode = regexp.MustCompile(`^Exit code (\d+)\n?`)
	// forTheModel is what Claude Code adds at the end of a result.
	forTheModel = regexp.MustCompile(`(?s)\n+<system-reminder>\n.*</system-reminder>\s*$`)
	// toolsUsed is what it puts before a sub-agent's report.
	toolsUsed = regexp.MustCompile(`(?s)^\s*(<system-reminder>\s*)?<tools-used-before-summary>.*?</tools-used-before-summary>\s*(</system-reminder>\s*)?`)
	toolError = regexp.MustCompile(`(?s)^<tool_use_error>(.*)</tool_use_error>$`)
)

const inBackground = "It goes on in the background."

// details are what a tool returns beside its text. A sub-agent's calls have none.
type details struct {
	OriginalFile *string
	Status       string
	// Content is a sub-agent's report.
	Content          blocks
	BackgroundTaskID string
}

func parseDetails(raw json.RawMessage) (d details) {
	_ = jsonrpc.Loosely(raw, &d) // those of a failure are only its text again
	return d
}

func (c *call) ended(result block, d details) agent.Event {
	text := toolError.ReplaceAllString(forTheModel.ReplaceAllString(result.Content.text(), ""), "$1")
	event := agent.Event{Kind: agent.ToolEnded, Item: c.id, Text: text, Failed: result.IsError, Images: result.Content.images()}
	switch code := exitCode.FindStringSubmatch(text); {
	case result.IsError && c.denied:
		event.Cause = agent.Denied
	case result.IsError && code != nil:
		event.ExitStatus, _ = strconv.Atoi(code[1])
		event.Text = strings.TrimLeft(text[len(code[0]):]+"\nExit status "+code[1], "\n")
	case result.IsError:
	case c.isEdit():
		event.Text = c.diff(*cmp.Or(d.OriginalFile, &c.before))
		event.Diff = true
	case d.BackgroundTaskID != "" || d.Status == "async_launched":
		event.Text = inBackground
	case c.isSubAgent() && len(d.Content) > 0:
		event.Text = toolsUsed.ReplaceAllString(d.Content.text(), "")
	case text == "(Bash completed with no output)", c.tool == "EnterPlanMode":
		event.Text = ""
	}
	return event
}
