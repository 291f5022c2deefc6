//go:build unix

package cli

import (
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

func TestAnAgentThatIgnoresCancelAndSignals(t *testing.T) {
	onEach(t, newest, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		s.wrap(u, `trap '' TERM INT; grep --line-buffered -v -e '"abort"' -e turn/interrupt | "$real" "$@"`)
		c := u.watches(s.inProject(u))
		c.send(prompt("hang"))
		c.await("partial text")
		c.send(cancel)
		c.ends(control.Cancelled)
		c.completes("next")
		wantPrompts(t, model, "hang", "next")
		c.wantText("partial text", "Cancelled", "echo of next")
	})
}

func TestAgentsThatMisbehave(t *testing.T) {
	onEach(t, newest, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		id := s.inProject(u)
		for shell, cause := range map[string]string{
			`sleep 300 & yes flood | head -c 60000000 >&2; printf '\033[31mlast words' >&2; exit 3`: "flood\n  last words",
			"head -c 67108865 /dev/zero; sleep 300":                                                 "sent an event of more than 64 MiB",
		} {
			s.wrap(u, shell)
			u.fails(1, cause, "send", id, "one")
		}
		s.wrap(u, `printf 'stray \377'; exec "$real" "$@"`)
		if s.agent == "pi" { // whose extensions can run programs that write there
			u.does("send", id, "one")
		} else {
			u.fails(1, `cannot read the line "stray \xff`, "send", id, "one")
		}
		s.wrap(u, `yes flood >&2 & exec "$real" "$@"`)
		if wantIn(t, u.does("send", id, "two"), "echo of two"); len(u.home.Leftovers()) > 0 {
			t.Errorf("left: %q", u.home.Leftovers())
		}
	})
}

func TestAnEventOf16MiB(t *testing.T) {
	onEach(t, newest, func(t *testing.T, s subject) {
		huge := strings.Repeat("sixteen bytes.. ", 1<<20)
		u, _ := s.install(t, func(_ testkit.Request, reply *testkit.Reply) { reply.Answer(huge) })
		if got := u.does("send", s.inProject(u), "one"); got != huge {
			t.Errorf("the answer has %d bytes", len(got))
		}
	})
}

func TestARetryShowsOneAnswer(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		var tries atomic.Int32
		u, _ := s.install(t, func(_ testkit.Request, reply *testkit.Reply) {
			if reply.Text(strings.Repeat("words ", 850)); tries.Add(1) > 1 {
				reply.Answer("the end")
			}
		})
		u.home.Write("pi/settings.json", `{"retry":{"enabled":true,"baseDelayMs":10}}`)
		u.home.Write("codex/config.toml", strings.Replace(u.home.Read("codex/config.toml"), "stream_max_retries = 0", "stream_max_retries = 1", 1))
		id := s.inProject(u)
		c := u.watches(id)
		c.completes("one")
		c.wantText("words", "That attempt failed", "will not see the unfinished answer again", "words", "the end")
		if answer := u.export(id).Turns[0].Answer; answer != strings.Repeat("words ", 850)+"the end" {
			t.Errorf("the answer has %d bytes", len(answer))
		}
	})
}

func TestNoCommandOutlivesItsConversation(t *testing.T) {
	for _, how := range []string{"end", "hang up", "kill"} {
		t.Run(how, func(t *testing.T) {
			onEach(t, newest, func(t *testing.T, s subject) {
				u, _ := s.install(t, byOrder)
				c := u.watches(s.inProject(u, "--access", "full"))
				c.completes("run: setsid sleep 307 >/dev/null 2>&1 & sleep 0.2")
				c.send(prompt("run: sleep 308"))
				u.home.Process("sleep 308")
				c.send(cancel)
				c.ends(control.Cancelled)
				u.home.Process("sleep 307") // an earlier turn's is not the cancelled turn's to end
				c.send(prompt("run: sleep 309"))
				u.home.Process("sleep 309")
				switch how {
				case "end":
					c.send(quit)
				case "hang up":
					c.host.Disconnect()
				case "kill":
					testkit.Check(t, syscall.Kill(u.home.Process("cli.test agent"), syscall.SIGKILL))
				}
				testkit.Eventually(t, "nothing to be left", func() bool { return len(u.home.Leftovers()) == 0 })
			})
		})
	}
}
