package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/shell"
)

var (
	down, up   = shell.Bare(fyne.KeyDown), shell.Bare(fyne.KeyUp)
	nextChange = shell.Ctrl(fyne.KeyDown)
	toPrompt   = shell.Ctrl(fyne.KeyL)
)

// openLines has a committed file "a", whose lines are "line1" to "line60".
func openLines(t *testing.T) (person, *testkit.Model) {
	p, model := openProject(t, client.Options{Agent: "pi", Access: "full"})
	p.Home.Write(".gitconfig", "[user]\nname = T\nemail = t@localhost\n")
	p.sh("rm -r src node_modules; git init -qb main; seq -f line%g 60 >a; git add a; git commit -qm first")
	return p, model
}

// does runs an action from the palette.
func (p person) does(action string) {
	p.T.Helper()
	p.Presses(shell.Ctrl(fyne.KeyK))
	p.Sends(action)
}

func (p person) reviewRows() string {
	p.Canvas().Capture()
	return strings.Join(p.review.View().Shown(), "\n")
}

// reviews waits until the review's rows on view have a text.
func (p person) reviews(text string) {
	p.T.Helper()
	defer func() {
		if p.T.Failed() {
			p.T.Logf("the review shows %q", p.reviewRows())
		}
	}()
	p.Until(text+" to be in the review", func() bool { return strings.Contains(p.reviewRows(), text) })
}

func (p person) runs(turn int, command string) {
	p.T.Helper()
	p.Sends("run " + command)
	p.isReadyAfter(turn, control.Completed)
}

func lastPrompt(model *testkit.Model) string {
	requests := model.Requests()
	return requests[len(requests)-1].Prompt()
}

func TestAReviewIsReadSelectedAndOpenedByKeyboard(t *testing.T) {
	p, _ := openLines(t)
	p.runs(1, `sed -i 's/^line30$/\tthirty /' a; seq 5 >go.sum; printf 'x\r\ny' >z`)
	p.Sees("+8  −1")
	p.Presses(shell.ReviewKey)
	p.reviews("a\n26 unchanged lines\n line27\n line28\n line29\n-line30\n+\tthirty \n line31\n line32\n line33\n27 unchanged lines\ngo.sum new, generated\nz new\n+x\n+y")

	p.Presses(nextChange)
	p.Presses(down)
	p.Presses(shell.Shift(fyne.KeyDown))
	p.Presses(shell.CtrlShift(fyne.KeyC))
	p.WantsClipboard("\tthirty \nline31\n")
	editor := p.Home.Write("opener", "#!/bin/sh\necho \"$@\" >~/opened")
	p.Home.Write("settings.toml", "editor = '"+editor+"'")
	p.Presses(shell.Ctrl(fyne.KeyO))
	p.Until("the editor", func() bool { return p.Home.Read("opened") == "+31 "+p.Home.Dir+"/project/a\n" })

	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.Presses(down)
	p.Presses(enter)
	p.reviews(" line26\n line27")
	p.Presses(shell.CtrlShift(fyne.KeyA))
	p.Presses(shell.CtrlShift(fyne.KeyC))
	if copied := p.App.Clipboard().Content(); !strings.HasSuffix(copied, "line33\nx\r\ny") {
		t.Errorf("copied %q", copied)
	}
	p.Presses(escape)

	p.Presses(shell.Ctrl(fyne.KeyF))
	p.Types("5")
	p.Until("the match in the folded file", func() bool {
		p.Presses(enter)
		return strings.Contains(p.reviewRows(), "+4\n+5")
	})
	p.Presses(escape)
	p.Presses(shell.CtrlShift(fyne.KeyX))
	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.Presses(nextChange)
	p.Until("both sides", func() bool { return strings.Contains(p.reviewRows(), " line29\n+\tthirty ") })
	p.Presses(escape)
	p.Types("typed")
	p.HasPrompt("typed")
}

func TestAReviewFollowsARunningTurnAndHoldsStill(t *testing.T) {
	p, _ := openLines(t)
	p.Sends("run seq 300 >m; until test -e ../on; do sleep .1; done; seq 200 >b; sed -i '1i new' m; until test -e ../end; do sleep .1; done")
	p.isWorkingOn(1)
	p.Presses(shell.ReviewKey)
	p.reviews("m new\n+1\n")
	p.Presses(shell.Bare(fyne.KeyPageDown))
	before := p.reviewRows()
	p.Home.Write("on", "")
	p.Until("the later changes", func() bool {
		files := p.review.View().Files()
		return len(files) == 2 && files[1].Added == 301
	})
	if after := p.reviewRows(); after != before || strings.Contains(before, "+1\n") {
		t.Errorf("the review has moved from %q to %q", before, after)
	}
	p.Presses(shell.Bare(fyne.KeyDelete))
	p.Answers("A turn is running", enter)
	p.Home.Write("end", "")
	p.isReadyAfter(1, control.Completed)
}

func TestCommentsWaitInTheFormAndGoOnce(t *testing.T) {
	p, model := openLines(t)
	p.runs(1, "sed -i 's/^line10$/ten/; s/^line50$/fifty/' a")
	p.Presses(shell.ReviewKey)
	p.reviews("+ten")
	p.Presses(nextChange)
	p.Presses(down)
	p.Sends("Too short")
	p.reviews("+ten\nLine 10: Too short")
	p.Presses(nextChange)
	p.Sends("Never mind")
	p.Sees("2 comments")
	p.Presses(down)
	p.Presses(shell.Bare(fyne.KeyDelete))
	p.Answers("Delete this comment?", enter)
	p.Sees("1 comment")

	p = p.reopen()
	p.loaded()
	p.Taps("1 comment")
	p.Sees("a, line 10")
	p.Presses(enter)
	p.Sees("Line 10 of a")
	p.Sends(" a name")
	p.Until("the comment to be stored", func() bool {
		comments, _ := p.Client.Comments(p.id())
		return len(comments) == 1 && comments[0].Text == "Too short a name"
	})
	p.Presses(toPrompt)
	p.Presses(enter)
	p.isReadyAfter(2, control.Completed)
	if sent := lastPrompt(model); sent != "Please address these comments.\n\nComment on a, line 10:\n> ten\nToo short a name" {
		t.Errorf("the model got %q", sent)
	}
	p.SeesNo("1 comment")
	p.Sends("next")
	if p.isReadyAfter(3, control.Completed); lastPrompt(model) != "next" {
		t.Errorf("the model then got %q", lastPrompt(model))
	}
}

func TestAHunkIsRevertedAndBroughtBackAndAStaleOneRefused(t *testing.T) {
	p, model := openLines(t)
	p.runs(1, "sed -i 's/^line10$/ten/; s/^line50$/fifty/' a")
	p.Presses(shell.ReviewKey)
	p.reviews("+fifty")
	p.Presses(nextChange)
	p.Presses(shell.Bare(fyne.KeyDelete))
	p.Answers("Revert the change near line 10?", enter)
	p.reviews("a\n46 unchanged lines")
	p.Sees("+1  −1")

	p.sh("sed -i s/fifty/mine/ a")
	p.Presses(shell.Ctrl(fyne.KeyHome))
	p.Presses(nextChange)
	p.Presses(shell.Bare(fyne.KeyDelete))
	p.Answers("which has changed since", enter)
	p.does("Bring back the last revert")
	p.Answers("Restore  a", enter)
	p.Until("the hunk to be back", func() bool { return p.sh("sed -n '10p;50p' a") == "ten\nmine\n" })
	p.Presses(toPrompt)
	p.Sends("next")
	if p.isReadyAfter(2, control.Completed); !strings.Contains(lastPrompt(model), "The user reverted the change near line 10 in a.") {
		t.Errorf("the model got %q", lastPrompt(model))
	}
}

func TestATurnsOwnChangesAreUndoneFromItsReview(t *testing.T) {
	p, _ := openLines(t)
	p.runs(1, "echo needle >b; echo other >c")
	p.runs(2, "true")
	p.Presses(shell.Ctrl(fyne.KeyD))
	p.Sees("Turn 2 has no recorded changes.")
	p.Presses(shell.Alt(fyne.KeyLeft))
	p.reviews("b new\n+needle")
	p.Presses(shell.Bare(fyne.KeyDelete))
	p.Answers("Remove  b", enter)
	p.Reads("partly undone")
	p.Sees("A part of turn 1 has been undone.")
}

func TestInASmallWindowTheReviewTakesTheHistorysPlace(t *testing.T) {
	p, _ := openLines(t)
	p.runs(1, "echo needle >b")
	p.Presses(shell.ReviewKey)
	p.reviews("+needle")
	for size, isBeside := range map[fyne.Size]bool{{Width: 1160, Height: 740}: true, {Width: 800, Height: 600}: false} {
		p.Window.Resize(size)
		p.Canvas().Capture()
		history, changes := p.View().Size(), p.review.View().Size()
		if history.Height > 0 != isBeside || changes.Width < 400 || changes.Height < 300 {
			t.Errorf("at %v the history has %v, and the changes %v", size, history, changes)
		}
	}
}

func TestACommentThatIsWrittenAfterAPromptWasQueuedWaitsForTheNext(t *testing.T) {
	p, model := openLines(t)
	p.Sends("run echo needle >b; until test -e ../end; do sleep .1; done")
	p.isWorkingOn(1)
	p.Sends("queued")
	p.Until("the queue", func() bool { queue, _ := p.Client.Queue(p.id()); return len(queue) == 1 && !queue[0].Held })
	p.Presses(shell.ReviewKey)
	p.reviews("+needle")
	p.Presses(down)
	p.Types("Half a thou")
	p.Sees("1 comment")
	p.Home.Write("end", "")
	if p.isReadyAfter(2, control.Completed); lastPrompt(model) != "queued" || !p.Shows("1 comment") {
		t.Errorf("the model got %q", lastPrompt(model))
	}
}
