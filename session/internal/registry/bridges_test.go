package registry

import (
	"encoding/json"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/internal/adapter/acp"
)

func TestClaudesBackgroundSubAgentIsKnownWithoutTheHook(t *testing.T) {
	const launched = "Async agent launched successfully. (This tool result is internal metadata)"
	for _, test := range []struct{ kind, text, want string }{
		{"think", launched, "It works in the background."},
		{"think", "The report.", ""},
		{"execute", launched, ""},
	} {
		var call acp.Call
		update := `{"sessionUpdate":"tool_call","toolCallId":"1","title":"Greet","status":"completed","kind":"` + test.kind +
			`","content":[{"type":"content","content":{"type":"text","text":"` + test.text + `"}}]}`
		testkit.Check(t, json.Unmarshal([]byte(update), &call.SessionUpdateToolCall))
		mendClaudeCall(t.Context(), &call)
		if call.Output != test.want {
			t.Errorf("a call of the kind %s with %q gets the output %q, want %q", test.kind, test.text, call.Output, test.want)
		}
	}
}
