package shell_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/panetest"
)

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

func TestOutputCausesADrawAndNoUpdate(t *testing.T) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	pane := panetest.Blank()
	p.Shell.Show(pane)
	var updates, draws int
	pane.OnUpdate = func() { updates++ }
	pane.OnDraw = func() { draws++ }
	for range 100 {
		p.Shell.Tasks.DrawSoon()
	}
	if p.Until("the draw", func() bool { return draws > 0 }); updates != 0 || draws != 1 {
		t.Errorf("%d updates and %d draws", updates, draws)
	}
	p.Shell.Tasks.RefreshSoon()
	p.Until("an update and a draw", func() bool { return updates == 1 && draws == 2 })
}

func TestAMinimisedWindowKeepsUpdatingAndIsDrawnWhenItComesBack(t *testing.T) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	pane := panetest.Blank()
	p.Shell.Show(pane)
	var updates, draws int
	pane.OnUpdate = func() { updates++ }
	pane.OnDraw = func() { draws++ }
	p.Shell.SetMinimised(true)
	p.Shell.Tasks.DrawStream()
	if p.Until("an update", func() bool { return updates > 0 }); draws != 0 {
		t.Errorf("%d draws", draws)
	}
	p.Shell.SetMinimised(false)
	p.Until("a draw", func() bool { return draws > 0 })
}

func TestChangesRunInOrderAndClosingWaitsForThem(t *testing.T) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	var done []int
	for n := range 3 {
		p.Shell.Tasks.InOrder(func(ctx context.Context, _ *client.Client) func() {
			time.Sleep(time.Duration(3-n) * 10 * time.Millisecond)
			if ctx.Err() == nil {
				done = append(done, n)
			}
			return nil
		})
	}
	p.Shell.Tasks.Stop()
	if p.Shell.Tasks.Wait(); !slices.Equal(done, []int{0, 1, 2}) {
		t.Errorf("done: %v", done)
	}
}

func TestHelpShowsTheEndOfTheLogAsText(t *testing.T) {
	p := panetest.AtEmptyShell(t, testkit.NewHome(t))
	p.Shell.Show(panetest.Blank())
	p.Shell.Dialogs.ShowLog(p.Home.Write("turnview.log", "first\n"+strings.Repeat("filler\n", 2000)+"last\x1b\n"))
	if !p.Shows("last<U+001B>") || p.Shows("first") {
		t.Error("the dialog lacks the log's end, or has its start")
	}
}
