package ui

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session"
)

func (p person) examinedAll() {
	p.t.Helper()
	p.refresh()
	p.app.Until("the agents to be examined", func() bool { return !strings.Contains(p.setup.found.String(), "Looking") })
}

// openProject has both agents, on a model that runs the command after "run " and otherwise echoes.
func openProject(t *testing.T, options session.Options) (person, *testkit.Model) {
	home := testkit.NewHome(t)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if command, ok := strings.CutPrefix(request.Prompt(), "run "); ok && len(request.Results) == 0 {
			reply.RunOutside(command)
		} else {
			reply.Answer("echo of " + request.Prompt())
		}
	})
	home.AddPi(testkit.NewPi, model)
	home.AddCodex(model)
	home.Write("project/src/main file.go", "")
	home.Write("project/src/parser.go", "")
	home.Write("project/node_modules/parser.js", "")
	if options.Agent != "" {
		options.Project = home.Dir + "/project"
	}
	return open(t, home, options), model
}

func (p person) awaitsCard(detail string) {
	p.t.Helper()
	card := p.form.card
	p.app.Until("the card for "+detail, func() bool {
		return card.Visible() && card.history.Text() == detail && time.Now().After(card.deafUntil)
	})
}

func TestSettingUpAConversation(t *testing.T) {
	p, model := openProject(t, session.Options{})
	p.examinedAll()
	p.sees(p.setup.found, "Codex "+testkit.Codex+" is ready")
	if p.setup.folder.Visible() || p.setup.model.Visible() {
		t.Error("the demo is offered what it cannot have")
	}
	p.setup.agent.SetSelected("Codex")
	p.setup.folder.SetSelected(otherFolder)
	p.sends("nowhere")
	testkit.Check(t, os.Symlink("project", p.home.Dir+"/alias"))
	p.sends(p.home.Dir + "/alias")
	p.sees(p.header.details, "/project (not trusted)")
	test.Tap(p.setup.trust)
	p.setup.effort.SetSelected("high")
	p.setup.access.SetSelected("Full access")
	if p.press(fyne.KeyReturn, 0); p.plan.Options.Access != "ask" || p.setup.access.Selected != "Ask first" {
		t.Fatal("full access came without a click")
	}
	p.dialog.(riskDialog).Confirm()
	p.home.Write("project/AGENTS.md", "ITS RULES")
	p.sends("one")
	p.reads("echo of one")
	p.sees(p.header.details, "Codex · 1% of context · 1k tokens · ")
	if body := model.Requests()[0].Body; !strings.Contains(body, "ITS RULES") || !strings.Contains(body, `"effort":"high"`) || p.header.access.Text != "Full access" {
		t.Errorf("the header says %q, and the request is %.300s", p.header.access.Text, body)
	}
	p.sees(p.form.status, "Ready · turn 2")

	p.sends("/model")
	p.sends("5.5")
	p.sends("two")
	p.reads("echo of two")
	if body := model.Requests()[1].Body; !strings.Contains(body, `"model":"gpt-5.5"`) {
		t.Errorf("request = %.100s", body)
	}
	p.sends("/new")
	p.setup.agent.SetSelected("Pi")
	if p.plan.Options.Access != "full" || p.setup.folder.Options[0] != shortPath(p.home.Dir+"/project") {
		t.Errorf("the project's choice was not remembered, or it is not among %q", p.setup.folder.Options)
	}
}

func TestApprovalCard(t *testing.T) {
	for _, agent := range []string{"pi", "codex"} {
		t.Run(agent, func(t *testing.T) {
			p, model := openProject(t, session.Options{Agent: agent})
			p.sends("run touch a")
			p.awaitsCard("touch a")
			p.sees(p.form.status, "Waiting for you")
			p.wantList("run touch a: Needs an answer")
			p.types("y 1 yes")
			p.press(fyne.KeyReturn, 0)
			p.press(fyne.KeyReturn, ctrl)
			p.form.card.deafUntil = time.Now().Add(time.Minute) // as for a card that has only just come
			p.press(fyne.Key1, ctrl)
			p.form.card.deafUntil = time.Now()
			p.awaitsCard("touch a")
			p.form.draft.setText("")
			p.Canvas().Focus(p.form.card.reason)
			p.sends("not now")
			p.sees(p.form.status, "Ready · turn 2")
			if p.reads("Denied: not now"); testkit.Exists(p.home.Dir+"/project/a") || !strings.Contains(model.Requests()[1].Body, "not now") {
				t.Fatal("the command ran, or the model lacks the reason")
			}
			p.sends("run echo x >>b")
			p.awaitsCard("echo x >>b")
			p.press(fyne.Key2, ctrl)
			p.sees(p.form.status, "Ready · turn 3")
			p.sends("run echo x >>b")
			p.sees(p.form.status, "Ready · turn 4")
			p.sends("run touch a")
			p.awaitsCard("touch a")
			if p.shutDown(); p.home.Read("project/b") != "x\nx\n" || testkit.Exists(p.home.Dir+"/project/a") {
				t.Error("want the allowed command to have run twice, and closing to deny")
			}
		})
	}
}

func TestSteerAndSendAfterTheTurn(t *testing.T) {
	p, pieces, _ := openPi(t)
	later := func(texts ...string) {
		for _, text := range texts {
			p.types(text)
			p.press(fyne.KeyReturn, alt)
		}
	}
	p.sends("stream")
	p.press(fyne.KeyReturn, alt) // while the form still holds it
	pieces <- "partial"
	p.reads("partial")
	later("first", "second", "third")
	p.unqueue(p.queue[1])
	if p.wantForm("second"); len(p.form.queue.Objects) == 0 {
		t.Error("nothing shows what is waiting")
	}
	p.app.Until("all of it to be stored", func() bool {
		form, _ := p.store.Form(p.id)
		return form.Typed == "first\n\nthird\n\nsecond"
	})
	test.Tap(p.form.cancel)
	p.sees(p.form.status, "Ready · turn 2")
	p.wantForm("first\n\nthird\n\nsecond")

	p.form.draft.setText("")
	p.sends("stream")
	p.sees(p.form.status, "Working")
	pieces <- "again"
	later("one", "two")
	p.types("aside")
	p.press(fyne.KeyReturn, ctrlShift)
	p.reads("during the turn\naside")
	p.types("typed")
	close(pieces)
	p.sees(p.form.status, "Ready · turn 5")
	if p.wantForm("typed"); !slices.IsSorted([]int{strings.Index(p.history.Text(), "echo of one"), strings.Index(p.history.Text(), "echo of two")}) || p.form.queue.Visible() {
		t.Error("the prompts went out of order, or are still shown")
	}
	p.reads("echo of aside")
}

func TestSlashAndAtSign(t *testing.T) {
	p, model := openProject(t, session.Options{Agent: "pi"})
	p.home.Write("pi/extensions/ask.ts", `export default (pi) => pi.registerCommand("colour", {description: "Asks", handler: async (_, ctx) =>
		ctx.ui.notify("got " + await ctx.ui.select("Which?", ["red", "blue"]) + await ctx.ui.input("And?"), "info")})`)
	p.reload()
	suggests := func(want string) {
		t.Helper()
		p.app.Until("the suggestions "+want, func() bool {
			var got []string
			for _, s := range p.completer.suggestions {
				got = append(got, s.text)
			}
			return strings.Join(got, ",") == want
		})
	}
	p.types("/co")
	suggests("/compact,/colour")
	p.press(fyne.KeyDown, 0)
	p.press(fyne.KeyReturn, 0)
	p.press(fyne.KeyReturn, 0)
	for _, answer := range []func(){func() { p.shortcutInDialog(fyne.Key2) }, func() { p.sends("green") }, func() { p.press(fyne.KeyEscape, 0) }} {
		p.app.Until("a dialog", func() bool { return p.dialog != nil })
		time.Sleep(settleTime)
		answer()
	}
	p.reads("got bluegreen")
	p.sees(p.form.status, "Ready · turn 2")

	p.sends("/typo now")
	p.press(fyne.KeyEscape, 0)
	p.wantForm("/typo now")
	p.press(fyne.KeyReturn, 0)
	p.press(fyne.KeyReturn, 0)
	p.sees(p.form.status, "Ready · turn 3")

	p.types("see @PARS")
	suggests("@src/parser.go")
	p.press(fyne.KeyTab, 0)
	p.types("@main")
	suggests("@src/main file.go")
	p.press(fyne.KeyReturn, 0)
	p.dropFiles(fyne.Position{}, []fyne.URI{storage.NewFileURI(p.home.Dir + "/project/src/parser.go"), storage.NewFileURI("/etc/a b")})
	if p.wantForm(`see @src/parser.go @"src/main file.go" src/parser.go "/etc/a b" `); len(model.Requests()) != 1 || model.Requests()[0].Prompt() != "/typo now" {
		t.Errorf("requests = %+v", model.Requests())
	}
}

func (p person) shortcutInDialog(name fyne.KeyName) { p.pressed(key{name, ctrl}) }

func TestBrokenExtensionFullContextAndFork(t *testing.T) {
	p, model := openProject(t, session.Options{Agent: "pi"})
	p.home.Write("pi/extensions/broken.ts", "this is not TypeScript")
	p.home.Write("pi/models.json", strings.Replace(p.home.Read("pi/models.json"), "100000000", "1100", 1))
	p.home.Write("pi/settings.json", `{"compaction":{"enabled":false,"keepRecentTokens":1}}`)
	p.sends("one")
	p.sees(p.form.banner.text, "broken.ts failed to load")
	test.Tap(p.form.banner.without)
	p.sees(p.form.banner.text, "The context is 90% full")
	p.wantForm("")
	test.Tap(p.form.banner.compact)
	p.reads("the model sees only a summary")
	p.sees(p.form.status, "Ready · turn 4")

	original := p.id
	p.history.GoTo(history.Place{Block: "turn-2-1"})
	p.picks(p.contextMenu(p.history.SpotAt(0, 0)), "Fork after turn 2")
	p.wantList("one (fork)", "one")
	p.sends("two")
	p.reads("echo of two")
	if last := model.Requests()[len(model.Requests())-1]; !slices.Equal(last.Prompts, []string{"one", "two"}) || p.id == original || p.form.banner.without.Visible() {
		t.Errorf("the fork's model got %q", last.Prompts)
	}
}

func TestAFolderThatComesBackAndAStoreThatIsDamaged(t *testing.T) {
	p, model := openProject(t, session.Options{Agent: "pi"})
	p.sends("one")
	p.sees(p.form.status, "Ready · turn 2")
	testkit.Check(t, os.Rename(p.home.Dir+"/project", p.home.Dir+"/away"))
	p = p.reopen()
	p.sees(p.form.banner.text, "/project is gone")
	testkit.Check(t, os.Rename(p.home.Dir+"/away", p.home.Dir+"/project"))
	p.app.Until("the banner to go", func() bool { return !p.form.banner.Visible() })

	testkit.Check(t, os.Rename(p.home.Dir+"/project", p.home.Dir+"/moved"))
	p = p.reopen()
	p.sees(p.form.banner.text, "/project is gone")
	test.Tap(p.form.banner.locate)
	p.sends(p.home.Dir + "/moved")
	p.app.Until("the banner to go", func() bool { return !p.form.banner.Visible() })
	p.sends("in the new place")
	if p.sees(p.form.status, "Ready · turn 3"); len(model.Requests()[1].Prompts) != 2 || !strings.Contains(model.Requests()[1].Body, "/moved") {
		t.Errorf("the model got %q", model.Requests()[1].Prompts)
	}

	earlier := p.home.Write("out.md", "mine")
	p.exportMarkdown(p.id)
	if p.sends(earlier); p.home.Read("out.md") != "mine" {
		t.Error("a file was replaced without a question")
	}
	p.dialog.(riskDialog).Confirm()
	p.app.Until("the export", func() bool { return p.dialog != nil && strings.Contains(p.home.Read("out.md"), "echo of one") })
	p.press(fyne.KeyEscape, 0)

	p.damage = errors.New("the store is damaged")
	p.refresh()
	p.sees(p.form.status, "Read only")
	p.sends("two")
	if p.wantEnabled(""); len(model.Requests()) != 2 || p.conversation.State().InTurn() {
		t.Error("a prompt went into a damaged store")
	}
}
