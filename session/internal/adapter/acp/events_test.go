package acp

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/internal/adapter/eventtest"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/keeper"
)

func TestACardHasAllThatIsApproved(t *testing.T) {
	existing := testkit.NewHome(t).Write("old", "")
	for request, want := range map[string]string{
		`"kind":"execute","title":"Tidy","rawInput":{"command":"rm","args":["-rf","<b>"],"cwd":"/p","call_id":"1"}`:                   `command: # With args: ["-rf","<b>"]` + "\nrm",
		`"kind":"execute","rawInput":{"command":["./bash","-c","a b"],"cwd":"/else"}`:                                                 `command: # With cwd: "/else"` + "\n./bash -c 'a b'",
		`"kind":"execute","title":"Run","content":[{"type":"content","content":{"type":"text","text":"make"}}]`:                       "command: Run\nmake",
		`"kind":"delete","title":"Delete","locations":[{"path":"/p/f"}]`:                                                              "tool: /p/f",
		`"kind":"edit","content":[{"type":"diff","path":"` + existing + `","newText":""}]`:                                            `change: # It replaces all that is in "` + existing,
		`"kind":"edit","content":[{"type":"diff","path":"/p/f","newText":""}],"rawInput":{"changes":{"/p/f":{"move_path":"/etc/f"}}}`: `change: # It also touches "/etc/f"`,
	} {
		c := Call{folder: "/p"}
		testkit.Check(t, json.Unmarshal([]byte(`{"toolCallId":"c",`+request+`}`), &c.SessionUpdateToolCall))
		if q := c.question(); !strings.HasPrefix(string(q.Form)+": "+q.Detail, want) {
			t.Errorf("%s gives %+v", request, q)
		}
	}
}

func FuzzEvents(f *testing.F) {
	update := func(fields string) string {
		return `{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":` + fields + "}}}\n"
	}
	f.Add(update(`"agent_message_chunk","messageId":"m","content":{"type":"text","text":"a"}`) + update(`"plan","entries":[{"content":"a","status":"pending"}]`) +
		update(`"usage_update","used":1,"size":2,"cost":{"amount":1,"currency":"USD"}`) + `{"id":1,"result":{"stopReason":"end_turn","usage":{"totalTokens":1}}}`)
	f.Add(`{"id":"r","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c","kind":"execute","rawInput":{"command":["a"]}},"options":[{"optionId":"y","kind":"allow_once"}]}}` + "\n" +
		update(`"tool_call","toolCallId":"c","title":"t","content":[{"type":"diff","path":"/p","oldText":"a","newText":"b"}]`) +
		update(`"tool_call_update","toolCallId":"c","status":"completed","rawOutput":{"exit_code":1}`) + `{"id":1,"error":{"code":1,"data":"x"}}`)
	f.Add(update(`"config_option_update","configOptions":[{"id":"m","type":"select","category":"model","currentValue":"a","options":[{"group":"g","options":[{"value":"a"}]}]}]`))
	record := testkit.NewHome(f).Write("record", "s")
	eventtest.Fuzz(f, func(turn agent.Turn) func(context.Context, []byte) error {
		s := adapter{}.newSession(install.Program{}, agent.Options{Resume: agent.Native{ID: "s", Record: record}})
		s.id, s.runtime = "s", &jsonrpc.Peer{Runtime: &keeper.Runtime{}}
		r := newRun(s, turn)
		r.promptID = "1"
		return func(ctx context.Context, line []byte) error {
			m, err := s.runtime.Decode(line, true)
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
