package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// A permission is a request that waits for the person.
type permission struct {
	request jsonrpc.Message
	call    *call
	options []sdk.PermissionOption
}

// outcome never picks an option that the agent would remember: it might cover more than the card has shown.
func (p permission) outcome(kind sdk.PermissionOptionKind) sdk.RequestPermissionResponse {
	if i := slices.IndexFunc(p.options, func(o sdk.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(p.options[i].OptionId)}
	}
	return cancelled()
}

func cancelled() sdk.RequestPermissionResponse {
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
}

func (r *run) askPermission(ctx context.Context, m jsonrpc.Message) {
	var request sdk.RequestPermissionRequest
	if err := json.Unmarshal(m.Params, &request); err != nil {
		r.turn.Notify(r.runtime.Refuse(ctx, m))
		return
	} else if r.recancel != nil {
		r.runtime.Respond(ctx, m, cancelled())
		return
	}
	// What comes with the request explains it, and is no output.
	c := r.callOf(request.ToolCall.ToolCallId)
	if c.Status = sdk.ToolCallStatusPending; c.ended {
		*c = call{SessionUpdateToolCall: c.SessionUpdateToolCall} // a second try
	}
	request.ToolCall.Status = sdk.Patch[sdk.ToolCallStatus]{}
	p := permission{m, r.amend(request.ToolCall), request.Options}
	q := c.question(r.folder)
	c.Content = slices.DeleteFunc(c.Content, func(content sdk.ToolCallContent) bool { return content.Diff == nil })
	r.begin(c)
	if r.waiting[string(m.ID)] = p; p.outcome(sdk.PermissionOptionKindAllowOnce).Outcome.Selected == nil {
		r.turn.Notify(r.Name + " asked for a permission that cannot be given just once, and was refused.")
		r.answer(ctx, agent.Reply{Item: string(m.ID)})
		return
	}
	r.turn.Emit(agent.Event{Kind: agent.Asked, Item: string(m.ID), Question: &q})
}

// bookkeeping is the fields of an input that do not bear on what a call does. Some differ each time, which would spoil allowing it again.
var bookkeeping = strings.Fields("call_id turn_id process_id started_at_ms reason description source parsed_cmd available_decisions proposed_execpolicy_amendment")

// question trusts no title to say what will happen, and shows all that the request has on that.
func (c *call) question(folder string) agent.Question {
	var input map[string]any
	_ = jsonrpc.Loosely(c.RawInput, &input) // each agent has its own shape
	reason, _ := input["reason"].(string)
	q := agent.Question{Form: agent.UseTool, Title: cmp.Or(c.Title, c.tool()), Why: cmp.Or(reason, c.text())}
	if maps.DeleteFunc(input, func(name string, value any) bool { return value == nil || slices.Contains(bookkeeping, name) }); input["cwd"] == folder {
		delete(input, "cwd")
	}
	diff, paths := c.diff(folder)
	switch command := commandLine(input["command"]); {
	case c.Kind == sdk.ToolKindEdit && diff != "":
		q.Form, q.Title, q.Paths = agent.ChangeFiles, c.tool(), slices.Concat(paths, pathsIn("", input))
		q.Detail = c.sideEffects(q.Paths) + diff
	case c.Kind == sdk.ToolKindExecute && command != "":
		delete(input, "command")
		q.Form, q.Title, q.Detail = agent.RunCommand, c.tool(), spellFields("# With ", input)+command
		// On Windows the agent may use cmd or PowerShell, which quote in other ways.
		if len(input) == 0 && runtime.GOOS != "windows" {
			q.Command = command
		}
	default:
		if q.Detail = spellFields("", input); len(input) == 0 {
			q.Detail, q.Why = strings.TrimSpace(c.text()+"\n"+strings.Trim(string(c.RawInput), "{}"))+"\n", ""
		}
		if q.Detail = strings.TrimSpace(q.Detail + strings.Join(paths, "\n") + "\n" + diff); c.Kind == sdk.ToolKindExecute {
			q.Form, q.Title, q.Detail = agent.RunCommand, c.tool(), c.Title+"\n"+q.Detail
		}
	}
	return q
}

func spellFields(prefix string, fields map[string]any) (lines string) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var value strings.Builder
		encoder := json.NewEncoder(&value)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(fields[name]) // it has come from JSON
		lines += prefix + name + ": " + value.String()
	}
	return lines
}

// pathsIn finds the files that an input names, such as where one is to be moved.
func pathsIn(name string, value any) (paths []string) {
	if text, isText := value.(string); isText && strings.Contains(strings.ToLower(name), "path") && filepath.IsAbs(text) {
		return []string{text}
	}
	fields, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		paths = slices.Concat(paths, pathsIn("path", name), pathsIn(name, fields[name]))
	}
	return paths
}

// sideEffects has a line for what an edit's diff does not show.
func (c *call) sideEffects(paths []string) (lines string) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		i := slices.IndexFunc(c.Content, func(content sdk.ToolCallContent) bool { return content.Diff != nil && content.Diff.Path == path })
		if i < 0 {
			lines += fmt.Sprintf("# It also touches %q\n", path)
		} else if _, err := os.Lstat(path); err == nil && c.Content[i].Diff.OldText == nil {
			lines += fmt.Sprintf("# It replaces all that is in %q\n", path)
		}
	}
	return lines
}

var (
	shellWrapper = regexp.MustCompile(`^(/usr)?/bin/(ba|z|da)?sh -l?c$`)
	plainWord    = regexp.MustCompile(`^[\w./=:@%+,-]+$`)
)

func commandLine(command any) string {
	line, _ := command.(string)
	list, _ := command.([]any)
	var words []string
	for _, item := range list {
		word := fmt.Sprint(item)
		if len(list) == 3 && len(words) == 2 && shellWrapper.MatchString(strings.Join(words, " ")) {
			return word
		} else if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words = append(words, word)
	}
	return line + strings.Join(words, " ")
}

func (r *run) answer(ctx context.Context, reply agent.Reply) {
	p, open := r.waiting[reply.Item]
	if delete(r.waiting, reply.Item); !open {
		return
	} else if reply.Yes {
		r.runtime.Respond(ctx, p.request, p.outcome(sdk.PermissionOptionKindAllowOnce))
		return
	}
	// The answer has no room for a reason, so that follows as a prompt. Only the person's does, or a model that nobody attends could ask for ever.
	if r.denied = true; reply.Text != "" && !reply.Unattended {
		r.reasons = append(r.reasons, reply.Denial())
	}
	r.runtime.Respond(ctx, p.request, p.outcome(sdk.PermissionOptionKindRejectOnce))
	if !p.call.ended {
		p.call.ended = true
		r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: string(p.call.ToolCallId), Text: reply.Denial(), Failed: true, Cause: agent.Denied})
	}
}

func (r *run) withdrawAll(ctx context.Context) {
	for id, p := range r.waiting {
		r.runtime.Respond(ctx, p.request, cancelled())
		r.turn.Emit(agent.Event{Kind: agent.Withdrawn, Item: id})
	}
	clear(r.waiting)
}
