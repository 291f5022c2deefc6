package exchange

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"
	"golang.org/x/text/encoding/unicode"

	"turnview/fixtures/testkit"
	"turnview/session"
	"turnview/session/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openIn(tb testing.TB, dir string) *store.Store {
	s := must(store.Open(dir))
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

var piSession = string(must(os.ReadFile("../../fixtures/sessions/pi.jsonl")))

func importText(tb testing.TB, s *store.Store, text string) (Report, error) {
	path := filepath.Join(tb.TempDir(), "file")
	testkit.Check(tb, os.WriteFile(path, []byte(text), 0o400))
	return Import(tb.Context(), s, path, func(float64) {})
}

func asJSON(s *store.Store, id string) string {
	var out strings.Builder
	return must(&out, ExportJSON(s, id, &out)).String()
}

func outline(s *store.Store, id string) (turns []string) {
	for number := range must(s.Get(id)).Turns {
		t := must(s.Turn(id, number+1))
		turns = append(turns, fmt.Sprintf("%s → %s (%s, %d items)", t.Prompt, t.Answer(), t.Status, len(t.Items)))
	}
	return turns
}

var wholeSession = []string{
	"Why does the horn sound on clear nights? → `ShouldSound` compares the **wrong way** round. (completed, 3 items)",
	"霧の時だけ鳴らして → 直しました。It now sounds only in fog. (completed, 3 items)",
	"And the bell? → The bell is (cancelled, 1 items)",
}

func TestPiSessionAsPeopleHaveIt(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		skipped []string
	}{
		"as written":       {piSession, nil},
		"no last line end": {strings.TrimSpace(piSession), nil},
		"BOM and CRLF":     {"\uFEFF" + strings.ReplaceAll(piSession, "\n", "\r\n"), nil},
		"UTF-16":           {must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(piSession)), nil},
		"blank lines":      {"\n" + strings.ReplaceAll(piSession, "\n", "\n \n"), nil},
		"torn":             {piSession + `{"type":"message","id":"e9","mess`, []string{"line 15: cut short, at the end of the file"}},
		"junk inside":      {strings.Replace(piSession, "\n", "\n\x00junk\n[1]\n", 1), []string{"line 3: not an entry", "line 2: not valid JSON"}},
		"an unknown parent": {
			strings.Replace(piSession, `"type":"session_info"`, `"type":"novelty","summary":{}`, 1), []string{`line 12: an unknown entry, "novelty"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := openIn(t, t.TempDir())
			report := must(importText(t, s, c.text))
			if diff := cmp.Diff(wholeSession, outline(s, report.ID)) + cmp.Diff(c.skipped, report.Skipped); diff != "" {
				t.Error(diff)
			}
			if again := must(importText(t, s, piSession)); again.ID != report.ID || again.Effect != store.Unchanged {
				t.Errorf("importing it again: %+v", again)
			}
			if tree := must(s.Tree(report.ID)); len(tree) != 2 || len(must(s.List())) != 2 {
				t.Errorf("the branches are %+v", tree)
			}
			record := string(must(os.ReadFile(must(s.Get(report.ID)).Native.Record)))
			if record != piSession && name != "an unknown parent" {
				t.Errorf("Pi would resume from %q", record)
			}
		})
	}
}

func TestAPiSessionWithBranchesImportsAsThatTree(t *testing.T) {
	s := openIn(t, t.TempDir())
	id := must(importText(t, s, piSession)).ID
	ways, own := must(s.Tree(id)).Alternatives(id, 2)
	if len(ways) != 2 || must(s.List())[0].ID != id {
		t.Fatalf("turn 2 has gone these ways: %+v", ways)
	}
	other := must(s.Get(ways[1-own].ID))
	turns, record := outline(s, other.ID), string(must(os.ReadFile(other.Native.Record)))
	if len(turns) != 2 || turns[0] != wholeSession[0] || !strings.Contains(turns[1], "abandoned") || other.Name != "Fog horn" {
		t.Errorf("“%s” has the turns %q", other.Name, turns)
	}
	if !strings.Contains(record, "abandoned") || strings.Contains(record, "And the bell?") {
		t.Errorf("Pi would go on with the other branch from %q", record)
	}
}

func TestAPiSessionThatHasGoneBackDoesNotGetItsOldTurnAgain(t *testing.T) {
	s := openIn(t, t.TempDir())
	lines := slices.Collect(strings.Lines(piSession))
	var parted struct{ ID string }
	testkit.Check(t, json.Unmarshal([]byte(lines[5]), &parted))
	text := strings.Join(lines[:8], "") + `{"type":"model_change","id":"back","parentId":"` + parted.ID + `"}` + "\n"
	for range 2 {
		id := must(importText(t, s, text)).ID
		if turns, tree := outline(s, id), must(s.Tree(id)); len(turns) != 1 || len(tree) != 2 {
			t.Errorf("it has the turns %q, and the branches %+v", turns, tree)
		}
	}
}

func TestASessionThatGrowsLineByLine(t *testing.T) {
	s := openIn(t, t.TempDir())
	lines := slices.Collect(strings.Lines(piSession))
	lines = slices.Delete(lines, 6, 8) // the other branch
	var report Report
	for end := 3; end <= len(lines); end++ {
		report = must(importText(t, s, strings.Join(lines[:end], "")))
	}
	older := must(importText(t, s, strings.Join(lines[:4], "")))
	if diff := cmp.Diff(wholeSession, outline(s, report.ID)); diff != "" || len(must(s.List())) != 1 || older.Effect != store.Unchanged {
		t.Errorf("%d conversations, and an older copy was %s\n%s", len(must(s.List())), older.Effect, diff)
	}
	if hits := must(s.Search(t.Context(), "TestFog", 0)); len(hits) != 1 {
		t.Errorf("hits = %+v", hits)
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	s := openIn(t, t.TempDir())
	header, _, _ := strings.Cut(piSession, "\n")
	for text, want := range map[string]string{
		"":                                  "it is empty",
		"# Notes":                           "neither a session",
		`{"turnview_export":1,}`:            "the export is damaged: invalid character",
		"[1]":                               "neither a session",
		`{"name":"a package"}`:              "neither a session",
		header:                              "no prompt",
		piSession + piSession:               "line 15 starts a second session",
		`{"id":"a","turns":[`:               "cut short",
		`{"turnview_export":2}`:             "from a newer Turnview",
		`{"id":"a","turns":[{"prompt":1}]}`: `"turns.prompt" cannot be a JSON number`,
		`{"id":"a","turns":[{"status":"great"}]}`: `turn 1: the status "great"`,
		`{"id":"a","turns":[]} {}`:                "more follows",
	} {
		if _, err := importText(t, s, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %q", text, err, want)
		}
	}
	if list := must(s.List()); len(list) > 0 {
		t.Errorf("stored: %+v", list)
	}
}

func TestExportWithOnlyTheBasicFields(t *testing.T) {
	s := openIn(t, t.TempDir())
	const text = `{"id":"../../outside","name":"a\u001bb","turns":[{"prompt":"p","answer":"a","status":"running"}]}`
	report := must(importText(t, s, text))
	if got := must(s.Get(report.ID)); strings.Contains(got.ID, ".") || got.Name != "a b" || outline(s, got.ID)[0] != "p → a (interrupted, 1 items)" {
		t.Errorf("got %+v with %q", got, outline(s, got.ID))
	}
	if again := must(importText(t, s, text)); again.Effect != store.Unchanged {
		t.Errorf("again: %+v", again)
	}
}

func TestAnAttachmentThatNoTurnHasIsSaidToBeLeftOut(t *testing.T) {
	s := openIn(t, t.TempDir())
	used, unused := store.NewAttachment("used", ".png", []byte("1")), store.NewAttachment("unused", ".png", []byte("2"))
	const format = `{"id":"a","attachments":{%q:"MQ==",%q:"Mg=="},"turns":[{"prompt":"p","status":"completed","items":[{"kind":"image","subject":%[1]q}]}]}`
	report := must(importText(t, s, fmt.Sprintf(format, used.Name, unused.Name)))
	if len(report.Skipped) != 1 || !strings.Contains(report.Skipped[0], unused.Name) {
		t.Errorf("skipped %q", report.Skipped)
	}
	if kept := must(s.Attachment(report.ID, used.Name)); string(kept.Data) != "1" {
		t.Errorf("kept %+v", kept)
	}
}

// asReleased is an export without the fields that have been added since the first release.
func asReleased(s *store.Store, id string) string {
	return strings.NewReplacer(`      "begun_by": "person",`+"\n", "", `      "undone": false,`+"\n", "").Replace(asJSON(s, id))
}

func TestReleasedStoreKeepsItsAttachmentsForkDraftAndChanges(t *testing.T) {
	const fixture, id, fork = "../../fixtures/store-v1-work/", "4fcguri6z7sx", "rglim5ro55fi"
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS(fixture+"home")))
	s := openIn(t, dir)
	for _, id := range []string{id, fork} {
		if diff := cmp.Diff(string(must(os.ReadFile(fixture+id+".json"))), asReleased(s, id)); diff != "" {
			t.Error(diff)
		}
	}
	form := must(s.Form(id))
	if form.Typed != "a draft, 語" || form.Pastes[0] != "a pasted\r\ntext" || must(s.Attachment(id, form.Images[0])).Check() != nil {
		t.Errorf("the draft is %+v", form)
	}
	patches, _, err := session.Diff(t.Context(), s, id, 0)
	testkit.Check(t, err)
	var diff string
	for _, patch := range patches {
		diff += patch.Text
	}
	if want := string(must(os.ReadFile(fixture + "changes.diff"))); diff != want {
		t.Errorf("the changes are %q, want %q", diff, want)
	}
	if branch := must(s.Get(must(session.Fork(t.Context(), s, id, 2)))); branch.Parent != id || branch.ParentTurn != 2 {
		t.Errorf("a new fork is %+v", branch)
	}
}

// The exports beside a released store were made by the Turnview that wrote it.
func TestReleasedStoreOpensWholeAndItsExportsImportWithoutLoss(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("../../fixtures/store-v1/home")))
	old, fresh := openIn(t, dir), openIn(t, t.TempDir())
	list := must(old.List())
	for _, c := range list {
		want := string(must(os.ReadFile("../../fixtures/store-v1/" + c.ID + ".json")))
		imported := must(importText(t, fresh, want))
		if diff := cmp.Diff(want, asReleased(old, c.ID)) + cmp.Diff(want, asReleased(fresh, imported.ID)); diff != "" {
			t.Error(diff)
		}
		if again := must(importText(t, old, want)); again.Effect != store.Unchanged || again.ID != c.ID {
			t.Errorf("importing into its own store: %+v", again)
		}
	}
	hit := must(old.Search(t.Context(), "ECHO OF 日本", 0))[0]
	form, place := must(old.Form(hit.Conversation)), must(old.Place(hit.Conversation))
	if len(list) != 3 || form.Typed != "an unsent\nprompt" || !slices.Equal(form.Pastes, []string{"a paste"}) || place != (store.Place{Turn: 2, Block: "turn-2-2", Line: 3, Offset: 4}) {
		t.Errorf("%d conversations, with %+v at %+v", len(list), form, place)
	}
	if must(old.Accepted(hit.Conversation, store.Prompt{Text: "日本", Operation: "first"})) != 1 {
		t.Error("an operation has been forgotten")
	}
}

func render(markdown string) string {
	var page bytes.Buffer
	return must(&page, goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &page)).String()
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	s := openIn(t, t.TempDir())
	report := must(importText(t, s, `{"id":"a","name":"<b>*name*","turns":[
		{"prompt":"`+"```"+`\n# <b>prompt","status":"failed","cause":"<b>cause","items":[
			{"kind":"tool","tool":"<b>","subject":"<b>","result":"done","text":"\u001b[1m<b>out\u001b[2J"},
			{"kind":"answer","text":"**bold** <b>x\n\n<div>\n<b>\n\n`+"`<i>`"+`\n\n~~~~go\nleft open"}]},
		{"prompt":"two","answer":"fine","status":"completed"}]}`))
	var out strings.Builder
	testkit.Check(t, ExportMarkdown(s, report.ID, &out))
	page := render(out.String())
	for _, want := range []string{"<h1>&lt;b&gt;*name*</h1>", "```\n# &lt;b&gt;prompt", "&lt;b&gt;out&lt;U+001B&gt;[2J", "<strong>bold</strong>", "<code>&lt;i&gt;</code>", "<h2>Turn 2", "<p>fine</p>"} {
		if !strings.Contains(page, want) || strings.Contains(page, "<b>") || strings.Contains(page, "<div>") {
			t.Fatalf("want %q and no tags of the model's in:\n%s", want, page)
		}
	}
}

func TestDiscover(t *testing.T) {
	home := testkit.NewHome(t)
	t.Setenv("PI_CODING_AGENT_DIR", home.Dir+"/pi")
	t.Setenv("PI_CODING_AGENT_SESSION_DIR", "")
	t.Setenv("CODEX_HOME", home.Dir+"/codex")
	t.Setenv("CLAUDE_CONFIG_DIR", home.Dir+"/claude")
	claude := home.Write("claude/projects/-projects-pier/s1.jsonl", claudeSession)
	home.Write("claude/projects/-projects-pier/ours.jsonl", strings.ReplaceAll(claudeSession, `"cwd"`, `"entrypoint":"sdk-cli","cwd"`))
	home.Write("pi/settings.json", `{"sessionDir":"`+home.Dir+`/[odd]"}`)
	first := home.Write("pi/sessions/a/1.jsonl", piSession)
	second := home.Write("[odd]/2.jsonl", "\uFEFF"+strings.Replace(piSession, "0196", "2222", 1))
	other := home.Write("pi/sessions/b/3.jsonl", strings.NewReplacer("0196", "3333", "lighthouse", "harbour").Replace(piSession))
	home.Write("pi/sessions/b/junk.jsonl", "junk")
	s := openIn(t, t.TempDir())
	must(importText(t, s, piSession))
	want := []Project{{"/projects/harbour", []string{other}, 1}, {"/projects/lighthouse", []string{first, second}, 1}, {"/projects/pier", []string{claude}, 1}}
	if diff := cmp.Diff(want, must(Discover(s))); diff != "" {
		t.Error(diff)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(piSession)
	f.Add(codexSession)
	f.Add(claudeSession)
	f.Setenv("CODEX_HOME", f.TempDir())
	s := must(store.Open(f.TempDir()))
	f.Cleanup(func() { _ = s.Close() })
	f.Add(`{"id":"a","turns":[{"prompt":"p","status":"failed","items":[{"kind":"answer","text":"<a>\n~~~"}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "file")
		testkit.Check(t, os.WriteFile(path, []byte(text), 0o600))
		in, _, err := read(t.Context(), s, path, func(float64) {})
		if err == nil {
			defer in.close()
		}
		for index := 0; err == nil && index < in.Source.Len(); index++ {
			turn, _, err := in.Source.Turn(index)
			if err != nil || !slices.Equal(store.ItemsOf(turn.Events()), turn.Items) {
				t.Errorf("%+v would not be drawn as it is stored", turn)
			}
		}
		if page := render(contained(text) + "\n\n## next"); !strings.HasSuffix(page, "<h2>next</h2>\n") || strings.Contains(page, "<script") {
			t.Errorf("as an answer it gives %q", page)
		}
	})
}
