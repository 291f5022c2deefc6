//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

type script = func(testkit.Request, *testkit.Reply)

// A subject is an agent under test.
type subject struct{ agent, version string }

var (
	realAgents   = []subject{{"pi", testkit.NewPi}, {"pi", testkit.OldPi}, {"codex", testkit.Codex}}
	newest       = []subject{realAgents[0], realAgents[2]}
	realCodex    = realAgents[2]
	overACP      = subject{"codex-acp", testkit.CodexACP}
	realClaude   = subject{"claude", testkit.Claude}
	realOpenCode = subject{"opencode", testkit.OpenCode}
	realGemini   = subject{"gemini", testkit.Gemini}
	newCodexACP  = subject{"codex-acp", testkit.NewCodexACP}
	claudeACP    = subject{"claude-acp", testkit.ClaudeACP}
	// native are the agents with an adapter of their own, builtInACP the other built-in ones, and gated the newest version of each.
	native     = append([]subject{realClaude}, realAgents...)
	builtInACP = []subject{realOpenCode, realGemini}
	gated      = slices.Concat([]subject{realClaude}, newest, builtInACP)
	allAgents  = slices.Concat([]subject{{"demo", ""}, overACP}, native, builtInACP)
)

func onEach(t *testing.T, subjects []subject, test func(*testing.T, subject)) {
	t.Parallel()
	for _, s := range subjects {
		t.Run(s.agent+s.version, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// install gives the demo a model too, which it never asks.
func (s subject) install(t *testing.T, script script) (user, *testkit.Model) {
	home, model := testkit.NewHome(t), testkit.NewModel(t, script)
	switch s.agent {
	case "pi":
		home.AddPi(s.version, model)
	case "codex":
		home.AddCodex(model)
	case "claude":
		home.AddClaude(model)
	case overACP.agent:
		home.AddCodexACP(s.version, model)
	case claudeACP.agent:
		home.AddClaudeACP(model)
	case "opencode":
		home.AddOpenCode(model)
	case "gemini":
		home.AddGemini(model)
	}
	return user{t, home}, model
}

// wrap runs a piece of shell in place of the agent, in which "$real" is the agent itself.
func (s subject) wrap(u user, shell string) {
	program := testkit.CodexProgram(u.t)
	switch s.agent {
	case "pi":
		program = testkit.PiProgram(u.t, s.version)
	case "claude":
		program = testkit.ClaudeProgram(u.t)
	}
	u.home.Write("bin/"+s.agent, fmt.Sprintf("#!/bin/sh\nreal=%q\n%s\n", program, shell))
}

// editsOutside reports whether the agent's own tool for edits reaches beyond the project, and into .git.
func (s subject) editsOutside() bool { return s != realGemini }

// inProject makes a conversation in the Home's folder "project".
func (s subject) inProject(u user, flags ...string) string {
	u.t.Helper()
	testkit.Check(u.t, os.MkdirAll(u.home.Dir+"/project", 0o700))
	return u.does(append([]string{"new", "--agent", s.agent, "--project", filepath.Join(u.home.Dir, "project")}, flags...)...)
}

// byOrder is a model that makes the call that a prompt such as "run: ls" orders, and then reports the result.
func byOrder(request testkit.Request, reply *testkit.Reply) {
	verb, object, _ := strings.Cut(request.Prompt(), ": ")
	words := strings.Split(object, "|")
	switch {
	case len(request.Results) > 0:
		reply.Answer("result: " + request.Results[len(request.Results)-1])
	case verb == "read":
		reply.ReadFile(object)
	case verb == "edit":
		reply.EditFile(words[0], words[1], words[2])
	case verb == "run":
		reply.Run(object)
	case verb == "outside":
		reply.RunOutside(object)
	case verb == "call":
		reply.Call(words[0], words[1:]...)
	default:
		byPrompt(request, reply)
	}
}

// watches connects as the window does, with status messages.
func (u user) watches(id string) *child {
	u.t.Helper()
	c := start(u.t, u.home, "--conversation", id, "--status")
	c.next(control.Ready)
	return c
}

// next returns the next status of a type. It passes over no question, and no end.
func (c *child) next(kind control.StatusType) (status control.Status) {
	c.t.Helper()
	var text string
	testkit.Eventually(c.t, "the status "+string(kind), func() bool {
		for len(c.statuses) > 0 {
			switch status = <-c.statuses; status.Type {
			case kind:
				status.Text = text + status.Text
				return true
			case control.Part:
				text += status.Text
			case control.Asked, control.Failure, control.TurnEnded:
				c.t.Fatalf("want the status %s, got %+v %+v", kind, status, status.Question)
			}
		}
		return false
	})
	return status
}

func (c *child) ends(want control.Outcome) {
	c.t.Helper()
	if status := c.next(control.TurnEnded); status.Outcome != want {
		c.t.Fatalf("the turn was %s, want %s", status.Outcome, want)
	}
	c.next(control.Ready)
}

func (c *child) completes(text string) {
	c.t.Helper()
	c.send(prompt(text))
	c.ends(control.Completed)
}

// decides sends a prompt, answers the one question that it causes, and returns that.
func (c *child) decides(text string, decision control.Decision, words string) control.Status {
	c.t.Helper()
	c.send(prompt(text))
	asked := c.next(control.Asked)
	c.send(answer(asked, decision, words))
	c.ends(control.Completed)
	return asked
}

// deniesAll sends a prompt, denies whatever that asks, and returns how often.
func (c *child) deniesAll(text string) (cards int) {
	c.t.Helper()
	c.send(prompt(text))
	testkit.Eventually(c.t, "the end of the turn "+text, func() bool {
		for len(c.statuses) > 0 {
			switch status := <-c.statuses; {
			case status.Type == control.Asked:
				cards++
				c.send(answer(status, control.Deny, ""))
			case status.Type == control.TurnEnded && status.Outcome == control.Completed:
				return true
			case status.Type == control.TurnEnded, status.Type == control.Failure:
				c.t.Fatalf("the turn %q gave %+v", text, status)
			}
		}
		return false
	})
	c.next(control.Ready)
	return cards
}

func answer(asked control.Status, decision control.Decision, text string) string {
	return string(control.Command{Type: control.Answer, ID: asked.Question.ID, Decision: decision, Text: text}.Line())
}

func steer(text string) string {
	return string(control.Command{Type: control.Steer, Text: text}.Line())
}

func lastRequest(model *testkit.Model) testkit.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

func wantIn(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if unwanted, absent := strings.CutPrefix(piece, "!"); strings.Contains(text, unwanted) == absent {
			t.Errorf("want %q in %q", piece, text[max(len(text)-1500, 0):])
		}
	}
}
