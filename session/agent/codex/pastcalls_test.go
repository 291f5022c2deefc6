package codex

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzScript puts a command and a patch into a model's JavaScript, and wants both read out of it whole.
func FuzzScript(f *testing.F) {
	f.Add(`echo "a" \`, "one\ntwo")
	f.Add("cmd: \"inner\"", "*** End Patch\n@@ `\r")
	f.Fuzz(func(t *testing.T, command, content string) {
		if !utf8.ValidString(command) || !utf8.ValidString(content) {
			return // JSON has no such text
		}
		literal := func(text string) string {
			quoted, _ := json.Marshal(text)
			return string(quoted)
		}
		script := "await tools.exec_command({cmd: " + literal(command) + "})"
		if found := scriptCommand.FindAllStringSubmatch(script, -1); len(found) != 1 || unquote(found[0][1]) != command {
			t.Errorf("%q has the commands %q", script, found)
		}

		lines := "+" + strings.ReplaceAll(content, "\n", "\n+") + "\n"
		patch := "*** Begin Patch\n*** Add File: made\n" + lines + "*** Update File: old\n*** Move to: new\n" + lines + "*** End Patch"
		changes := changesIn(unquote(scriptPatch.FindString("await tools.apply_patch(" + literal(patch) + ")")))
		if len(changes) != 2 || changes[0].Diff != content+"\n" || changes[1].Diff != "@@\n"+lines || changes[1].Kind.MovePath != "new" {
			t.Errorf("%q has the changes %+v", patch, changes)
		}
	})
}
