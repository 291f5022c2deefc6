//go:build unix

package cli

import (
	"cmp"
	"encoding/json"
	"flag"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

// A user runs subcommands, each as a process of its own.
type user struct {
	t    *testing.T
	home *testkit.Home
}

type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

// The race detector makes a short process cost many times as much, and nearly every test starts several.
// It still watches every conversation on a PTY, and the runners that those start.
var plainBuild = flag.String("plain", "", "this test binary as built without the race detector, to run a user's subcommands")

func (u user) start(stdin string, args ...string) *process {
	p := &process{Cmd: exec.Command(cmp.Or(*plainBuild, self(u.t)), args...)}
	p.Env, p.Stdin, p.Stdout, p.Stderr = u.home.Env(), strings.NewReader(stdin), &p.stdout, &p.stderr
	testkit.Check(u.t, p.Start())
	u.t.Cleanup(func() { _, _ = p.Process.Kill(), p.Wait() })
	return p
}

func (p *process) wait() (stdout, stderr string, code int) {
	_ = p.Wait()
	return p.stdout.String(), p.stderr.String(), p.ProcessState.ExitCode()
}

// does wants success, and returns the output without its last line end.
func (u user) does(args ...string) string {
	u.t.Helper()
	stdout, stderr, code := u.start("", args...).wait()
	if code != 0 {
		u.t.Fatalf("%.200q: exit %d with %q", args, code, stderr)
	}
	return strings.TrimSuffix(stdout, "\n")
}

func (u user) fails(want int, cause string, args ...string) (stdout string) {
	u.t.Helper()
	stdout, stderr, code := u.start("", args...).wait()
	if code != want || !strings.Contains(stderr, cause) {
		u.t.Errorf("%.200q: exit %d with %q, want %d with %q", args, code, stderr, want, cause)
	}
	return stdout
}

func decoded[T any](u user, args ...string) (value T) {
	u.t.Helper()
	testkit.Check(u.t, json.Unmarshal([]byte(u.does(args...)), &value))
	return value
}

type exported struct {
	ID, Name, Project string
	NativeID          string `json:"native_id"`
	Turns             []struct {
		Prompt, Answer, Status, Delivery, Cause string
		Items                                   []store.Item
	}
}

func (u user) export(id string) exported {
	u.t.Helper()
	return decoded[exported](u, "export", id, "--format", "json")
}

// state is that of the most recent conversation, as in "dormant durable".
func (u user) state() string {
	u.t.Helper()
	first := decoded[[]listed](u, "list", "--json")[0]
	return string(first.State) + " " + first.Persistence
}

func (u user) wantState(want string) {
	u.t.Helper()
	if got := u.state(); got != want {
		u.t.Errorf("the conversation is %s, want %s", got, want)
	}
}

func (u user) store() *store.Store {
	s, err := store.Open(u.home.Data())
	testkit.Check(u.t, err)
	u.t.Cleanup(func() { _ = s.Close() })
	return s
}

// record returns the path of Pi's own record of a conversation.
func (u user) record(id string) string {
	u.t.Helper()
	records, err := filepath.Glob(filepath.Join(u.home.Data(), "conversations", id, "*.jsonl"))
	if len(records) != 1 {
		u.t.Fatalf("records: %q, %v", records, err)
	}
	return records[0]
}

func (u user) connects(id string) *child {
	u.t.Helper()
	c := start(u.t, u.home, "--conversation", id)
	c.await("[ready ")
	return c
}

func (u user) setRuntime(mode string) {
	_, agents, _ := strings.Cut(u.home.Read(testkit.SettingsFile), "\n")
	u.home.Write(testkit.SettingsFile, `runtime = "`+mode+`"`+"\n"+agents)
}

// asked counts the requests that a prompt has caused directly.
func asked(model *testkit.Model, prompt string) (count int) {
	for _, request := range model.Requests() {
		if request.Prompt() == prompt && !request.AfterTool {
			count++
		}
	}
	return count
}
