package ui

import (
	"os"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
)

// spotOf returns the last place on view that has the word.
func (p person) spotOf(word string) (found history.Spot) {
	p.t.Helper()
	cols, rows := p.history.Size()
	for cell := range cols * rows {
		if spot := p.history.SpotAt(cell/cols, cell%cols); spot.Word == word {
			found = spot
		}
	}
	if found.Word == "" {
		p.t.Fatalf("%q is not on view", word)
	}
	return found
}

func (p person) confirms(text string) {
	p.t.Helper()
	p.app.Until(text, func() bool { return p.dialog != nil && strings.Contains(p.dialogText(), text) })
	p.answers(fyne.KeyReturn)
}

func TestChangesAreShownAndUndoneFromAStoredTurn(t *testing.T) {
	p, _ := openProject(t, session.Options{Agent: "pi", Access: "full"})
	testkit.Check(t, p.home.Command(p.home.Dir+"/project", "git", "init", "-q").Run())
	p.sends("run echo needle >src/parser.go; seq 99 >long.txt")
	p.sees(p.form.status, "last turn completed")
	p.reads("Changes · 2 files · +100 −0")
	live := p.history.Text()
	p = p.reopen()
	p.reads(live[strings.Index(live, "Changes"):strings.Index(live, "Completed")])

	p.takeAction(p.spotOf("src/parser.go"))
	p.sees(p.header.title, "Changes of turn 1")
	p.looksAt("src/parser.go · edited +1\n@@ -0,0 +1 @@\n+needle")
	p.press(fyne.KeyF, ctrl)
	p.types("+5")
	p.app.Until("the matches", func() bool { return p.history.Matches().Total == 11 })
	p.picks(p.contextMenu(history.Spot{}), "Copy the whole diff")
	if copied := p.app.Clipboard().Content(); !strings.HasPrefix(copied, "diff --git a/long.txt") || !strings.HasSuffix(copied, "+needle\n") {
		t.Errorf("copied %q", copied)
	}
	p.press(fyne.KeyEscape, 0)
	p.press(fyne.KeyEscape, 0)
	p.reads("Show the diff")

	p.home.Write("project/long.txt", "mine")
	undo := p.spotOf("Undo")
	p.takeAction(undo)
	p.confirms("Undo the changes of turn 1?")
	p.sees(p.form.status, "1 file put back")
	if p.home.Read("project/src/parser.go") != "" || p.home.Read("project/long.txt") != "mine" {
		t.Error("the undo was not as shown")
	}
	p.takeAction(undo)
	p.confirms("Make the changes of turn 1 again?")
	p.app.Until("the redo", func() bool { return p.home.Read("project/src/parser.go") == "needle\n" })

	editor := p.home.Write("opener", "#!/bin/sh\necho \"$@\" >~/opened")
	p.home.Write("settings.toml", "editor = '"+editor+"'")
	if p.namesFile("needle") || p.namesFile("absent.go") || !p.namesFile("parser.go:42") {
		t.Error("the wrong words are links")
	}
	p.offerLink("parser.go:42")
	p.app.Until("the editor", func() bool { return p.home.Read("opened") == "+42 "+p.home.Dir+"/project/src/parser.go\n" })
}

func TestImagesInTheForm(t *testing.T) {
	p, model := openProject(t, session.Options{Agent: "pi"})
	drop := func(name, content string) {
		p.dropFiles(fyne.Position{}, []fyne.URI{storage.NewFileURI(p.home.Write(name, content))})
	}
	holds := func(count int) []string {
		t.Helper()
		p.app.Until("the images", func() bool { return len(p.form.draft.parts().images()) == count })
		return p.form.draft.parts().images()
	}
	drop("broken.png", "text")
	p.confirms("is not a PNG")
	drop("removed.png", testkit.PNG(9, 9))
	removed := p.store.AttachmentPath(p.id, holds(1)[0])
	if p.form.draft.remove(p.form.draft.chips[0]); testkit.Exists(removed) {
		t.Error("an image that was never sent is kept")
	}

	drop("first.png", testkit.PNG(30, 20))
	holds(1)
	p.press(fyne.KeyReturn, 0)
	p.sees(p.form.status, "write a few words")
	testkit.Check(t, os.Remove(p.home.Dir+"/first.png"))
	p = p.reopen()
	holds(1)
	drop("second.png", testkit.PNG(20, 30))
	p.sends("look") // before that image is in the form
	p.reads("look\nImage: first.png\nImage: second.png\n\necho of look")
	if holds(0); strings.Count(model.Requests()[0].Body, "data:image/png") != 2 {
		t.Errorf("the request is %.2000s", model.Requests()[0].Body)
	}
	p.takeAction(p.spotOf("second.png"))
	p.confirms("second.png · 20×30")
}

func TestTheHeaderHasTheTightestLimit(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.Local)
	a := allowance{limits: []control.Limit{{Left: 20, Minutes: 300, Resets: now.Unix() + 3600}, {Left: 70, Minutes: 10080, Resets: now.Unix() + 48*3600}}}
	for hours, want := range map[time.Duration]string{0: "20% of 5-hour limit left, resets 10:00", 2: "70% of 7-day limit left, resets 3 Mar 09:00", 49: ""} {
		if got := strings.Join(a.parts(now.Add(hours*time.Hour)), ""); got != want {
			t.Errorf("after %d h: %q", hours, got)
		}
	}
}
