package registry

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/acp"
)

// These programs put a built-in agent behind ACP. They are not offered, but work as they should if the settings name them.
// Both use their asking mode for "edit" too: Turnview then allows the edits, but for those of guarded files.

var codexBridge = &acp.Profile{
	Names:           []string{"codex-acp", "@agentclientprotocol/codex-acp"},
	Modes:           map[agent.Access]string{agent.Ask: "read-only", agent.Edit: "read-only", agent.Full: "full-access"},
	Unasking:        []string{"auto", "workspace-write", "agent"},
	Renamed:         map[string]string{"auto": "workspace-write", "full-access": "agent-full-access"},
	AfterCancel:     acp.LosesAnswer,
	TokensPerPrompt: true,
}

var claudeBridge = &acp.Profile{
	Names:    []string{"@agentclientprotocol/claude-agent-acp", "@zed-industries/claude-code-acp"},
	Modes:    map[agent.Access]string{agent.Ask: "default", agent.Edit: "default", agent.Full: "default"},
	Unasking: []string{"acceptEdits", "auto", "bypassPermissions"},
	// It would send the whole context once more after each turn, for a suggestion that is not shown.
	SessionMeta:     map[string]any{"claudeCode": map[string]any{"options": map[string]any{"promptSuggestions": false}}},
	AfterCancel:     acp.KeepsAnswer,
	TokensPerPrompt: true,
	Mend:            mendClaudeCall,
}

var claudeExit = regexp.MustCompile(`(?s)^Exit code (\d+)\n?(.*)`)

// claudeLaunched begins the result of a call that has started a sub-agent in the background.
const claudeLaunched = "Async agent launched successfully."

func mendClaudeCall(_ context.Context, c *acp.Call) {
	var meta struct {
		ClaudeCode struct {
			ParentToolUseID string
			ToolResponse    struct {
				IsAsync bool
				Content []struct{ Text string }
			}
		}
	}
	c.ReadMeta(&meta)
	c.Parent = cmp.Or(meta.ClaudeCode.ParentToolUseID, c.Parent)
	// A sub-agent's result is wrapped in words for the model. The response comes from a hook, which races the
	// bridge's other updates, so it may be late or missing.
	switch response := meta.ClaudeCode.ToolResponse; {
	case c.Kind != sdk.ToolKindThink:
	case response.IsAsync, strings.HasPrefix(c.ContentText(), claudeLaunched):
		c.Output = "It works in the background."
	case len(response.Content) > 0:
		c.Output = response.Content[len(response.Content)-1].Text
	}
	if exit := claudeExit.FindStringSubmatch(c.ContentText()); exit != nil && c.Status == sdk.ToolCallStatusFailed {
		c.ExitStatus, _ = strconv.Atoi(exit[1])
		c.Output = exit[2]
	}
}
