package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// bookkeeping is the fields of an input that do not bear on what a call does. Some differ each time, which would spoil allowing it again.
var bookkeeping = strings.Fields("call_id turn_id process_id started_at_ms reason description timeout source parsed_cmd available_decisions proposed_execpolicy_amendment")

// question trusts no title to say what will happen, and shows all that the request has on that.
func (c *Call) question() agent.Question {
	var input map[string]any
	_ = jsonrpc.Loosely(c.RawInput, &input) // each agent has its own shape
	reason, _ := input["reason"].(string)
	q := agent.Question{Form: agent.UseTool, Title: cmp.Or(c.Title, c.tool()), Why: cmp.Or(reason, c.text())}
	maps.DeleteFunc(input, func(name string, value any) bool { return value == nil || slices.Contains(bookkeeping, name) })
	if input["cwd"] == c.folder {
		delete(input, "cwd")
	}
	diff, paths := c.diff(proposedDiff), c.paths()
	given, _ := input["diff"].(string)
	switch command := commandLine(input["command"]); {
	case c.Kind == sdk.ToolKindEdit && cmp.Or(diff, given) != "":
		q.Form, q.Title, q.Paths = agent.ChangeFiles, c.tool(), slices.Concat(paths, pathsIn("", input))
		effects := c.sideEffects(q.Paths)
		if given != "" && strings.Contains(effects, alsoTouches) { // the input's own diff then has more than the content's
			q.Detail = "# It changes " + strings.Join(paths, ", ") + "\n" + given
			break
		}
		q.Detail = effects + diff
		c.approved = diff
	case c.Kind == sdk.ToolKindExecute && command != "":
		delete(input, "command")
		q.Form, q.Title, q.Detail = agent.RunCommand, c.tool(), spellFields("# With ", input)+command
		// On Windows the agent may use cmd or PowerShell, which quote in other ways.
		if len(input) == 0 && runtime.GOOS != "windows" {
			q.Command = command
		}
	default:
		q.Detail = spellFields("", input)
		if len(input) == 0 {
			q.Detail = strings.TrimSpace(c.text()+"\n"+strings.Trim(string(c.RawInput), "{}")) + "\n"
			q.Why = ""
		}
		q.Detail = strings.TrimSpace(q.Detail + strings.Join(paths, "\n") + "\n" + diff)
		if c.Kind == sdk.ToolKindExecute {
			q.Form, q.Title, q.Detail = agent.RunCommand, c.tool(), c.Title+"\n"+q.Detail
		}
		q.Detail = cmp.Or(q.Detail, q.Title)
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

const alsoTouches = "# It also touches "

// sideEffects has a line for what an edit's diff does not show.
func (c *Call) sideEffects(paths []string) (lines string) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		i := slices.IndexFunc(c.Content, func(content sdk.ToolCallContent) bool {
			return content.Diff != nil && c.Path(content.Diff.Path) == path
		})
		if i < 0 {
			lines += fmt.Sprintf("%s%q\n", alsoTouches, path)
		} else if _, err := os.Lstat(path); err == nil && c.Content[i].Diff.OldText == nil {
			lines += fmt.Sprintf("# It replaces all that is in %q\n", path)
		}
	}
	return lines
}
