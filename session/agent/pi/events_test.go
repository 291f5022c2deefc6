package pi

import (
	"context"
	"strings"
	"testing"

	"turnview/session/agent"
	"turnview/session/internal/adapter/eventtest"
	"turnview/session/internal/keeper"
)

func FuzzEvents(f *testing.F) {
	add := func(lines ...string) { f.Add(`{"type":` + strings.Join(lines, "}\n"+`{"type":`) + "}") }
	add(`"agent_start"`, `"message_update","assistantMessageEvent":{"type":"text_delta","delta":"x"}`, `"message_end","message":{"role":"assistant","stopReason":"error"}`,
		`"auto_retry_start","errorMessage":"429"`, `"compaction_start","reason":"overflow"`, `"compaction_end"`, `"response","id":"1","success":true,"data":{}`, `"agent_settled"`)
	add(`"tool_execution_start","toolCallId":"c","toolName":"write","args":{"content":"x"}`, `"tool_execution_update","toolCallId":"c","partialResult":{"content":[{"text":"x"}]}`,
		`"tool_execution_end","toolCallId":"c","result":{"details":{"patch":"@@"}}`)
	add(`"extension_ui_request","id":"d","method":"select","options":["a"]`, `"extension_error","error":"e"`,
		`"extension_ui_request","id":"g","method":"input","title":"turnview-gate","placeholder":"{\"tool\":\"edit\",\"input\":{\"edits\":[{\"oldText\":\"\"}]}}"`)
	eventtest.Fuzz(f, func(turn agent.Turn) func(context.Context, []byte) error {
		pi := newRPC(&keeper.Runtime{})
		r := newRun(&session{runtime: pi, unknown: map[string]bool{}}, turn)
		r.promptID = "1"
		return func(ctx context.Context, line []byte) error {
			return r.handle(ctx, pi.decode(ctx, turn, line))
		}
	})
}
