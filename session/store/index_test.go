package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func count(s *Store, rows string) int {
	return must(column[int](s.db, "SELECT count(*) FROM "+rows))[0]
}

func importWords(t *testing.T, s *Store, word string, turns int) string {
	in := Import{Origin: word}
	for number := range turns {
		in.Turns = append(in.Turns, Turn{Prompt: fmt.Sprint("common ", word, number), Status: Completed})
	}
	id, _, err := s.Import(t.Context(), in)
	testkit.Check(t, err)
	return id
}

func TestDeletingRewritesOnlyTheShardsThatHadTheConversation(t *testing.T) {
	s := openIn(t, t.TempDir())
	s.sharding.full = 10 * itemWeight
	importWords(t, s, "before", 95)
	doomed := importWords(t, s, "doomed", 10)
	importWords(t, s, "after", 95)
	testkit.Check(t, s.Index(t.Context()))
	before := must(column[int](s.db, "SELECT id FROM shards"))
	testkit.Check(t, s.Delete(t.Context(), doomed))
	after := must(column[int](s.db, "SELECT id FROM shards"))
	if want := slices.Concat(before[:9], before[11:], []int{21}); len(before) != 20 || !slices.Equal(after, want) {
		t.Errorf("the shards %v have become %v", before, after)
	}
	if orphans := count(s, "shard_groups WHERE id >> 10 NOT IN (SELECT id FROM shards)"); orphans > 0 || count(s, "unindexed") > 0 {
		t.Errorf("%d groups have no shard, and %d items wait", orphans, count(s, "unindexed"))
	}
	var got []string
	for _, hit := range must(s.Search(t.Context(), "common", 0)) {
		got = append(got, strings.TrimSpace(hit.After))
	}
	if len(got) != 190 || got[0] != "after94" || got[94] != "after0" || got[95] != "before94" || got[189] != "before0" {
		t.Errorf("found %v", got)
	}
}

func TestAShardIsNotWrittenOnceOneOfItsConversationsIsDeleted(t *testing.T) {
	s := openIn(t, t.TempDir())
	importWords(t, s, "kept", 1)
	doomed := importWords(t, s, "doomed", 1)
	next := must(s.waiting())
	testkit.Check(t, s.Delete(t.Context(), doomed))
	testkit.Check(t, s.write(func(tx *sql.Tx) error { return insertShard(tx, next, [][]byte{{1}}) }))
	if count(s, "shards") > 0 || len(must(s.Search(t.Context(), "kept", 0))) != 1 {
		t.Error("the shard was written, or the other conversation is not found")
	}
}

func TestSmallShardsAreJoinedAndSearchMissesNothingMeanwhile(t *testing.T) {
	dir := t.TempDir()
	s, other := openIn(t, dir), openIn(t, dir)
	s.sharding.full = 5 * itemWeight
	w := hold(t, s)
	ctx, stop := context.WithCancel(t.Context())
	searched := make(chan struct{})
	go func() {
		defer close(searched)
		for found := 0; ctx.Err() == nil; {
			hits := must(other.Search(t.Context(), "needle", 0))
			if len(hits) < found || len(hits) > 0 && hits[0].Turn != len(hits) {
				t.Errorf("after %d turns, a search found %+v", found, hits)
				return
			}
			found = len(hits)
		}
	}()
	for range 22 {
		w.turn("needle")
		testkit.Check(t, s.Index(t.Context()))
	}
	stop()
	<-searched
	if shards := count(s, "shards"); shards != 6 {
		t.Errorf("%d shards, want four full ones and two small", shards)
	}
}

func TestTheReleasedIndexIsErasedByTheFirstDelete(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("../../fixtures/store-v1-work/home")))
	s := openIn(t, dir)
	list := must(s.List())
	kept := must(s.Turn(list[0].ID, 1)).Prompt
	isFound := func() bool {
		return slices.ContainsFunc(must(s.Search(t.Context(), kept, 0)), func(hit Hit) bool { return hit.Conversation == list[0].ID })
	}
	if count(s, "old_index") == 0 || !isFound() {
		t.Fatal("the migration has not set the index aside, or search misses what was in it")
	}
	testkit.Check(t, s.Delete(t.Context(), list[1].ID))
	if count(s, "old_index")+count(s, "sqlite_schema WHERE name LIKE 'search%'") > 0 || !isFound() {
		t.Error("the old index is still there, or search misses what was in it")
	}
	testkit.Check(t, s.Index(t.Context()))
	if count(s, "unindexed") > 0 || !isFound() || s.Check(t.Context()) != nil {
		t.Error("the new index is not whole")
	}
}

func TestADamagedShardIsNamed(t *testing.T) {
	s := openIn(t, t.TempDir())
	importWords(t, s, "word", 1)
	testkit.Check(t, s.Index(t.Context()))
	must(s.db.Exec("UPDATE shard_members SET members = x''"))
	if _, err := s.Search(t.Context(), "word", 0); err == nil || !strings.Contains(err.Error(), "is damaged (the search index cannot be read)") {
		t.Errorf("search got %v", err)
	}
}

// endsWhen is a context that ends once something has come true.
type endsWhen struct {
	context.Context
	isTrue func() bool
	stop   func()
}

func (c endsWhen) Err() error {
	if c.isTrue() {
		c.stop()
	}
	return c.Context.Err()
}

func TestADeleteThatIsCancelledAtItsEndStillEmptiesTheLog(t *testing.T) {
	dir := t.TempDir()
	s, other := openIn(t, dir), openIn(t, dir)
	importWords(t, s, "kept", 3)
	doomed := importWords(t, s, "doomed", 3)
	testkit.Check(t, s.Index(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	testkit.Check(t, s.Delete(endsWhen{ctx, func() bool { return count(other, "conversations") == 1 }, cancel}, doomed))
	if log := must(os.ReadFile(s.Path() + "-wal")); ctx.Err() == nil || strings.Contains(string(log), "doomed") {
		t.Errorf("the log has the text, or the delete was not cancelled (%v)", ctx.Err())
	}
}
