package ui

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

func echoing(t *testing.T) *testkit.Model {
	return testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) { reply.Answer("echo of " + request.Prompt()) })
}

func TestWithNoAgentTheStartSaysHowToGetOneAndKeepsTheProject(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write("project/a", "")
	p := launch(t, home, Opening{Conversation: &client.Options{Project: home.Dir + "/project"}})
	p.Sees("Turnview needs a coding agent")
	if !p.Shows("npm install -g @openai/codex") || !p.CanTap("Give me the tour") {
		t.Error("nothing says how to get an agent, or the demo is not on offer")
	}
	program := testkit.NewHome(t)
	program.AddPi(testkit.NewPi, echoing(t))
	home.Write("bin/pi", "#!/bin/sh\nexec env '"+strings.Join(program.Env(), "' '")+"' pi \"$@\"")
	p.Taps("Check again")
	p.Sees("Work on project with Pi")
}

func TestAPromptThatComesEarlyWaitsForTheAgentThatIsFound(t *testing.T) {
	home, model := testkit.NewHome(t), echoing(t)
	home.AddCodex(model)
	home.Write("project/a", "")
	p := launch(t, home, Opening{Conversation: &client.Options{Project: home.Dir + "/project"}})
	p.Sends("early")
	p.Sends("second")
	p.Types("half of a third")
	p.Reads("echo of early\n")
	p.HasPrompt("half of a third")
	if p.Reads("echo of second"); p.options().Agent != "codex" || p.options().Project != home.Dir+"/project" {
		t.Errorf("it went to %+v", p.options())
	}
}

func TestTrustIsAskedOnceAndNamesWhatWouldLoad(t *testing.T) {
	p, model := openProject(t, client.Options{Agent: "pi"})
	p.Home.Write("other/AGENTS.md", "ITS RULES")
	p.Home.Write("other/.pi/extensions/a.ts", "export default () => {}")
	p.Drops(p.Home.Dir + "/other")
	p.Sees("Work on other with Pi")
	p.Sends("one")
	p.Answers("• .pi/extensions\n• AGENTS.md", escape)
	p.HasPrompt("one")
	p.Presses(enter)
	p.Answers("run as you", enter)
	p.isReadyFor(2)
	p = p.reopen()
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.Sends("two")
	p.Reads("echo of two")
	for _, request := range model.Requests() {
		if strings.Contains(request.Body, "ITS RULES") {
			t.Error("Enter has trusted a folder with programs in it")
		}
	}
}

func TestADoubleClickInOurChooserGoesOneLevelDown(t *testing.T) {
	p, _ := openProject(t, client.Options{Agent: "pi"})
	p.Home.Write("project/a/b/c/file", "")
	p.Taps("Another folder…")
	clickSecondRow := func(name string) {
		p.Sees(name)
		p.Canvas().Capture()
		test.Tap(panetest.All[*widgets.Row](p.Person)[1])
	}
	began := time.Now()
	clickSecondRow("a/\n")
	clickSecondRow("b/\n")
	// On a very slow machine the two are no double click.
	if path := p.Entry("Type or paste a path").Text; !strings.HasSuffix(path, "/project/a/") && time.Since(began) < 400*time.Millisecond {
		t.Fatalf("the path is %s", path)
	}
	p.Presses(shell.Bare(fyne.KeyTab))
	p.Presses(enter)
	p.Until("the project", func() bool { return strings.Contains(p.options().Project, "/project/a/b") })
}

func TestThePaletteHasConversationsProjectsAndActions(t *testing.T) {
	p, _ := openProject(t, client.Options{Agent: "pi"})
	p.Sends("mend the horn")
	p.isReadyFor(2)
	p.Presses(shell.Ctrl(fyne.KeyK))
	p.Types("rename")
	p.Sees("Rename…\nF2")
	p.Presses(escape)
	p.Presses(shell.Ctrl(fyne.KeyK))
	p.Sends("pin")
	p.Sees("Pinned\nmend the horn")
	p.Presses(shell.Ctrl(fyne.KeyK))
	p.Sends("new conversation in")
	p.Sees("Work on project with Pi")
	p.Presses(shell.Ctrl(fyne.KeyK))
	p.Sends("mndhrn")
	p.Reads("echo of mend the horn")
	p = p.reopen()
	p.Sees("Pinned\nmend the horn")
}

func TestASearchForAnAgentGoesOnAfterAnotherConversation(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, echoing(t))
	home.Write("project/a", "")
	p := launch(t, home, Opening{Conversation: &client.Options{Project: home.Dir + "/project"}})
	p.Types("mine")
	testkit.Eventually(t, "its id", func() bool { return p.id() != "" })
	first := p.id()
	p.Presses(shell.Ctrl(fyne.KeyN))
	p.Sees("Work on project with Pi")
	p.goTo(first)
	p.Until("the agent", func() bool { return p.options().Agent == "pi" && p.options().Project != "" })
}

func TestPuttingTheLastConversationAwayKeepsItsAgentAndProject(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, echoing(t))
	home.Write("project/a", "")
	p := launch(t, home, Opening{Conversation: &client.Options{Project: home.Dir + "/project"}})
	p.Sends("one")
	p.Reads("✓ Completed")
	first := p.id()
	p.Picks("Archive, or bring back")
	p.Sees("Work on project with Pi")
	p.Until("a new conversation", func() bool { return p.id() != "" && p.id() != first })
}
