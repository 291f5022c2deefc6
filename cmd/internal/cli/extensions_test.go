//go:build unix

package cli

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

const asking = `export default (pi) => {
	pi.registerCommand("quiz", {description: "Asks things", handler: async (args, ctx) => {
		const answers = [args, await ctx.ui.select("Pick", ["a", "b"]), await ctx.ui.confirm("Sure?", "Really"), await ctx.ui.input("Name"), await ctx.ui.input("Skip")];
		ctx.ui.notify(JSON.stringify(answers), "info");
	}});
	pi.registerCommand("go", {description: "Starts a run", handler: async () => pi.sendUserMessage("from the command")});
	pi.registerTool({name: "poke", label: "Poke", description: "Pokes", parameters: {type: "object", properties: {}},
		execute: async () => ({content: [{type: "text", text: "poked"}], details: {}})});
}`

func TestPiExtensions(t *testing.T) {
	onEach(t, realAgents[:2], func(t *testing.T, s subject) {
		u, model := s.install(t, byOrder)
		u.home.Write("pi/extensions/asking.ts", asking)
		broken := u.home.Write("pi/extensions/broken.ts", `throw new Error("it is broken")`)
		id := s.inProject(u)
		u.fails(1, broken+" failed to load: ", "send", id, "one")
		u.does("set", id, "--without", broken)

		c := u.watches(id)
		c.send(prompt("/quiz now"))
		if commands := c.next(control.Model).Commands; commands[0] != (control.SlashCommand{Name: "quiz", Description: "Asks things"}) {
			t.Errorf("commands = %+v", commands)
		}
		for _, reply := range []struct {
			form, text string
			decision   control.Decision
		}{{"select", "b", control.Allow}, {"confirm", "", control.Allow}, {"input", "語", control.Allow}, {"input", "", control.Deny}} {
			asked := c.next(control.Asked)
			if c.send(answer(asked, reply.decision, reply.text)); asked.Question.Form != reply.form {
				t.Errorf("asked %+v", asked.Question)
			}
		}
		wantIn(t, c.next(control.Asked).Text, `["now","b",true,"語",null]`)
		if c.ends(control.Completed); len(model.Requests()) > 0 {
			t.Error("a command went to the model")
		}
		c.send(prompt("/quiz"))
		c.next(control.Asked)
		c.send(cancel)
		c.ends(control.Cancelled)
		c.completes("/go")
		c.wantText("echo of from the command")
		if asked := c.decides(`call: poke|{"where":1}`, control.Allow, ""); asked.Question.Covers != "every use of poke" || !strings.Contains(asked.Text, `"where": 1`) {
			t.Errorf("asked %+v about %q", asked.Question, asked.Text)
		}
		wantIn(t, lastRequest(model).Results[0], "poked")
	})
}

func TestWhatAPiExtensionDoesOutsideATurn(t *testing.T) {
	t.Parallel()
	s := realAgents[0]
	u, _ := s.install(t, byOrder)
	u.home.Write("pi/extensions/later.ts", `export default (pi) => pi.registerCommand("later", {handler: async () => { setTimeout(() => pi.sendUserMessage("run: touch made"), 500) }})`)
	id := s.inProject(u)
	c := u.watches(id)
	c.completes("/later")
	c.send(answer(c.next(control.Asked), control.Deny, ""))
	c.ends(control.Completed)
	c.completes("mine")
	if c.wantText("began this turn by itself", "Denied", "echo of mine"); testkit.Exists(u.home.Dir + "/project/made") {
		t.Error("the extension's run was not gated")
	}
	c.send(quit)
	c.host.Wait()
	u.home.Write("pi/extensions/early.ts", `export default (pi) => pi.on("session_start", (_, ctx) => ctx.ui.confirm("Now?", ""))`)
	c = u.watches(id)
	c.send(prompt("again"))
	c.next(control.Asked)
	c.next(control.TurnEnded)
	wantIn(t, c.next(control.Failure).Text, "asked a question while Pi was starting")
}

const mcpServer = `require("readline").createInterface({input: process.stdin}).on("line", (line) => {
	const {id, method, params} = JSON.parse(line);
	const result = {
		"initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "s", version: "1"}},
		"tools/list": {tools: [{name: "poke", description: "Pokes", inputSchema: {type: "object"}}]},
		"tools/call": {content: [{type: "text", text: "poked"}]},
	}[method] ?? {};
	if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
})`

func TestCodexServersAndQuestions(t *testing.T) {
	t.Parallel()
	s := realAgents[2]
	u, model := s.install(t, byOrder)
	u.home.Write("codex/config.toml", u.home.Read("codex/config.toml")+`
[mcp_servers]
mine = {command = "node", args = ["`+u.home.Write("server.js", mcpServer)+`"], required = true}
optional = {command = "nonesuch"}
needed = {command = "nonesuch", required = true}`)
	id := s.inProject(u)
	u.fails(1, `--without "needed"`, "send", id, "one")
	u.does("set", id, "--without", "needed")
	c := u.watches(id)
	wantIn(t, c.decides("call: mcp__mine.poke|{}", control.Allow, "").Question.Covers, "every use of mine.poke")
	c.wantText("The MCP server optional failed to start", "Used mine.poke", "poked\n")

	const question = `{"id":"%","header":"H","question":"Which?","options":[{"label":"a","description":"A"},{"label":"b","description":"B"}]}`
	c.send(prompt(`call: message_user.request_user_input|{"questions":[` + strings.Replace(question, "%", "p", 1) + "," + strings.Replace(question, "%", "q", 1) + "]}"))
	for _, text := range []string{"b", "my own"} {
		c.send(answer(c.next(control.Asked), control.Allow, text))
	}
	c.ends(control.Completed)
	wantIn(t, lastRequest(model).Results[0], `\"p\":{\"answers\":[\"b\"]}`, "my own")
	c.send(rest)
	testkit.Eventually(t, "the runtime to stop, server and all", func() bool { return u.state() == "dormant durable" })
}

func TestAnUnknownRequestIsRefusedInSight(t *testing.T) {
	onEach(t, newest, func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		request := `{"type":"extension_ui_request","id":"novel","method":"novelty"}`
		s.wrap(u, `tee "$HOME/commands" | { echo '`+request+`'; exec "$real" "$@"; }`)
		_, stderr, _ := u.start("", "send", s.inProject(u), "one").wait()
		wantIn(t, stderr, `made a request that Turnview does not know ("novelty"), and was refused.`)
		wantIn(t, u.home.Read("commands"), `"id":"novel"`)
	})
}
