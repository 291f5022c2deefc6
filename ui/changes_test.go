package ui

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

func TestChangesAreShownAndUndoneFromAStoredTurn(t *testing.T) {
	p, _ := openProject(t, client.Options{Agent: "pi", Access: "full"})
	testkit.Check(t, p.Home.Command(p.Home.Dir+"/project", "git", "init", "-q").Run())
	p.Sends("run echo needle >src/parser.go; seq 99 >long.txt")
	p.isReadyAfter(1, control.Completed)
	p.Reads("Changes · 2 files · +100 −0")
	live := p.History().Text()
	p = p.reopen()
	p.Reads(live[strings.Index(live, "Changes"):strings.Index(live, "Completed")])

	p.View().OnAction(p.SpotOf("src/parser.go"))
	p.Sees("Turn 1")
	p.reviews("src/parser.go\n+needle")
	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Types("5")
	p.Sees(" of 20")
	p.Presses(escape)
	p.does("Copy the whole diff")
	if copied := p.App.Clipboard().Content(); !strings.HasPrefix(copied, "diff --git a/long.txt") || !strings.HasSuffix(copied, "+needle\n") {
		t.Errorf("copied %q", copied)
	}
	p.Presses(shell.Ctrl(fyne.KeyW))
	p.SeesNo("Commit…")

	p.Home.Write("project/long.txt", "mine")
	undo := p.SpotOf("Undo")
	p.View().OnAction(undo)
	p.Sees("Undo the changes of turn 1?")
	p.Canvas().Focus(panetest.All[*widgets.List](p.Person)[0]) // as a click on a row does
	if p.Presses(escape); p.Dialogs.IsOpen() {
		t.Fatal("Escape was ignored")
	}
	p.View().OnAction(undo)
	p.Answers("Undo the changes of turn 1?", enter)
	p.Sees("1 file put back")
	if p.Home.Read("project/src/parser.go") != "" || p.Home.Read("project/long.txt") != "mine" {
		t.Error("the undo was not as shown")
	}
	p.Reads("Changes · 2 files · +100 −0 · partly undone")
	p.View().OnAction(p.SpotOf("Redo"))
	p.Answers("Make the changes of turn 1 again?", enter)
	p.Until("the redo", func() bool { return p.Home.Read("project/src/parser.go") == "needle\n" })

	editor := p.Home.Write("opener", "#!/bin/sh\necho \"$@\" >~/opened")
	p.Home.Write("settings.toml", "editor = '"+editor+"'")
	isLink := p.View().IsLink
	p.Until("a file's path to be a link", func() bool { return !isLink("absent.go") && isLink("src/parser.go") })
	if isLink("needle") || isLink("absent.go") || !isLink("parser.go:42") {
		t.Error("the wrong words are links")
	}
	p.View().OnLink("parser.go:42")
	p.Until("the editor", func() bool { return p.Home.Read("opened") == "+42 "+p.Home.Dir+"/project/src/parser.go\n" })
}

func TestImagesInTheForm(t *testing.T) {
	p, model := openProject(t, client.Options{Agent: "pi"})
	drop := func(name, content string) { p.Drops(p.Home.Write(name, content)) }
	holds := func(count int) []string {
		t.Helper()
		p.Until("the images", func() bool { return len(p.current().Draft().Images()) == count })
		return p.current().Draft().Images()
	}
	drop("broken.png", "text")
	p.Answers("is not a PNG", enter)
	drop("removed.png", testkit.PNG(9, 9))
	removed := p.Client.ImagePath(p.id(), holds(1)[0])
	p.Picks("Open the chip at the caret")
	p.Sees("removed.png · 9×9")
	p.Taps("Remove")
	holds(0)
	p.Presses(shell.Ctrl(fyne.KeyZ))
	holds(1)
	p.Presses(shell.Bare(fyne.KeyBackspace))

	drop("first.png", testkit.PNG(30, 20))
	holds(1)
	p.Presses(enter)
	p.Sees("write a few words")
	testkit.Check(t, os.Remove(p.Home.Dir+"/first.png"))
	p = p.reopen()
	if holds(1); testkit.Exists(removed) {
		t.Error("an image that was never sent is kept")
	}
	drop("second.png", testkit.PNG(20, 30))
	p.Sends("look") // before that image is in the form
	p.Reads("look\nImage: first.png\nImage: second.png\n\necho of look")
	if holds(0); strings.Count(model.Requests()[0].Body, "data:image/png") != 2 {
		t.Errorf("the request is %.2000s", model.Requests()[0].Body)
	}
	p.View().OnAction(p.SpotOf("second.png"))
	p.Answers("second.png · 20×30", enter)
}
