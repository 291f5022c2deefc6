package pi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"turnview/session/agent"
	"turnview/session/agent/demo"
)

func (r *run) startTool(rec record) {
	var args struct{ Command, Pattern, Path string }
	_ = json.Unmarshal(rec.Args, &args) // arguments of another shape are shown as they are
	subject := cmp.Or(args.Command, strings.TrimSpace(args.Pattern+" "+args.Path))
	if subject == "" && string(rec.Args) != "{}" {
		subject = string(rec.Args)
	}
	r.turn.Emit(agent.Event{Kind: agent.ToolStarted, Item: rec.ToolCallID, Tool: rec.ToolName, Text: subject})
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
	var details struct{ Patch, Diff string }
	_ = json.Unmarshal(result.Details, &details) // each tool has its own
	return text, cmp.Or(details.Patch, details.Diff), nil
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
	delete(r.outputs, rec.ToolCallID)
	if !rec.IsError && rec.ToolName == demo.Tool {
		r.session.sampleReads++
	}
	r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: rec.ToolCallID, Text: cmp.Or(diff, output), Failed: rec.IsError, Diff: diff != ""})
	return nil
}
