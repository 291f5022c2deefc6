package ui

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/ui/internal/shell"
)

func TestSettingUpAConversation(t *testing.T) {
	p, model := openProject(t, client.Options{})
	p.examinedAll()
	if p.CanTap("Choose a folder…") || p.Shows("effort") {
		t.Error("the demo is offered what it cannot have")
	}
	p.Home.Write("project/AGENTS.md", "ITS RULES")
	p.chooses("Agent…", "Codex")
	p.Taps("Choose a folder…")
	p.Sends("nowhere")
	p.Sees("That did not work")
	testkit.Check(t, os.Symlink("project", p.Home.Dir+"/alias"))
	p.Sends(p.Home.Dir + "/alias")
	p.Sees("project · not trusted")
	p.chooses("Effort…", "high")
	p.chooses("Access and trust…", "Full access")
	p.Presses(enter)
	if p.loaded(); p.options().Access != "ask" || !p.Shows("Ask first") {
		t.Fatal("full access came with an Enter too many")
	}
	p.chooses("Access and trust…", "Full access")
	p.Presses(shell.Bare(fyne.KeyRight))
	p.Presses(enter)
	p.Sends("one")
	p.Answers("• AGENTS.md", enter)
	p.Reads("echo of one")
	p.Sees("1% of context · 1k tokens")
	if body := model.Requests()[0].Body; !strings.Contains(body, "ITS RULES") || !strings.Contains(body, `"effort":"high"`) || !p.Shows("Full access") {
		t.Errorf("the form lacks the access, or the request is %.300s", body)
	}
	p.isReadyFor(2)

	p.Sends("/model")
	p.Sends("5.5")
	p.Sends("two")
	p.Reads("echo of two")
	if body := model.Requests()[len(model.Requests())-1].Body; !strings.Contains(body, `"model":"gpt-5.5"`) {
		t.Errorf("request = %.100s", body)
	}
	p.Sends("/new")
	p.chooses("Agent…", "Pi")
	p.loaded()
	if p.options().Access != "full" {
		t.Error("the project's choice was not remembered")
	}
	p.Picks("Work with no project")
	p.Taps("project")
	p.Sees("Work on project with Pi")
}

func TestApprovalCard(t *testing.T) {
	for _, agent := range []string{"pi", "codex"} {
		t.Run(agent, func(t *testing.T) {
			p, model := openProject(t, client.Options{Agent: agent})
			p.Sends("run touch a")
			p.seesCard("touch a")
			p.Presses(shell.Ctrl(fyne.Key1)) // too soon, as a press that was meant for an earlier card
			p.Sees("Waiting for you")
			p.wantList("run touch a: asks")
			p.Canvas().Capture() // Fyne's software painter panics at a rectangle that has no colour
			p.Types("y 1 yes")
			p.Presses(enter)
			p.Taps("Take back")
			p.HasPrompt("y 1 yes")
			p.seesCard("touch a")
			p.ClearsPrompt()
			p.Taps("Deny…")
			p.Sends("not now")
			p.isReadyFor(2)
			if p.Reads("Denied: not now"); testkit.Exists(p.Home.Dir+"/project/a") || !strings.Contains(model.Requests()[1].Body, "not now") {
				t.Fatal("the command ran, or the model lacks the reason")
			}
			p.Sends("run echo x >>b")
			p.approves("echo x >>b", shell.Ctrl(fyne.Key2))
			p.isReadyFor(3)
			p.Sends("run echo x >>b")
			p.isReadyFor(4)
			p.Sends("run touch a")
			p.seesCard("touch a")
			p.askToClose()
			p.Taps("Cancel them")
			p.shutDown()
			p.Until("the agent to have gone", func() bool { return len(p.Home.Processes()) == 0 })
			if p.Home.Read("project/b") != "x\nx\n" || testkit.Exists(p.Home.Dir+"/project/a") {
				t.Error("want the allowed command to have run twice, and cancelling to deny")
			}
		})
	}
}

func TestSlashAndAtSign(t *testing.T) {
	p, model := openProject(t, client.Options{Agent: "pi"})
	p.Home.Write("pi/extensions/ask.ts", `export default (pi) => pi.registerCommand("colour", {description: "Asks", handler: async (_, ctx) =>
		ctx.ui.notify("got " + await ctx.ui.select("Which?", ["red", "blue"]) + await ctx.ui.input("And?"), "info")})`)
	p.Picks("Reload agent")
	p.Types("/co")
	p.Sees("/compact    Summarise the conversation, to free its context\n/colour    Asks")
	p.Presses(shell.Bare(fyne.KeyDown))
	p.Presses(enter)
	p.Presses(enter)
	for _, answer := range []func(){func() { p.Presses(shell.Ctrl(fyne.Key2)) }, func() { p.Sends("green") }, func() { p.Presses(escape) }} {
		p.Until("a dialog", func() bool { return p.Dialogs.IsOpen() })
		time.Sleep(cardDeafness)
		answer()
	}
	p.Reads("got bluegreen")
	p.isReadyFor(2)

	p.Sends("/typo now")
	p.Presses(escape)
	p.HasPrompt("/typo now")
	p.Presses(enter)
	p.Presses(enter)
	p.isReadyFor(3)

	p.Types("see @PARS")
	p.Sees("@src/parser.go")
	if p.Shows("parser.js") {
		t.Error("node_modules is among the suggestions")
	}
	p.Presses(shell.Bare(fyne.KeyTab))
	p.Types("@main")
	p.Sees("@src/main file.go")
	p.Presses(enter)
	p.Drops(p.Home.Dir+"/project/src/parser.go", "/etc/a b")
	if p.HasPrompt(`see @src/parser.go @"src/main file.go" src/parser.go "/etc/a b" `); len(model.Requests()) != 1 || model.Requests()[0].Prompt() != "/typo now" {
		t.Errorf("requests = %+v", model.Requests())
	}
}

func TestBrokenExtensionFullContextAndFork(t *testing.T) {
	p, model := openProject(t, client.Options{Agent: "pi"})
	p.Home.Write("pi/extensions/broken.ts", "this is not TypeScript")
	p.Home.Write("pi/models.json", strings.Replace(p.Home.Read("pi/models.json"), "100000000", "1100", 1))
	p.Home.Write("pi/settings.json", `{"compaction":{"enabled":false,"keepRecentTokens":1}}`)
	p.Sends("one")
	p.Sees("broken.ts failed to load")
	p.Taps("Start without it")
	p.Sees("The context is 90% full")
	p.HasPrompt("")
	p.Taps("Compact")
	p.Reads("the model sees only a summary")
	p.isReadyFor(4)

	original := p.id()
	p.History().GoTo(history.Place{Block: "turn-2-1"})
	p.PicksAt(p.History().SpotAt(0, 0), "Fork after turn 2")
	p.wantList("one (fork)", "one")
	p.Sends("two")
	p.Reads("echo of two")
	if last := model.Requests()[len(model.Requests())-1]; !slices.Equal(last.Prompts, []string{"one", "two"}) || p.id() == original || p.CanTap("Start without it") {
		t.Errorf("the fork's model got %q", last.Prompts)
	}
}

func TestAFolderThatComesBackAndAStoreThatIsDamaged(t *testing.T) {
	p, model := openProject(t, client.Options{Agent: "pi"})
	p.Sends("one")
	p.isReadyFor(2)
	testkit.Check(t, os.Rename(p.Home.Dir+"/project", p.Home.Dir+"/away"))
	p = p.reopen()
	p.Sees("/project is gone")
	testkit.Check(t, os.Rename(p.Home.Dir+"/away", p.Home.Dir+"/project"))
	p.SeesNo("is gone")

	testkit.Check(t, os.Rename(p.Home.Dir+"/project", p.Home.Dir+"/moved"))
	p = p.reopen()
	p.Sees("/project is gone")
	p.Taps("Choose its folder…")
	p.Sends(p.Home.Dir + "/moved")
	p.SeesNo("is gone")
	p.Sends("in the new place")
	if p.isReadyFor(3); len(model.Requests()[1].Prompts) != 2 || !strings.Contains(model.Requests()[1].Body, "/moved") {
		t.Errorf("the model got %q", model.Requests()[1].Prompts)
	}

	earlier := p.Home.Write("out.md", "mine")
	p.Picks("Export as Markdown…")
	p.Sends(earlier)
	p.Answers("Replace the file?", enter)
	p.Picks("Export as Markdown…")
	p.Sends(earlier)
	if p.Sees("Replace the file?"); p.Home.Read("out.md") != "mine" {
		t.Error("a file was replaced without a question")
	}
	p.Taps("Replace")
	p.Until("the export", func() bool { return p.Dialogs.IsOpen() && strings.Contains(p.Home.Read("out.md"), "echo of one") })
	p.Presses(escape)

	p.damage = errors.New("the store is damaged")
	p.Tasks.Refresh()
	p.Sees("Read only")
	p.Sends("two")
	if p.wantEnabled(""); len(model.Requests()) != 2 || p.current().State().InTurn() {
		t.Error("a prompt went into a damaged store")
	}
}

func TestAGoalIsOnViewAndCanBeStopped(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddCodex(testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) {
		reply.Text("at it")
		reply.Hang()
	}))
	p := open(t, home, client.Options{Agent: "codex"})
	p.examinedAll()
	p.Sends("/goal dredge the harbour")
	p.Sees("Working towards the goal:  dredge the harbour")
	p.Reads("at it")
	p.Taps("Stop")
	p.Sees("Goal paused:  dredge the harbour")
	p = p.reopen()
	p.Taps("Go on")
	p.Sees("Working towards the goal")
	p.Taps("Cancel")
	p.Taps("Drop it")
	p.SeesNo("Goal paused")
	p.Reads("The goal has been dropped.")
}

func TestAPlanIsSentBackAndApprovedBesideTheHistory(t *testing.T) {
	home := testkit.NewHome(t)
	home.AddCodex(testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		reply.Header("x-codex-primary-used-percent", "75")
		if request.Prompt() == "Carry out the plan." {
			reply.Answer("carried out")
		} else {
			reply.Answer("<proposed_plan>\nA plan for " + request.Prompt() + "\n</proposed_plan>")
		}
	}))
	p := open(t, home, client.Options{Agent: "codex"})
	p.examinedAll()
	p.Sends("/plan the pier")
	p.Sees("Go ahead with this plan?")
	if p.Reads("A plan for the pier"); p.Dialogs.IsOpen() {
		t.Error("a dialog covers the plan")
	}
	p.Canvas().Focus(p.Entry("What should be different?"))
	p.Sends("a shorter one")
	p.Reads("A plan for a shorter one")
	p.Taps("Go ahead")
	p.Reads("carried out")
	p.isReadyFor(2)

	p = p.reopen()
	p.Sees("25% of allowance left")
}

func TestARuleFromTheCardToTheSettings(t *testing.T) {
	p, _ := openProject(t, client.Options{Agent: "pi"})
	p.Sends("run sh -c true")
	p.seesCard("sh -c true")
	if p.Sees("covers exactly this command"); p.CanTap("Allow in this project") {
		t.Error("a rule is offered for a shell")
	}
	p.approves("sh -c true", shell.Ctrl(fyne.Key1))
	p.isReadyFor(2)

	p.Sends("run mkdir a")
	p.seesCard("mkdir a")
	p.Picks("Change the rule's words")
	p.Types(" *")
	p.Sees("with no pattern")
	time.Sleep(time.Second) // the card is deaf for that long after an approval
	p.approves("mkdir a", shell.Ctrl(fyne.Key4))
	p.Presses(shell.Bare(fyne.KeyBackspace))
	p.Types("a")
	p.Presses(enter)
	p.approves("mkdir a", shell.Ctrl(fyne.Key4))
	p.isReadyFor(3)
	p.Sends("run mkdir a b")
	p.isReadyFor(4)
	p.Reads("Allowed by your rule “mkdir a”.")

	p.Sends("run touch c")
	time.Sleep(time.Second)
	p.approves("touch c", shell.Ctrl(fyne.Key2))
	p.isReadyFor(5)
	p.Picks("Settings…")
	p.Sees("touch   in the conversation “run sh -c true”")
	p.Sees("mkdir a   in ")
	p.Taps("Withdraw")
	p.Until("one rule to be left", func() bool { return p.Shows("mkdir a   in ") != p.Shows("touch   in ") })
	p.Taps("Withdraw")
	p.Sees("None yet.")
	p.Presses(escape)
	p.Sends("run touch d")
	p.seesCard("touch d")
}
