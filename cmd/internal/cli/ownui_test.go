//go:build unix

package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/ptyhost/vt"
)

// attends runs a subcommand on a whole terminal.
func (u user) attends(args ...string) *child {
	c := &child{t: u.t, home: u.home, history: history.New(100, 40, history.DefaultLimit)}
	var err error
	c.host, err = ptyhost.Start(ptyhost.Config{Command: append([]string{self(u.t)}, args...), Env: u.home.Env(), History: c.history})
	testkit.Check(u.t, err)
	u.t.Cleanup(func() {
		c.host.Disconnect()
		if c.host.Wait(); u.t.Failed() {
			u.t.Log("screen:\n" + c.history.Text())
		}
	})
	return c
}

func (c *child) presses(keys ...vt.Key) {
	for _, key := range keys {
		c.send(string(c.host.Terminal().Key(key, 0)))
	}
}

func (c *child) enters(text string) {
	c.t.Helper()
	c.say(string(c.host.Terminal().Paste(text)), text)
	time.Sleep(300 * time.Millisecond) // Codex takes an Enter that comes with a paste as part of it
	c.presses(vt.Enter)
}

func TestOwnUIHoldsTheConversationAndItsTurnsComeBack(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		original := s.inProject(u, "--trust", "--access", "read")
		if refused := u.attends("open", original); refused.host.Wait().Code != 2 {
			t.Errorf("a draft was opened: %s", refused.history.Text())
		}
		u.does("send", original, "first")
		id := u.does("fork", original) // whose record is only a copy

		c := u.attends("open", id)
		c.await("first")
		u.fails(2, "own UI (process", "send", id, "refused")
		for i, prompt := range []string{"run: touch made", "third"} {
			c.enters(prompt)
			testkit.Eventually(t, "the turn to be stored", func() bool { return len(u.export(id).Turns) == i+2 })
		}
		c.host.Disconnect()
		c.host.Wait()
		testkit.Eventually(t, "nothing to be left", func() bool { return len(u.home.Leftovers()) == 0 })
		if turns := u.export(id).Turns; len(turns) != 3 || turns[2].Prompt != "third" || turns[2].Status != "completed" || testkit.Exists(u.home.Dir+"/project/made") {
			t.Errorf("read access let it write, or the turns are %+v", turns)
		}

		for id, want := range map[string][]string{id: {"first", "run: touch made", "third", "last"}, u.does("fork", id, "--turn", "2"): {"first", "run: touch made", "last"}} {
			u.does("send", id, "last")
			if requests := model.Requests(); !slices.Equal(requests[len(requests)-1].Prompts, want) {
				t.Errorf("the model got %q, want %q", requests[len(requests)-1].Prompts, want)
			}
		}
	})
}

func TestShiftEnterMakesANewLineInTheAgentsOwnUI(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		id := s.inProject(u, "--trust")
		u.does("send", id, "first")
		c := u.attends("open", id)
		c.await("first")
		c.say(string(c.host.Terminal().Paste("above")), "above")
		time.Sleep(300 * time.Millisecond) // as in enters
		c.send(string(c.host.Terminal().Key(vt.Enter, vt.Shift)))
		c.enters("below")
		testkit.Eventually(t, "the prompt of two lines", func() bool { return asked(model, "above\nbelow") == 1 })
	})
}

func TestPisOwnUIStillAsks(t *testing.T) {
	onEach(t, realAgents[:2], func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		id := s.inProject(u)
		u.does("send", id, "first")
		c := u.attends("open", id)
		c.await("first")
		c.enters("run: touch denied")
		c.await("command: touch denied")
		c.presses(vt.Enter)
		c.await(`result: "Denied`)
		c.enters("run: touch allowed")
		c.await("command: touch allowed")
		c.presses(vt.Down, vt.Enter)
		testkit.Eventually(t, "the command", func() bool { return testkit.Exists(u.home.Dir + "/project/allowed") })
		if testkit.Exists(u.home.Dir + "/project/denied") {
			t.Error("Enter approved a command")
		}
	})
}

func TestLoginRunsTheAgentsOwn(t *testing.T) {
	onEach(t, realAgents, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		if s.agent == "codex" {
			s.wrap(u, `exec "$real" "$@" --help`) // the real one would open a browser
			c := u.attends("login", "codex")
			c.await("Usage: codex login")
		} else {
			c := u.attends("login", "pi")
			c.await("Press Enter to sign in")
			c.presses(vt.Enter)
			c.await("API key")
			c.host.Disconnect()
			c.host.Wait()
		}
		testkit.Eventually(t, "nothing to be left", func() bool { return len(u.home.Leftovers()) == 0 })
		if c := u.attends("login", "demo"); c.host.Wait().Code != 2 || !strings.Contains(c.history.Text(), "needs no sign-in") {
			t.Errorf("the demo's login says %q", c.history.Text())
		}
	})
}
