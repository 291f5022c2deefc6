package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session/agent/demo"
	"turnview/session/control"
)

// These tests run on every system. On Windows they are put beside the packaged programs, and use those.

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

func program(t *testing.T) string {
	if self, _ := os.Executable(); runtime.GOOS == "windows" {
		return filepath.Join(filepath.Dir(self), "turnview-cli.exe")
	}
	return testkit.BuildOnce(t, "cmd/turnview-cli")
}

func environment(t *testing.T) []string {
	home := testkit.NewHome(t)
	if runtime.GOOS == "linux" {
		home.AddPi(testkit.NewPi, nil)
		return home.Env()
	}
	// Pi on the demo's model is given no key and no folder of the person's.
	return append(os.Environ(), "TURNVIEW_HOME="+home.Dir, "PI_CODING_AGENT_DIR="+home.Dir, "CODEX_HOME="+home.Dir, "PI_OFFLINE=1")
}

type connection struct {
	*testing.T
	*ptyhost.Host
	history *history.History
}

func onEach(t *testing.T, test func(connection)) {
	agents := [][]string{{"--agent=demo"}}
	if runtime.GOOS == "linux" || os.Getenv("TURNVIEW_TEST_PI") != "" {
		agents = append(agents, []string{"--agent=pi", "--model=local"})
	}
	for _, agent := range agents {
		for _, pipes := range []bool{false, true} {
			if !pipes && testkit.UnderWine() {
				continue // TestDoctorSaysWhatCarriesTheProtocol shows why
			}
			t.Run(fmt.Sprint(agent[0], " pipes=", pipes), func(t *testing.T) {
				c := connection{T: t, history: history.New(40, 8, history.DefaultLimit)}
				var err error
				c.Host, err = ptyhost.Start(ptyhost.Config{
					Guarded: true,
					Command: append([]string{program(t), "agent", fmt.Sprint("--pipes=", pipes)}, agent...), Pipes: pipes, Env: environment(t), History: c.history,
				})
				testkit.Check(t, err)
				defer func() {
					c.Disconnect()
					if c.Wait(); t.Failed() {
						t.Log(c.history.Text())
					}
				}()
				c.await("[ready 1]")
				test(c)
			})
		}
	}
}

func (c connection) await(text string) {
	c.Helper()
	testkit.Eventually(c, text, func() bool { return strings.Contains(c.history.Text(), text) })
}

func (c connection) command(kind control.CommandType, text, expected string) {
	c.Helper()
	testkit.Check(c, c.Send(control.Command{Type: kind, Text: text}.Line()))
	c.await(expected)
}

func (c connection) wantExit(code, contexts, unclosed int) {
	c.Helper()
	if exit := c.Wait(); exit.Code != code || len(exit.Contexts) != contexts || len(exit.Unclosed) != unclosed {
		c.Errorf("exit = %+v", exit)
	}
}

func TestSeveralTurns(t *testing.T) {
	onEach(t, func(c connection) {
		first, long := "語 😀 é & %PATH% \"x\"", strings.Repeat("a long prompt ", 700)+"ends"
		c.command(control.Prompt, first, "[ready 2]")
		c.command(control.Prompt, "second", "[ready 3]")
		if count := strings.Count(c.history.Text(), first); count != 3 {
			c.Errorf("want the first prompt, its echo and its recollection, got %d", count)
		}
		c.command(control.Prompt, long, long)
		c.command(control.Quit, "", "[session ended by user]")
		c.wantExit(0, 3, 0)
	})
}

func TestCancel(t *testing.T) {
	onEach(t, func(c connection) {
		c.command(control.Prompt, demo.HoldInAnswer, "You asked: ")
		c.command(control.Cancel, "", "[ready 2]")
		c.await("[round 1 aborted]")
		c.command(control.Prompt, "again", "[round 2 completed]")
	})
}

func TestAFailureStopsTheConnection(t *testing.T) {
	onEach(t, func(c connection) {
		c.command(control.Prompt, demo.HoldInAnswer, "You asked: ")
		c.command("nonesuch", "", "malformed command")
		c.wantExit(1, 1, 1)
	})
}

func TestDoctorSaysWhatCarriesTheProtocol(t *testing.T) {
	want := "Terminal: PTY, which carries"
	if testkit.UnderWine() {
		want = "Terminal: conversations run on pipes"
	} else if runtime.GOOS == "windows" {
		want = "Terminal: the bundled ConPTY, which carries"
	}
	doctor := exec.Command(program(t), "doctor", "--agent=demo")
	doctor.Env = environment(t)
	if output, err := doctor.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
		t.Errorf("%v: %s", err, output)
	}
}
