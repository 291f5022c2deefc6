package pi

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	exact "github.com/go-json-experiment/json"

	"turnview/session/agent"
	"turnview/session/internal/adapter/edits"
)

// approval describes a tool call that our extension is holding back.
func approval(folder, request string) agent.Question {
	var call struct {
		Tool  string
		Input json.RawMessage
	}
	_ = json.Unmarshal([]byte(request), &call) // what cannot be read is asked about as an unknown tool
	var input struct {
		Command *string             `json:"command"`
		Content *string             `json:"content"`
		Path    string              `json:"path"`
		Edits   []edits.Replacement `json:"edits"`
	}
	// Names must match in case, as they do for Pi, or a "Command" could be shown in place of the "command" that runs.
	switch understood := exact.Unmarshal(call.Input, &input) == nil; {
	case understood && actions[call.Tool] == agent.Commanding && input.Command != nil:
		question := agent.Question{Form: agent.RunCommand, Title: call.Tool, Detail: *input.Command}
		if call.Tool == "bash" { // and not PowerShell, which quotes in other ways
			question.Command = *input.Command
		}
		return question
	case understood && (call.Tool == "write" && input.Content != nil || call.Tool == "edit" && len(input.Edits) > 0):
		path := resolve(folder, input.Path)
		before, whole := edits.ContentOf(path)
		question := agent.Question{Form: agent.ChangeFiles, Title: call.Tool, Paths: []string{path}}
		if call.Tool == "edit" {
			question.Detail = edits.Diff(input.Path, before, input.Edits...)
		} else if question.Detail = edits.Unified(input.Path, before, *input.Content); !whole {
			question.Why = edits.Unshown
		}
		return question
	}
	var arguments bytes.Buffer
	if json.Indent(&arguments, call.Input, "", "  ") != nil {
		arguments.WriteString(request)
	}
	return agent.Question{Form: agent.UseTool, Title: call.Tool, Detail: arguments.String()}
}

// resolve gives "" for a path that Pi would rewrite first, and that so may lead elsewhere than it seems to.
func resolve(folder, path string) string {
	odd := strings.ContainsFunc(path, func(r rune) bool { return unicode.IsSpace(r) && r != ' ' })
	switch {
	case odd, path == "", strings.TrimSpace(path) != path, strings.ContainsAny(path[:1], "@~"), strings.HasPrefix(path, "file:"):
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case filepath.VolumeName(path) != "", os.IsPathSeparator(path[0]): // on Windows, neither absolute nor in the folder
		return ""
	default:
		return filepath.Join(folder, path)
	}
}
