package store

import (
	"bytes"
	"database/sql"
	"errors"
	"flag"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/internal/files"
	"turnview/session/internal/gramindex"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20261225")
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openIn(tb testing.TB, dir string) *Store {
	s := must(Open(dir))
	s.sharding.least = 1 // or the little text of a test would never be indexed
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func hold(tb testing.TB, s *Store) *Writer {
	w := must(s.Hold(tb.Context(), must(s.Create("", "", Choices{Agent: "demo"})), "a test"))
	tb.Cleanup(func() { _ = w.Close() })
	return w
}

func answer(text string) agent.Event { return agent.Event{Kind: agent.Answer, Text: text} }

func (w *Writer) turn(prompt string, events ...agent.Event) {
	r := must(w.Accept(Prompt{Text: prompt}))
	for _, event := range events {
		r.Add(event)
	}
	must(0, r.Finish(Completed, "", false))
}

func tamper(t *testing.T, path, statement string) {
	db := must(sql.Open("sqlite", path))
	must(db.Exec(statement))
	testkit.Check(t, db.Close())
}

func TestFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	s := openIn(t, dir)
	hold(t, s).turn("one")
	_, _, err := s.Import(t.Context(), Import{Origin: "x", Record: []byte("record")})
	testkit.Check(t, err)
	var names []string
	testkit.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if names = append(names, entry.Name()); must(entry.Info()).Mode().Perm()&0o077 != 0 {
			t.Errorf("others may use %s", path)
		}
		return nil
	}))
	if !slices.Contains(names, "turnview.db-wal") || !slices.Contains(names, "conversations") {
		t.Errorf("files: %q", names)
	}
}

func TestBadStoreIsNamedAndLeftUntouched(t *testing.T) {
	overwrite := func(at int64, with string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			file := must(os.OpenFile(path, os.O_WRONLY, 0))
			must(file.WriteAt([]byte(with), at))
			testkit.Check(t, file.Close())
		}
	}
	for name, c := range map[string]struct {
		spoil func(t *testing.T, path string)
		want  string
	}{
		"newer":     {func(t *testing.T, path string) { tamper(t, path, "PRAGMA user_version = 99") }, "newer Turnview: it has format version 99"},
		"another's": {func(t *testing.T, path string) { tamper(t, path, "PRAGMA application_id = 0") }, "not a Turnview store"},
		"no SQLite": {overwrite(0, "something else entirely"), "is damaged"},
		"bad page":  {overwrite(4096*8, strings.Repeat("\xFF", 4096)), "is damaged"},
		"cut short": {func(t *testing.T, path string) { testkit.Check(t, os.Truncate(path, 4096*5+7)) }, "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(Open(t.TempDir()))
			must(s.Create("", "kept", Choices{}))
			testkit.Check(t, s.Close())
			c.spoil(t, s.Path())
			before := must(os.ReadFile(s.Path()))
			if _, err := Open(s.dir); err == nil || !strings.Contains(err.Error(), s.Path()) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("err = %v", err)
			}
			if !bytes.Equal(must(os.ReadFile(s.Path())), before) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestDamageInALargeStoreStopsWrites(t *testing.T) {
	s := must(Open(t.TempDir()))
	w := must(s.Hold(t.Context(), must(s.Create("", "", Choices{})), "a test"))
	w.turn("large", answer(strings.Repeat("x", checkedAtOpen)))
	testkit.Check(t, errors.Join(w.Close(), s.Close()))
	file := must(os.OpenFile(s.Path(), os.O_WRONLY, 0))
	must(file.WriteAt(make([]byte, 4096), checkedAtOpen/2))
	testkit.Check(t, file.Close())

	s = openIn(t, s.dir)
	_, read := s.Turn(w.id, 1)
	for _, err := range []error{read, s.Rename(w.id, "other"), s.Check(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), s.Path()+" is damaged") {
			t.Errorf("err = %v", err)
		}
	}
}

func TestMigrationIsWholeOrNothing(t *testing.T) {
	old := openIn(t, t.TempDir())
	id := must(old.Create("", "kept", Choices{}))
	const addition = "ALTER TABLE conversations ADD COLUMN colour TEXT;"
	if _, err := open(old.dir, slices.Concat(migrations, []string{addition, "nonsense"})); err == nil || old.Rename(id, "still ours") != nil {
		t.Fatalf("a migration that failed changed the store: %v", err)
	}
	later := must(open(old.dir, slices.Concat(migrations, []string{addition})))
	defer func() { _ = later.Close() }()
	if err := old.Rename(id, "too late"); err == nil || !strings.Contains(err.Error(), "newer Turnview") || must(later.Get(id)).Name != "still ours" {
		t.Errorf("an older Turnview wrote to the migrated store: %v", err)
	}
}

func TestManyWritersAtOnce(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			s := openIn(t, dir)
			w := hold(t, s)
			for range 10 {
				w.turn("needle", answer("text"))
				testkit.Check(t, s.Index(t.Context()))
			}
		})
	}
	reader := openIn(t, dir)
	for range 20 {
		must(reader.Search(t.Context(), "needle", 0))
		time.Sleep(10 * time.Millisecond)
		testkit.Check(t, reader.Check(t.Context()))
	}
	group.Wait()
	if hits := must(reader.Search(t.Context(), "needle", 0)); len(hits) != 60 {
		t.Errorf("%d turns were found", len(hits))
	}
}

func events(t *rapid.T) []agent.Event {
	return rapid.SliceOf(rapid.Custom(func(t *rapid.T) agent.Event {
		e := agent.Event{
			Kind: rapid.SampledFrom([]agent.Kind{agent.Answer, agent.Thinking, agent.ToolStarted, agent.ToolOutput, agent.ToolEnded, agent.Notice}).Draw(t, "kind"),
			Item: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "item"),
			Text: rapid.SampledFrom([]string{"", " \n", "x", "\x00語", "\xE8", "\xAA\x9E"}).Draw(t, "text"),
		}
		e.Failed, e.Replace, e.Diff = rapid.Bool().Draw(t, "failed"), rapid.Bool().Draw(t, "replace"), rapid.Bool().Draw(t, "diff")
		return e
	})).Draw(t, "events")
}

func TestWhenATurnIsWrittenChangesNothing(t *testing.T) {
	s := must(InMemory())
	defer func() { _ = s.Close() }()
	w := hold(t, s)
	rapid.Check(t, func(t *rapid.T) {
		all, r := events(t), must(w.Accept(Prompt{Text: "a\x00b"}))
		for _, event := range all {
			if r.Add(event); rapid.Bool().Draw(t, "save") {
				must(0, r.Save())
			}
		}
		got, want := must(s.Turn(w.id, must(r.Number, r.Finish(Cancelled, "", false)))), ItemsOf(all)
		if !slices.Equal(got.Items, want) || !slices.Equal(ItemsOf(got.Events()), want) || got.Prompt != "a\x00b" {
			t.Fatalf("stored %+v, want %+v", got.Items, want)
		}
	})
}

func TestItems(t *testing.T) {
	turn := Turn{Items: ItemsOf([]agent.Event{
		answer("first try"), {Kind: agent.Notice, Text: "failed", Failed: true},
		answer("\n"), {Kind: agent.ToolStarted, Item: "1", Tool: "bash", Text: "ls"}, {Kind: agent.ToolStarted, Item: "2", Tool: "edit"},
		answer(" "), answer("one"), {Kind: agent.ToolOutput, Item: "1", Text: "live"}, {Kind: agent.ToolEnded, Item: "2", Text: "@@", Diff: true},
		answer(" part"), {Kind: agent.Answer, Item: "next", Text: "another"},
	})}
	if diff := cmp.Diff([]Item{
		{Kind: Answer, Text: "first try"}, {Kind: Notice, Result: Error, Text: "failed"}, {Kind: Tool, Tool: "bash", Subject: "ls", Text: "live"},
		{Kind: Tool, Tool: "edit", Result: Diff, Text: "@@"}, {Kind: Answer, Text: " one part"}, {Kind: Answer, Text: "another"},
	}, turn.Items); diff != "" || turn.Answer() != " one part\n\nanother" {
		t.Errorf("answer %q\n%s", turn.Answer(), diff)
	}
}

func TestAFormThatWasAcceptedIsNotOfferedAgain(t *testing.T) {
	s := openIn(t, t.TempDir())
	w, form := hold(t, s), Form{Operation: "K", Typed: "three\nlines\n", Pastes: []string{"a\r\n", ""}}
	testkit.Check(t, s.SaveForm(w.id, form))
	if diff := cmp.Diff(form, must(s.Form(w.id))); diff != "" {
		t.Error(diff)
	}
	testkit.Check(t, must(w.Accept(Prompt{Text: "three lines, and the last keys", Operation: "K"})).Finish(Completed, "", false))
	testkit.Check(t, s.SaveForm(w.id, form))
	if got := must(s.Form(w.id)); got.Typed != "" || got.Pastes != nil {
		t.Errorf("form = %+v", got)
	}
}

func TestDeleteLeavesNoTrace(t *testing.T) {
	s := openIn(t, t.TempDir())
	id := must(s.Create("made", "", Choices{}))
	w := must(s.Hold(t.Context(), id, "a test"))
	w.turn("a private prompt", answer("a private answer 鑫燚垚"))
	hold(t, s).turn("another prompt")
	testkit.Check(t, errors.Join(s.Index(t.Context()), s.SaveForm(id, Form{"K", "private", []string{"private"}, nil}), files.Replace(w.Home().Folder+"/record", []byte("private"))))
	if err := s.Delete(t.Context(), id); err == nil || !strings.Contains(err.Error(), "held by a test (process") {
		t.Errorf("deleting under a writer: %v", err)
	}
	testkit.Check(t, errors.Join(w.Close(), s.Delete(t.Context(), id), s.SaveForm(id, Form{"K", "private", []string{"private"}, nil}), s.SavePlace(id, Place{})))
	for phrase, want := range map[string]int{"pro": 1, "ans": 0, "燚": 0} {
		if indexed := must(s.candidates(t.Context(), gramindex.NewQuery(phrase), math.MaxInt64, 10)); len(indexed) != want || count(s, "unindexed") > 0 {
			t.Errorf("the index has %q in the items %v", phrase, indexed)
		}
	}
	testkit.Check(t, filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("private")) || bytes.Contains(data, []byte("燚")) || strings.Contains(path, id) {
			t.Errorf("there is a trace in %s", path)
		}
		return nil
	}))
	if _, err := s.Create("made", "", Choices{}); err == nil || !strings.Contains(err.Error(), "since been deleted") {
		t.Errorf("repeating its creation: %v", err)
	}
}

func TestNames(t *testing.T) {
	const family, accented = "👨‍👩‍👧", "e\u0301"
	for _, character := range []string{"語", family, accented, "🇯🇵", "क्षि"} {
		longest := strings.Repeat(character, MaxName)
		if name, err := CheckName(longest); name != longest {
			t.Errorf("160 of %s: %v", character, err)
		}
		if _, err := CheckName(longest + character); err == nil || NameFrom(longest+character) != strings.Repeat(character, MaxName-1)+"…" {
			t.Errorf("161 of %s were taken, or cut badly", character)
		}
	}
	for _, bad := range []string{" \n", "a\x1b[2J", "\xFF", "e" + strings.Repeat("\u0301", maxNameBytes)} {
		if _, err := CheckName(bad); err == nil {
			t.Errorf("%.20q was taken", bad)
		}
	}
	if got := NameFrom("\uFEFF\r\n  fix\tthe \x1b parser\r\nplease"); got != "fix the parser" {
		t.Errorf("name = %q", got)
	}
}

func TestSecondWindowHandsOver(t *testing.T) {
	dir := t.TempDir()
	first, second := openIn(t, dir), openIn(t, dir)
	leave := must(first.ClaimWindow("mine"))
	handed := make(chan bool)
	go func() { handed <- must(second.ClaimWindow("theirs")) == nil }()
	testkit.Eventually(t, "the request", func() bool { return slices.Equal(must(first.TakeLaunches()), []string{"theirs"}) })
	if !<-handed {
		t.Fatal("there are two windows")
	}
	// A window that is closing answers nobody.
	go func() {
		testkit.Eventually(t, "the request", func() bool { return len(must(column[int](first.db, "SELECT id FROM launches"))) > 0 })
		leave()
	}()
	if must(second.ClaimWindow("again"))(); len(must(second.TakeLaunches())) > 0 {
		t.Error("the new window would act on its own request")
	}
}
