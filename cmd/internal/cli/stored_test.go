//go:build unix

package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"turnview/fixtures/testkit"
)

func TestADraftRunsNoAgentUntilItsFirstPrompt(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		u := user{t, home}
		id := u.does("new", "--agent", "pi", "--effort", "low")
		c := u.connects(id)
		if u.wantState("draft volatile"); len(home.Processes()) != 2 {
			t.Errorf("processes: %v", home.Processes())
		}
		c.send(quit)
		c.wantExit(0, 0, 0)

		c = u.connects(id)
		c.say(prompt("hang"), "partial text")
		u.wantState("busy durable")
		c.say(cancel, "The model will not see the unfinished answer again.\n[round 1 aborted]\n[ready 2]")
		u.wantState("idle durable")
		c.send(quit)
		c.wantExit(0, 1, 0)
		u.wantState("dormant durable")

		u.connects(id).say(prompt("two"), "[round 2 completed]\n[ready 3]")
		last := model.Requests()[1].Body
		if wantPrompts(t, model, "hang", "two"); strings.Contains(last, "partial text") || !strings.Contains(last, `"reasoning_effort":"low"`) {
			t.Errorf("request = %s", last)
		}
		record, err := os.ReadFile(u.record(id))
		if got := u.export(id); err != nil || got.Name != "hang" || !bytes.Contains(record, []byte(`"id":"`+got.NativeID+`"`)) || strings.Contains(u.record(id), got.NativeID) {
			t.Errorf("%+v has the record %s: %v", got, u.record(id), err)
		}
	})
}

func TestAPiThatNeverStartedIsNotDormant(t *testing.T) {
	t.Parallel()
	u := user{t, testkit.NewHome(t)}
	u.home.Write("bin/pi", "#!/bin/sh\necho broken >&2; exit 3")
	id := u.does("new", "--agent", "pi")
	u.fails(1, "broken", "send", id, "one")
	u.wantState("idle volatile")
	if turn := u.export(id).Turns[0]; turn.Status != "failed" || turn.Delivery != "unsent" || !strings.Contains(turn.Cause, "broken") {
		t.Errorf("turn = %+v", turn)
	}
}

func TestOperationsHappenOnce(t *testing.T) {
	t.Parallel()
	pieces := make(chan string)
	home, model := piHome(t, testkit.NewPi, func(_ testkit.Request, reply *testkit.Reply) { reply.Relay(pieces) })
	u := user{t, home}
	together := func(meanwhile func(), args ...string) string {
		var tries []*process
		for range 5 {
			tries = append(tries, u.start("", args...))
		}
		meanwhile()
		first, _, _ := tries[0].wait()
		for _, try := range tries {
			if stdout, stderr, code := try.wait(); code != 0 || stdout != first {
				t.Errorf("%q: exit %d with %q %q, and another try gave %q", args, code, stdout, stderr, first)
			}
		}
		return strings.TrimSpace(first)
	}
	id := together(func() {}, "new", "--agent", "pi", "--operation-id", "A")
	answer := together(func() {
		pieces <- "the one answer"
		close(pieces)
	}, "send", id, "--operation-id", "B", "hello")

	u.fails(2, "used for other content", "new", "--agent", "pi", "--name", "other", "--operation-id", "A")
	u.fails(2, "used for other content", "send", id, "--operation-id", "B", "hello!")
	u.fails(2, "used for other content", "send", id, "--operation-id", "A", "hello")
	c := u.connects(id)
	c.say(operation("B", "hello"), "[prompt accepted before, as round 1]")
	c.say(operation("B", "other"), "[prompt not accepted: the operation id")
	other := start(t, home)
	other.await("[ready 1]")
	other.say(operation("B", "hello"), "[prompt accepted before, as round 1]")
	if list := decoded[[]listed](u, "list", "--json"); answer != "the one answer" || len(list) != 1 || len(model.Requests()) != 1 {
		t.Errorf("%q, with %d conversations and %d requests", answer, len(list), len(model.Requests()))
	}
}

func TestOneWriterAConversation(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	u := user{t, home}
	id := u.does("new", "--agent", "pi")
	first := u.connects(id)
	first.say(prompt("hang"), "partial text")
	holder := home.Process("cli.test agent")
	u.fails(2, "held by turnview agent (process ", "send", id, "second")
	second := start(t, home, "--conversation", id)
	if second.await("it can only be read"); second.host.Wait().Code != 2 || u.export(id).Turns[0].Status != "running" {
		t.Error("the second writer did not exit 2, or disturbed the turn")
	}

	// A keeper that has yet to end its agent still holds the conversation.
	keeper := home.Process("cli.test keeper")
	testkit.Check(t, syscall.Kill(keeper, syscall.SIGSTOP))
	testkit.Check(t, syscall.Kill(holder, syscall.SIGKILL))
	u.fails(2, "is still stopping", "send", id, "too early")
	testkit.Check(t, syscall.Kill(keeper, syscall.SIGCONT))
	u.does("send", id, "third")
	wantPrompts(t, model, "hang", "third")
}

func TestLostRecordOrProject(t *testing.T) {
	for name, lose := range map[string]struct {
		cause string
		do    func(record, project string) error
	}{
		"record":         {"is gone, so the model has lost it", func(record, _ string) error { return os.Remove(record) }},
		"damaged record": {"cannot be read", func(record, _ string) error { return os.WriteFile(record, []byte("junk"), 0o600) }},
		"project":        {"/project is gone", func(_, project string) error { return os.RemoveAll(project) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, model := piHome(t, testkit.NewPi, byPrompt)
			u, project := user{t, home}, filepath.Dir(home.Write("project/file", ""))
			id := u.does("new", "--agent", "pi", "--project", project, "--access", "read")
			u.does("send", id, "one")
			before := u.export(id)
			testkit.Check(t, lose.do(u.record(id), project))
			if name == "record" {
				u.wantState("idle volatile")
			}
			u.fails(2, lose.cause, "send", id, "refused")
			u.does("send", id, "--fresh", "two")
			u.does("send", id, "three")
			prompts := model.Requests()[2].Prompts
			if len(prompts) != 2 || !strings.Contains(prompts[0], "[User]\none\n[Assistant]\necho of one\n") || !strings.HasSuffix(prompts[0], "\n\ntwo") || prompts[1] != "three" {
				t.Errorf("the model got %q", prompts)
			}
			if after := u.export(id); len(after.Turns) != 3 || after.Turns[1].Prompt != "two" || after.NativeID == before.NativeID || (after.Project == "") != (name == "project") {
				t.Errorf("after = %+v", after)
			}
			u.wantState("dormant durable")
		})
	}
}

func TestAStoreThatWasMovedResumes(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, byPrompt)
		u := user{t, home}
		id := u.does("new", "--agent", "pi")
		u.does("send", id, "one")
		moved := home.Dir + "/a 語?#%20 folder"
		testkit.Check(t, os.Rename(home.Data(), moved))
		home.Setenv("TURNVIEW_HOME", moved)
		u.does("send", id, "two")
		wantPrompts(t, model, "one", "two")
	})
}

func TestRenameReachesPi(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, _ := piHome(t, version, byPrompt)
		u := user{t, home}
		id := u.does("new", "--agent", "pi", "--name", "First name")
		named := func(name string) {
			t.Helper()
			testkit.Eventually(t, "Pi to have "+name, func() bool {
				record, _ := os.ReadFile(u.record(id))
				return bytes.Contains(record, []byte(`"name":"`+name+`"`))
			})
		}
		c := u.connects(id)
		c.say(prompt("hang"), "partial text")
		named("First name")
		c.say(`{"type":"rename","text":"During a turn"}`+"\n"+cancel, "[ready 2]")
		named("During a turn")
		c.say(`{"type":"rename","text":"語"}`+"\n"+`{"type":"rename","text":" "}`+"\n", "[not renamed: the name is empty]")
		named("語")
	})
}

func TestSendSearchAndExport(t *testing.T) {
	t.Parallel()
	home, _ := piHome(t, testkit.NewPi, func(request testkit.Request, reply *testkit.Reply) {
		if reply.Think("secret thought"); request.AfterTool {
			reply.Answer("日本の \x1b]52;c;aGk=\a \u009b done")
		} else {
			reply.Text("Looking.")
			reply.ReadSample(1)
		}
	})
	u := user{t, home}
	id := u.does("new", "--agent", "pi")
	const text = "say \"a*b\" -x\nline two\n"
	const labelled = "Looking.\n\n日本の <U+001B>]52;c;aGk=<U+0007> <U+009B> done\n"
	for range 2 {
		if stdout, stderr, _ := u.start(text, "send", id, "--operation-id=K", "-").wait(); stdout != labelled {
			t.Errorf("send printed %q %q", stdout, stderr)
		}
	}
	if got := u.export(id); got.Name != `say "a*b" -x` || got.Turns[0].Prompt != text || !strings.Contains(got.Turns[0].Answer, "\x1b]52") {
		t.Errorf("export = %+v", got)
	}
	for query, want := range map[string]int{`"a*b"`: 1, "-x": 1, "日本": 1, "OOKIN": 1, "south-west, force": 1, "a*": 1, "l*": 0, "thought": 0, "say OR x": 0} {
		hits := decoded[[]found](u, "search", "--json", "--", query)
		if len(hits) != want || want > 0 && (hits[0].Conversation != id || hits[0].Turn != 1 || !strings.Contains(strings.ToLower(hits[0].Snippet), strings.ToLower(query))) {
			t.Errorf("%s: %+v", query, hits)
		}
	}
	for _, command := range []string{"export " + id, "export --format=json " + id, "search done", "search --json done", "list"} {
		if output := u.does(strings.Fields(command)...); !strings.Contains(output, id) && !strings.Contains(output, "done") || strings.ContainsAny(output, "\x1b\a\u009b") {
			t.Errorf("%s printed %q", command, output)
		}
	}
}

func TestInterruptCancelsASend(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	u := user{t, home}
	id := u.does("new", "--agent", "pi")
	send := u.start("", "send", id, "hang")
	testkit.Eventually(t, "the text", func() bool { return strings.Contains(u.does("export", id), "partial text") })
	testkit.Check(t, send.Process.Signal(os.Interrupt))
	if stdout, stderr, code := send.wait(); code != 1 || stdout != "partial text\n" || !strings.Contains(stderr, "turn 1 was cancelled") || len(home.Processes()) > 0 {
		t.Errorf("exit %d with %q %q, leaving %v", code, stdout, stderr, home.Processes())
	}
	u.fails(1, "the model is on fire", "send", id, "fail")
	wantPrompts(t, model, "hang", "fail")
}

func TestImportedSessionGoesOnAsACopy(t *testing.T) {
	onBothPis(t, func(t *testing.T, version string) {
		home, model := piHome(t, version, func(request testkit.Request, reply *testkit.Reply) {
			if request.Prompt() == "look" && !request.AfterTool {
				reply.Call("read", `{"path":"notes.txt"}`)
			} else {
				byPrompt(request, reply)
			}
		})
		u, project := user{t, home}, filepath.Dir(home.Write("project/notes.txt", "in the project"))
		outside := func(args ...string) {
			t.Helper()
			if output, err := home.Command(project, testkit.PiProgram(t, version), append([]string{"--print"}, args...)...).CombinedOutput(); err != nil {
				t.Fatalf("pi: %v: %s", err, output)
			}
		}
		outside("look")
		files, _ := filepath.Glob(home.Dir + "/pi/sessions/*/*.jsonl")
		id := u.does("import", files[0])
		outside("--continue", "two")
		original, err := os.ReadFile(files[0])
		testkit.Check(t, err)
		if _, stderr, _ := u.start("", "import", files[0], files[0]).wait(); !strings.Contains(stderr, "extended, with 2 turns\n[2/2]") || !strings.HasSuffix(stderr, "imported already\n") {
			t.Errorf("importing again said %q", stderr)
		}
		u.wantState("dormant durable")
		u.does("send", id, "look")
		wantPrompts(t, model, "look", "two", "look")
		got := u.export(id)
		if after, _ := os.ReadFile(files[0]); !bytes.Equal(after, original) || !slices.Equal(got.Turns[0].Items, got.Turns[2].Items) || got.Turns[2].Items[0].Text != "in the project" {
			t.Errorf("the original changed, or a live turn is unlike the same one imported: %+v", got)
		}
		// Now that both have gone their own ways, neither may replace the other.
		outside("--continue", "three")
		if u.does("import", files[0]) == id || len(u.export(id).Turns) != 3 {
			t.Error("the import replaced turns that were held here")
		}
	})
}

func TestEveryReleasedStoreGoesOn(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	testkit.Check(t, os.CopyFS(home.Data(), os.DirFS("../../../fixtures/store-v1/home")))
	u := user{t, home}
	hits := decoded[[]found](u, "search", "--json", "echo of 日本")
	u.does("send", hits[0].Conversation, "after the upgrade")
	wantPrompts(t, model, "日本", "tool", "fail", "hang", "after the upgrade")
}

func TestSearchByWordsProjectAndAgent(t *testing.T) {
	t.Parallel()
	u, _ := bothPis[0].install(t, byPrompt)
	inProject, demo := bothPis[0].inProject(u, "--access", "read"), u.does("new", "--agent", "demo")
	u.does("send", inProject, "the **fog** horn")
	u.does("send", demo, "a horn for fog")
	for flags, want := range map[string][]string{
		"fog horn":                      {inProject},
		"--words fog horn":              {demo, inProject},
		"--words --agent demo fog horn": {demo},
		"--project " + u.home.Dir + "/project/. horn": {inProject},
	} {
		var got []string
		for _, hit := range decoded[[]found](u, append([]string{"search", "--json"}, strings.Fields(flags)...)...) {
			got = append(got, hit.Conversation)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s finds %q, want %q", flags, got, want)
		}
	}
	u.fails(2, `no conversation is with the agent "pie"`, "search", "--agent", "pie", "horn")
	u.fails(2, "no conversation is in the project", "search", "--project", "nowhere", "horn")
}
