package exchange

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"turnview/fixtures/testkit"
)

// These are the forms of a thread's file that the Codex under test does not write by default.

func rolloutLine(kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2026-03-02T09:00:00Z","type":%q,"payload":{%s}}`+"\n", kind, payload)
}

func codexHeader(id, more string) string {
	return rolloutLine("session_meta", `"id":"`+id+`","cwd":"/projects/harbour"`+more)
}

// codexTurn has no events for its start and end, as in early versions.
func codexTurn(prompt string) string {
	return rolloutLine("response_item", `"type":"message","role":"user","content":[{"type":"input_text","text":"`+prompt+`"}]`) +
		rolloutLine("event_msg", `"type":"user_message","message":"`+prompt+`"`) +
		rolloutLine("response_item", `"type":"function_call","call_id":"c","name":"shell","arguments":"{\"command\":[\"bash\",\"-lc\",\"ls\"]}"`) +
		rolloutLine("response_item", `"type":"function_call_output","call_id":"c","output":"files"`) +
		rolloutLine("response_item", `"type":"message","role":"assistant","content":[{"type":"output_text","text":"about `+prompt+`"}]`)
}

var codexSession = codexHeader("parent", "") + codexTurn("one") + codexTurn("undone") +
	rolloutLine("event_msg", `"type":"thread_rolled_back","num_turns":1`) + rolloutLine("novelty", "") +
	rolloutLine("event_msg", `"type":"task_started"`) + codexTurn("two") + rolloutLine("event_msg", `"type":"user_message","message":"a steer"`) +
	rolloutLine("event_msg", `"type":"turn_aborted"`)

func TestOtherFormsOfCodexSessions(t *testing.T) {
	home := testkit.NewHome(t)
	home.Setenv("CODEX_HOME", home.Dir+"/codex")
	home.Enter()
	fork := codexHeader("fork", fmt.Sprintf(`,"history_base":{"thread_id":"parent","end_byte_offset":%d}`, len(codexHeader("parent", "")+codexTurn("one")))) + codexTurn("instead")
	s := openIn(t, t.TempDir())
	if report := must(importText(t, openIn(t, t.TempDir()), fork)); report.Turns != 1 || !strings.Contains(fmt.Sprint(report.Skipped), "was not found") {
		t.Errorf("a fork with no parent: %+v", report)
	}

	files := []string{home.Write("codex/sessions/2026/03/02/rollout-a-parent.jsonl", codexSession), home.Write("codex/sessions/2026/03/02/rollout-b-fork.jsonl", fork)}
	home.Write("codex/sessions/2026/03/02/rollout-c-ours.jsonl", codexHeader("ours", `,"originator":"turnview"`))
	home.Write("codex/sessions/2026/03/02/rollout-d-sub.jsonl", codexHeader("sub", `,"source":{"subagent":"review"}`))
	home.Write("codex/session_index.jsonl", `{"id":"parent","thread_name":"Old"}`+"\n"+`{"id":"parent","thread_name":"Harbour lights"}`)
	if diff := cmp.Diff([]Project{{"/projects/harbour", files, 2}}, must(Discover(s))); diff != "" {
		t.Error(diff)
	}
	parent, child := must(importText(t, s, codexSession)), must(importText(t, s, fork))
	const one = "one → about one (completed, 2 items)"
	if diff := cmp.Diff([]string{one, "two → about two (cancelled, 3 items)"}, outline(s, parent.ID)) +
		cmp.Diff([]string{one, "instead → about instead (completed, 2 items)"}, outline(s, child.ID)) +
		cmp.Diff([]string{`line 13: an unknown entry, "novelty"`}, parent.Skipped); diff != "" {
		t.Error(diff)
	}
	if name, call := must(s.Get(parent.ID)).Name, must(s.Turn(parent.ID, 1)).Items[0]; name != "Harbour lights" || call.Subject != "ls" || call.Text != "files" {
		t.Errorf("%q has the call %+v", name, call)
	}
}

func TestAnExportCannotGiveItselfAccess(t *testing.T) {
	s := openIn(t, t.TempDir())
	report := must(importText(t, s, `{"id":"a","agent":"pi","project":"/","access":"full","turns":[]}`))
	if c := must(s.Get(report.ID)); c.Access != "ask" || c.Trusted || len(report.Skipped) != 1 {
		t.Errorf("%+v, skipping %q", c, report.Skipped)
	}
}
