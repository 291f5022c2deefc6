package exchange

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func claudeLine(kind string, id, parent int, rest string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":"u%d","parentUuid":"u%d","sessionId":"s1","cwd":"/projects/pier","timestamp":"2026-05-01T10:00:%02dZ",%s}`+"\n", kind, id, parent, id, rest)
}

func claudeSays(id, parent int, block string) string {
	return claudeLine("assistant", id, parent, `"message":{"model":"opus","content":[`+block+`]}`)
}

func claudeHears(id, parent int, content, more string) string {
	return claudeLine("user", id, parent, `"message":{"content":`+content+`}`+more)
}

var claudeSession = `{"type":"permission-mode","sessionId":"s1"}` + "\n" +
	claudeHears(1, 0, `"<local-command-caveat>Not for you</local-command-caveat>"`, `,"isMeta":true`) +
	claudeHears(2, 1, `"Mend the lamp"`, "") +
	claudeSays(3, 2, `{"type":"tool_use","id":"a","name":"Bash","input":{"command":"make"}}`) +
	claudeSays(4, 3, `{"type":"tool_use","id":"b","name":"Edit","input":{"file_path":"/projects/pier/lamp","old_string":"off","new_string":"on"}}`) +
	// The results of calls that ran side by side are branches.
	claudeHears(5, 3, `[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"Exit code 2\nno rule"}]`, `,"toolUseResult":"Error"`) +
	claudeHears(6, 4, `[{"type":"tool_result","tool_use_id":"b","content":"Updated"}]`, `,"toolUseResult":{"originalFile":"lamp\n\toff\n"}`) +
	claudeLine("attachment", 7, 6, `"attachment":{"type":"queued_command","prompt":"and be brief"}`) +
	claudeSays(8, 7, `{"type":"text","text":"Lit."}`) +
	claudeHears(9, 8, `"A prompt that was rewound"`, "") +
	claudeSays(10, 9, `{"type":"text","text":"Gone"}`) +
	claudeHears(11, 8, `"<command-name>/model</command-name>\n<command-args>opus</command-args>"`, "") +
	claudeHears(12, 11, `"<local-command-stdout>Set model</local-command-stdout>"`, "") +
	claudeLine("system", 13, 0, `"subtype":"compact_boundary"`) +
	claudeHears(14, 13, `"The summary"`, `,"isCompactSummary":true`) +
	claudeHears(15, 14, `[{"type":"text","text":"And the bell?"}]`, "") +
	claudeSays(16, 15, `{"type":"text","text":"The bell is"}`) +
	claudeHears(17, 16, `[{"type":"text","text":"[Request interrupted by user]"}]`, "") +
	claudeHears(18, 17, `"Again"`, "") +
	claudeLine("assistant", 19, 18, `"isApiErrorMessage":true,"message":{"model":"<synthetic>","content":[{"type":"text","text":"API Error: 500"}]}`) +
	claudeHears(20, 19, `"Once more"`, "") +
	`{"type":"custom-title","customTitle":"The lamp","sessionId":"s1"}` + "\n" + `{"type":"assis`

func TestAClaudeCodeTranscript(t *testing.T) {
	s := openIn(t, t.TempDir())
	report := must(importText(t, s, claudeSession))
	want := []string{
		"Mend the lamp → Lit. (completed, 4 items)", "/model opus →  (completed, 2 items)", "And the bell? → The bell is (cancelled, 2 items)",
		"Again →  (failed, 0 items)", "Once more →  (interrupted, 0 items)",
	}
	if diff := cmp.Diff(want, outline(s, report.ID)); diff != "" {
		t.Error(diff)
	}
	const calls = "bash|make|no rule\nExit status 2|error|2; edit|lamp|--- lamp\n+++ lamp\n@@ -1,2 +1,2 @@\n lamp\n-\toff\n+\ton\n|diff|0; ||and be brief"
	if got := callsOf(must(s.Turn(report.ID, 1))); !strings.HasPrefix(got, calls) {
		t.Errorf("the calls are %q", got)
	}
	c := must(s.Get(report.ID))
	if got := fmt.Sprint(c.Agent, c.Name, c.Project, report.Skipped); got != "claudeThe lamp/projects/pier[line 23: cut short, at the end of the file lines 10, 11: on another branch]" {
		t.Error(got)
	}
}

func TestAClaudeCodeTranscriptThatEndsInAMessage(t *testing.T) {
	first := claudeHears(1, 0, `"One"`, "") + claudeSays(2, 1, `{"type":"text","text":"Done."}`)
	second := claudeHears(3, 2, `"Two"`, "") + claudeSays(4, 3, `{"type":"text","text":"Let me look."}`)
	marked := strings.Replace(first, `"model"`, `"stop_reason":"end_turn","model"`, 1)
	for text, want := range map[string]string{marked + second: "interrupted", first + second: "completed"} {
		s := openIn(t, t.TempDir())
		if last := outline(s, must(importText(t, s, text)).ID)[1]; !strings.Contains(last, want) {
			t.Errorf("got %q, want it %s", last, want)
		}
	}
}
