//go:build unix

package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
)

// A Pi that is killed while it starts can leave the person's settings locked.
func TestCancelLetsPiFinishStarting(t *testing.T) {
	t.Parallel()
	for _, nextPrompt := range []string{"during the start", "after the start"} {
		t.Run(nextPrompt, func(t *testing.T) {
			t.Parallel()
			home, model := piHome(t, testkit.NewPi, byPrompt)
			home.Write("bin/pi", fmt.Sprintf(heldPi, testkit.PiProgram(t, testkit.NewPi)))
			c := startPi(t, home)
			c.send(prompt("never sent"))
			testkit.Eventually(t, "Pi to be run", func() bool { return syscall.Access(home.Dir+"/starts", 0) == nil })
			c.say(cancel, "Cancelled before the prompt was sent\n[round 1 aborted]\n[ready 2]")
			home.Write("go", "")
			if nextPrompt == "after the start" {
				testkit.Eventually(t, "Pi to be up", func() bool {
					output, _ := os.ReadFile(home.Dir + "/output")
					return strings.Contains(string(output), "turnview-ready")
				})
				time.Sleep(thinkingTime) // for that line to be read while no turn runs
			}
			c.say(prompt("next"), "[round 2 completed]")
			wantPrompts(t, model, "next")
			if starts, _ := os.ReadFile(home.Dir + "/starts"); len(starts) != 1 {
				t.Errorf("Pi was started %d times", len(starts))
			}
		})
	}
}

// heldPi counts its starts, waits for the file "go", and keeps a copy of what Pi writes.
const heldPi = `#!/bin/sh
echo >>"$HOME/starts"
until [ -e "$HOME/go" ]; do sleep 0.02; done
%q "$@" | tee "$HOME/output"
`

// compactingPi has had two turns that are long enough to compact. Summaries go to summarise.
func compactingPi(t *testing.T, version string, summarise func(*testkit.Reply)) (*child, *testkit.Model) {
	home, model := piHome(t, version, func(request testkit.Request, reply *testkit.Reply) {
		switch {
		case len(request.Tools) == 0:
			summarise(reply)
		case request.Prompt() == "overflow":
			reply.Fail(400, `{"error":{"message":"Your input exceeds the context window of this model","code":"context_length_exceeded"}}`)
		case request.Prompt() == "fill the context":
			reply.Text(strings.Repeat("word ", 80_000) + "full")
			reply.Hang()
		default:
			reply.Answer(strings.Repeat("word ", 20_000))
		}
	})
	models, err := os.ReadFile(home.Dir + "/pi/models.json")
	testkit.Check(t, err)
	home.Write("pi/models.json", strings.Replace(string(models), "100000000", "100000", 1))
	home.Write("pi/settings.json", `{"retry":{"enabled":false},"enableInstallTelemetry":false}`) // a summary then leaves the last prompt
	c := startPi(t, home)
	c.say(prompt("one"), "[ready 2]")
	c.say(prompt("two"), "[ready 3]")
	return c, model
}

func TestCancelWhilePiCompactsBeforeThePrompt(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		c, model := compactingPi(t, version, (*testkit.Reply).Hang)
		c.say(prompt("fill the context"), "full")
		c.say(cancel, "[ready 4]")
		c.say(prompt("unsent"), "Pi is compacting")
		c.say(cancel, "Cancelled before the prompt was sent\n[round 4 aborted]")
		if slices.ContainsFunc(model.Requests(), func(r testkit.Request) bool { return slices.Contains(r.Prompts, "unsent") }) {
			t.Error("the cancelled prompt was sent")
		}
	})
}

func TestCancelWhilePiRecoversFromOverflow(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		c, _ := compactingPi(t, version, (*testkit.Reply).Hang)
		c.say(prompt("overflow"), "Pi is compacting")
		c.say(cancel, "[round 3 aborted]\n[ready 4]")
		c.wantText("That attempt failed", "exceeds the context window")
	})
}

func TestOverflowThatPiCannotMendIsAFailure(t *testing.T) {
	for name, summarise := range map[string]func(*testkit.Reply){
		"compacting fails":  func(reply *testkit.Reply) { reply.Fail(401, "no summary") },
		"it is still large": func(reply *testkit.Reply) { reply.Answer("summary") },
	} {
		t.Run(name, func(t *testing.T) {
			onBothPis(t, func(t *testing.T, version string) {
				c, _ := compactingPi(t, version, summarise)
				c.send(prompt("overflow"))
				c.wantFailure(3, "exceeds the context window")
			})
		})
	}
}
