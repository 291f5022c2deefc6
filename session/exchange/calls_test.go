package exchange

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

func quote(text string) string { return string(must(json.Marshal(text))) }

func codexPrompt(text string) string {
	return rolloutLine("event_msg", `"type":"user_message","message":`+quote(text))
}

func codexCall(name, arguments, between, output string) string {
	call := `"type":"function_call","arguments":` + quote(arguments)
	if name == "exec" || name == "apply_patch" {
		call = `"type":"custom_tool_call","input":` + quote(arguments)
	}
	return rolloutLine("response_item", call+`,"call_id":"c","name":"`+name+`"`) + between +
		rolloutLine("response_item", `"type":"function_call_output","call_id":"c","output":`+quote(output))
}

func callsOf(turn store.Turn) string {
	var calls []string
	for _, item := range turn.Items {
		calls = append(calls, fmt.Sprintf("%s|%s|%s|%s|%d", item.Tool, item.Subject, item.Text, item.Result, item.ExitStatus))
	}
	return strings.Join(calls, "; ")
}

func TestImportedCallsReadLikeLiveOnes(t *testing.T) {
	const (
		patch    = "*** Begin Patch\n*** Update File: log.txt\n-fog\n+clear\n*** End Patch"
		asWanted = "edit|log.txt|--- log.txt\n+++ log.txt\n@@ -3 +3 @@\n-fog\n+clear\n|diff|0"
		done     = "Script completed\nWall time 0.1 seconds\nOutput:\n{}"
	)
	applied := func(id string) string {
		return rolloutLine("event_msg", `"type":"patch_apply_end","call_id":"`+id+`","success":true,`+
			`"changes":{"/projects/harbour/log.txt":{"type":"update","unified_diff":"@@ -3 +3 @@\n-fog\n+clear\n"}}`)
	}
	ran := rolloutLine("event_msg", `"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","command":["/bin/bash","-lc","make"],"aggregated_output":"no\n","exit_code":3}`)
	for name, c := range map[string][2]string{
		"output in JSON": {codexCall("shell", `{"command":["bash","-lc","make"]}`, "", `{"output":"a\nb failed\n","metadata":{"exit_code":2}}`), "shell|make|a\nb failed\nExit status 2|error|2"},
		"output under headers": {
			codexCall("exec_command", `{"cmd":"cat a"}`, "", "Command: sh -lc 'cat\na'\nChunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n{\"output\":\"mine\"}"),
			`shell|cat a|{"output":"mine"}|done|0`,
		},
		"a script that fails":           {codexCall("exec", `await tools.exec_command({cmd:"echo \"a\""})`, "", "Script failed\nWall time 0.1 seconds\nOutput:\nScript error:\nrefused"), "shell|echo \"a\"|Script error:\nrefused|error|0"},
		"a script's recorded command":   {codexCall("exec", `await tools.exec_command({cmd: build})`, ran, done), "shell|make|no\nExit status 3|error|3"},
		"a patch":                       {codexCall("apply_patch", patch, applied("c"), "Success."), asWanted},
		"a patch in a script":           {codexCall("exec", "await tools.apply_patch("+quote(patch)+")", applied("exec-2"), done), asWanted},
		"a patch that Codex left alone": {codexCall("apply_patch", patch, "", "Success."), strings.Replace(asWanted, " -3 +3 @@", "", 1)},
		"a plan in a script":            {codexCall("exec", `await tools.update_plan({plan:[{step:"Look",status:"completed"}]})`, "", done), "||- [x] Look||0"},
		"a script of which only the patch is recorded": {
			codexCall("exec", "await tools.apply_patch("+quote(patch)+`); text(await tools.exec_command({cmd:"make"}))`, applied("exec-2"), strings.Replace(done, "{}", "3 failed", 1)),
			asWanted + "; shell|make|3 failed|done|0",
		},
		"a search": {
			rolloutLine("event_msg", `"type":"web_search_end","call_id":"w","query":"tides"`) + rolloutLine("response_item", `"type":"web_search_call","action":{"query":"tides"}`),
			"web search|tides||done|0",
		},
	} {
		s := openIn(t, t.TempDir())
		report := must(importText(t, s, codexHeader("a", "")+codexPrompt("go")+c[0]))
		if got := callsOf(must(s.Turn(report.ID, 1))); got != c[1] {
			t.Errorf("%s gives %q, want %q", name, got, c[1])
		}
	}
}

func TestAScriptThatWasCutShortDoesNotLastUntilTheNextPrompt(t *testing.T) {
	script := rolloutLine("response_item", `"type":"custom_tool_call","name":"exec","call_id":"c","input":"await tools.exec_command({cmd:\"make\"})"`)
	nextYear := regexp.MustCompile(`"20\d\d-`).ReplaceAllString(codexPrompt("again"), `"2031-`)
	s := openIn(t, t.TempDir())
	id := must(importText(t, s, codexHeader("a", "")+codexPrompt("go")+script+nextYear)).ID
	first, second := must(s.Turn(id, 1)), must(s.Turn(id, 2))
	if first.Duration > time.Hour || callsOf(first) != "shell|make|||0" || second.Started.Year() != 2031 {
		t.Errorf("the turns are %+v and %+v", first, second)
	}
}

func TestAnImportIsNamedForItsRequest(t *testing.T) {
	for want, prompts := range map[string][]string{
		"Mend the horn":  {"# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nMend the horn"},
		"light the lamp": {"/mode", "ls", "light the lamp"},
		"move it to Go":  {"move it\nto Go\n\nThanks"},
		"ls":             {"ls"},
	} {
		text := codexHeader("a", "")
		for _, prompt := range prompts {
			text += codexPrompt(prompt)
		}
		s := openIn(t, t.TempDir())
		if c := must(s.Get(must(importText(t, s, text)).ID)); c.Name != want || c.Last != store.Interrupted || !c.LastImported {
			t.Errorf("want the name %q, and a last turn that is known to have been cut short elsewhere: %+v", want, c)
		}
	}
}

func TestCodexsFirstFormat(t *testing.T) {
	s := openIn(t, t.TempDir())
	report := must(importText(t, s, `{"id":"first","timestamp":"2025-05-01T10:00:00.000Z"}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"type":"input_text","text":"list them"}]}
{"type":"local_shell_call","call_id":"c","action":{"type":"exec","command":["ls","-l"]}}
{"type":"function_call_output","call_id":"c","output":"{\"output\":\"a\",\"metadata\":{\"exit_code\":0}}"}
{"type":"message","role":"assistant","content":[{"type":"output_text","text":"one file"}]}
`))
	turn := must(s.Turn(report.ID, 1))
	if got := callsOf(turn); got != "shell|ls -l|a|done|0; ||one file||0" || turn.Prompt != "list them" || turn.Started.Year() != 2025 || len(report.Skipped) > 0 {
		t.Errorf("the turn has %q: %+v, skipping %q", got, turn, report.Skipped)
	}
}

func TestAnOlderImportIsReadAgainAndLosesNothing(t *testing.T) {
	home := testkit.NewHome(t)
	home.Setenv("CODEX_HOME", home.Dir+"/codex")
	home.Enter()
	const raw = `{"output":"a","metadata":{"exit_code":0}}`
	path := home.Write("codex/sessions/2026/03/02/rollout-a.jsonl", codexHeader("a", "")+codexPrompt("ls")+codexCall("shell", `{"command":"ls"}`, "", raw)+codexPrompt("say more"))
	s := openIn(t, t.TempDir())
	old, _, err := read(t.Context(), s, path, func(float64) {})
	testkit.Check(t, err)
	defer old.close()
	for index := range old.Source.Len() {
		turn, _, err := old.Source.Turn(index)
		testkit.Check(t, err)
		old.Turns = append(old.Turns, turn)
	}
	old.Record, old.Source = must(io.ReadAll(old.Source.Record())), nil
	old.Reader = 0
	old.Conversation.Name = "ls"
	old.Turns[0].Items[0].Text = raw
	old.Turns[0].Duration += time.Minute
	id, _, err := s.Import(t.Context(), old.Import)
	testkit.Check(t, err)
	w := must(s.Hold(t.Context(), id, "a test"))
	testkit.Check(t, w.Add(store.Turn{Prompt: "held here", Status: store.Completed, Delivery: store.Received}))
	testkit.Check(t, w.Close())
	before, mark := must(s.Get(id)), must(s.Turn(id, 2)).Mark

	testkit.Check(t, Reread(t.Context(), s))
	after := must(s.Get(id))
	if got := callsOf(must(s.Turn(id, 1))); got != "shell|ls|a|done|0" || after.Name != "say more" || must(s.Turn(id, 3)).Prompt != "held here" {
		t.Errorf("the first turn has %q, in %+v", got, after)
	}
	if after.Native != before.Native || !after.Updated.Equal(before.Updated) || must(s.Turn(id, 2)).Mark != mark || after.LastImported {
		t.Errorf("it was %+v, and is %+v", before, after)
	}
	if report := must(Import(t.Context(), s, path, func(float64) {})); report.Effect != store.Unchanged || len(must(s.Outdated(reader))) > 0 {
		t.Errorf("importing it again: %+v", report)
	}
}
