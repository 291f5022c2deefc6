//go:build unix

package cli

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
)

// limitsVariable makes the test binary Turnview, with the limits in its JSON changed.
const limitsVariable = "TURNVIEW_TEST_LIMITS"

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-test.") {
		os.Exit(withACPSettings(m))
	}
	os.Exit(Program{Name: "turnview", adjust: func(limits *session.Limits) {
		if changes := os.Getenv(limitsVariable); changes != "" {
			if err := json.Unmarshal([]byte(changes), limits); err != nil {
				panic(err)
			}
		}
	}}.Main(os.Args[1:]))
}

// withACPSettings lets the tests themselves ask what codex-acp can do.
func withACPSettings(m *testing.M) int {
	home, err := os.MkdirTemp("", "settings-")
	if err == nil {
		defer func() { _ = os.RemoveAll(home) }()
		err = errors.Join(os.Setenv("TURNVIEW_HOME", home), os.WriteFile(home+"/settings.toml", []byte(testkit.ACPSettings), 0o600))
	}
	if err != nil {
		panic(err)
	}
	return m.Run()
}

func self(t *testing.T) string {
	path, err := os.Executable()
	testkit.Check(t, err)
	return path
}

const modeRestored = "[mode restored]"

// underShell has a shell compare the terminal's mode before and after Turnview.
func underShell(t *testing.T, args ...string) []string {
	script := `before=$(stty -g); "$@"; status=$?; [ "$before" = "$(stty -g)" ] && echo "` + modeRestored + `"; exit $status`
	return slices.Concat([]string{"sh", "-c", script, "sh", self(t), "agent"}, args)
}

// A child is `turnview agent` on a real PTY of 40 by 8.
type child struct {
	t        *testing.T
	home     *testkit.Home
	host     *ptyhost.Host
	history  *history.History
	statuses chan control.Status
}

func start(t *testing.T, home *testkit.Home, args ...string) *child {
	c := &child{t: t, home: home, history: history.New(40, 8, history.DefaultLimit), statuses: make(chan control.Status, 4096)}
	first := len(home.Processes()) == 0 // and so the last to be cleaned up
	var err error
	c.host, err = ptyhost.Start(ptyhost.Config{Command: underShell(t, args...), Env: home.Env(), Guarded: true, History: c.history, OnOSC: func(payload []byte) {
		if status, ok := control.ParseStatus(payload); ok && status.Block == "" {
			c.statuses <- status
		}
	}})
	testkit.Check(t, err)
	t.Cleanup(func() {
		c.host.Disconnect()
		c.host.Wait()
		if text := c.history.Text(); t.Failed() {
			t.Log("history:\n" + text[max(len(text)-3000, 0):])
		}
		if first {
			testkit.Eventually(t, "every process to end", func() bool { return len(home.Processes()) == 0 })
		}
	})
	return c
}

func piHome(t *testing.T, version string, script func(testkit.Request, *testkit.Reply)) (*testkit.Home, *testkit.Model) {
	home, model := testkit.NewHome(t), testkit.NewModel(t, script)
	home.AddPi(version, model)
	return home, model
}

func startPi(t *testing.T, home *testkit.Home, args ...string) *child {
	c := start(t, home, append([]string{"--agent", "pi"}, args...)...)
	c.await("[ready 1")
	return c
}

func onBothPis(t *testing.T, test func(t *testing.T, version string)) {
	t.Parallel()
	for _, version := range []string{testkit.NewPi, testkit.OldPi} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// byPrompt is a model that does what its prompt says, and otherwise echoes it.
func byPrompt(request testkit.Request, reply *testkit.Reply) {
	switch prompt := request.Prompt(); {
	case prompt == "hang":
		reply.Text("partial text")
		reply.Hang()
	case prompt == "silence":
		reply.Hang()
	case prompt == "fail":
		reply.Fail(500, "the model is on fire")
	case prompt == "cut":
		reply.Text("partial text")
	case prompt == "tool" && !request.AfterTool:
		reply.ReadSample(1)
	default:
		reply.Answer("echo of " + prompt)
	}
}

func prompt(text string) string {
	return string(control.Command{Type: control.Prompt, Text: text}.Line())
}

const (
	cancel = `{"type":"cancel"}` + "\n"
	quit   = `{"type":"quit"}` + "\n"
)

func (c *child) send(input string) {
	c.t.Helper()
	testkit.Check(c.t, c.host.Send([]byte(input)))
}

func (c *child) await(text string) {
	c.t.Helper()
	testkit.Eventually(c.t, "the text "+text, func() bool {
		select {
		case <-c.host.Done():
			c.wantText(text)
			return true
		default:
			return strings.Contains(c.history.Text(), text)
		}
	})
}

func (c *child) say(input, expected string) {
	c.t.Helper()
	c.send(input)
	c.await(expected)
}

// wantText wants the pieces in the history, in this order.
func (c *child) wantText(pieces ...string) {
	c.t.Helper()
	rest := c.history.Text()
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			c.t.Fatalf("the history lacks %.200q, or has it too early", piece)
		}
	}
}

func (c *child) wantCount(text string, want int) {
	c.t.Helper()
	if got := strings.Count(c.history.Text(), text); got != want {
		c.t.Errorf("the history has %q %d times, want %d", text, got, want)
	}
}

// wantExit also wants the terminal's mode back, and nothing left behind.
func (c *child) wantExit(code, contexts, unclosed int) {
	c.t.Helper()
	c.await(modeRestored)
	if exit := c.host.Wait(); exit.Code != code || len(exit.Contexts) != contexts || len(exit.Unclosed) != unclosed || exit.Err != nil {
		c.t.Errorf("exit = %+v, want status %d with %d Contexts, %d of them open", exit, code, contexts, unclosed)
	}
	if left := c.home.Leftovers(); len(left) > 0 {
		c.t.Errorf("left behind: %q", left)
	}
}

// wantFailure wants the last of the turns to have stopped the connection.
func (c *child) wantFailure(turns int, cause string) {
	c.t.Helper()
	c.wantExit(session.ExitFailed, turns, min(turns, 1))
	c.wantText("turnview: ", cause)
	c.wantCount("[round ", max(turns-1, 0))
}

var runningCall = regexp.MustCompile(`(?m)^(Running|Reading|Using) `)

// awaitCall waits until a call is under way, whichever tool the agent has for it.
func (c *child) awaitCall() {
	c.t.Helper()
	testkit.Eventually(c.t, "a call", func() bool { return runningCall.MatchString(c.history.Text()) })
}
