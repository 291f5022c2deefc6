//go:build unix

package cli

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
	"turnview/session/control"
	"turnview/session/store"
)

// largeExport has so many turns of 100 kB.
func (u user) largeExport(turns int) (path string) {
	turn := map[string]any{"prompt": "large", "status": "completed", "answer": strings.Repeat("ten bytes ", 10_000)}
	all := make([]any, turns)
	for i := range all {
		all[i] = turn
	}
	data, err := json.Marshal(map[string]any{"id": "large0000000", "name": "large", "turns": all})
	testkit.Check(u.t, err)
	return u.home.Write("large.json", string(data))
}

// writeLockIsHeld asks without waiting.
func (u user) writeLockIsHeld() bool {
	db, err := sql.Open("sqlite", filepath.Join(u.home.Data(), "turnview.db")+"?_txlock=immediate")
	testkit.Check(u.t, err)
	defer func() { _ = db.Close() }()
	tx, err := db.Begin()
	if err == nil {
		_ = tx.Rollback()
	}
	return err != nil
}

func (u user) hiddenConversations() (count int) {
	db, err := sql.Open("sqlite", filepath.Join(u.home.Data(), "turnview.db")+"?_pragma=busy_timeout(5000)")
	testkit.Check(u.t, err)
	defer func() { _ = db.Close() }()
	testkit.Check(u.t, db.QueryRow("SELECT count(*) FROM hidden").Scan(&count))
	return count
}

// suspendMidway stops a process while it is writing a hidden conversation, and holds the write lock.
func (u user) suspendMidway(p *process) {
	u.t.Helper()
	testkit.Eventually(u.t, "the copy to begin", func() bool { return u.hiddenConversations() > 0 })
	testkit.Eventually(u.t, "the write lock", func() bool {
		testkit.Check(u.t, p.Process.Signal(syscall.SIGSTOP))
		var status syscall.WaitStatus
		_, err := syscall.Wait4(p.Process.Pid, &status, syscall.WUNTRACED, nil)
		testkit.Check(u.t, err)
		if u.writeLockIsHeld() {
			return true
		}
		testkit.Check(u.t, p.Process.Signal(syscall.SIGCONT))
		return false
	})
}

func TestATurnCompletesBesideASuspendedFork(t *testing.T) {
	t.Parallel()
	u, id, pieces, _ := streamingPi(t)
	large := u.does("import", u.largeExport(300))
	c := u.attaches(id)
	c.send(prompt("stream"))
	pieces <- "start "
	u.awaitsStored(id, "start")
	fork := u.start("", "fork", large)
	u.suspendMidway(fork)
	want := "start "
	for n := range 159 {
		word := fmt.Sprint("word", n, " ")
		pieces <- word
		want += word
	}
	close(pieces)
	c.await("word158")
	testkit.Check(t, fork.Process.Signal(syscall.SIGCONT))
	c.ends(control.Completed)
	stdout, stderr, code := fork.wait()
	if got := u.export(id).Turns[0].Answer; got != want || code != 0 {
		t.Fatalf("stored %q; the fork gave %d with %q", got, code, stderr)
	}
	if branch := u.listed(strings.TrimSpace(stdout)); branch.Parent != large || branch.ParentTurn != 300 {
		t.Errorf("the fork is listed as %+v", branch)
	}
}

func TestTheNextStartRemovesAKilledImport(t *testing.T) {
	t.Parallel()
	u, _ := withDemo(t)
	session, err := os.ReadFile("../../../fixtures/sessions/pi.jsonl")
	testkit.Check(t, err)
	header, _, _ := strings.Cut(string(session), "\n")
	var lines strings.Builder
	lines.WriteString(header + "\n")
	for n := range 300 {
		fmt.Fprintf(&lines, `{"type":"message","id":"m%d","parentId":"m%d","message":{"role":"user","content":%q}}`+"\n", n, n-1, strings.Repeat("ten bytes ", 10_000))
	}
	path := u.home.Write("large.jsonl", strings.Replace(lines.String(), `"m-1"`, "null", 1))
	copies := func() int {
		found, _ := filepath.Glob(u.home.Data() + "/conversations/*/imported-*")
		return len(found)
	}
	importing := u.start("", "import", path)
	testkit.Eventually(t, "the copy", func() bool { return copies() == 1 })
	u.suspendMidway(importing)
	testkit.Check(t, importing.Process.Kill())
	importing.wait()
	if list := decoded[[]listed](u, "list", "--json"); len(list) != 1 || copies() != 0 {
		t.Errorf("%d conversations are listed, and %d copies are left", len(list), copies())
	}
	u.does("import", path)
	if u.hiddenConversations() != 0 || copies() != 1 {
		t.Errorf("the second try left %d copies", copies())
	}
}

func TestARemovedDataFolderRefusesThePrompt(t *testing.T) {
	t.Parallel()
	for _, attached := range []bool{false, true} {
		u := user{t, testkit.NewHome(t)}
		c := start(t, u.home, fmt.Sprint("--attach=", attached), "--conversation", u.does("new"), "--status")
		c.next(control.Ready)
		testkit.Check(t, os.RemoveAll(u.home.Data()))
		c.send(prompt("where would this go?"))
		wantIn(t, c.next(control.Refused).Text, "has been removed")
		c.host.Disconnect()
		u.leavesNothing()
	}
}

func TestAStoreOnAReadOnlyMountCanBeRead(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "unshare", "mount")
	prepare := map[string]func(u user) (id, text string){
		"format 1": func(u user) (string, string) {
			testkit.Check(t, os.CopyFS(u.home.Data(), os.DirFS("../../../fixtures/store-v1-work/home")))
			return "4fcguri6z7sx", "look at this chart"
		},
		"format 2, with the log that a crash has left": func(u user) (string, string) {
			id := u.does("new")
			u.does("send", id, "--detach", "hold in the answer")
			u.awaitsStored(id, "You asked")
			u.home.Kill("cli.test runner")
			u.leavesNothing()
			testkit.Check(t, os.Remove(u.home.Data()+"/turnview.db-shm"))
			return id, `"interrupted"`
		},
	}
	for name, fill := range prepare {
		u := user{t, testkit.NewHome(t)}
		id, text := fill(u)
		onMount := func(args ...string) (string, error) {
			const script = `mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"`
			output, err := u.home.Command("", "unshare", append([]string{"-rm", "sh", "-c", script, u.home.Data(), self(t)}, args...)...).CombinedOutput()
			return string(output), err
		}
		for want, args := range map[string][]string{id: {"list"}, text: {"export", id, "--format", "json"}} {
			if output, err := onMount(args...); err != nil || !strings.Contains(output, want) {
				t.Errorf("%s: %s gave %v with %.300q", name, args[0], err, output)
			}
		}
		if output, err := onMount("send", id, "more"); err == nil || !strings.Contains(output, "can only be read") {
			t.Errorf("%s: send gave %v with %q", name, err, output)
		}
	}
}

func TestFinalPrintsOnlyTheAnswerThatStood(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	home, _ := piHome(t, testkit.NewPi, func(_ testkit.Request, reply *testkit.Reply) {
		if tries.Add(1) == 1 {
			reply.Text("half an ans")
		} else {
			reply.Answer("the whole answer")
		}
	})
	home.Write("pi/settings.json", `{"retry":{"baseDelayMs":1},"enableInstallTelemetry":false}`)
	u := user{t, home}
	send := []string{"send", u.does("new", "--agent", "pi"), "--final", "--operation-id", "K", "ask"}
	for range 2 {
		if got := u.does(send...); got != "the whole answer" || tries.Load() != 2 {
			t.Errorf("after %d tries it printed %q", tries.Load(), got)
		}
	}
}

func TestAKillCannotDamageTheMigration(t *testing.T) {
	t.Parallel()
	const fixture, id = "../../../fixtures/store-v1-work/", "4fcguri6z7sx"
	want, err := os.ReadFile(fixture + "changes.diff")
	testkit.Check(t, err)
	// A limit on the size of files stops the migration's write at a byte of our choosing, as a kill would at a moment.
	for _, size := range []int{1, 33_000, 41_000, 50_000, 66_000} {
		u := user{t, testkit.NewHome(t)}
		testkit.Check(t, os.CopyFS(u.home.Data(), os.DirFS(fixture+"home")))
		cut := exec.Command("prlimit", fmt.Sprint("--fsize=", size), self(t), "list")
		cut.Env = u.home.Env()
		_ = cut.Run() // it may read the store as it is, or fail
		killed := u.start("", "list")
		testkit.Eventually(t, "the log", func() bool { return testkit.Exists(u.home.Data()+"/turnview.db-wal") || len(u.home.Processes()) == 0 })
		_ = killed.Process.Kill()
		killed.wait()

		s := u.store()
		form, err := s.Form(id)
		testkit.Check(t, err)
		testkit.Check(t, s.Check(t.Context()))
		testkit.Check(t, s.SavePlace(id, store.Place{Turn: 1}))
		if got := u.does("changes", id) + "\n"; got != string(want) || form.Typed != "a draft, 語" {
			t.Errorf("cut at %d bytes: the changes are %q, and the draft %+v", size, got, form)
		}
	}
}

func TestARunnerEndsWhenItsStoreIsRemoved(t *testing.T) {
	t.Parallel()
	u, id := withDemo(t)
	u.does("send", id, "--detach", demo.AskPrompt)
	testkit.Eventually(t, "the question", func() bool { return u.listed(id).Waiting != "" })
	testkit.Check(t, os.RemoveAll(u.home.Data()))
	u.leavesNothing()
}

func TestStopEndsARunnerThatHangs(t *testing.T) {
	t.Parallel()
	u, id := withDemo(t)
	u.does("send", id, "--detach", demo.HoldInAnswer)
	u.awaitsStored(id, "You asked")
	u.fails(2, "send --detach", "send", id, "too early")
	testkit.Check(t, syscall.Kill(u.home.Process(filepath.Base(self(t))+" runner"), syscall.SIGSTOP))
	u.does("stop", id)
	u.leavesNothing()
	u.wantTurns(id, demo.HoldInAnswer+": interrupted")
}

func TestARunnerKeepsNoFileOfItsStarter(t *testing.T) {
	t.Parallel()
	u, id := withDemo(t)
	pipe, inherited, err := os.Pipe()
	testkit.Check(t, err)
	send := u.home.Command("", self(t), "send", id, "--detach", demo.HoldInAnswer)
	send.ExtraFiles = []*os.File{nil, nil, inherited}
	testkit.Check(t, errors.Join(send.Run(), inherited.Close(), pipe.SetReadDeadline(time.Now().Add(testkit.Patience))))
	if _, err := io.ReadAll(pipe); err != nil || u.runners() != 1 {
		t.Errorf("the pipe did not close beside a runner: %v", err)
	}
}

func TestCancelReachesASendWhoseReaderHasStopped(t *testing.T) {
	t.Parallel()
	u, id, pieces, _ := streamingPi(t)
	pipe, stdout, err := os.Pipe()
	testkit.Check(t, err)
	defer func() { _ = pipe.Close() }()
	send := u.home.Command("", self(t), "send", id, "stream")
	send.Stdout = stdout
	u.home.Start(send)
	pieces <- strings.Repeat("more than a pipe holds\n", 20_000)
	u.awaitsStored(id, "more than a pipe")
	u.does("cancel", id)
	if state := u.listed(id).State; state == "busy" || send.Wait() == nil {
		t.Errorf("the conversation is %s, and send has ended with %v", state, send.ProcessState)
	}
}
