package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"turnview/fixtures/testkit"
	"turnview/session"
)

func (p person) dialogText() (text string) {
	for _, object := range test.LaidOutObjects(p.Canvas().Overlays().Top()) {
		if label, ok := object.(*widget.Label); ok {
			text += label.Text + "\n"
		}
	}
	return text
}

func TestHelpShowsTheEndOfTheLogAsText(t *testing.T) {
	home := testkit.NewHome(t)
	p := open(t, home, session.Options{})
	p.logPath = home.Write("turnview.log", "first\n"+strings.Repeat("filler\n", 2000)+"last\x1b\n")
	if p.showLog(); !strings.Contains(p.dialogText(), "last<U+001B>") || strings.Contains(p.dialogText(), "first") {
		t.Errorf("the dialog has %.60q", p.dialogText())
	}
}

func TestAConversationOnPipes(t *testing.T) {
	p := open(t, testkit.NewHome(t), session.Options{})
	p.pipes = func() bool { return true }
	testkit.Check(t, p.begin(session.Options{Profile: "trial"}))
	p.sends("on pipes")
	p.reads("✓ Completed")
	p.home.Process("turnview-cli agent --status --agent=demo --access=sample --profile=trial --pipes")
}
