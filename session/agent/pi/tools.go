package pi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"turnview/session/agent"
	"turnview/session/agent/demo"
)

// actions holds what each of Pi's own tools does.
var actions = map[string]agent.Action{
	"read": agent.Reading, demo.Tool: agent.Reading,
	"grep": agent.Searching, "find": agent.Searching, "ls": agent.Searching,
	"edit": agent.Editing, "write": agent.Editing,
	"bash": agent.Commanding, "powershell": agent.Commanding,
}

func toolStarted(id, name string, arguments json.RawMessage) agent.Event {
	var args struct{ Command, Pattern, Path string }
	_ = json.Unmarshal(arguments, &args) // arguments of another shape are shown as they are
	subject := cmp.Or(args.Command, strings.TrimSpace(args.Pattern+" "+args.Path))
	if subject == "" && string(arguments) != "{}" {
		subject = string(arguments)
	}
	return agent.Event{Kind: agent.ToolStarted, Item: id, Tool: name, Text: subject, Action: actions[name]}
}

func toolEnded(id, output, diff string, failed bool) agent.Event {
	return agent.Event{Kind: agent.ToolEnded, Item: id, Text: cmp.Or(diff, output), Failed: failed, Diff: diff != ""}
}

func readResult(raw json.RawMessage) (text, diff string, err error) {
	var result struct {
		Content []struct{ Text string }
		Details json.RawMessage
	}
	if err := json.Unmarshal(raw, &result); err != nil {
		return "", "", fmt.Errorf("cannot read a tool result from Pi: %w", err)
	}
	for _, part := range result.Content {
		text += part.Text
	}
	return text, diffIn(result.Details), nil
}

func diffIn(raw json.RawMessage) string {
	var details struct{ Patch, Diff string }
	_ = json.Unmarshal(raw, &details) // each tool has its own
	return cmp.Or(details.Patch, details.Diff)
}

func (r *run) startTool(rec record) {
	var write struct{ Path, Content string }
	if rec.ToolName == "write" && json.Unmarshal(rec.Args, &write) == nil {
		// Pi may have written it by now, and then all of it shows as new.
		before, _ := contentOf(resolve(r.session.workingFolder(), write.Path))
		if before == write.Content {
			before = ""
		}
		r.written[rec.ToolCallID] = unified(write.Path, before, write.Content)
	}
	r.turn.Emit(toolStarted(rec.ToolCallID, rec.ToolName, rec.Args))
}

// updateTool gets all output so far, or only its end once there is much.
func (r *run) updateTool(rec record) error {
	output, _, err := readResult(rec.PartialResult)
	if err != nil {
		return err
	}
	more, continues := strings.CutPrefix(output, r.outputs[rec.ToolCallID])
	r.outputs[rec.ToolCallID] = output
	r.turn.Emit(agent.Event{Kind: agent.ToolOutput, Item: rec.ToolCallID, Text: more, Replace: !continues})
	return nil
}

func (r *run) endTool(rec record) error {
	output, diff, err := readResult(rec.Result)
	if err != nil {
		return err
	}
	if !rec.IsError {
		diff = cmp.Or(diff, r.written[rec.ToolCallID])
	}
	delete(r.outputs, rec.ToolCallID)
	delete(r.written, rec.ToolCallID)
	if !rec.IsError && rec.ToolName == demo.Tool {
		r.session.sampleReads++
	}
	event := toolEnded(rec.ToolCallID, output, diff, rec.IsError)
	event.ExitStatus = exitStatusIn(rec.Result)
	if rec.IsError && r.session.runtime.denials[output] {
		event.Cause = agent.Denied
	}
	r.turn.Emit(event)
	return nil
}

func exitStatusIn(raw json.RawMessage) int {
	var result struct {
		StructuredContent struct {
			ExitCode int `json:"exit_code"`
		}
	}
	_ = json.Unmarshal(raw, &result) // only the bash tool of a newer Pi has it
	return result.StructuredContent.ExitCode
}
