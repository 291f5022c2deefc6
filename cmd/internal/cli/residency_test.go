//go:build unix

package cli

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"turnview/fixtures/testkit"
	"turnview/session/settings"
)

const (
	reload = `{"type":"reload"}` + "\n"
	rest   = `{"type":"rest"}` + "\n"
)

// countStarts returns a function that tells how often the agent has been run.
func (s subject) countStarts(u user) func() int {
	s.wrap(u, `case $1 in --version | auth) ;; *) echo >>"$HOME/starts" ;; esac; exec "$real" "$@"`)
	return func() int { return len(u.home.Read("starts")) }
}

func TestBothRuntimeModesMakeTheSameRequests(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		bodies := map[string][]string{}
		for mode, want := range map[string]struct {
			starts int
			state  string
		}{settings.Resident: {2, "idle durable"}, settings.PerTurn: {6, "dormant durable"}} {
			home, model := piHome(t, version, byPrompt)
			u, starts := user{t, home}, subject{"pi", version}.countStarts(user{t, home})
			u.setRuntime(mode)
			id := u.does("new", "--agent", "pi", "--effort", "high")
			c := u.connects(id)
			c.say(prompt("one"), "[ready 2]")
			c.say(prompt("tool"), "[ready 3]")
			c.say(prompt("hang"), "partial text")
			c.say(cancel, "[ready 4]")
			u.wantState(want.state)
			c.send(prompt("fail"))
			c.wantFailure(4, "on fire")
			c = u.connects(id)
			c.say(prompt("five"), "[ready 6]")
			c.say(prompt("six"), "[ready 7]")
			if starts() != want.starts {
				t.Errorf("%s: Pi was started %d times, want %d", mode, starts(), want.starts)
			}
			for _, request := range model.Requests() {
				bodies[mode] = append(bodies[mode], strings.NewReplacer(home.Dir, "HOME", id, "ID").Replace(request.Body))
			}
		}
		if diff := cmp.Diff(bodies[settings.Resident], bodies[settings.PerTurn]); diff != "" || len(bodies[settings.Resident]) != 7 {
			t.Errorf("%d requests\n%s", len(bodies[settings.Resident]), diff)
		}
	})
}

func TestIdleRuntimeStopsButNotUnderItsProcess(t *testing.T) {
	for name, how := range map[string]struct{ limits, command string }{"after a while": {`{"Idle":50000000}`, ""}, "when asked": {"", rest}} {
		t.Run(name, func(t *testing.T) {
			onEach(t, newest, func(t *testing.T, s subject) {
				const serve = "run: setsid sleep 303 >/dev/null 2>&1 & sleep 0.2"
				u, model := s.install(t, byOrder)
				home, starts := u.home, s.countStarts(u)
				home.Setenv(limitsVariable, how.limits)
				c := u.connects(s.inProject(u, "--access", "full"))
				c.say(prompt(serve), "[ready 2]")
				c.send(how.command)
				job := home.Process("sleep 303")
				for range 5 {
					u.wantState("idle durable")
				}
				testkit.Check(t, syscall.Kill(job, syscall.SIGKILL))
				testkit.Eventually(t, "the runtime to stop", func() bool { return u.state() == "dormant durable" })
				c.say(prompt("two"), "[ready 3]")
				if wantPrompts(t, model, serve, "two"); starts() != 2 {
					t.Errorf("it was started %d times", starts())
				}
			})
		})
	}
}

func TestRuntimeIsRebuiltWhenWhatItLoadedChanges(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	u, starts := user{t, home}, realAgents[0].countStarts(user{t, home})
	id := u.does("new", "--agent", "pi", "--access", "read")
	c, s := u.connects(id), u.store()
	for turn, step := range []struct {
		change func()
		starts int
		shows  string
	}{
		{func() {}, 1, `"name":"grep"`},
		{func() {}, 1, ""},
		{func() { c.send(reload) }, 2, ""},
		{func() { home.Write("pi/AGENTS.md", "NEW RULES") }, 3, "NEW RULES"},
		{func() { home.Write("pi/skills/s/SKILL.md", "---\nname: s\ndescription: NEW SKILL\n---\n") }, 4, "NEW SKILL"},
		{func() {
			home.Write("pi/extensions/e.ts", `export default (pi) => pi.on("before_agent_start", (e) => ({systemPrompt: e.systemPrompt + "NEW EXTENSION"}))`)
		}, 5, "NEW EXTENSION"},
		{func() {
			stored, err := s.Get(id)
			stored.Access = "sample"
			testkit.Check(t, err)
			testkit.Check(t, s.Choose(id, stored.Choices))
		}, 6, `"name":"read_sample"`},
	} {
		step.change()
		c.say(prompt("go"), fmt.Sprintf("[ready %d]", turn+2))
		if request := model.Requests()[turn]; starts() != step.starts || !strings.Contains(request.Body, step.shows) || len(request.Prompts) != turn+1 {
			t.Fatalf("turn %d: %d starts, and the request %s", turn+1, starts(), request.Body)
		}
	}
}
