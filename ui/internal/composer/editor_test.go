package composer

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
)

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

type model struct {
	doc      draft.Document
	commands []agent.Command
}

func (m *model) Draft() draft.Document                  { return m.doc }
func (m *model) SetDraft(doc draft.Document)            { m.doc = doc }
func (m *model) Recall(back int) (draft.Document, bool) { return draft.Document{}, back == 0 }

func open(t testing.TB, first *model) (panetest.Person, *Editor) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	var e *Editor
	e = New(p.Shell.Services, Config{
		Commands: func() []agent.Command { return e.model.(*model).commands },
		Project:  func() string { return p.Home.Dir + "/project" },
	})
	e.SetModel(first)
	p.Shell.Show(&panetest.Holder{Object: container.NewVBox(e.Field, e.Suggestions), Target: e.Field, OnUpdate: e.Update, OnDraw: func() { e.Draw("") }})
	p.Canvas().Capture()
	return p, e
}

func commands(names ...string) (all []agent.Command) {
	for _, name := range names {
		all = append(all, agent.Command{Name: name})
	}
	return all
}

func TestTheSelectedSuggestionNeverOutlivesItsList(t *testing.T) {
	for name, shrink := range map[string]func(*Editor, *model){
		"another conversation": func(e *Editor, _ *model) {
			e.SetModel(&model{doc: draft.Document{Typed: "/"}, commands: commands("new")})
		},
		"fewer commands": func(_ *Editor, m *model) { m.commands = commands("new") },
	} {
		t.Run(name, func(t *testing.T) {
			first := &model{commands: commands("model", "compact", "new")}
			p, e := open(t, first)
			p.Types("/")
			p.Sees("/compact")
			p.Presses(shell.Bare(fyne.KeyDown))
			p.Presses(shell.Bare(fyne.KeyDown))
			shrink(e, first)
			p.Presses(shell.Bare(fyne.KeyTab))
			p.HasPrompt("/new ")
		})
	}
}

func TestEachModelKeepsItsOwnText(t *testing.T) {
	first, second := &model{}, &model{}
	p, e := open(t, first)
	p.Types("one")
	p.Pastes(strings.Repeat("a long paste\n", 400))
	e.SetModel(second)
	p.Types("two")
	p.Presses(undo)
	p.Presses(undo)
	if !strings.HasPrefix(first.doc.Text(), "onea long") || len(first.doc.Chips) != 1 || second.doc.Typed != "" {
		t.Errorf("the first has %q and %d chips, and the second %q", first.doc.Typed, len(first.doc.Chips), second.doc.Typed)
	}
}

func TestAFolderIsCompletedStepByStep(t *testing.T) {
	p, _ := open(t, &model{})
	p.Home.Write("project/source/main.go", "")
	p.Types("see @sou")
	p.Sees("@source/")
	p.Presses(shell.Bare(fyne.KeyTab))
	p.HasPrompt("see @source/")
	p.Presses(shell.Bare(fyne.KeyTab))
	p.HasPrompt("see @source/main.go ")
	p.Types("@maiden")
	for range 3 {
		p.Presses(bare(fyne.KeyLeft))
	}
	p.Presses(tab)
	p.HasPrompt("see @source/main.go @source/main.go ")
}

func TestMatchingIsFuzzy(t *testing.T) {
	p, _ := open(t, &model{commands: commands("model", "compact")})
	p.Home.Write("project/fetch/client_test.go", "")
	p.Home.Write("project/build/client_test.go", "")
	p.Home.Write("project/.gitignore", "build/\n")
	p.Types("/cpt")
	p.Presses(tab)
	p.Types("@fcltst")
	p.Sees("@fetch/client_test.go")
	p.Presses(tab)
	p.Types("@client")
	if p.Sees("@fetch/client_test.go"); p.Shows("build") {
		t.Error("an ignored file is suggested")
	}
	p.HasPrompt("/compact @fetch/client_test.go @client")
}

func TestTabNeverLeavesTheField(t *testing.T) {
	p, e := open(t, &model{})
	p.Types("@nomatch")
	p.Presses(tab)
	p.Types(" ")
	p.Presses(tab)
	if p.HasPrompt("@nomatch \t"); !e.Field.AcceptsTab() {
		t.Error("Fyne would move the focus")
	}
}

// BenchmarkKey is a key with the frame that follows it.
func BenchmarkKey(b *testing.B) {
	for name, text := range map[string]string{
		"a short prompt": "Why?", "100 kB in lines": strings.Repeat("a line of some forty bytes, or nearly so\n", 2500), "100 kB in one line": strings.Repeat("some words ", 9100),
	} {
		b.Run(name, func(b *testing.B) {
			p, e := open(b, &model{doc: draft.Typing(text)})
			e.Field.move(len(text)/2, false)
			for n := 0; b.Loop(); n++ {
				p.Types(string(rune('a' + n%26)))
				p.Shell.Tasks.Refresh()
				e.Field.draw(1160, 240)
			}
		})
	}
}

func BenchmarkPathsAmong50000(b *testing.B) {
	var paths []listedPath
	for i := range 50_000 {
		path := fmt.Sprintf("packages/module-%d/source/components/widget_%d_test.go", i/100, i)
		paths = append(paths, listedPath{path, path})
	}
	for _, text := range []string{"w", "wdgtst", "pmsc499", "nothing"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				pathsLike(paths, text)
			}
		})
	}
}
