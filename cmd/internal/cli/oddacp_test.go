//go:build unix

package cli

import (
	"fmt"
	"os"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

// oddAgent does what the protocol allows, and none of the real agents does.
const oddAgent = `
const fs = require("fs"), send = message => console.log(JSON.stringify(message));
const update = update => send({method: "session/update", params: {sessionId: "s", update}});
const say = content => update({sessionUpdate: "agent_message_chunk", content});
const select = (id, values) => ({id, name: id, type: "select", currentValue: values[0], options: values.map(value => ({value, name: value}))});
const configOptions = [select("model", ["a", "b"]), select("mode", ["careful", "bold"]), select("speed", ["slow", "fast"])];
const ask = names => send({id: "q", method: "session/request_permission", params: {sessionId: "s",
	toolCall: {toolCallId: "c", title: "Deploy"}, options: names.map(name => ({optionId: name, name, kind: "allow_once"}))}});
let signedIn, running, total = 0;
const finish = text => {
	say({type: "resource", resource: {uri: "file:///x", text}});
	send({id: running, result: {stopReason: "end_turn", usage: {totalTokens: total += 10}}});
};
require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method, params, result} = JSON.parse(line);
	if (!method) return finish("outcome " + (result.outcome.optionId ?? result.outcome.outcome));
	if (method == "initialize") return send({id, result: {protocolVersion: 1, agentCapabilities: {loadSession: true}, authMethods: process.env.WAYS.split(" ").map(id => ({id, name: id}))}});
	if (method == "authenticate") return signedIn = params.methodId, send({id, result: {}});
	if (!signedIn) return send({id, error: {code: -32000, message: "Authentication required"}});
	if (method == "session/new") return send({id, result: {sessionId: "s", configOptions}});
	if (method == "session/load" && fs.existsSync(process.env.HOME + "/broken")) return send({id, error: {code: -32603, message: "Internal error"}});
	if (method == "session/load") return send({id, result: {configOptions}}), say({type: "text", text: "REPLAYED"});
	if (method == "session/set_config_option") return configOptions.find(o => o.id == params.configId).currentValue = params.value, send({id, result: {configOptions}});
	if (method != "session/prompt") return;
	running = id;
	const text = params.prompt[0].text;
	if (text == "two ways") return ask(["To staging", "To production"]);
	if (text == "never mind") return ask(["Yes"]), send({method: "$/cancel_request", params: {requestId: "q"}});
	if (text == "be bold") update({sessionUpdate: "current_mode_update", currentModeId: "bold"});
	finish([signedIn, ...configOptions.map(o => o.currentValue)].join(" "));
});`

func withOddAgent(t *testing.T, ways, moreSettings string) user {
	return withScriptedAgent(t, oddAgent, fmt.Sprintf("env = { WAYS = %q }\n%s", ways, moreSettings))
}

// withScriptedAgent sets up some JavaScript as the ACP agent "odd".
func withScriptedAgent(t *testing.T, script, moreSettings string) user {
	u := user{t, testkit.NewHome(t)}
	command := fmt.Sprintf("[%q, %q]", testkit.Tool(t, "node/bin/node"), u.home.Write("odd.js", script))
	u.home.Write(testkit.SettingsFile, fmt.Sprintf("[agents.odd]\ncommand = %s\n%s", command, moreSettings))
	return u
}

func TestAnACPAgentIsAskedToSignIn(t *testing.T) {
	t.Parallel()
	u := withOddAgent(t, "key", "")
	wantIn(t, u.does("doctor", "--agent", "odd"), "wants a sign-in")
	wantIn(t, u.does("send", u.does("new", "--agent", "odd"), "one"), "key a careful slow")

	u = withOddAgent(t, "key browser", "")
	u.fails(1, "one of: key, browser", "send", u.does("new", "--agent", "odd"), "one")

	u = withOddAgent(t, "key browser", "sign_in = 'browser'\noptions = { speed = 'fast' }")
	wantIn(t, u.does("send", u.does("new", "--agent", "odd", "--model", "b", "--mode", "bold"), "one"), "browser b bold fast")
}

func TestOddRequestsOfAnACPAgent(t *testing.T) {
	t.Parallel()
	u := withOddAgent(t, "key", "")
	id := u.does("new", "--agent", "odd", "--access", "full")
	wantIn(t, u.does("send", id, "two ways"), "outcome cancelled")
	c := u.watches(id)
	c.decides("two ways", control.Allow, "To production")
	c.wantText("outcome To production")

	u.does("set", id, "--access", "ask")
	c.send(prompt("never mind"))
	c.next(control.Asked)
	c.ends(control.Completed)
	c.completes("one")
	wantIn(t, u.does("export", id), "!REPLAYED")
	if stored, err := u.store().Get(id); err != nil || stored.Usage.Tokens != 40 {
		t.Errorf("stored %+v, %v", stored.Usage, err)
	}
}

func TestAnACPAgentCannotLeaveTheModeOfItsLevel(t *testing.T) {
	t.Parallel()
	u := withOddAgent(t, "key", "modes = { ask = 'careful', full = 'bold' }")
	c := u.watches(u.does("new", "--agent", "odd"))
	c.completes("be bold")
	c.completes("one")
	c.wantText("It was put back in “careful”", "key a careful slow")
}

func TestASessionThatIsRefusedTwiceIsGivenUp(t *testing.T) {
	t.Parallel()
	u := withOddAgent(t, "key", "")
	id := u.does("new", "--agent", "odd")
	u.does("send", id, "one")
	for range 2 {
		broken := u.home.Write("broken", "")
		u.fails(1, "try again", "send", id, "two")
		testkit.Check(t, os.Remove(broken))
		u.does("send", id, "two")
	}
	u.home.Write("broken", "")
	u.fails(1, "try again", "send", id, "three")
	u.fails(1, "no longer has this conversation", "send", id, "three")
	u.fails(2, "--fresh", "send", id, "three")
	u.does("send", id, "--fresh", "three")
}
