//go:build unix

package cli

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/control"
)

func TestAnACPAgentBeginsATurn(t *testing.T) {
	t.Parallel()
	u, _ := claudeACP.install(t, func(request testkit.Request, reply *testkit.Reply) {
		switch {
		case request.Prompt() != testkit.TaskEnded:
			byOrder(request, reply)
		case request.AfterTool:
			reply.Answer("I have noted it.")
		default:
			reply.Run("touch noted")
		}
	})
	u.home.Write("project/a", "")
	u.sh("git init -q")
	id := claudeACP.inProject(u, "--trust")
	c := u.watches(id)
	c.decides(`call: Bash|{"command":"sh -c 'until [ -e ../go ]; do sleep 0.05; done'","run_in_background":true}`, control.Allow, "")
	u.home.Write("go", "")
	c.send(answer(c.next(control.Asked), control.Allow, ""))
	c.ends(control.Completed)
	c.completes("next")
	turns := u.storedTurns(id)
	exported := u.export(id).Turns
	if len(turns) != 3 || !turns[1].ByAgent || exported[1].Answer != "I have noted it." || exported[2].Answer != "echo of next" {
		t.Errorf("the turns are %+v", exported)
	}
	wantIn(t, u.does("changes", id, "--turn", "2"), "noted")
}

func TestAnUnaskedCommandShowsWhileItRuns(t *testing.T) {
	t.Parallel()
	u, _ := claudeACP.install(t, byOrder)
	u.home.Write(".claude/settings.json", `{"permissions":{"allow":["Bash"]}}`)
	id := claudeACP.inProject(u, "--trust")
	c := u.watches(id)
	c.send(prompt(`call: Bash|{"command":"sh -c 'until [ -e ../go ]; do sleep 0.05; done'","description":"Wait a while"}`))
	c.awaitCall()
	u.home.Write("go", "")
	c.ends(control.Completed)
	wantIn(t, u.storedTurns(id)[0].Items[0].Text, "!Wait a while")
}

func TestSubAgentsOverACP(t *testing.T) {
	t.Parallel()
	u, _ := claudeACP.install(t, byOrder)
	id := claudeACP.inProject(u, "--trust")
	c := u.watches(id)
	c.decides(`call: Agent|{"description":"Make it","prompt":"run: touch made","run_in_background":false}`, control.Allow, "")
	c.completes(`call: Agent|{"description":"Greet","prompt":"hello"}`)
	turns := u.storedTurns(id)
	if parent, child := turns[0].Items[0], turns[0].Items[1]; parent.Action != agent.Delegating || !strings.HasPrefix(parent.Text, "result: ") || child.Parent != 1 {
		t.Errorf("the calls are %+v and %+v", parent, child)
	}
	wantIn(t, turns[1].Items[0].Text, "in the background", "!internal")
}

func TestClaudesPlanOverACP(t *testing.T) {
	t.Parallel()
	u, _ := claudeACP.install(t, byOrder)
	id := claudeACP.inProject(u, "--trust", "--mode", "plan")
	c := u.watches(id)
	c.send(prompt(`call: ExitPlanMode|{"plan":"# The plan\n\n1. Begin."}`))
	wantPlanAgreed(c, u, id)
}

func TestWhatBridgesKeepOfACancelledAnswer(t *testing.T) {
	onEach(t, []subject{claudeACP, newCodexACP}, func(t *testing.T, s subject) {
		u, model := s.install(t, byPrompt)
		c := u.watches(s.inProject(u, "--trust"))
		c.say(prompt("hang"), "partial text")
		c.send(cancel)
		c.ends(control.Cancelled)
		c.completes("next")
		if kept := strings.Contains(lastRequest(model).Body, "partial text"); kept == strings.Contains(c.history.Text(), "will not see") {
			t.Errorf("the model has kept the unfinished answer: %v, and the history says otherwise", kept)
		}
	})
}
