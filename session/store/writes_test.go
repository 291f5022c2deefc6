package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
)

// lockForWriting holds the write lock from outside, until the returned function is called.
func lockForWriting(t *testing.T, s *Store) (unlock func()) {
	db := must(sql.Open("sqlite", s.Path()+"?_txlock=immediate&_pragma=busy_timeout(30000)"))
	tx := must(db.Begin())
	unlock = func() { _, _ = tx.Rollback(), db.Close() }
	t.Cleanup(unlock)
	return unlock
}

func TestATurnThatMeetsABusyStoreKeepsItsText(t *testing.T) {
	s := openIn(t, t.TempDir())
	w := hold(t, s)
	r := must(w.Accept(Prompt{Text: "prompt"}))
	unlock := lockForWriting(t, s)
	r.Add(answer("one "))
	saved := r.SaveSoon()
	select {
	case <-saved:
		t.Fatal("a save went past the lock")
	case err := <-r.Failed():
		t.Fatal(err)
	case <-time.After(30 * busyRound):
	}
	r.Add(answer("two"))
	unlock()
	<-saved
	testkit.Check(t, r.Finish(Completed, "", false))
	if turn := must(s.Turn(w.id, 1)); turn.Answer() != "one two" || turn.Status != Completed {
		t.Errorf("stored: %+v", turn)
	}
}

func TestReadersDoNotWaitToClearUpAfterADeadWriter(t *testing.T) {
	s := openIn(t, t.TempDir())
	w := hold(t, s)
	r := must(w.Accept(Prompt{Text: "prompt"}))
	defer func() { _ = r.Finish(Interrupted, "", false) }()
	testkit.Check(t, w.Enqueue(Prompt{Text: "next"}))
	release(w.lock)
	defer lockForWriting(t, s)()
	if c := must(s.Get(w.id)); c.Last != Interrupted || c.Holder != "" || c.Held != 1 {
		t.Errorf("it reads as %+v", c)
	}
}

func TestARemovedStoreRefusesWrites(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	s := openIn(t, dir)
	w := hold(t, s)
	testkit.Check(t, os.RemoveAll(dir))
	_, err := w.Accept(Prompt{Text: "lost?", Images: []Attachment{NewAttachment("a", ".png", nil)}})
	if _, refused := errors.AsType[Refusal](err); !refused || !strings.Contains(err.Error(), "has been removed") {
		t.Errorf("the prompt got %v", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder has been made again")
	}
}

// largeImport has about this many MiB of text, in one huge item and many small ones.
func largeImport(origin string, mebibytes int) Import {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(size int) string {
		var out strings.Builder
		for out.Len() < size {
			fmt.Fprintf(&out, "語%x ", random.Uint32())
		}
		return out.String()
	}
	in := Import{Origin: origin, Record: []byte("record\n")}
	add := func(text string) {
		in.Turns = append(in.Turns, Turn{Prompt: "prompt", Status: Completed, Items: []Item{{Kind: Tool, Result: Done, Text: text}}})
	}
	add(text(mebibytes << 19))
	for range mebibytes * 32 {
		add(text(16 << 10))
	}
	return in
}

// stopAfter is a context that ends when it has been asked a number of times, as a long write does before each part.
type stopAfter struct {
	context.Context
	left int
	stop func()
	look func()
}

func (c *stopAfter) Err() error {
	if c.left--; c.left == 0 {
		c.look()
		c.stop()
	}
	return c.Context.Err()
}

func TestAnImportInStepsIsWholeOrAbsent(t *testing.T) {
	dir := t.TempDir()
	s, other := openIn(t, dir), openIn(t, dir)
	in := largeImport("large", 4)
	rows := func(table string) int { return must(column[int](other.db, "SELECT count(*) FROM "+table))[0] }
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := s.Import(&stopAfter{Context: ctx, left: 200, stop: cancel, look: func() {
		if rows("turns") == 0 {
			t.Error("nothing was committed along the way")
		}
		if len(must(other.List()))+len(must(other.Origins()))+len(must(other.Search(t.Context(), "prompt", 0))) > 0 {
			t.Error("half an import can be seen")
		}
	}}, in)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the import got %v", err)
	}
	testkit.Check(t, other.Sweep(t.Context()))
	if left := must(os.ReadDir(dir + "/conversations")); len(left)+rows("conversations")+rows("pieces") > 0 {
		t.Errorf("the sweep left %v, and %d pieces", left, rows("pieces"))
	}

	id, _, err := s.Import(t.Context(), in)
	testkit.Check(t, err)
	if must(s.Turn(id, 1)).Items[0] != in.Turns[0].Items[0] || must(s.Get(id)).Turns != len(in.Turns) {
		t.Error("the import is not whole")
	}
	testkit.Check(t, s.Delete(t.Context(), id))
	if rows("conversations")+rows("items")+rows("pieces") > 0 {
		t.Error("the delete left rows")
	}
}

func TestAnImportFromBeforeItemsHadDetailsIsRecognised(t *testing.T) {
	s := openIn(t, t.TempDir())
	in := Import{Origin: "x", Turns: []Turn{{Prompt: "p", Status: Completed, Items: []Item{{Kind: Tool, Tool: "bash", Result: Done}}}}}
	_, _, err := s.Import(t.Context(), in)
	testkit.Check(t, err)
	in.Turns[0].Items[0].Action = agent.Commanding
	if _, effect, err := s.Import(t.Context(), in); effect != Unchanged || err != nil {
		t.Errorf("the second import: %s, %v", effect, err)
	}
}

func TestItemsKeepTheirDetails(t *testing.T) {
	s := openIn(t, t.TempDir())
	w := hold(t, s)
	w.turn("prompt",
		agent.Event{Kind: agent.ToolStarted, Item: "outer", Tool: "task", Action: agent.Delegating},
		agent.Event{Kind: agent.ToolStarted, Item: "inner", Tool: "bash", Action: agent.Commanding, Parent: "outer"},
		agent.Event{Kind: agent.ToolEnded, Item: "inner", Failed: true, ExitStatus: 3},
		agent.Event{Kind: agent.ToolEnded, Item: "outer", Failed: true, Cause: agent.Cancelled})
	want := fmt.Sprint([]Item{
		{Kind: Tool, Tool: "task", Result: Error, Action: agent.Delegating, Cause: agent.Cancelled},
		{Kind: Tool, Tool: "bash", Result: Error, Action: agent.Commanding, ExitStatus: 3, Parent: 1},
	})
	if turn := must(s.Turn(w.id, 1)); fmt.Sprint(turn.Items) != want || fmt.Sprint(ItemsOf(turn.Events())) != want {
		t.Errorf("stored: %v\nby way of events: %v", turn.Items, ItemsOf(turn.Events()))
	}
}

func TestAnOlderTurnviewThatIsRunningIsNotMigratedUnder(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("../../fixtures/store-v1-work/home")))
	old := must(open(dir, migrations[:1]))
	defer func() { _ = old.Close() }()
	leave := must(old.ClaimWindow(""))
	s := openIn(t, dir)
	list := must(s.List())
	if err := s.Rename(list[0].ID, "new"); len(list) != 2 || err == nil || !strings.Contains(err.Error(), "an older Turnview is using it") {
		t.Errorf("%d conversations, and a write got %v", len(list), err)
	}
	must(s.Search(t.Context(), "afterthought", 0))
	must(old.db.Exec("INSERT INTO items SELECT NULL, id, 99, 'tool', '', 'an afterthought', '' FROM turns LIMIT 1; DELETE FROM unindexed"))
	if hits := must(s.Search(t.Context(), "afterthought", 0)); len(hits) != 1 {
		t.Errorf("what the older one has added is found in %+v", hits)
	}
	leave()
	testkit.Check(t, openIn(t, dir).Rename(list[0].ID, "new"))
}

// BenchmarkLongestWait reports the longest that a small write waits while another process imports, indexes and deletes
// 58 MiB of random words, 8 MiB of them in one item.
func BenchmarkLongestWait(b *testing.B) {
	dir := b.TempDir()
	s, other := openIn(b, dir), openIn(b, dir)
	in := largeImport("large", 100)
	in.Turns[0].Items[0].Text = in.Turns[0].Items[0].Text[:8<<20]
	var id string
	phases := []struct {
		name string
		work func() error
	}{
		{"import", func() (err error) { id, _, err = s.Import(b.Context(), in); return err }},
		{"index", func() error { return s.Index(b.Context()) }},
		{"delete", func() error { return s.Delete(b.Context(), id) }},
	}
	for b.Loop() {
		for _, phase := range phases {
			done := make(chan error, 1)
			go func() { done <- phase.work() }()
			var longest time.Duration
			for len(done) == 0 {
				began := time.Now()
				testkit.Check(b, other.Remember("probe", began.String()))
				longest = max(longest, time.Since(began))
				time.Sleep(20 * time.Millisecond)
			}
			testkit.Check(b, <-done)
			b.ReportMetric(float64(longest.Milliseconds()), "ms/"+phase.name)
		}
	}
}

// Only macOS tells these from a plain sync.
func TestCommitsAskForAFullSync(t *testing.T) {
	s := openIn(t, t.TempDir())
	for _, pragma := range []string{"fullfsync", "checkpoint_fullfsync"} {
		if on := must(column[bool](s.db, "PRAGMA "+pragma)); !on[0] {
			t.Errorf("%s is off", pragma)
		}
	}
}
