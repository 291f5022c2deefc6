package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
)

func TestSearch(t *testing.T) {
	s := openIn(t, t.TempDir())
	w := hold(t, s)
	w.turn(`what does "a*b" -rf do? 100% of_it`, answer("Straße, cafe\u0301, ΣΟΦΌΣ, 東京都の天気"))
	w.turn("run it", agent.Event{Kind: agent.ToolStarted, Item: "1", Text: "go test"},
		agent.Event{Kind: agent.ToolEnded, Item: "1", Text: strings.Repeat("語", 60) + "\n\x1b[31mFAIL\x1b[0m:\tTestFog\n" + strings.Repeat("👨‍👩‍👧", 30)})
	running := must(w.Accept(Prompt{Text: "abc bcd NEAR(x) AND"}))
	running.Add(answer("still streaming"))
	testkit.Check(t, running.Save())
	for _, stage := range []string{"before indexing", "after it"} {
		for query, want := range map[string]string{
			`"a*b"`: `1.0 "a*b"`, "-rf": "1.0 -rf", "% of_": "1.0 % of_", `"`: `1.0 "`, "STRASSE": "1.1 Straße", "CAFÉ": "1.1 cafe\u0301", "σοφός": "1.1 ΣΟΦΌΣ",
			"京都": "1.1 京都", "気": "1.1 気", "go te": "2.1 go te", "fail:\ttest": "2.1 FAIL: Test", "near(x) and": "3.0 NEAR(x) AND", "streaming": "3.1 streaming",
			"abcd": "", "a%": "", "ru*": "", "[31m": "", "都京": "",
		} {
			var got string
			for _, hit := range must(s.Search(t.Context(), query, 0)) {
				got += fmt.Sprintf("%d.%d %s", hit.Turn, hit.Position, hit.Match)
			}
			if got != want {
				t.Errorf("%s, %s gave %q, want %q", stage, query, got, want)
			}
		}
		testkit.Check(t, s.Index(t.Context()))
	}
	hit := must(s.Search(t.Context(), "fail", 0))[0]
	if hit.Before != "…"+strings.Repeat("語", 13)+" " || hit.After != ": TestFog "+strings.Repeat("👨‍👩‍👧", 6)+"…" {
		t.Errorf("snippet = %q %q", hit.Before, hit.After)
	}
	testkit.Check(t, running.Finish(Completed, "", false))
	if waiting := must(column[int](s.db, "SELECT item FROM unindexed")); len(waiting) != 2 {
		t.Errorf("%d items wait for the index, want those of the turn that was running", len(waiting))
	}
}

func TestSearchAgreesWithReadingEverything(t *testing.T) {
	s := must(InMemory())
	defer func() { _ = s.Close() }()
	s.sharding = sharding{least: 2 * itemWeight, full: 20 * itemWeight}
	w := hold(t, s)
	text := func(most int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune("aAb \"*-\n\x00日本ßĠ")), 1, most, -1)
	}
	var prompts []string
	rapid.Check(t, func(t *rapid.T) {
		for range 3 {
			prompts = append(prompts, text(30).Draw(t, "prompt"))
			w.turn(prompts[len(prompts)-1])
		}
		if rapid.Bool().Draw(t, "index") {
			must(0, s.Index(t.Context()))
		}
		query, limit := text(4).Filter(func(q string) bool { return strings.TrimSpace(q) != "" }).Draw(t, "query"), rapid.IntRange(0, 3).Draw(t, "limit")
		if whole := []rune(prompts[len(prompts)-1]); len(whole) > 12 && rapid.Bool().Draw(t, "phrase") {
			query += string(whole[2:])
			prompts = append(prompts, "before "+query)
			w.turn("before " + query)
			must(0, s.Index(t.Context()))
		}
		plain := strings.NewReplacer("A", "a", "ß", "ss", "Ġ", "ġ")
		var got, want []int
		for i, prompt := range slices.Backward(prompts) {
			if strings.Contains(plain.Replace(prompt), plain.Replace(query)) && (limit == 0 || len(want) < limit) {
				want = append(want, i+1)
			}
		}
		for _, hit := range must(s.Search(t.Context(), query, limit)) {
			got = append(got, hit.Turn)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("found the turns %v, want %v", got, want)
		}
	})
}

func FuzzMatch(f *testing.F) {
	f.Add("Straße e\u0301\u0323 👨‍👩‍👧", "SS")
	f.Fuzz(func(t *testing.T, text, query string) {
		fold := folder{}
		if query = fold.fold(query); query == "" || !utf8.ValidString(query) || !utf8.ValidString(text) {
			return
		}
		from, to, found := fold.find(text, query)
		if !found {
			return
		}
		if before, match, after := snippet(text, from, to); !utf8.ValidString(before) || !utf8.ValidString(after) || match == "" {
			t.Errorf("snippet = %q %q %q", before, match, after)
		}
	})
}

// BenchmarkTimeToDisk is from an event to when another connection can read it.
func BenchmarkTimeToDisk(b *testing.B) {
	s := openIn(b, b.TempDir())
	w := hold(b, s)
	r := must(w.Accept(Prompt{Text: "one"}))
	for size := 1; b.Loop(); size++ {
		r.Add(answer("x"))
		testkit.Eventually(b, "the text", func() bool { return len(must(s.Turn(w.id, 1)).Answer()) == size })
	}
	testkit.Check(b, r.Finish(Completed, "", false))
}

func snippets(t *testing.T, s *Store, query Query) (got string) {
	for _, hit := range must(s.Find(t.Context(), query)) {
		got += fmt.Sprintf("%d.%d %s[%s]%s;", hit.Turn, hit.Position, hit.Before, hit.Match, hit.After)
	}
	return got
}

func TestAnAnswerIsFoundAsShownAndAsWritten(t *testing.T) {
	s := openIn(t, t.TempDir())
	w := hold(t, s)
	const written = "It comes from the **magnitude** of [the `x`](https://a.example) here."
	w.turn("why 5*6", answer(written))
	check := func(stage string) {
		for query, want := range map[Query]string{
			{Text: "from the magnitude"}:              "1.1 It comes [from the magnitude] of the x here.;",
			{Text: "the **magnitude**"}:               "1.1 It comes from [the magnitude] of the x here.;",
			{Text: "of the x here"}:                   "1.1 It comes from the magnitude [of the x here].;",
			{Text: "magnitude why"}:                   "",
			{Text: "magnitude why", Words: true}:      "1.0 [why] 5*6;",
			{Text: "magnitude it WHY", Words: true}:   "1.1 It comes from the [magnitude] of the x here.;",
			{Text: "magnitude never", Words: true}:    "",
			{Text: "magnitude", Agent: "another one"}: "",
		} {
			if got := snippets(t, s, query); got != want {
				t.Errorf("%s, %+v gives %q, want %q", stage, query, got, want)
			}
		}
	}
	check("before indexing")
	testkit.Check(t, s.Index(t.Context()))
	check("after it")

	// The migration from format 1 leaves the items in no shard, and not waiting for one.
	testkit.Check(t, s.dropShards(t.Context(), must(column[int64](s.db, "SELECT id FROM shards"))))
	must(s.db.Exec("DELETE FROM unindexed; UPDATE stale_index SET last_item = (SELECT max(id) FROM items)"))
	check("with the released index")
	testkit.Check(t, s.Index(t.Context()))
	check("once that is indexed again")
	if left := count(s, "unindexed") + count(s, "stale_index WHERE last_item > 0"); left > 0 {
		t.Error("some items are still read by every search")
	}
}
