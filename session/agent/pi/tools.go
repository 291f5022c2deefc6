package pi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"turnview/session/agent"
	"turnview/session/agent/demo"
	"turnview/session/internal/adapter/edits"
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

// exitLine ends the output of a command that has failed. Only a newer Pi also reports the status apart, and none keeps that in its record.
var exitLine = regexp.MustCompile(`Command exited with code (\d+)$`)

func toolEnded(id, output, diff string, failed bool) agent.Event {
	event := agent.Event{Kind: agent.ToolEnded, Item: id, Text: cmp.Or(diff, output), Failed: failed, Diff: diff != ""}
	if found := exitLine.FindStringSubmatch(output[max(len(output)-64, 0):]); failed && found != nil {
		event.ExitStatus, _ = strconv.Atoi(found[1])
	}
	return event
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

func writeIn(tool string, arguments json.RawMessage) (path, content string, isWrite bool) {
	var write struct{ Path, Content string }
	isWrite = tool == "write" && json.Unmarshal(arguments, &write) == nil
	return write.Path, write.Content, isWrite
}

func (r *run) startTool(rec record) {
	if path, content, isWrite := writeIn(rec.ToolName, rec.Args); isWrite {
		// Pi may have written it by now, and then all of it shows as new.
		before, _ := edits.ContentOf(resolve(r.session.workingFolder(), path))
		if before == content {
			before = ""
		}
		r.written[rec.ToolCallID] = edits.Unified(path, before, content)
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
	var result struct{ Content json.RawMessage }
	_ = json.Unmarshal(rec.Result, &result) // it has been read once already
	event.Images = imagesIn(partsOf(result.Content))
	event.ExitStatus = cmp.Or(exitStatusIn(rec.Result), event.ExitStatus)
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
