package claude

import (
	"context"
	"strings"
	"testing"

	"turnview/session/agent"
	"turnview/session/internal/adapter/eventtest"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/keeper"
)

func FuzzEvents(f *testing.F) {
	add := func(lines ...string) { f.Add(`{"type":` + strings.Join(lines, "}\n"+`{"type":`) + "}") }
	add(`"stream_event","event":{"type":"message_start","message":{"id":"m"}}`, `"stream_event","event":{"delta":{"text":"x"}}`,
		`"assistant","aborted":true,"message":{"id":"m","content":[{"type":"text","text":"x"}]}`, `"system","subtype":"api_retry","error_status":529`,
		`"result","is_error":true,"modelUsage":{"m":{"inputTokens":1}}`, `"system","subtype":"compact_boundary"`)
	add(`"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Agent","input":{}}]}`, `"system","subtype":"task_started","task_id":"t","tool_use_id":"a","is_backgrounded":true`,
		`"assistant","parent_tool_use_id":"a","message":{"content":[{"type":"tool_use","id":"e","name":"Edit","input":{"old_string":""}},{"type":"text","text":"x"}]}`,
		`"user","message":{"content":[{"type":"tool_result","tool_use_id":"e","content":"x"}]}`, `"system","subtype":"task_notification","task_id":"t","tool_use_id":"a"`)
	add(`"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":{"questions":[{"options":[{}]}]}}`,
		`"control_cancel_request","request_id":"r"`, `"control_request","request_id":"p","request":{"subtype":"can_use_tool","tool_name":"ExitPlanMode"}`)
	eventtest.Fuzz(f, func(turn agent.Turn) func(context.Context, []byte) error {
		s := newSession(install.Program{}, agent.Options{})
		s.wire = &wire{Runtime: &keeper.Runtime{}}
		r := newRun(s, turn)
		return func(ctx context.Context, data []byte) error {
			r.handle(ctx, s.wire.decode(data))
			return nil
		}
	})
}
