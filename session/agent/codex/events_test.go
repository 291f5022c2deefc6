package codex

import (
	"context"
	"testing"

	"turnview/session/agent"
	"turnview/session/internal/adapter/eventtest"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/keeper"
)

// newTestRun follows the turn "" of the thread "", so that a line need name neither.
func newTestRun(turn agent.Turn) *run {
	s := newSession(install.Program{}, agent.Options{})
	s.runtime = &jsonrpc.Peer{Runtime: &keeper.Runtime{}}
	r := newRun(s, turn)
	r.turns[""] = true
	return r
}

func FuzzEvents(f *testing.F) {
	notice := func(method, fields string) string { return `{"method":"` + method + `","params":{` + fields + "}}\n" }
	f.Add(notice("turn/started", `"turn":{"id":"t"}`) + notice("item/started", `"item":{"id":"a","type":"agentMessage"}`) + notice("item/agentMessage/delta", `"itemId":"a","delta":"x"`) +
		notice("item/completed", `"item":{"id":"r","type":"reasoning","summary":["s"]}`) + notice("turn/completed", `"turn":{"id":"t","status":"failed","error":{"codexErrorInfo":"usageLimitExceeded"}}`))
	f.Add(notice("item/started", `"item":{"id":"f","type":"fileChange","changes":[{"path":"/p","kind":{"type":"add"},"diff":"x"}]}`) +
		`{"id":0,"method":"item/fileChange/requestApproval","params":{"itemId":"f"}}` + "\n" + notice("item/completed", `"item":{"id":"f","type":"fileChange"}`))
	f.Add(notice("item/started", `"item":{"id":"c","type":"commandExecution","command":"/bin/sh -c x"}`) + notice("item/commandExecution/outputDelta", `"itemId":"c","delta":"x"`) +
		notice("item/completed", `"item":{"id":"c","exitCode":1}`) + notice("turn/plan/updated", `"plan":[{"step":"s"}]`) + notice("account/rateLimits/updated", `"rateLimits":{"primary":{"usedPercent":1}}`))
	f.Add(`{"id":1,"method":"item/tool/requestUserInput","params":{"questions":[{"id":"q","options":[{"label":"l"}]}]}}` + "\n" + notice("serverRequest/resolved", `"requestId":1`) +
		`{"id":2,"method":"mcpServer/elicitation/request","params":{"mode":"form"}}` + "\n" + notice("error", `"willRetry":true,"error":{"message":"m"}`))
	f.Add(notice("item/started", `"item":{"id":"s","type":"subAgentActivity","kind":"started","agentThreadId":"h","agentPath":"/root/scout"}`) + notice("turn/started", `"threadId":"h","turn":{"id":"u"}`) +
		notice("item/started", `"threadId":"h","turnId":"u","item":{"id":"c","type":"commandExecution"}`) + notice("turn/completed", `"threadId":"h","turn":{"id":"u","status":"completed"}`) +
		notice("thread/goal/updated", `"goal":{"objective":"o","status":"active"}`) + notice("hook/completed", `"run":{"status":"blocked","entries":[{"text":"no"}]}`))
	eventtest.Fuzz(f, func(turn agent.Turn) func(context.Context, []byte) error {
		r := newTestRun(turn)
		return func(ctx context.Context, line []byte) error {
			m, err := r.runtime.Decode(line, true)
			if err == nil {
				err = r.handle(ctx, m)
			}
			for id := range r.waiting {
				r.answer(ctx, agent.Reply{Item: id, Yes: len(line)%2 == 0, Text: "no"})
			}
			return err
		}
	})
}
