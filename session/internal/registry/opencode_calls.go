package registry

import (
	"context"
	"os"
	"regexp"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/internal/adapter/acp"
	"turnview/session/internal/adapter/edits"
	"turnview/session/internal/adapter/jsonrpc"
)

var taskResult = regexp.MustCompile(`(?s)^<task [^\n]*>\n<task_result>\n(.*)\n</task_result>\n</task>$`)

func mendOpenCodeCall(_ context.Context, c *acp.Call) {
	if report := taskResult.FindStringSubmatch(c.ContentText()); report != nil && c.Kind == sdk.ToolKindThink {
		c.Output = report[1]
	}
	if c.Kind != sdk.ToolKindEdit {
		return
	}
	var input struct {
		FilePath, OldString, NewString, PatchText string
		Content                                   *string
	}
	_ = jsonrpc.Loosely(c.RawInput, &input)
	// OpenCode takes the indentation out of a request's diff, which then is missing or untrue.
	var diffs []sdk.ToolCallContent
	switch {
	case input.PatchText != "":
		diffs = diffsOfPatch(c, input.PatchText)
		c.Locations = nil
		for _, d := range diffs {
			c.Locations = append(c.Locations, sdk.ToolCallLocation{Path: d.Diff.Path})
		}
	case input.Content != nil:
		diffs = append(diffs, overwriting(c.Path(input.FilePath), *input.Content))
	case input.OldString != "" && len(c.Content) == 0:
		diffs = append(diffs, sdk.ToolDiffContent(input.FilePath, input.NewString, input.OldString))
	}
	if diffs != nil && c.Status == sdk.ToolCallStatusPending {
		c.Content = diffs
	}
}

// overwriting returns the diff that gives a file a content, whatever it has now.
func overwriting(path, content string) sdk.ToolCallContent {
	if old, whole := edits.ContentOf(path); whole && old != "" {
		return sdk.ToolDiffContent(path, content, old)
	}
	return sdk.ToolDiffContent(path, content)
}

var patchHeading = regexp.MustCompile(`(?m)^\*\*\* (Add File|Delete File|Update File|Move to):(.*)\n?`)

// diffsOfPatch reads the patches of OpenAI's models. A move is a file's removal, another's overwriting, and any edits.
func diffsOfPatch(c *acp.Call, patch string) (diffs []sdk.ToolCallContent) {
	bodies := patchHeading.Split(patch, -1)[1:]
	var updated string
	for i, heading := range patchHeading.FindAllStringSubmatch(patch, -1) {
		path := c.Path(strings.TrimSpace(heading[2]))
		switch heading[1] {
		case "Add File":
			_, content := sidesOf(bodies[i])
			diffs = append(diffs, overwriting(path, content))
		case "Delete File":
			diffs = append(diffs, overwriting(path, ""))
		case "Update File":
			updated = path
			diffs = append(diffs, diffsOfChunks(path, bodies[i])...)
		default:
			moved, _ := os.ReadFile(updated) // if it cannot be read, the patch fails
			diffs = append(diffs, diffsOfChunks(updated, bodies[i])...)
			diffs = append(diffs, overwriting(path, string(moved)), overwriting(updated, ""))
		}
	}
	return diffs
}

var chunkHeading = regexp.MustCompile(`(?m)^@@.*\n`)

func diffsOfChunks(path, body string) (diffs []sdk.ToolCallContent) {
	for _, chunk := range chunkHeading.Split(body, -1) {
		switch before, after := sidesOf(chunk); {
		case before != "":
			diffs = append(diffs, sdk.ToolDiffContent(path, after, before))
		case after != "": // with no context, it goes at the end
			content, _ := edits.ContentOf(path)
			diffs = append(diffs, overwriting(path, content+after))
		}
	}
	return diffs
}

func sidesOf(chunk string) (before, after string) {
	var old, changed strings.Builder
	for line := range strings.Lines(chunk) {
		if line[0] == ' ' || line[0] == '-' {
			old.WriteString(line[1:])
		}
		if line[0] == ' ' || line[0] == '+' {
			changed.WriteString(line[1:])
		}
	}
	return old.String(), changed.String()
}
