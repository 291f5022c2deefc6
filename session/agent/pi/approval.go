package pi

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	exact "github.com/go-json-experiment/json"

	"turnview/session/agent"
)

// maxCompared is the size of the largest file that a change is shown against.
const maxCompared = 4 << 20

type replacement struct {
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
}

// approval describes a tool call that our extension is holding back.
func approval(folder, request string) agent.Question {
	var call struct {
		Tool  string
		Input json.RawMessage
	}
	_ = json.Unmarshal([]byte(request), &call) // what cannot be read is asked about as an unknown tool
	var input struct {
		Command *string       `json:"command"`
		Content *string       `json:"content"`
		Path    string        `json:"path"`
		Edits   []replacement `json:"edits"`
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
		before, whole := contentOf(path)
		question := agent.Question{Form: agent.ChangeFiles, Title: call.Tool, Paths: []string{path}}
		if call.Tool == "edit" {
			question.Detail = editDiff(input.Path, before, input.Edits)
		} else if question.Detail = unified(input.Path, before, *input.Content); !whole {
			question.Why = "This replaces whatever is there, which cannot be shown."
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

// contentOf reports a file that does not exist as whole, and empty.
func contentOf(path string) (content string, whole bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxCompared {
		return "", path != "" && os.IsNotExist(err)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(file)
	return string(data), err == nil
}

func unified(name, before, after string) string {
	if before == after {
		return "--- " + name + "\n+++ " + name + "\n"
	}
	return udiff.Unified(name, name, before, after)
}

// editDiff shows the edits in their place, or each by itself if only Pi's looser matching can place them.
func editDiff(name, before string, edits []replacement) string {
	var placed []udiff.Edit
	for _, e := range edits {
		if at := strings.Index(before, e.OldText); at >= 0 && strings.Count(before, e.OldText) == 1 {
			placed = append(placed, udiff.Edit{Start: at, End: at + len(e.OldText), New: e.NewText})
		}
	}
	if after, err := udiff.Apply(before, placed); err == nil && len(placed) == len(edits) {
		return unified(name, before, after)
	}
	diff := unified(name, "", "")
	for _, e := range edits {
		diff += "@@\n-" + strings.ReplaceAll(e.OldText, "\n", "\n-") + "\n+" + strings.ReplaceAll(e.NewText, "\n", "\n+") + "\n"
	}
	return diff
}
