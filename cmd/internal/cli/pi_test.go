//go:build unix

package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
)

// These tests are of what extensions and providers can have Pi do.

var bothPis = realAgents[:2]

// withExtension takes the body of a function of `pi`.
func withExtension(t *testing.T, s subject, script script, body string) (u user, id string) {
	u, _ = s.install(t, script)
	u.home.Write("pi/extensions/test.ts", "export default (pi) => {\n"+body+"\n}")
	t.Cleanup(u.stopsRunners)
	return u, s.inProject(u, "--access", "full")
}

func TestWhatExtensionsDoIsShown(t *testing.T) {
	onEach(t, bothPis, func(t *testing.T, s subject) {
		u, id := withExtension(t, s, byOrder, `
			const command = (name, handler) => pi.registerCommand(name, {handler: async (words, ctx) => handler(words, ctx)});
			pi.on("input", () => new Promise((resolve) => setTimeout(resolve, 20)));
			command("ask", (words) => { pi.sendUserMessage(words) });
			command("report", () => pi.sendMessage({customType: "r", content: "all is well", display: true}));
			command("later", () => { setTimeout(() => pi.sendMessage({customType: "r", content: "the tide has turned", display: true}), 1500) });
			command("noise", async () => { (await import("node:child_process")).execSync("echo stray", {stdio: "inherit"}) });
			command("hurry", async (_, ctx) => ctx.ui.notify("got " + await ctx.ui.confirm("Quick?", "", {timeout: 1500})));
			command("rewind", (_, ctx) => ctx.navigateTree(ctx.sessionManager.getBranch().find((entry) => entry.type === "message").id));
			pi.on("tool_call", (call, ctx) => { if (call.input.command === "forbidden") ctx.abort() });`)
		wantIn(t, u.does("send", id, "/ask run: echo made >file; echo ran"), "result: ", "ran")

		c := u.attaches(id)
		c.completes("/report")
		c.completes("/noise")
		c.send(prompt("/hurry"))
		c.next(control.Asked)
		c.next(control.Withdrawn)
		c.next(control.Asked)
		c.ends(control.Completed)
		c.send(prompt("/rewind"))
		c.next(control.Asked)
		c.ends(control.Completed)
		c.send(prompt("run: forbidden"))
		c.ends(control.Cancelled)
		c.completes("/later")
		c.await("the tide has turned")
		c.wantText("all is well", `left out: "stray`, "was not answered in the time", "got false", "which Turnview does not allow", "An extension has stopped this run.", "The agent began this turn by itself.")
	})
}

// The provider is the extension's, so that it can send an answer whole.
const wholeAnswers = `
	pi.registerProvider("whole", {
		baseUrl: "http://127.0.0.1:1", apiKey: "unused", api: "whole",
		models: [{id: "w", name: "w", reasoning: false, input: ["text"], cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}, contextWindow: 100000, maxTokens: 1000}],
		streamSimple: (model) => {
			const usage = {input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0}};
			const message = {role: "assistant", content: [{type: "text", text: "all at once"}], api: model.api, provider: model.provider, model: model.id, usage, stopReason: "stop", timestamp: Date.now()};
			return {async *[Symbol.asyncIterator]() { yield {type: "done", reason: "stop", message} }, result: async () => message};
		},
	});`

func TestAnAnswerWithNoDeltasIsShown(t *testing.T) {
	onEach(t, bothPis, func(t *testing.T, s subject) {
		u, id := withExtension(t, s, byPrompt, wholeAnswers)
		u.does("set", id, "--model", "whole/w")
		if answer := u.does("send", id, "one"); answer != "all at once" {
			t.Errorf("the answer is %q", answer)
		}
	})
}

func TestPiMayFetchItsToolsUnlessItHasNone(t *testing.T) {
	t.Parallel()
	s := bothPis[0]
	u, _ := s.install(t, byPrompt)
	s.wrap(u, `echo "$@" >>~/arguments; exec "$real" "$@"`) // PI_OFFLINE keeps this one offline all the same
	for access, want := range map[string]string{"read": "!--offline", "sample": "--offline"} {
		id := u.does("new", "--agent", "pi", "--access", access)
		u.home.Write("arguments", "")
		u.does("send", id, "one")
		wantIn(t, u.home.Read("arguments"), "--mode rpc", want)
	}
}

// Pi's check is played by a script, since a real refresh would have to go to a real provider.
func TestAnExpiredSignInOfPisIsNamedAsThat(t *testing.T) {
	t.Parallel()
	s := bothPis[0]
	u, _ := s.install(t, func(_ testkit.Request, reply *testkit.Reply) { reply.Fail(400, "OAuth refresh failed") })
	id := s.inProject(u, "--access", "read")
	for _, expired := range []bool{false, true} {
		if expired {
			s.wrap(u, `[ "$1" = auth ] && { echo '{"status":"invalid"}'; exit 2; }; exec "$real" "$@"`)
		}
		c := u.watches(id)
		c.send(prompt(fmt.Sprint(expired)))
		c.next(control.TurnEnded)
		if failure := c.next(control.Failure); failure.SignedOut != expired || !strings.Contains(failure.Text, "OAuth refresh failed") {
			t.Errorf("failure = %+v", failure)
		}
	}
}

func TestCompactingAShortSessionIsNoFailure(t *testing.T) {
	onEach(t, bothPis, func(t *testing.T, s subject) {
		u, _ := s.install(t, byPrompt)
		u.home.Write("pi/settings.json", `{"enableInstallTelemetry":false}`)
		id := s.inProject(u, "--access", "read")
		u.does("send", id, "one")
		u.does("compact", id)
		wantIn(t, u.does("export", id), "Nothing to compact")
	})
}

func TestARunThatAnExtensionBeginsAsOneSettlesIsFollowed(t *testing.T) {
	onEach(t, bothPis, func(t *testing.T, s subject) {
		u, id := withExtension(t, s, byOrder, `
			let runs = 0;
			pi.on("agent_settled", () => { if (runs++ === 0) pi.sendUserMessage("run: sleep 0.5; echo the second run") });
			pi.on("agent_settled", () => new Promise((resolve) => setTimeout(resolve, 100)));`)
		c := u.attaches(id)
		c.send(prompt("one"))
		c.await(`result: "the second run`)
		u.does("watch", id)
	})
}

func TestCancelClearsWhatAnExtensionHasQueued(t *testing.T) {
	onEach(t, bothPis, func(t *testing.T, s subject) {
		u, id := withExtension(t, s, func(request testkit.Request, reply *testkit.Reply) {
			if request.Prompt() == "go" {
				reply.Text("so far")
				reply.Hang()
				return
			}
			reply.Answer("echo of " + request.Prompt())
		}, `let once; pi.on("turn_start", () => { if (!once) { once = true; pi.sendUserMessage("a sequel", {deliverAs: "followUp"}) } });`)
		c := u.attaches(id)
		c.say(prompt("go"), "so far")
		u.does("cancel", id)
		c.ends(control.Cancelled)
		c.completes("next")
		wantIn(t, u.does("export", id), "echo of next", "!echo of a sequel")
	})
}

func TestCancelBetweenAnExtensionsRunsStopsThemAll(t *testing.T) {
	t.Parallel()
	u, id := withExtension(t, bothPis[0], byOrder, `
		pi.on("agent_settled", () => { setTimeout(() => pi.sendMessage({customType: "x", content: "run: sleep 1; echo x >file1", display: false}, {triggerTurn: true}), 3000) });`)
	c := u.attaches(id)
	c.completes("one")
	u.does("cancel", id)
	c.ends(control.Cancelled)
	stored, err := u.store().Get(id)
	testkit.Check(t, err)
	if files := u.files(); len(files) > 0 || stored.Resident {
		t.Errorf("Pi is still running, or has written %q", files)
	}
}

func TestAPromptBehindARunThatIsAbortedIsUnsent(t *testing.T) {
	t.Parallel()
	queued := make(chan struct{})
	u, id := withExtension(t, bothPis[0], func(request testkit.Request, reply *testkit.Reply) {
		<-queued
		if request.Prompt() == "run: forbidden" {
			time.Sleep(thinkingTime)
		}
		byOrder(request, reply)
	}, `
		let runs = 0;
		pi.on("agent_settled", () => { if (runs++ === 0) pi.sendUserMessage("run: forbidden") });
		pi.on("tool_call", (call, ctx) => { if (call.input.command === "forbidden") ctx.abort() });`)
	c := u.attaches(id)
	u.does("send", id, "--detach", "one")
	u.does("send", id, "--detach", "mine")
	close(queued)
	c.next(control.TurnEnded)
	if end := c.next(control.TurnEnded); !end.Unsent {
		t.Errorf("the turn of a prompt that the model never got ended as %+v", end)
	}
	c.completes("third")
	wantIn(t, u.does("export", id), "!told Pi: mine")
}

func TestAnExtensionsCompactionAndLateDialogHaveTurns(t *testing.T) {
	t.Parallel()
	u, id := withExtension(t, bothPis[0], func(request testkit.Request, reply *testkit.Reply) {
		if len(request.Prompt()) > 20 {
			time.Sleep(thinkingTime)
		}
		reply.Answer(strings.Repeat("word ", 30))
	}, `
		let runs = 0;
		pi.registerCommand("squash", {handler: async (_, ctx) => { ctx.compact({}) }});
		pi.on("agent_settled", (_, ctx) => { if (runs++ === 0) setImmediate(() => ctx.ui.confirm("Commit?", "")) });`)
	u.home.Write("pi/settings.json", `{"enableInstallTelemetry":false,"compaction":{"keepRecentTokens":1}}`)
	c := u.attaches(id)
	c.completes("one")
	c.send(answer(c.next(control.Asked), control.Allow, ""))
	c.ends(control.Completed)
	c.completes("two")
	c.completes("/squash")
	c.wantText(agent.Compacted)
	c.completes("three")
}
