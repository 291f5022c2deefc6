package composer

import (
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
func (m *model) RemoveChip(chip *draft.Chip)            { m.doc = m.doc.Without(chip) }
func (m *model) Recall(back int) (draft.Document, bool) { return draft.Document{}, back == 0 }

func open(t *testing.T, first *model) (panetest.Person, *Editor) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	var e *Editor
	e = New(p.Shell.Services, Config{
		Commands: func() []agent.Command { return e.model.(*model).commands },
		Project:  func() string { return p.Home.Dir + "/project" },
	})
	e.SetModel(first)
	p.Shell.Show(&panetest.Holder{Object: container.NewVBox(e.Suggestions, e.Chips, e.Entry), Target: e.Entry, OnUpdate: e.Update, OnDraw: func() { e.Draw() }})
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
	e.Entry.Undo()
	e.Entry.Undo()
	if first.doc.Typed != "one" || len(first.doc.Chips) != 1 || second.doc.Typed != "" {
		t.Errorf("the first has %q and %d chips, and the second %q", first.doc.Typed, len(first.doc.Chips), second.doc.Typed)
	}
	e.SetModel(first)
	p.Shell.Tasks.Refresh()
	if p.Taps("Pasted text"); len(first.doc.Chips) != 0 {
		t.Error("a click did not remove the paste")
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
}
