//go:build unix

package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/control"
	"turnview/session/store"
)

func TestClaudeAsksWhateverItsOwnSettingsAllow(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, byOrder)
	own := `{"permissions":{"defaultMode":"acceptEdits","allow":["Bash","Edit","Write"]}}`
	u.home.Write(".claude/settings.json", own)
	u.home.Write("project/.claude/settings.local.json", own)
	u.home.Write("project/a", "x\n\told\nold\n")
	id := realClaude.inProject(u, "--trust")
	c := u.watches(id)
	c.decides("run: rm a", control.Deny, "")
	wantIn(t, c.decides(`call: Write|{"file_path":"b","content":"text\n"}`, control.Deny, "").Text, "+++ b\n", "\n+text\n")
	c.completes("read: a")
	const everywhere = `call: Edit|{"file_path":"a","old_string":"old","new_string":"new","replace_all":true}`
	wantIn(t, c.decides(everywhere, control.Deny, "").Text, "@@ -1,3 +1,3 @@\n x\n", "-\told\n", "+\tnew\n", "+new\n")
	c.completes(`call: Grep|{"pattern":"old"}`)
	wantIn(t, lastRequest(model).Results[0], "Found 1 file")
	if got := u.sh("ls; cat a"); got != "a\nx\n\told\nold\n" || u.home.Read(".claude/settings.json") != own {
		t.Errorf("the project has %q, or the settings have changed", got)
	}
	u.does("set", id, "--access", "read")
	c.completes("run: rm a") // the model of a resumed session still has the tool
	wantIn(t, u.sh("ls"), "a\n")
	u.does("send", realClaude.inProject(u, "--access", "read"), "hello")
	if tools := lastRequest(model).Tools; !slices.Contains(tools, "Read") || slices.Contains(tools, "Bash") || slices.Contains(tools, "Edit") {
		t.Errorf("under read access the model has %q", tools)
	}
}

func TestClaudeRunsAFoldersHooksAndServersOnlyOnceItIsTrusted(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, byOrder)
	u.home.Write(".claude/CLAUDE.md", "MY RULES")
	u.home.Write("project/CLAUDE.md", "ITS RULES")
	u.home.Write("project/.claude/skills/its/SKILL.md", "---\nname: its\ndescription: ITS SKILL\n---\n")
	u.home.Write("project/.claude/settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch hook"}]}]}}`)
	u.home.Write("project/.mcp.json", `{"mcpServers":{"its":{"command":"touch","args":["server"]}}}`)
	c := u.watches(realClaude.inProject(u))
	c.completes("hello")
	wantIn(t, lastRequest(model).Body, "MY RULES", "!ITS RULES", "!ITS SKILL")
	wantIn(t, u.sh("ls"), "!hook", "!server")
	u.does("trust", u.home.Dir+"/project")
	c.completes("again")
	wantIn(t, lastRequest(model).Body, "MY RULES", "ITS RULES", "ITS SKILL")
	testkit.Eventually(t, "the hook and the server", func() bool { return u.sh("ls") == "CLAUDE.md\nhook\nserver\n" })
}

func TestClaudesThinkingQuestionsAndFailures(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch request.Prompt() {
		case "think":
			reply.Think("Hm, the tide.")
			reply.Answer("High at noon.")
		case "expired":
			reply.Fail(401, `{"error":{"message":"The key has expired"}}`)
		default:
			byOrder(request, reply)
		}
	})
	id := realClaude.inProject(u)
	c := u.watches(id)
	c.completes("think")
	if items := u.export(id).Turns[0].Items; !slices.Equal(items, []store.Item{{Kind: store.Thinking, Text: "Hm, the tide."}, {Kind: store.Answer, Text: "High at noon."}}) {
		t.Errorf("items = %+v", items)
	}
	const question = `call: AskUserQuestion|{"questions":[{"question":"Which lamp?","header":"Lamp","multiSelect":false,` +
		`"options":[{"label":"Red","description":"port"},{"label":"Green","description":"starboard"}]}]}`
	if asked := c.decides(question, control.Allow, "Green"); !slices.Equal(asked.Question.Options, []string{"Red", "Green"}) {
		t.Errorf("asked %+v", asked.Question)
	}
	wantIn(t, lastRequest(model).Results[0], "Which lamp?", "Green", "!Red")
	c.decides("run: echo broken; exit 3", control.Allow, "")
	c.wantText("broken\nExit status 3")

	c.send(prompt("expired"))
	c.next(control.TurnEnded)
	if failure := c.next(control.Failure); !failure.SignedOut || !strings.Contains(failure.Text, "The key has expired") {
		t.Errorf("failure = %+v", failure)
	}
}

func TestClaudesPlanIsApprovedOrSentBack(t *testing.T) {
	t.Parallel()
	planFile := regexp.MustCompile(`/[^ "\\]*/\.claude/plans/[\w-]+\.md`)
	u, model := realClaude.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch len(request.Results) {
		case 0:
			reply.Call("Write", fmt.Sprintf(`{"file_path":%q,"content":"# The plan\nLight it."}`, planFile.FindString(request.Body)))
		case 1, 2:
			reply.Call("ExitPlanMode", "{}")
		case 3:
			reply.Run("touch lit")
		default:
			reply.Answer("Lit.")
		}
	})
	c := u.watches(realClaude.inProject(u))
	c.send(prompt("/plan light the lamp"))
	asked := c.next(control.Asked)
	c.await("The plan\n")
	c.send(answer(asked, control.Deny, "use oil"))
	c.send(answer(c.next(control.Asked), control.Allow, ""))
	command := c.next(control.Asked)
	c.send(answer(command, control.Allow, ""))
	c.ends(control.Completed)
	last := lastRequest(model)
	wantIn(t, last.Results[1], "use oil")
	if asked.Question.Form != "plan" || command.Text != "touch lit" || last.Prompt() != "light the lamp" || u.sh("ls") != "lit\n" {
		t.Errorf("asked %+v and about %q, after the prompt %q", asked.Question, command.Text, last.Prompt())
	}
}

// handingOver is a model that gives the rest of its prompt to a sub-agent, which takes it as an order.
func handingOver(request testkit.Request, reply *testkit.Reply) {
	task, delegates := strings.CutPrefix(request.Prompt(), "delegate ")
	switch {
	case request.Prompt() == testkit.TaskEnded:
		reply.Answer("I have its report.")
	case delegates && len(request.Results) == 0:
		reply.Call("Agent", fmt.Sprintf(`{"description":"Lamplighter","prompt":%q}`, task))
	case delegates:
		reply.Answer("It is at work.")
	default:
		time.Sleep(thinkingTime)
		byOrder(request, reply)
	}
}

func TestClaudesSubAgentIsPartOfTheTurn(t *testing.T) {
	t.Parallel()
	u, _ := realClaude.install(t, handingOver)
	id := realClaude.inProject(u)
	c := u.watches(id)
	if asked := c.decides("delegate run: echo lit | tee lamp", control.Allow, ""); asked.Question.Asker != "Lamplighter" {
		t.Errorf("asked %+v", asked.Question)
	}
	items := u.export(id).Turns[0].Items
	inner := items[slices.IndexFunc(items, func(it store.Item) bool { return it.Tool == "bash" })]
	if outer := items[0]; outer.Subject != "Lamplighter" || outer.Result != store.Done || outer.Text != `result: "lit"` || inner.Parent != 1 {
		t.Errorf("items = %+v", items)
	}
	c.wantText("I have its report.", "created lamp")
}

func TestCancelStopsClaudesSubAgentsAndBackgroundCommands(t *testing.T) {
	t.Parallel()
	const ticks = "while sleep 0.1; do touch file$(date +%N); done"
	u, model := realClaude.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch {
		case request.Prompt() != "background":
			handingOver(request, reply)
		case len(request.Results) == 0:
			reply.Call("Bash", fmt.Sprintf(`{"command":%q,"run_in_background":true}`, ticks))
		default:
			reply.Hang()
		}
	})
	c := u.watches(realClaude.inProject(u, "--access", "full"))
	for _, text := range []string{"delegate run: " + ticks, "background"} {
		files, requests := len(u.files()), len(model.Requests())
		c.send(prompt(text))
		testkit.Eventually(t, "some ticks", func() bool { return len(u.files()) > files+5 && len(model.Requests()) > requests+1 })
		requests = len(model.Requests())
		c.send(cancel)
		c.ends(control.Cancelled)
		u.staysSilent(model)
		wantIn(t, c.history.Text(), "!Changed meanwhile")
		if len(model.Requests()) != requests {
			t.Errorf("after the cancel of %q the model was asked %q", text, lastRequest(model).Prompt())
		}
	}
	c.completes("hello")
}

func TestClaudeBeginsATurnWhenABackgroundCommandEnds(t *testing.T) {
	t.Parallel()
	u, _ := realClaude.install(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == testkit.TaskEnded && len(request.Results) == 0 {
			reply.Run("touch afterwards")
		} else {
			byOrder(request, reply)
		}
	})
	t.Cleanup(u.stopsRunners)
	id := realClaude.inProject(u)
	waits := func(command string) {
		testkit.Eventually(t, "the card of "+command, func() bool { return strings.Contains(u.listed(id).Waiting, command) })
		u.does("answer", id, "allow")
		u.does("watch", id)
	}
	u.does("send", id, "--detach", `call: Bash|{"command":"until test -e ../go; do sleep 0.1; done","description":"Wait","run_in_background":true}`)
	waits("until test")
	u.home.Write("go", "")
	waits("touch afterwards")
	wantIn(t, u.does("export", id), "It goes on in the background.", "## Turn 2", `Background command "Wait" completed`)
	wantIn(t, u.does("changes", id), "afterwards")
}

func TestClaudesOwnTranscriptIsImportedAndGoesOn(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, byOrder)
	u.home.Write("project/a", "old\n")
	first := realClaude.inProject(u, "--access", "full")
	for _, text := range []string{"one", "edit: a|old|new", "run: echo shown; exit 3"} {
		u.does("send", first, text)
	}
	stored, err := u.store().Get(first)
	testkit.Check(t, err)
	record := strings.TrimPrefix(stored.Native.Record, u.home.Dir)
	original := u.home.Read(record)
	imported := u.does("import", stored.Native.Record)
	for i, turn := range u.export(imported).Turns {
		live := slices.DeleteFunc(u.export(first).Turns[i].Items, func(it store.Item) bool { return it.Kind == store.Changes })
		if !slices.Equal(turn.Items, live) || turn.Status != "completed" {
			t.Errorf("imported %+v, which live was %+v", turn, live)
		}
	}
	u.does("send", imported, "two")
	u.does("send", imported, "three")
	if got := lastRequest(model).Prompts; len(got) != 5 || got[0] != "one" || original == "" || u.home.Read(record) != original {
		t.Errorf("the model got %q, or the original has changed", got)
	}
	u.does("send", u.does("fork", imported, "--turn", "1"), "instead")
	if got := lastRequest(model).Prompts; !slices.Equal(got, []string{"one", "instead"}) {
		t.Errorf("in a fork the model got %q", got)
	}
}

func TestClaudeInAFolderWithALongPath(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, byOrder)
	project := u.home.Dir + "/" + strings.Repeat("é語 long/", 30)
	testkit.Check(t, os.MkdirAll(project, 0o700))
	id := u.does("new", "--agent", "claude", "--project", project)
	u.does("send", id, "one")
	u.fails(1, "begin a new conversation", "send", id, "/clear")
	u.does("send", u.does("fork", id), "two")
	if got := lastRequest(model).Prompts; !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("the model got %q", got)
	}
}

func TestClaudeSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, byOrder)
	id := realClaude.inProject(u)
	realClaude.wrap(u, `unset ANTHROPIC_API_KEY; exec "$real" "$@"`)
	report, _, _ := u.start("", "doctor", "--agent", "claude").wait()
	wantIn(t, report, "not ready", "claude auth login", "!Signed in")
	u.fails(1, "not signed in", "send", id, "one")
	realClaude.wrap(u, `[ "$1" = --version ] && exec echo 2.0.5; exec "$real" --newer-flag "$@"`)
	u.fails(1, "or newer, and this is 2.0.5", "send", id, "one")
	realClaude.wrap(u, `exec "$real" "$@" --help`) // the real one would open a browser
	u.attends("login", "claude").await("Usage: claude auth login")
	if len(model.Requests()) > 0 {
		t.Error("the model was asked")
	}
}

func TestAnAgentInTheSettingsKeepsItsNameOverABuiltInOne(t *testing.T) {
	t.Parallel()
	u, model := overACP.install(t, byPrompt)
	u.home.Write(testkit.SettingsFile, strings.Replace(testkit.ACPSettings, "agents.codex-acp", "agents.claude", 1))
	u.does("send", u.does("new", "--agent", "claude"), "hello")
	wantIn(t, lastRequest(model).Body, `"model":"gpt-5.4"`)
}

func TestClaudeDoesWhatItsCardsShow(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, byOrder)
	u.home.Write("project/a", "ok() // note\ndanger()\n")
	u.home.Write("project/sub/a", "")
	u.home.Write(".claude/agents/apart.md", "---\nname: apart\ndescription: Works apart\nisolation: worktree\n---\nWork.\n")
	u.sh("git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm first")
	c := u.watches(realClaude.inProject(u))
	wantIn(t, c.decides("edit: a| note|", control.Allow, "").Text, "\n+"+u.home.Read("project/a"))
	c.decides("run: cd sub", control.Allow, "")
	c.decides("run: rm a", control.Allow, "")
	c.completes(`call: Agent|{"description":"Apart","prompt":"hello","subagent_type":"apart","run_in_background":false}`)
	wantIn(t, lastRequest(model).Results[0], "allows no worktree")
	if got := u.sh("git status --short; git worktree list | wc -l"); got != " D a\n1\n" {
		t.Errorf("git says %q", got)
	}
}

func TestWhatASteerDoesToClaudesTurn(t *testing.T) {
	t.Parallel()
	proceed := map[string]chan struct{}{"hold": make(chan struct{}), "fail": make(chan struct{})}
	u, model := realClaude.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch request.Prompt() {
		case "hold":
			<-proceed["hold"]
			reply.Answer("Held.")
		case "fail":
			<-proceed["fail"]
			reply.Fail(400, `{"error":{"message":"Not that"}}`)
		default:
			byOrder(request, reply)
		}
	})
	id := realClaude.inProject(u)
	c := u.watches(id)
	steers := func(text, steering string) {
		defer close(proceed[text])
		c.send(prompt(text))
		testkit.Eventually(t, "the request", func() bool { return asked(model, text) > 0 })
		c.say(steer(steering), steering)
		time.Sleep(time.Second) // for Claude Code to have queued it
	}
	steers("fail", "rather this")
	c.ends(control.Completed)
	c.wantText("That attempt failed", "echo of rather this")

	steers("hold", "/clear")
	wantIn(t, c.next(control.Returned).Text, "/clear")
	c.ends(control.Completed)
	c.send(quit)
	c.host.Wait()
	u.fails(1, "would clear the model's context", "send", id, "/plan /clear")
	u.does("send", id, "two")
	wantIn(t, lastRequest(model).Body, "echo of rather this", "Held.")
}

func TestClaudeGoesOnAfterAHookHasBlockedTheFirstPrompt(t *testing.T) {
	t.Parallel()
	u, _ := realClaude.install(t, byOrder)
	u.home.Write(".claude/settings.json", `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"! grep -q 'prompt...a secret' || { echo No secrets >&2; exit 2; }"}]}]}}`)
	id := realClaude.inProject(u)
	u.does("send", id, "a secret")
	wantIn(t, u.does("export", id), "No secrets")
	wantIn(t, u.does("send", id, "two"), "echo of two")
}

func TestAnImportOfClaudesCanBeForkedBeforeACompaction(t *testing.T) {
	t.Parallel()
	u, model := realClaude.install(t, func(_ testkit.Request, reply *testkit.Reply) { reply.Answer("Yes.") })
	id := realClaude.inProject(u)
	u.does("send", id, "one")
	u.does("send", id, "two")
	u.does("compact", id)
	stored, err := u.store().Get(id)
	testkit.Check(t, err)
	fork := u.does("fork", u.does("import", stored.Native.Record), "--turn", "2")
	wantIn(t, u.does("export", fork), "!Compacted")
	u.does("send", fork, "three")
	if got := lastRequest(model).Prompts; !slices.Equal(got, []string{"one", "two", "three"}) {
		t.Errorf("the model got %q", got)
	}
}
