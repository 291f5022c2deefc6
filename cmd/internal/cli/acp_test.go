//go:build unix

package cli

import (
	"os"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session"
	"turnview/session/control"
)

func TestAnACPAgentsRequestsBecomeCards(t *testing.T) {
	t.Parallel()
	u, model := overACP.install(t, byOrder)
	id := overACP.inProject(u)
	u.fails(2, "trust the folder first", "send", id, "hello")
	u.does("trust", u.home.Dir+"/project")
	u.does("send", id, "outside: touch unattended")

	c := u.watches(id)
	asked := c.decides("outside: echo shown; touch allowed", control.AllowAlways, "")
	if asked.Text != "echo shown; touch allowed" || asked.Question.Form != "command" || asked.Question.Why != "It has to write." {
		t.Errorf("asked %q, %+v", asked.Text, asked.Question)
	}
	c.wantText("Ran echo shown; touch allowed\nshown\n")
	c.completes("outside: echo shown; touch allowed")
	c.decides("outside: touch denied", control.Deny, "")
	c.wantText("Denied by the user.", "has stopped at your denial")
	c.decides("outside: touch denied", control.Deny, "use another name")
	wantIn(t, lastRequest(model).Prompt(), "Denied: use another name")
	c.send(prompt("outside: touch cancelled"))
	c.next(control.Asked)
	c.send(cancel)
	c.ends(control.Cancelled)
	if made := u.sh("ls"); made != "allowed\n" {
		t.Errorf("the project has %q", made)
	}
}

func TestAnACPAgentsChoices(t *testing.T) {
	t.Parallel()
	u, model := overACP.install(t, byPrompt)
	found := decoded[[]session.Examination](u, "doctor", "--json", "--agent", overACP.agent)[0]
	if !found.Ready || found.Version != testkit.CodexACP || found.Check("gpt-5.2", "high") != nil || found.Default != "gpt-5.4" {
		t.Errorf("found %+v", found)
	}
	id := u.does("new", "--agent", overACP.agent, "--model", "gpt-5.2", "--effort", "high")
	u.does("send", id, "one")
	wantIn(t, lastRequest(model).Body, `"model":"gpt-5.2"`, `"effort":"high"`)
	u.fails(1, `has no model "nope"; choose one of: gpt-`, "send", u.does("new", "--agent", overACP.agent, "--model", "nope"), "one")
	u.fails(2, "choose one of: ask, edit, full", "new", "--agent", overACP.agent, "--access", "read")

	// The agent loses the session, which only its next start can tell.
	testkit.Check(t, os.RemoveAll(u.home.Dir+"/codex/sessions"))
	u.fails(1, "no longer has this conversation", "send", id, "two")
	u.fails(2, "--fresh", "send", id, "two")
	wantIn(t, u.does("send", id, "--fresh", "two"), "[User]\none")

	for command, cause := range map[string]string{"absent --acp": "“absent” was not found", "sh -c 'echo oh no >&2'": "oh no", "sh -c 'echo Welcome; cat'": `cannot read the line "Welcome`} {
		u.home.Write(testkit.SettingsFile, strings.Replace(testkit.ACPSettings, `"codex-acp"`, `"`+command+`"`, 1))
		u.fails(1, cause, "send", id, "three")
	}
	u.home.Write(testkit.SettingsFile, "")
	u.fails(1, `there is no agent "codex-acp"`, "send", id, "three")
	wantIn(t, u.does("export", id), "echo of one")
}

// The filter hides from the real agent's greeting that it can resume.
func TestAnACPAgentThatCannotResume(t *testing.T) {
	t.Parallel()
	u, model := overACP.install(t, byPrompt)
	filter := u.home.Write("filtered", "#!/bin/sh\ncodex-acp | sed -u 's/\"loadSession\":true/\"loadSession\":false/; s/\"resume\":{},//'\n")
	u.home.Write(testkit.SettingsFile, "[agents.forgetful]\ncommand = ['"+filter+"']")
	id := u.does("new", "--agent", "forgetful")
	c := u.watches(id)
	c.completes("one")
	c.completes("two")
	wantPrompts(t, model, "one", "two")
	u.wantState("idle volatile")
	c.send(quit)
	c.host.Wait()
	u.wantState("idle volatile")
	u.fails(2, "--fresh", "send", id, "three")
}
