//go:build unix

package cli

import (
	"crypto/rand"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"turnview"
	"turnview/fixtures/testkit"
	"turnview/session/control"
)

// liveCheck holds four turns with whatever model the user's agent is signed in to, and records how each went.
func liveCheck(u user, record io.Writer, flags ...string) {
	t, word := u.t, "tv"+strings.ToLower(rand.Text()[:8])
	u.home.Write("project/note.txt", "The code word is "+word+".\n")
	id := u.does(append([]string{"new", "--project", u.home.Dir + "/project", "--access", "read"}, flags...)...)
	_, _ = fmt.Fprintf(record, "# Live check\n\nTurnview %s, %s, `%s`\n\n", turnview.App().Version, time.Now().Format(time.DateOnly), strings.Join(flags, " "))
	defer func() {
		_, _ = fmt.Fprintf(record, "\nPassed: %v\n\n%s\n", !t.Failed(), u.does("export", id))
	}()
	step := func(name string, ok bool) {
		_, _ = fmt.Fprintf(record, "- %s: %s\n", name, map[bool]string{true: "ok", false: "FAILED"}[ok])
		if !ok {
			t.Errorf("%s failed", name)
		}
	}
	c := u.watches(id)
	c.completes("Read note.txt with a tool, and tell me the code word in it.")
	first := u.export(id).Turns[0]
	step("tool use", strings.Contains(first.Answer, word) && strings.Contains(fmt.Sprint(first.Items), "{tool "))
	c.completes("Without using a tool: what was the code word?")
	step("retained context", strings.Contains(u.export(id).Turns[1].Answer, word))
	c.send(prompt("Count from 1 to 5000 in words, one number a line."))
	testkit.Eventually(t, "the answer to begin", func() bool {
		turns := u.export(id).Turns
		return len(turns) == 3 && turns[2].Answer != ""
	})
	c.send(cancel)
	step("cancel", c.next(control.TurnEnded).Outcome == control.Cancelled)
	c.next(control.Ready)
	c.completes("Stop counting. Say the code word once more.")
	step("a further prompt", strings.Contains(u.export(id).Turns[3].Answer, word))
	step("search", len(decoded[[]found](u, "search", "--json", word)) >= 3)
	c.send(quit)
	step("exit", c.host.Wait().Code == 0 && len(u.home.Leftovers()) == 0)
}

// This shows only that the check itself works. TestLive is the one that meets a real provider.
func TestLiveCheckOnALoopbackModel(t *testing.T) {
	onEach(t, newest, func(t *testing.T, s subject) {
		u, _ := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
			switch word := regexp.MustCompile(`word is (tv\w+)`).FindStringSubmatch(request.Body); {
			case word == nil:
				reply.ReadFile("note.txt")
			case strings.HasPrefix(request.Prompt(), "Count"):
				reply.Text("one\n")
				reply.Hang()
			default:
				reply.Answer(word[1])
			}
		})
		var record strings.Builder
		if liveCheck(u, &record, "--agent", s.agent); strings.Count(record.String(), ": ok\n") != 6 {
			t.Errorf("record:\n%s", &record)
		}
	})
}
