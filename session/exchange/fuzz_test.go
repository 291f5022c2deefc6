package exchange

import (
	"os"
	"path/filepath"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/store"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// FuzzImportAndExport wants a file imported whole or not at all, a second import to add nothing, and its export to import with the same turns.
func FuzzImportAndExport(f *testing.F) {
	const patch = "*** Begin Patch\n*** Update File: log.txt\n-fog\n+clear\n*** End Patch"
	codexStart := codexHeader("a", "") + codexPrompt("go")
	for _, seed := range []string{
		piSession, codexSession, claudeSession,
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(codexStart)),
		codexStart + codexCall("exec", "await tools.apply_patch("+quote(patch)+`); await tools.exec_command({cmd:"make"})`, "", "Script completed\nOutput:\n{}"),
		codexStart + codexCall("exec", `await tools.update_plan({plan:[{step:"Look",status:"completed"}]})`, "", "Script failed\nOutput:\n"),
		codexStart + codexCall("exec_command", `{"cmd":"cat a"}`, "", "Chunk ID: 1\nProcess running with session ID 7\nOutput:\na"),
		codexStart + codexCall("apply_patch", patch, rolloutLine("event_msg", `"type":"patch_apply_end","call_id":"c","changes":{"/a":{"type":"add","content":"a"}}`), "Success."),
		`{"id":"first","timestamp":"2025-05-01T10:00:00.000Z"}` + "\n" + `{"type":"message","role":"user","content":[{"type":"input_text","text":"list"}]}` + "\n" +
			`{"type":"local_shell_call","call_id":"c","action":{"type":"exec","command":["ls"]}}` + "\n",
		`{"turnview_export":1,"id":"a","turns":[{"begun_by":"agent","status":"completed","undone":true,"items":[{"kind":"tool","action":"sub-agent"},{"kind":"tool","parent":1}]}]}`,
		string(must(os.ReadFile("../../fixtures/store-v1-work/4fcguri6z7sx.json"))),
	} {
		f.Add(seed)
	}
	f.Setenv("CODEX_HOME", f.TempDir())
	inMemory := must(store.InMemory())
	f.Cleanup(func() { _ = inMemory.Close() })
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "file")
		testkit.Check(t, os.WriteFile(path, []byte(text), 0o600))
		if _, _, err := read(t.Context(), inMemory, path, func(float64) {}); err != nil {
			return // most files end here, before any store is touched, and making one takes most of the time
		}
		s := openIn(t, t.TempDir())
		report, err := importText(t, s, text)
		stored := len(must(s.List()))
		if err != nil {
			if stored > 0 {
				t.Errorf("the import has failed with %q, and left %d conversations", err, stored)
			}
			return
		}
		if _, err := importText(t, s, text); err != nil || len(must(s.List())) != stored {
			t.Errorf("a second import makes %d conversations of %d: %v", len(must(s.List())), stored, err)
		}
		other := openIn(t, t.TempDir())
		copied, err := importText(t, other, asJSON(s, report.ID))
		if err != nil {
			t.Fatalf("its export does not import: %v", err)
		}
		for number := 1; number <= report.Turns; number++ {
			want, got := must(s.Turn(report.ID, number)), must(other.Turn(copied.ID, number))
			if diff := cmp.Diff([]any{want.Prompt, want.Status, want.Items}, []any{got.Prompt, got.Status, got.Items}); diff != "" {
				t.Errorf("turn %d differs after an export: %s", number, diff)
			}
		}
	})
}
