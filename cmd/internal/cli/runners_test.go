//go:build unix

package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
	"turnview/session/control"
	"turnview/session/exchange"
	"turnview/session/store"
)

// attaches connects as the window does, through a runner.
func (u user) attaches(id string) *child {
	u.t.Helper()
	c := start(u.t, u.home, "--attach", "--conversation", id, "--status")
	c.next(control.Ready)
	return c
}

func (u user) leavesNothing() {
	u.t.Helper()
	testkit.Eventually(u.t, "nothing to be left", func() bool { return len(u.home.Processes()) == 0 })
}

func (u user) stopsRunners() {
	u.does("stop", "--all")
	u.leavesNothing()
}

func (u user) listed(id string) listed {
	u.t.Helper()
	all := decoded[[]listed](u, "list", "--json")
	return all[slices.IndexFunc(all, func(l listed) bool { return l.ID == id })]
}

func (u user) awaitsStored(id, text string) {
	u.t.Helper()
	u.awaitsExport(id, text, func(export string) bool { return strings.Contains(export, text) })
}

// awaitsExport reads the store itself, since starting a process for each look would take a core from the agents.
func (u user) awaitsExport(id, what string, isThere func(export string) bool) {
	u.t.Helper()
	s, err := store.Open(u.home.Data())
	testkit.Check(u.t, err)
	defer func() { _ = s.Close() }()
	testkit.Eventually(u.t, what+" to be stored", func() bool {
		time.Sleep(40 * time.Millisecond)
		var export strings.Builder
		testkit.Check(u.t, exchange.ExportJSON(s, id, &export))
		return isThere(export.String())
	})
}

// wantTurns takes each as "prompt: status".
func (u user) wantTurns(id string, want ...string) {
	u.t.Helper()
	var got []string
	for _, turn := range u.export(id).Turns {
		got = append(got, turn.Prompt+": "+turn.Status)
	}
	if !slices.Equal(got, want) {
		u.t.Errorf("the turns are %q, want %q", got, want)
	}
}

func (u user) runners() (count int) {
	for _, command := range u.home.Processes() {
		if strings.Contains(command, " runner ") {
			count++
		}
	}
	return count
}

// streamingPi has a conversation with the real Pi, whose model answers "stream" with what the test sends.
func streamingPi(t *testing.T) (u user, id string, pieces chan string, model *testkit.Model) {
	pieces = make(chan string)
	u, model = newest[0].install(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "stream" {
			reply.Relay(pieces)
		} else {
			byOrder(request, reply)
		}
	})
	t.Cleanup(u.stopsRunners)
	return u, newest[0].inProject(u, "--access", "full"), pieces, model
}

func withDemo(t *testing.T) (u user, id string) {
	u = user{t, testkit.NewHome(t)}
	id = u.does("new")
	t.Cleanup(u.stopsRunners)
	return u, id
}

func TestATurnOutlivesItsViewer(t *testing.T) {
	t.Parallel()
	u, id, pieces, model := streamingPi(t)
	first := u.attaches(id)
	first.send(prompt("stream"))
	pieces <- "one "
	first.await("one")
	u.home.Kill("cli.test agent")
	pieces <- "two "

	second := start(t, u.home, "--attach", "--conversation", id, "--status")
	second.next(control.Began)
	watched, err := os.Create(u.home.Dir + "/watched")
	testkit.Check(t, err)
	watch := u.home.Command("", self(t), "watch", id)
	watch.Stdout = watched
	testkit.Check(t, errors.Join(watch.Start(), watched.Close()))
	pieces <- "three"
	second.await("one two three")
	testkit.Eventually(t, "watch to have joined the turn", func() bool { return u.home.Read("watched") != "" })
	u.awaitsStored(id, "one two three")
	close(pieces)
	second.ends(control.Completed)
	second.wantCount("one", 1)
	if err := watch.Wait(); u.home.Read("watched") != "one two three\n" || err != nil {
		t.Errorf("watch printed %q, and ended with %v", u.home.Read("watched"), err)
	}
	second.completes("next")
	if got := lastRequest(model).Prompts; !slices.Equal(got, []string{"stream", "next"}) || u.does("watch", id) != "" {
		t.Errorf("the model got %q, or watch printed with no turn", got)
	}
	second.host.Disconnect()
	u.leavesNothing()
}

func TestAViewerShowsEarlierTurnsIfAsked(t *testing.T) {
	t.Parallel()
	u, id, _, _ := streamingPi(t)
	for _, text := range []string{"one", "two", "three"} {
		u.does("send", id, text)
	}
	u.fails(2, "--attach needs --conversation", "agent", "--attach")
	c := start(t, u.home, "--attach", "--conversation", id, "--from-turn", "2")
	c.await("[ready 4]")
	c.wantText("echo of two", "[round 2 completed]", "echo of three")
	c.wantCount("echo of one", 0)
}

func TestAQuestionWaitsForItsAnswer(t *testing.T) {
	onEach(t, native, func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		t.Cleanup(u.stopsRunners)
		id := s.inProject(u)
		u.fails(2, "no question is waiting", "answer", id, "allow")
		asks := func(command string) {
			u.does("send", id, "--detach", "outside: "+command)
			testkit.Eventually(t, "the question", func() bool { return strings.HasSuffix(u.listed(id).Waiting, ": "+command) })
		}
		asks("touch denied")
		u.fails(2, "neither allow nor deny", "answer", id, "yes")
		u.does("answer", id, "deny", "not that one")
		u.does("watch", id)
		wantIn(t, lastRequest(model).Body, "not that one")
		if call := u.export(id).Turns[0].Items; !strings.Contains(fmt.Sprint(call), "command denied") {
			t.Errorf("the items are %+v", call)
		}

		asks("touch allowed")
		late := start(t, u.home, "--attach", "--conversation", id, "--status")
		asked := late.next(control.Asked)
		u.does("answer", id, "allow")
		late.next(control.Withdrawn)
		late.ends(control.Completed)
		late.send(answer(asked, control.Deny, ""))
		late.next(control.Declined)
		if testkit.Exists(u.home.Dir+"/project/denied") || !testkit.Exists(u.home.Dir+"/project/allowed") || u.listed(id).Waiting != "" {
			t.Errorf("the wrong command ran, or the question is still listed: %+v", u.listed(id))
		}
	})
}

func TestQueuedPromptsAreSentOnceEachInOrder(t *testing.T) {
	t.Parallel()
	u, id, pieces, model := streamingPi(t)
	u.does("send", id, "--detach", "stream")
	for _, text := range []string{"one", "two", "one"} {
		u.does("send", id, "--detach", "--operation-id", text, text)
	}
	wantIn(t, u.does("queue", id), "queued  one\nqueued  two")
	u.fails(2, "held by a runner", "send", id, "not now")
	close(pieces)
	u.does("watch", id)
	u.wantTurns(id, "stream: completed", "one: completed", "two: completed")
	if asked(model, "one") != 1 || asked(model, "two") != 1 || u.listed(id).Queued != 0 {
		t.Errorf("the model got %+v", lastRequest(model).Prompts)
	}
}

func TestAQueueWaitsAfterATurnThatDidNotComplete(t *testing.T) {
	t.Parallel()
	for outcome, end := range map[string]func(u user, id string){
		"cancelled":   func(u user, id string) { u.does("cancel", id) },
		"interrupted": func(u user, _ string) { u.home.Kill("cli.test runner") },
	} {
		t.Run(outcome, func(t *testing.T) {
			t.Parallel()
			u, id, _, model := streamingPi(t)
			for _, text := range []string{"run: sleep 311", "one", "two"} {
				u.does("send", id, "--detach", text)
			}
			u.home.Process("sleep 311")
			end(u, id)
			u.leavesNothing()
			wantIn(t, u.does("queue", id), "held   one\nheld   two")
			if u.does("watch", id) != "" || len(model.Requests()) != 1 {
				t.Error("a held prompt was sent")
			}
			u.does("queue", id, "--send")
			u.does("watch", id)
			u.wantTurns(id, "run: sleep 311: "+outcome, "one: completed", "two: completed")
		})
	}
}

// The window once sent these itself, and after a crash offered them again as one.
func TestACrashJustAfterAQueuedPromptWasAccepted(t *testing.T) {
	t.Parallel()
	u, id, pieces, model := streamingPi(t)
	for _, text := range []string{"stream", "hang", "two", "three"} {
		u.does("send", id, "--detach", text)
	}
	close(pieces)
	u.awaitsStored(id, "partial text")
	u.home.Kill("cli.test runner")
	u.leavesNothing()
	u.wantTurns(id, "stream: completed", "hang: interrupted")
	if back := u.does("queue", id, "--take-back"); back != "two\n\nthree\n" || asked(model, "hang") != 1 || u.does("queue", id) != "" {
		t.Errorf("taken back: %q", back)
	}
}

func TestWatchExitsAsSendWould(t *testing.T) {
	t.Parallel()
	u, id, _, _ := streamingPi(t)
	u.does("send", id, "--detach", "hang")
	u.awaitsStored(id, "partial text")
	impatient, patient := u.start("", "watch", id), u.start("", "watch", id)
	u.awaitsGuests(2)
	testkit.Check(t, impatient.Process.Signal(os.Interrupt))
	if _, stderr, code := impatient.wait(); code != 1 || !strings.Contains(stderr, "the turn goes on") || u.listed(id).State != "busy" {
		t.Errorf("Ctrl+C gave %d with %q", code, stderr)
	}
	u.does("stop", id)
	if stdout, stderr, code := patient.wait(); code != 1 || stdout != "partial text\n" || !strings.Contains(stderr, "turn 1 was cancelled") {
		t.Errorf("watch gave %d with %q %q", code, stdout, stderr)
	}
	u.leavesNothing()
	for _, command := range []string{"watch", "cancel", "stop", "queue"} {
		u.does(command, id)
		u.fails(2, "there is no conversation", command, "../absent")
	}
}

// awaitsGuests waits until so many clients are connected to the Home's sockets.
func (u user) awaitsGuests(count int) {
	u.t.Helper()
	testkit.Eventually(u.t, "the clients", func() bool {
		table, err := os.ReadFile("/proc/net/unix")
		testkit.Check(u.t, err)
		return strings.Count(string(table), u.home.Data()+"/sockets/") > count // one is the listener
	})
}

func TestSendServesItsTurnAndHandsItsQueueOn(t *testing.T) {
	t.Parallel()
	u, id, pieces, _ := streamingPi(t)
	cancelled := u.start("", "send", id, "hang")
	u.awaitsStored(id, "partial text")
	c := start(t, u.home, "--attach", "--no-runner", "--conversation", id, "--status")
	c.await("partial text")
	c.send(cancel)
	if _, stderr, code := cancelled.wait(); code != 1 || !strings.Contains(stderr, "turn 1 was cancelled") {
		t.Errorf("send gave %d with %q", code, stderr)
	}
	c.wantExit(0, 1, 0)

	completed := u.start("", "send", id, "stream")
	pieces <- "mine"
	u.does("send", id, "--detach", "queued behind it")
	close(pieces)
	if stdout, _, code := completed.wait(); stdout != "mine\n" || code != 0 {
		t.Errorf("send gave %d with %q", code, stdout)
	}
	u.does("watch", id)
	u.wantTurns(id, "hang: cancelled", "stream: completed", "queued behind it: completed")
}

func TestAnIdleRunnerYieldsToSend(t *testing.T) {
	t.Parallel()
	u, id, _, _ := streamingPi(t)
	c := u.attaches(id)
	c.completes("one")
	wantIn(t, u.does("send", id, "two"), "echo of two")
	if ended := c.next(control.Ended); !ended.Resumable {
		t.Errorf("the viewer was told %+v", ended)
	}
}

func TestTheAgentBeginsATurn(t *testing.T) {
	t.Parallel()
	u, id := withDemo(t)
	u.does("send", id, "--detach", demo.RemindPrompt)
	u.leavesNothing()
	export := u.does("export", id, "--format", "json")
	wantIn(t, export, `"begun_by": "person"`, `"begun_by": "agent"`, "Cancel stops it")
	u.wantTurns(id, demo.RemindPrompt+": completed", ": completed")
	elsewhere := user{t, testkit.NewHome(t)}
	elsewhere.does("import", elsewhere.home.Write("export.json", export))
	wantIn(t, elsewhere.does("export", id), "The agent began this turn")

	c := u.attaches(id)
	c.completes(demo.RemindPrompt)
	c.next(control.Began)
	c.send(cancel)
	c.ends(control.Cancelled)
	c.wantText("Agent · ", "began this turn by itself", "Cancelled")
}

func TestClientsThatStartAtOnceGetOneRunner(t *testing.T) {
	t.Parallel()
	u, id := withDemo(t)
	var clients []*process
	for range 6 {
		clients = append(clients, u.start("", "send", id, "--detach", demo.HoldAtStart))
	}
	for _, client := range clients {
		if _, stderr, code := client.wait(); code != 0 {
			t.Errorf("exit %d with %q", code, stderr)
		}
	}
	if u.runners() != 1 || u.listed(id).Queued != 5 {
		t.Errorf("%d runners, and %+v", u.runners(), u.listed(id))
	}
}

func TestTheSocketIsPrivateAndTakesNoHarm(t *testing.T) {
	t.Parallel()
	u := user{t, testkit.NewHome(t)}
	data := u.home.Dir + "/" + strings.Repeat("a long folder/", 12)
	u.home.Setenv("TURNVIEW_HOME", data)
	id := u.does("new")
	t.Cleanup(u.stopsRunners)
	u.does("send", id, "--detach", demo.HoldAtStart)
	u.home.Kill("cli.test runner") // which leaves its socket
	u.leavesNothing()
	u.does("cancel", id)
	u.does("send", id, "--detach", demo.HoldInAnswer)

	for path, want := range map[string]os.FileMode{"sockets": 0o700, "sockets/" + id: 0o600} {
		if info, err := os.Stat(data + path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	testkit.Check(t, os.Symlink(data+"sockets", u.home.Dir+"/s"))
	const hello = `{"turnview":1,"new":true}` + "\n"
	for _, garbage := range []string{
		"", "\x00\xff\n", "{}\n", strings.Repeat("x", 1<<20), `{"type":"quit"}` + "\n",
		hello + "[", hello + "null\n7\n", hello + `{"type":"later","what":1}` + "\n" + `{"type":"answer"}` + "\n" + `{"type":"prompt"}` + "\n",
	} {
		conn, err := net.Dial("unix", u.home.Dir+"/s/"+id)
		testkit.Check(t, err)
		_, _ = conn.Write([]byte(garbage)) // the runner may hang up first
		defer func() { _ = conn.Close() }()
	}
	c := start(t, u.home, "--attach", "--conversation", id, "--status")
	c.await("You asked")
	c.send(steer("go on"))
	c.ends(control.Completed)
	u.wantTurns(id, demo.HoldAtStart+": interrupted", demo.HoldInAnswer+": completed")
}

func TestARunnerFinishesItsTurnAfterItsProgramIsReplaced(t *testing.T) {
	t.Parallel()
	u, id, pieces, _ := streamingPi(t)
	content, err := os.ReadFile(self(t))
	testkit.Check(t, err)
	program := u.home.Write("bin/installed", string(content))
	// A process that another test is forking may hold the file open for a moment.
	testkit.Eventually(t, "the copy to run", func() bool { return u.home.Command("", program, "send", id, "--detach", "stream").Run() == nil })
	pieces <- "before "
	testkit.Check(t, os.Rename(u.home.Write("bin/upgrade", string(content)), program))
	c := start(t, u.home, "--attach", "--conversation", id, "--status")
	c.next(control.Began)
	pieces <- "and after"
	close(pieces)
	c.ends(control.Completed)
	c.wantText("before and after")
}

func TestAViewerThatFallsBehindCatchesUp(t *testing.T) {
	t.Parallel()
	u, id, pieces, _ := streamingPi(t)
	c := u.attaches(id)
	c.send(prompt("stream"))
	pieces <- "first"
	c.await("first")
	u.does("send", id, "--detach", "queued")
	viewer := u.home.Process("cli.test agent")
	testkit.Check(t, syscall.Kill(viewer, syscall.SIGSTOP))
	// So many small pieces are more than the socket and the runner keep for a client.
	for range 80_000 {
		pieces <- " x"
	}
	pieces <- " last"
	close(pieces)
	u.does("watch", id)
	u.wantTurns(id, "stream: completed", "queued: completed")
	testkit.Check(t, syscall.Kill(viewer, syscall.SIGCONT))
	c.await("echo of queued")
	c.wantText("first"+strings.Repeat(" x", 80_000)+" last\n", "Completed", "echo of queued")
	c.wantCount("first", 1)
}
