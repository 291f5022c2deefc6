//go:build unix

package cli

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
)

func TestOpenCodesPortWantsAPassword(t *testing.T) {
	t.Parallel()
	u, _ := realOpenCode.install(t, byPrompt)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	port := free.Addr().(*net.TCPAddr).Port
	testkit.Check(t, free.Close())
	u.home.Write(testkit.OpenCodeSettings, strings.Replace(u.home.Read(testkit.OpenCodeSettings), "{", fmt.Sprintf(`{"server":{"port":%d},`, port), 1))
	u.watches(realOpenCode.inProject(u)).completes("one")
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/session", port))
	testkit.Check(t, err)
	if testkit.Check(t, response.Body.Close()); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("the port answers %s", response.Status)
	}
}

func TestOpenCodeWithoutItsGateIsSentNothing(t *testing.T) {
	t.Parallel()
	u, model := realOpenCode.install(t, byOrder)
	u.home.Setenv("OPENCODE_PURE", "1")
	if u.fails(1, "nothing would ask for approval", "send", realOpenCode.inProject(u), "run: true"); len(model.Requests()) > 0 {
		t.Error("the prompt was sent")
	}
}

func TestOpenCodeKeepsItsOwnDenialsAndShowsACommandsFolder(t *testing.T) {
	t.Parallel()
	u, model := realOpenCode.install(t, byOrder)
	u.home.Setenv("OPENCODE_CONFIG_CONTENT", `{"permission":{"bash":{"rm *":"deny"},"read":{"*secret":"deny"}}}`)
	u.home.Write("project/secret", "HIDDEN")
	c := u.watches(realOpenCode.inProject(u))
	c.completes("run: rm secret")
	c.completes("read: secret")
	if wantIn(t, lastRequest(model).Body, "!HIDDEN"); !testkit.Exists(u.home.Dir + "/project/secret") {
		t.Error("the file was removed")
	}
	wantIn(t, c.decides(`call: bash|{"command":"ls","workdir":".."}`, control.Deny, "").Text, "cd '"+u.home.Dir+"'")
}

func TestOpenCodesSubAgentsNeverHang(t *testing.T) {
	t.Parallel()
	u, _ := realOpenCode.install(t, byOrder)
	u.home.Setenv("OPENCODE_CONFIG_CONTENT", `{"agent":{"helper":{"mode":"subagent","description":"It helps.","permission":{"bash":"ask"}}}}`)
	id := realOpenCode.inProject(u)
	c := u.watches(id)
	const order = `call: task|{"description":"Make it","prompt":"run: touch made","subagent_type":"helper"}`
	for _, level := range []string{"ask", "full"} {
		u.does("set", id, "--access", level)
		if c.completes(order); testkit.Exists(u.home.Dir+"/project/made") != (level == "full") {
			t.Errorf("under %s:\n%s", level, u.does("export", id))
		}
	}
	if call := u.storedTurns(id)[1].Items[0]; call.Action != agent.Delegating || call.Subject != "Make it" || !strings.HasPrefix(call.Text, "result: ") {
		t.Errorf("the sub-agent is %+v", call)
	}
}

func TestOpenCodeCompactsAndIsFoundInItsOwnFolder(t *testing.T) {
	t.Parallel()
	u, model := realOpenCode.install(t, byPrompt)
	id := realOpenCode.inProject(u)
	c := u.watches(id)
	c.send(prompt("one"))
	c.ends(control.Completed)
	c.send(prompt("/compact"))
	commands := c.next(control.Model).Commands
	if c.ends(control.Completed); !slices.ContainsFunc(commands, func(c control.SlashCommand) bool { return c.Name == "compact" }) || len(lastRequest(model).Tools) > 0 {
		t.Errorf("its commands are %v, and the request had tools: %v", commands, lastRequest(model).Tools)
	}

	bare := user{t, testkit.NewHome(t)}
	path := bare.home.Write(".opencode/bin/opencode", "#!/bin/sh\n")
	wantIn(t, bare.does("doctor", "--agent", "opencode"), path)
}
