//go:build unix

package cli

import (
	"os"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

// slowToCancel is an ACP agent that applies a cancel late, to whichever prompt is running by then, as a busy OpenCode does.
// It writes down each prompt and each cancel.
const slowToCancel = `
const fs = require("fs"), send = message => console.log(JSON.stringify(message));
const say = text => send({method: "session/update", params: {sessionId: "s", update: {sessionUpdate: "agent_message_chunk", content: {type: "text", text}}}});
const note = line => fs.appendFileSync(process.env.HOME + "/heard", line + "\n");
let running, prompt, cancels, strayUntil = 0;
const end = stopReason => {
	if (running !== undefined) send({id: running, result: {stopReason}});
	running = undefined;
};
// A stray cancel ends any prompt that comes in the next 0.2 s.
const endWithStrayCancel = stopReason => (strayUntil = performance.now() + 200, end(stopReason));
require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method, params} = JSON.parse(line);
	if (method == "initialize") send({id, result: {protocolVersion: 1, agentCapabilities: {}}});
	if (method == "session/new") send({id, result: {sessionId: "s"}});
	if (method == "session/prompt") {
		running = id, prompt = params.prompt[0].text, cancels = 0;
		note(prompt);
		if (performance.now() < strayUntil) end("cancelled");
		else if (prompt == "hush") end("end_turn");
		else if (prompt == "answer") say("Answered."), end("end_turn");
		else if (prompt != "think") say("Speaking.");
	}
	if (method == "session/cancel") {
		note("cancel");
		cancels++;
		if (prompt == "speak") setTimeout(end, 400, "cancelled");
		if (prompt == "finish") endWithStrayCancel("end_turn");
		if ((prompt == "think" || prompt == "miss one") && cancels == 2) endWithStrayCancel("cancelled");
	}
});`

func TestAnACPAgentAtWorkGetsOneCancelAndTheSteerOnce(t *testing.T) {
	t.Parallel()
	u := withScriptedAgent(t, slowToCancel, "")
	c := u.watches(u.does("new", "--agent", "odd"))
	c.send(prompt("speak"))
	c.await("Speaking.")
	c.send(steer("hush"))
	c.ends(control.Completed)
	if heard := u.home.Read("heard"); heard != "speak\ncancel\nhush\n" {
		t.Errorf("the agent has heard %q", heard)
	}
}

func TestAStrayCancelDoesNotEndTheNextPrompt(t *testing.T) {
	t.Parallel()
	// The first ends by itself as the cancel comes. The others end only at a second cancel, before and after some output.
	for _, first := range []string{"finish", "think", "miss one"} {
		u := withScriptedAgent(t, slowToCancel, "")
		c := u.watches(u.does("new", "--agent", "odd"))
		c.send(prompt(first))
		u.awaitHeard(first, 1)
		c.send(steer("answer"))
		c.ends(control.Completed)
		c.wantCount("Answered.", 1)

		c.send(prompt(first))
		u.awaitHeard(first, 2)
		c.send(cancel)
		c.ends(control.Cancelled)
		c.completes("answer")
		c.wantCount("Answered.", 2)
	}
}

func (u user) awaitHeard(prompt string, times int) {
	u.t.Helper()
	testkit.Eventually(u.t, "the agent to hear "+prompt, func() bool {
		heard, _ := os.ReadFile(u.home.Dir + "/heard") // it is not there at first
		return strings.Count(string(heard), prompt) == times
	})
}
