//go:build unix

package cli

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"turnview/fixtures/testkit"
)

func TestModelFailureInTurnTwo(t *testing.T) {
	for failing, cause := range map[string]string{"fail": "the model is on fire", "cut": "the model failed"} {
		t.Run(failing, func(t *testing.T) {
			onBothPis(t, func(t *testing.T, version string) {
				home, _ := piHome(t, version, byPrompt)
				c := startPi(t, home)
				c.say(prompt("one"), "[ready 2]")
				c.send(prompt(failing))
				c.wantFailure(2, cause)
				c.wantText("echo of one", "[round 1 completed]")
			})
		})
	}
}

// lateWire is the real Pi behind a pipe that holds back its failure until the abort has been sent.
const lateWire = `#!/bin/sh
tee "$HOME/commands" | %q "$@" | while IFS= read -r line; do
	case $line in *'"stopReason":"error"'*)
		touch "$HOME/failed"
		until grep -q abort "$HOME/commands"; do sleep 0.02; done
	esac
	printf '%%s\n' "$line"
done
`

func TestErrorRacingWithCancel(t *testing.T) {
	for name, command := range map[string]string{"cancel": cancel, "end": quit} {
		t.Run(name, func(t *testing.T) {
			onBothPis(t, func(t *testing.T, version string) {
				home, _ := piHome(t, version, byPrompt)
				home.Write("bin/pi", fmt.Sprintf(lateWire, testkit.PiProgram(t, version)))
				c := startPi(t, home)
				c.send(prompt("fail"))
				testkit.Eventually(t, "the failure", func() bool { return syscall.Access(home.Dir+"/failed", 0) == nil })
				c.send(command)
				c.wantFailure(1, "the model is on fire")
			})
		})
	}
}

func TestFailuresDuringATurn(t *testing.T) {
	t.Parallel()
	signal := func(process string, signal syscall.Signal) func(*child) {
		return func(c *child) { testkit.Check(c.t, syscall.Kill(c.home.Process(process), signal)) }
	}
	input := func(text string) func(*child) { return func(c *child) { c.send(text) } }
	for name, test := range map[string]struct {
		limits string
		act    func(*child)
		cause  string
	}{
		"turn deadline":       {`{"TurnTime":10000000000}`, func(*child) {}, "the turn passed its deadline of 10 s"},
		"connection deadline": {`{"ConnectionTime":10000000000}`, func(*child) {}, "the connection passed its deadline of 10 s"},
		"malformed command":   {"", input("{\"type\":\"cancel\"\n"), "malformed command: it is not valid JSON"},
		"oversized command":   {"", input(strings.Repeat("x", 12_101)), "oversized command: the limit is 12100 bytes"},
		"Pi is killed":        {"", signal("pi", syscall.SIGKILL), "Pi stopped (exit status 137)"},
		"keeper is killed":    {"", signal("cli.test keeper", syscall.SIGKILL), "Pi stopped (signal: killed)"},
		"SIGTERM":             {"", signal("cli.test agent", syscall.SIGTERM), "terminated"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, _ := piHome(t, testkit.NewPi, byPrompt)
			home.Setenv(limitsVariable, test.limits)
			c := startPi(t, home, "--profile", "trial")
			c.say(prompt("hang"), "partial text")
			test.act(c)
			c.wantFailure(1, test.cause)
			c.wantText("partial text")
		})
	}
}

func TestConnectionDeadlineCountsIdleTime(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Setenv(limitsVariable, `{"ConnectionTime":1500000000}`)
	start(t, home, "--profile", "trial").wantFailure(0, "the connection passed its deadline of 1.5 s")
}

func TestCommandAtTheLimitIsRead(t *testing.T) {
	t.Parallel()
	c := start(t, testkit.NewHome(t), "--profile", "trial")
	c.await("[ready 1/5]")
	c.send(strings.Repeat(" ", 12_100-len(quit)+1) + quit)
	c.wantExit(0, 0, 0)
}

func TestTurnPastItsOutputLimit(t *testing.T) {
	t.Parallel()
	home, _ := piHome(t, testkit.NewPi, func(request testkit.Request, reply *testkit.Reply) {
		for range 16 {
			reply.Text(strings.Repeat("sixteen bytes..\n", 4096))
		}
		if request.Prompt() == "one byte more" {
			reply.Text("!")
		}
		reply.Finish("stop")
	})
	c := startPi(t, home, "--profile", "trial")
	c.say(prompt("exactly the limit"), "[ready 2/5]")
	c.send(prompt("one byte more"))
	c.wantFailure(2, "the turn's output passed its limit of 1 MiB")
	c.wantCount("sixteen bytes..\n", 2*16*4096)
}

func TestNothingOutlivesTheChild(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"quit", "hang up", "kill"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			home, _ := piHome(t, testkit.NewPi, byPrompt)
			home.Write("bin/pi", fmt.Sprintf("#!/bin/sh\n(true </dev/tty) 2>/dev/null && exit 9\n"+
				"sleep 301 &\nsetsid sh -c 'sleep 302 & wait' &\nexec %q \"$@\"\n", testkit.PiProgram(t, testkit.NewPi)))
			c := startPi(t, home)
			c.say(prompt("hang"), "partial text")
			home.Process("sleep 301")
			home.Process("sleep 302")
			switch how {
			case "quit":
				c.send(quit)
				c.wantExit(0, 1, 0)
			case "hang up":
				c.host.Disconnect()
			case "kill":
				testkit.Check(t, syscall.Kill(home.Process("cli.test agent"), syscall.SIGKILL))
			}
			testkit.Eventually(t, "nothing to be left", func() bool { return len(home.Leftovers()) == 0 })
		})
	}
}

func TestBrokenPi(t *testing.T) {
	t.Parallel()
	for script, cause := range map[string]string{
		"sleep 300 & echo last words >&2; exit 3": "Pi stopped (exit status 3):\n  last words",
		"echo hello; exec sleep 300":              `cannot read the line "hello" from Pi`,
		"head -c 67108865 /dev/zero; sleep 300":   "Pi sent an event of more than 64 MiB",
	} {
		home := testkit.NewHome(t)
		home.Write("bin/pi", "#!/bin/sh\n"+script)
		c := startPi(t, home)
		c.send(prompt("one"))
		c.wantFailure(1, cause)
	}
}

func TestMissingPiecesSayWhatToDo(t *testing.T) {
	t.Parallel()
	// bare leaves the shell around Turnview its stty, and nothing else.
	bare := func(t *testing.T) *testkit.Home {
		home := testkit.NewHome(t)
		home.Write("bin/stty", "#!/bin/sh\nPATH=/usr/bin:/bin exec stty \"$@\"")
		home.Setenv("PATH", home.Dir+"/bin")
		return home
	}
	t.Run("Pi", func(t *testing.T) {
		start(t, bare(t), "--agent", "pi").wantFailure(0, "npm install -g @earendil-works/pi-coding-agent")
	})
	t.Run("Node", func(t *testing.T) {
		home := bare(t)
		testkit.Check(t, syscall.Symlink(testkit.PiProgram(t, testkit.NewPi), home.Dir+"/bin/pi"))
		start(t, home, "--agent", "pi").wantFailure(0, "needs “node”, and there is none on PATH or in the usual folders. Install Node.js 22.19")
	})
	t.Run("a recent Node", func(t *testing.T) {
		home, _ := piHome(t, testkit.NewPi, byPrompt)
		home.Write("bin/node", "#!/bin/sh\n[ \"$1\" = --version ] && echo v22.18.0")
		c := startPi(t, home)
		c.send(prompt("one"))
		c.wantFailure(1, "Pi cannot run on Node.js 22.18. Install")
	})
	t.Run("sign-in", func(t *testing.T) {
		onBothPis(t, func(t *testing.T, version string) {
			home := testkit.NewHome(t)
			home.AddPi(version, nil)
			c := startPi(t, home)
			c.send(prompt("one"))
			c.wantFailure(1, "not signed in to any model. Run “pi” in a terminal, type /login")
		})
	})
	for flag, cause := range map[string]string{
		"--model=mock/typo": "there is no model \"mock/typo\"",
		"--effort=max":      `has no effort "max"; choose one of: off, minimal, low, medium, high`,
	} {
		t.Run(flag, func(t *testing.T) {
			onBothPis(t, func(t *testing.T, version string) {
				home, model := piHome(t, version, byPrompt)
				c := startPi(t, home, flag)
				c.send(prompt("one"))
				if c.wantFailure(1, cause); len(model.Requests()) > 0 {
					t.Error("the prompt was sent")
				}
			})
		})
	}
}
