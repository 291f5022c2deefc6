//go:build bench && linux

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/exchange"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
)

func importTurns(b *testing.B, s *store.Store, turns int, answer func(n int) string) string {
	in := store.Import{Origin: store.NewID(), Record: []byte(`{"id":"seeded"}` + "\n"), Conversation: store.Conversation{Name: "Seeded", Updated: time.Now()}}
	for n := 1; n <= turns; n++ {
		in.Turns = append(in.Turns, store.Turn{
			Prompt: fmt.Sprint("Prompt ", n), Status: store.Completed, Delivery: store.Received, Items: []store.Item{{Kind: store.Answer, Text: answer(n)}},
		})
	}
	id, _, err := s.Import(b.Context(), in)
	testkit.Check(b, err)
	return id
}

func seed(b *testing.B, s *store.Store, turns int) string {
	return importTurns(b, s, turns, func(int) string { return strings.Repeat("Some **words** of an answer, with `code` in them.\n", 30) })
}

func clientOf(b *testing.B, config client.Config) *client.Client {
	c, err := client.Open(config)
	testkit.Check(b, err)
	b.Cleanup(func() { testkit.Check(b, c.Close()) })
	return c
}

// signal returns what wakes a reader of the channel, and never waits.
func signal(c chan<- struct{}) func() {
	return func() {
		select {
		case c <- struct{}{}:
		default:
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	folder := b.TempDir()
	s, cl := storeOf(b, folder), clientOf(b, client.Config{Folder: folder})
	open := func(id string) func() float64 {
		return func() float64 {
			changed := make(chan struct{}, 1)
			began := time.Now()
			c := conversation.Open(conversation.Config{Client: cl, OnChange: signal(changed)}, client.Conversation{ID: id}, nil)
			defer c.Close()
			for h := c.History(); ; h = c.History() {
				if h.Resize(cols, rows); len(h.Frame().Rows) == rows {
					return time.Since(began).Seconds()
				}
				<-changed
			}
		}
	}
	times := medians(21, open(seed(b, s, 10_000)), open(seed(b, s, 10)))
	report("first screen of 10,000 turns", spell(times[0]), "of 10, "+spell(times[1]), times[0]/times[1], atMost(2))
}

// passages returns real prose and code: the Go library's own source, less its tables.
func passages(b *testing.B) (text []byte) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	testkit.Check(b, err)
	generated := regexp.MustCompile(`(?m)^// Code generated`)
	for _, pattern := range []string{"*/*.go", "*/*/*.go"} {
		names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", pattern))
		for _, name := range names {
			if data, _ := os.ReadFile(name); !strings.HasSuffix(name, "_test.go") && !generated.Match(data) {
				text = append(text, data...)
			}
		}
	}
	return text
}

// corpus returns a store of conversations of 800 kB each, and the folder of their Markdown exports.
func corpus(b *testing.B, conversations int) (s *store.Store, exports string) {
	folder, exports := b.TempDir(), b.TempDir()
	s = storeOf(b, folder)
	text, random := passages(b), rand.New(rand.NewPCG(1, 2))
	for c := range conversations {
		id := importTurns(b, s, 100, func(n int) string {
			passage := text[random.IntN(len(text)-8000):][:8000]
			return fmt.Sprintf("See ticket_%d_%d.\n\n````go\n%s\n````", c, n, strings.ToValidUTF8(string(passage), ""))
		})
		var export bytes.Buffer
		testkit.Check(b, exchange.ExportMarkdown(s, id, &export))
		testkit.Check(b, os.WriteFile(filepath.Join(exports, id+".md"), export.Bytes(), 0o600))
	}
	testkit.Check(b, s.Index(b.Context()))
	return s, exports
}

func BenchmarkSearch(b *testing.B) {
	s, exports := corpus(b, 1000)
	for _, c := range [][2]string{
		{"a common word", "Error"}, {"a rare word", "Karatsuba"}, {"a name in one turn", "ticket_314_15."}, {"a phrase", "must not be modified"}, {"common words that are never together", "return the error string"},
	} {
		times := medians(3, func() float64 {
			return timed(func() {
				_, err := s.Search(b.Context(), c[1], store.FirstPage)
				testkit.Check(b, err)
			})
		}, func() float64 {
			grep := exec.Command("grep", "-rciF", c[1], exports)
			grep.Env = []string{"LANG=C.UTF-8"}
			return timed(func() { _, _ = grep.Output() })
		})
		report("search for "+c[0], spell(times[0]), "grep, "+spell(times[1]), times[1]/times[0], atLeast(20))
	}
	tenth, _ := corpus(b, 100)
	times := medians(5, deleting(b, s, 1000), deleting(b, tenth, 1000), deleting(b, tenth, 100))
	report("deleting a conversation of 8 MB from those 800 MB", spell(times[0]), "from 80 MB, "+spell(times[1]), times[0]/times[1], atMost(2))
	report("the same, from 80 MB", spell(times[1]), "a tenth of it, "+spell(times[2]), times[1]/times[2], atMost(10))
}

// deleting times the deletion of a conversation that shares the index with its neighbours.
func deleting(b *testing.B, s *store.Store, turns int) func() float64 {
	text, random := passages(b), rand.New(rand.NewPCG(3, 4))
	passage := func(int) string { return strings.ToValidUTF8(string(text[random.IntN(len(text)-8000):][:8000]), "") }
	return func() float64 {
		importTurns(b, s, 100, passage)
		id := importTurns(b, s, turns, passage)
		importTurns(b, s, 100, passage)
		testkit.Check(b, s.Index(b.Context()))
		return timed(func() { testkit.Check(b, s.Delete(b.Context(), id)) })
	}
}
