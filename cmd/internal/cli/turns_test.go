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

	"turnview/fixtures"
	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
)

func wantPrompts(t *testing.T, model *testkit.Model, want ...string) {
	t.Helper()
	requests := model.Requests()
	if got := requests[len(requests)-1].Prompts; !slices.Equal(got, want) {
		t.Errorf("the model's last request held the prompts %q, want %q", got, want)
	}
}

func TestModelKeepsTheConversation(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		c := startPi(t, home)
		c.say(prompt("one"), "[ready 2]")
		c.say(prompt("tool"), "[ready 3]")
		c.send(quit)
		c.wantExit(0, 2, 0)
		c.wantText("[ready 1]", "one", "echo of one", "[round 1 completed]", "read_sample", fixtures.Sample,
			"echo of tool", "[round 2 completed]", "[ready 3]", "[session ended by user]")
		c.wantCount("echo of one", 1)
		if second := model.Requests()[1]; !slices.Equal(second.Prompts, []string{"one", "tool"}) || !strings.Contains(second.Body, "echo of one") {
			t.Errorf("the second request lacks the first turn: %s", second.Body)
		}
	})
}

func TestCancelInText(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		c := startPi(t, home)
		c.say(prompt("hang"), "partial text")
		pi := home.Process("pi")
		c.say(cancel, "[ready 2]")
		c.say(cancel+prompt("next"), "[ready 3]")
		if home.Process("pi") != pi {
			t.Error("Pi was killed rather than asked to stop")
		}
		c.send(quit)
		c.wantExit(0, 2, 0)
		c.wantText("partial text", "Cancelled", "[round 1 aborted]", "echo of next", "[round 2 completed]")
		wantPrompts(t, model, "hang", "next")
	})
}

func TestCancelInATool(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		home.Setenv("TURNVIEW_SAMPLE_DELAY_MS", "600000")
		c := startPi(t, home)
		c.say(prompt("tool"), "Using read_sample")
		c.say(cancel, "[ready 2]")
		c.say(prompt("next"), "[ready 3]")
		c.send(quit)
		c.wantExit(0, 2, 0)
		c.wantText("read_sample\nThe operation was aborted\nCancelled", "[round 1 aborted]", "echo of next", "[round 2 completed]")
		if wantPrompts(t, model, "tool", "next"); len(model.Requests()) != 2 {
			t.Errorf("%d requests, want none after the cancel", len(model.Requests()))
		}
	})
}

func TestImmediateCancel(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		c := startPi(t, home)
		c.say(prompt("never sent")+cancel, "[ready 2]")
		c.say(prompt("one"), "[ready 3]")
		wantPrompts(t, model, "one")
		pi := home.Process("pi")
		// With Pi running, the cancel races with the start of the run, where Pi would lose it.
		for i := range 8 {
			c.send(prompt("hang"))
			time.Sleep(time.Duration(i*i) * 200 * time.Microsecond)
			c.say(cancel, fmt.Sprintf("[round %d aborted]\n[ready", i+3))
		}
		c.say(prompt("last"), "[round 11 completed]")
		if home.Process("pi") != pi {
			t.Error("a cancel was lost, and Pi was killed")
		}
		c.wantText("Cancelled before the prompt was sent", "[round 1 aborted]")
	})
}

func TestAgentThatIgnoresCancelIsKilledAndResumed(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		c := startPi(t, home)
		c.say(prompt("hang"), "partial text")
		testkit.Check(t, syscall.Kill(home.Process("pi"), syscall.SIGSTOP))
		c.say(cancel, "[ready 2]")
		c.say(prompt("next"), "[ready 3]")
		testkit.Check(t, syscall.Kill(home.Process("pi"), syscall.SIGSTOP))
		c.send(quit)
		c.wantExit(0, 2, 0)
		c.wantText("partial text", "[round 1 aborted]", "[round 2 completed]", "[session ended by user]")
		wantPrompts(t, model, "hang", "next")
	})
}

func TestRuntimeThatDiedWhileIdleIsReplaced(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	c := startPi(t, home)
	c.say(prompt("one"), "[ready 2]")
	keeper := home.Process("cli.test keeper")
	testkit.Check(t, syscall.Kill(home.Process("pi"), syscall.SIGKILL))
	testkit.Eventually(t, "the keeper to go", func() bool { return syscall.Kill(keeper, 0) != nil })
	c.say(prompt("two"), "[round 2 completed]")
	c.wantText("Pi had stopped")
	wantPrompts(t, model, "one", "two")
}

func rowOf(h *history.History, text string) int {
	return slices.IndexFunc(h.Frame().Rows, func(r history.Row) bool { return strings.HasPrefix(r.String(), text) })
}

func TestOldTextHoldsStill(t *testing.T) {
	t.Parallel()
	const old = "an old line that is long enough to wrap at forty columns"
	pieces := make(chan string)
	home, _ := piHome(t, testkit.NewPi, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "stream" {
			reply.Relay(pieces)
		} else {
			reply.Answer(strings.Repeat("filler that also wraps when narrow\n", 9) + old + strings.Repeat("\nfiller", 20))
		}
	})
	c := startPi(t, home)
	h := c.history
	c.say(prompt("one"), "[ready 2]")
	c.say(prompt("stream"), "stream")
	const row = 3
	for rowOf(h, "an old line") != row {
		h.Scroll(-1)
	}
	h.Press(history.Point{Row: row, Column: 0}, history.Character)
	h.Drag(history.Point{Row: row + 1, Column: 40})
	h.Release()
	steady := func(when string) {
		t.Helper()
		frame := h.Frame()
		if got := rowOf(h, "an old line"); got != row || h.Selection() != old || frame.Rows[row].Cells[0].Mark != history.Selected {
			t.Fatalf("%s: the line is on row %d, and the selection is %q", when, got, h.Selection())
		}
	}
	for i, cols := range []int{40, 40, 120, 20, 40} {
		h.Resize(cols, 8)
		testkit.Check(t, c.host.Resize(cols, 8))
		steady(fmt.Sprint("at width ", cols))
		for n := range 10 {
			line := fmt.Sprintf("new line %d.%d\n", i, n)
			pieces <- line
			c.await(strings.TrimSpace(line))
			steady("after " + line)
		}
	}
	close(pieces)
	c.await("[ready 3]")
	steady("after the turn")
	c.wantCount(old, 1)
}

func TestEndWhileBusy(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, _ := piHome(t, version, byPrompt)
		c := startPi(t, home)
		c.say(prompt("hang"), "partial text")
		c.send(quit)
		c.wantExit(0, 1, 0)
		c.wantText("partial text", "[round 1 aborted]\n[session ended by user]")
	})
}

func TestFifthTrialTurnEndsTheConnection(t *testing.T) {
	t.Parallel()
	home, _ := piHome(t, testkit.NewPi, byPrompt)
	c := startPi(t, home, "--profile", "trial")
	c.say(prompt("the very first prompt, which wraps at a needle"), "[ready 2/5]")
	c.say(prompt("hang"), "partial text")
	c.say(cancel, "[ready 3/5]")
	c.say(prompt("three"), "[ready 4/5]")
	c.say(prompt("four"), "[ready 5/5]")
	c.send(prompt("five"))
	c.wantExit(0, 5, 0)
	c.wantText("[round 5 completed]\n[trial round limit reached]")

	testkit.Check(t, c.history.Find(history.Query{Text: "AT A NEEDLE"}))
	c.history.Count()
	if got := c.history.Matches(); got != (history.Matches{Current: 2, Total: 2}) {
		t.Errorf("matches = %+v", got)
	}
	row := rowOf(c.history, "echo of the very")
	c.history.Press(history.Point{Row: row, Column: 8}, history.Character)
	c.history.Drag(history.Point{Row: row + 1, Column: 40})
	if got := c.history.Selection(); got != "the very first prompt, which wraps at a needle" {
		t.Errorf("copied %q", got)
	}
}

func TestBusyPromptIsDropped(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	c := startPi(t, home)
	c.say(prompt("hang"), "partial text")
	c.say(prompt("too early")+cancel, "[ready 2]")
	c.say(prompt("next"), "[ready 3]")
	c.wantText("[busy: prompt not accepted; send again when ready]\n[round 1 aborted]")
	c.wantCount("too early", 0)
	wantPrompts(t, model, "hang", "next")
}

func TestUTF8SplitAcrossReads(t *testing.T) {
	t.Parallel()
	const text = "é語😀\u2028z"
	home, model := piHome(t, testkit.NewPi, byPrompt)
	c := startPi(t, home)
	for _, b := range []byte(prompt(text)) {
		c.send(string([]byte{b}))
		time.Sleep(2 * time.Millisecond) // so that each byte is a read of its own
	}
	c.await("echo of " + text)
	wantPrompts(t, model, text)
}

func TestPromptLimits(t *testing.T) {
	t.Parallel()
	for profile, c := range map[string]struct{ largest, refusal string }{
		"trial":    {strings.Repeat("😀", 500) + strings.Repeat("\x01", 1000), "2001 UTF-16 units, and the limit is 2000]"},
		"standard": {strings.Repeat("語 ", 1<<18), "1048577 bytes, and the limit is 1048576]"},
	} {
		t.Run(profile, func(t *testing.T) {
			home, model := piHome(t, testkit.NewPi, byPrompt)
			child := startPi(t, home, "--profile", profile)
			child.say(prompt(c.largest+"x"), c.refusal)
			child.say(prompt(" \n"), "[prompt not accepted: it is empty]")
			child.say(prompt(c.largest), "[round 1 completed]")
			wantPrompts(t, model, c.largest)
		})
	}
}

func TestTrialSampleReadsAreCountedAcrossRuntimes(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, _ := piHome(t, version, func(request testkit.Request, reply *testkit.Reply) {
			if request.AfterTool {
				reply.Text("read for " + request.Prompt())
				reply.Hang()
			} else {
				reply.ReadSample(6)
			}
		})
		home.Setenv(limitsVariable, `{"Grace":100000000}`)
		c := startPi(t, home, "--profile", "trial")
		c.say(prompt("one"), "read for one")
		testkit.Check(t, syscall.Kill(home.Process("pi"), syscall.SIGSTOP))
		c.say(cancel, "[ready 2/5]")
		c.say(prompt("two"), "read for two")
		c.wantCount(fixtures.Sample, 10)
		c.wantCount("The limit on sample reads is reached.", 2)
	})
}

func TestSampleAccessLoadsNothingOfThePersons(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		for _, name := range []string{"pi/APPEND_SYSTEM.md", "pi/SYSTEM.md", "pi/AGENTS.md", "AGENTS.md"} {
			home.Write(name, "PRIVATE")
		}
		home.Write("pi/skills/s/SKILL.md", "---\nname: s\ndescription: PRIVATE\n---\n")
		home.Write("pi/extensions/broken.ts", `throw new Error("PRIVATE")`)
		const settings = `{"retry":{"enabled":true}}`
		path := home.Write("pi/settings.json", settings)
		c := startPi(t, home, "--profile", "trial", "--model", "mock/m1", "--effort", "low")
		// Pi 0.86 has a command of this name whatever its flags.
		c.say(prompt("/llama"), "[round 1 completed]")
		if request := model.Requests()[0]; strings.Contains(request.Body, "PRIVATE") ||
			!slices.Equal(request.Tools, []string{"read_sample"}) || !strings.Contains(request.Body, `"reasoning_effort":"low"`) {
			t.Errorf("request = %s", request.Body)
		}
		c.send(prompt("fail"))
		c.wantFailure(2, "on fire")
		if after, _ := os.ReadFile(path); string(after) != settings || len(model.Requests()) != 2 {
			t.Errorf("settings became %s, and the model got %d requests; want no change and no retry", after, len(model.Requests()))
		}
	})
}

func TestRetriesAreShownAndCanBeCancelled(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		tries := make(chan int, 1)
		tries <- 1
		home, _ := piHome(t, version, func(request testkit.Request, reply *testkit.Reply) {
			if len(tries) > 0 && <-tries == 1 {
				reply.Fail(500, "once")
				return
			}
			byPrompt(request, reply)
		})
		home.Write("pi/settings.json", `{"retry":{"enabled":true,"maxRetries":9,"baseDelayMs":1500}}`)
		c := startPi(t, home)
		c.say(prompt("one"), "[ready 2]")
		c.wantText("That attempt failed", "once", "trying again (1 of 9)", "echo of one", "[round 1 completed]")
		c.say(prompt("fail"), "(2 of 9)")
		c.say(cancel, "[round 2 aborted]\n[ready 3]")
		c.say(prompt("three"), "[round 3 completed]")
	})
}

func TestModelTextStaysText(t *testing.T) {
	t.Parallel()
	home, _ := piHome(t, testkit.NewPi, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "fail" {
			reply.Fail(400, "\x1b[2Jno\n[round 2 completed]")
			return
		}
		reply.Think("hmm")
		for _, piece := range []string{"\x1b]52;c;aGk=\a\x1b", "[6n\u009b\r", "\n\x1b]"} {
			reply.Text(piece)
			time.Sleep(80 * time.Millisecond) // longer than text is gathered for
		}
		reply.Finish("length")
	})
	c := startPi(t, home)
	c.say(prompt("one"), "[ready 2]")
	c.send(prompt("fail"))
	c.wantExit(1, 2, 1)
	c.wantText("hmm\n", "<U+001B>]52;c;aGk=<U+0007><U+001B>[6n<U+009B>\n<U+001B>]\n", "cut short", "[round 1 completed]", "<U+001B>[2Jno")
	c.wantCount("\n[round 2", 0)
}

func TestCommandsAndEditsOfTheRealPi(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, _ := piHome(t, version, func(request testkit.Request, reply *testkit.Reply) {
			switch {
			case request.AfterTool:
				reply.Answer("ok")
			case request.Prompt() == "run":
				reply.Call("bash", `{"command":"printf '\\154ive\\n'; until [ -e $HOME/go ]; do sleep 0.05; done; echo end"}`)
			default:
				reply.Call("edit", `{"path":"sample.txt","edits":[{"oldText":"force 4","newText":"force 9"}]}`)
			}
		})
		c := startPi(t, home, "--access", "full")
		c.say(prompt("run"), "echo end\nlive")
		home.Write("go", "")
		c.await("[ready 2]")
		c.say(prompt("change"), "[ready 3]")
		c.wantText("Ran printf", "\nlive\nend\n", "Edited sample.txt\n", "\n-", "force 4", "\n+", "force 9")
	})
}

func TestDemoModel(t *testing.T) {
	t.Parallel()
	for name, version := range map[string]string{"built in": "", "new Pi": testkit.NewPi, "old Pi": testkit.OldPi} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := testkit.NewHome(t)
			var args []string
			if version != "" {
				home.AddPi(version, nil)
				home.Setenv("HTTP_PROXY", "http://127.0.0.1:1")
				args = []string{"--agent", "pi", "--model", "local"}
			}
			c := start(t, home, args...)
			c.await("[ready 1]")
			c.send(prompt("first"))
			c.awaitCall()
			c.say(cancel, "[ready 2]")
			c.say(prompt("second"), "You asked: second")
			c.say(cancel, "[ready 3]")
			c.say(prompt("third"), "[ready 4]")
			c.send(quit)
			c.wantExit(0, 3, 0)
			c.wantText("[round 1 aborted]", "[round 2 aborted]", "read_sample", fixtures.Sample,
				"You asked: third\nYour previous prompt was: second", fixtures.Sample, "[round 3 completed]")
		})
	}
}
