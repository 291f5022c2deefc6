package registry

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/internal/adapter/acp"
)

func marked(mark, text string) string { return mark + strings.ReplaceAll(text, "\n", "\n"+mark) + "\n" }

// FuzzOpenCodePatch writes a patch that edits one file and adds another, and wants a card to get both sides of each.
func FuzzOpenCodePatch(f *testing.F) {
	f.Add("context", "old", "new\nlines")
	f.Add("*** Add File: x", "@@ a\r", "*** End Patch\n")
	f.Fuzz(func(t *testing.T, context, old, added string) {
		edited, made := filepath.Join(t.TempDir(), "edited"), filepath.Join(t.TempDir(), "made")
		patch := "*** Begin Patch\n*** Update File: " + edited + "\n@@\n" + marked(" ", context) + marked("-", old) + marked("+", added) +
			"*** Add File: " + made + "\n" + marked("+", added) + "*** End Patch"
		diffs := diffsOfPatch(&acp.Call{}, patch)
		if len(diffs) != 2 {
			t.Fatalf("%q has %d diffs", patch, len(diffs))
		}
		edit, addition := diffs[0].Diff, diffs[1].Diff
		if edit.Path != edited || *edit.OldText != context+"\n"+old+"\n" || edit.NewText != context+"\n"+added+"\n" {
			t.Errorf("%q has the edit %+v", patch, edit)
		}
		if addition.Path != made || addition.OldText != nil || addition.NewText != added+"\n" {
			t.Errorf("%q has the addition %+v", patch, addition)
		}
	})
}

// FuzzGeminiTranscript wants a call found after any lines, since the transcript is read from its middle.
func FuzzGeminiTranscript(f *testing.F) {
	f.Add(`ls":[{"id":"the-call"}]}`+"\n"+`{"toolCalls":[{"id":"other","args":{}}]}`, "done\nExit Code: 7")
	f.Add(`{"toolCalls":"the-call"}`, "")
	f.Fuzz(func(t *testing.T, earlier, output string) {
		const id = "the-call"
		if _, found := geminiCallIn([]byte(earlier), id); found || !utf8.ValidString(output) {
			return
		}
		quoted, _ := json.Marshal(output + "\nExit Code: 3\nSignal: (none)")
		line := `{"toolCalls":[{"id":"` + id + `","result":[{"functionResponse":{"response":{"output":` + string(quoted) + `}}}]}]}`
		call, found := geminiCallIn([]byte(earlier+"\n"+line), id)
		if !found {
			t.Fatal("the call is not found")
		}
		if code := exitCode.FindStringSubmatch(call.Result[0].FunctionResponse.Response.Output); code == nil || code[1] != "3" {
			t.Errorf("the exit status is read as %q", code)
		}
	})
}

// FuzzGeminiPolicy wants each of the person's denials kept, no rule that allows, and none that outranks plan mode.
func FuzzGeminiPolicy(f *testing.F) {
	f.Add("[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"deny\"\npriority = 999\n[[rule]]\ncommandPrefix = [\"ls\"]\ndecision = \"allow\"\npriority = 5\n")
	f.Add("rule = [{decision = \"deny\"}, {decision = [1], argsPattern = \".\"}, {}]")
	f.Fuzz(func(t *testing.T, text string) {
		t.Setenv("GEMINI_CLI_HOME", t.TempDir())
		folder := filepath.Join(geminiHome(), "policies")
		testkit.Check(t, os.MkdirAll(folder, 0o700))
		testkit.Check(t, os.WriteFile(filepath.Join(folder, "own.toml"), []byte(text), 0o600))
		denials := 0
		for _, rule := range ownGeminiRules(agent.Ask) {
			if rule["decision"] == "deny" {
				denials++
			} else if rule["decision"] != "ask_user" {
				t.Errorf("%v is kept", rule)
			}
			if rule["priority"].(int64) > highestOwnRule {
				t.Errorf("%v outranks ours", rule)
			}
		}
		var written struct{ Rule []map[string]any }
		_, err := toml.Decode(text, &written)
		for _, rule := range written.Rule {
			if rule["decision"] == "deny" {
				denials--
			}
		}
		if err == nil && denials != 0 {
			t.Errorf("the number of denials has changed by %d", denials)
		}
	})
}
