//go:build unix

package cli

import (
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
let running, prompt, cancels;
const end = stopReason => {
	if (running !== undefined) send({id: running, result: {stopReason}});
	running = undefined;
};
require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method, params} = JSON.parse(line);
	if (method == "initialize") send({id, result: {protocolVersion: 1, agentCapabilities: {}}});
	if (method == "session/new") send({id, result: {sessionId: "s"}});
	if (method == "session/prompt") {
		running = id, prompt = params.prompt[0].text, cancels = 0;
		note(prompt);
		if (prompt == "speak") say("Speaking.");
		if (prompt == "hush") end("end_turn");
		if (prompt == "answer") setTimeout(() => running === id && (say("Answered."), end("end_turn")), 200);
	}
	if (method == "session/cancel") {
		note("cancel");
		if (prompt == "speak") setTimeout(end, 600, "cancelled");
		// The first cancel takes effect only as the second comes in.
		if (prompt == "think" && ++cancels == 2) setTimeout(end, 50, "cancelled"), end("cancelled");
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

func TestARepeatedCancelDoesNotEndTheSteerAfterIt(t *testing.T) {
	t.Parallel()
	u := withScriptedAgent(t, slowToCancel, "")
	c := u.watches(u.does("new", "--agent", "odd"))
	c.completes("hush") // so that the agent is up
	c.send(prompt("think"))
	testkit.Eventually(t, "the prompt", func() bool { return strings.Contains(u.home.Read("heard"), "think") })
	c.send(steer("answer"))
	c.ends(control.Completed)
	c.wantText("Answered.")
}
