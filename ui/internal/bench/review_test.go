//go:build bench && linux

package bench

import (
	"cmp"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/diffview"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/uitest"
	"turnview/ui/internal/widgets"
)

const reviewWidth = 520

// A changedProject has files of 200 lines, of which a turn of Pi's has changed 50 in each. That makes 100 lines of a diff.
type changedProject struct {
	b      *testing.B
	home   *testkit.Home
	client *client.Client
	id     string
}

func newChangedProject(b *testing.B, files int) changedProject {
	home := testkit.NewHome(b)
	home.AddPi(testkit.NewPi, testkit.NewModel(b, func(request testkit.Request, reply *testkit.Reply) {
		if request.AfterTool {
			reply.Answer("done")
		} else {
			reply.Run("sed -i 's/oldName/newName/' */*.go")
		}
	}))
	for file := range files {
		var text strings.Builder
		for line := range 200 {
			name := "steady"
			if line%40 < 10 {
				name = "oldName"
			}
			fmt.Fprintf(&text, "\tvalue%d := %s(ctx, \"part %d\", limit+%d) // checked\n", line, name, file, line)
		}
		home.Write(fmt.Sprintf("project/package%d/file%d.go", file/20, file), text.String())
	}
	p := changedProject{b: b, home: home, client: panetest.OpenClient(b, home)}
	p.run("sh", "-ec", "git init -qb main; git add .; git -c user.name=T -c user.email=t@localhost commit -qm first")
	var err error
	p.id, err = p.client.Create(client.NewConversation{Choices: client.Choices{Agent: "pi", Access: "full", Project: home.Dir + "/project"}})
	testkit.Check(b, err)
	p.run(panetest.Program(b), "send", p.id, "rename")
	return p
}

func (p changedProject) run(program string, args ...string) {
	_, err := p.home.Command(p.home.Dir+"/project", program, args...).Output()
	testkit.Check(p.b, err)
}

// A benchReview reads a file's details as soon as they are asked for, so that each frame has its colours.
type benchReview struct {
	*diffview.View
	paint func(width, height int) image.Image
}

// open also returns how long the first screen took.
func (p changedProject) open(kind client.ScopeKind, files int) (r *benchReview, firstScreen float64) {
	began := time.Now()
	r = &benchReview{}
	r.View = diffview.New(diffview.Hooks{
		NeedsDetails: func(f *diffview.File) { r.SetDetails(f, diffview.ReadDetails(p.b.Context(), f.ReviewFile)) },
		Resized:      func() {},
	})
	r.Resize(fyne.NewSize(reviewWidth, pageHeight))
	r.paint = r.CreateRenderer().Objects()[0].(*canvas.Raster).Generator
	show := func(review client.Review) {
		r.SetFiles(review.Files, nil)
		r.paint(reviewWidth, pageHeight)
		firstScreen = cmp.Or(firstScreen, time.Since(began).Seconds())
	}
	review, err := p.client.Review(p.b.Context(), p.id, client.Scope{Kind: kind, Turn: 1}, show)
	if testkit.Check(p.b, err); len(review.Files) != files || review.Files[0].Added != 50 {
		p.b.Fatalf("the review has %d files", len(review.Files))
	}
	show(review)
	return r, firstScreen
}

func (r *benchReview) pageThrough() float64 {
	const pages = 30
	return timed(func() {
		for range pages {
			r.Page(1)
			r.Update()
			r.paint(reviewWidth, pageHeight)
		}
	}) / pages
}

func BenchmarkReview(b *testing.B) {
	uitest.NewApp(b).Settings().SetTheme(widgets.NewTheme("light"))
	const many, few = 2000, 50
	large, small := newChangedProject(b, many), newChangedProject(b, few)
	gitDiff := func() float64 { return timed(func() { large.run("git", "diff") }) }
	for _, scope := range []struct {
		name string
		kind client.ScopeKind
	}{{"uncommitted work", client.AllUncommitted}, {"a turn", client.OneTurn}, {"since last reviewed", client.Unreviewed}} {
		times := medians(5, gitDiff, func() float64 {
			_, firstScreen := large.open(scope.kind, many)
			return firstScreen
		})
		report("Review of 2,000 files and 200,000 lines, first screen: "+scope.name, spell(times[1]), "`git diff`, "+spell(times[0]), times[1]/times[0], atMost(2))
	}
	times := medians(5, gitDiff, func() float64 { return timed(func() { large.open(client.Unreviewed, many) }) })
	report("The same: until the last file is there", spell(times[1]), "`git diff`, "+spell(times[0]), times[1]/times[0], target{})
	ofMany, _ := large.open(client.Unreviewed, many)
	ofFew, _ := small.open(client.Unreviewed, few)
	times = medians(5, ofMany.pageThrough, ofFew.pageThrough)
	report("The same: a page down, with its colours", spell(times[0]), "among 50 files, "+spell(times[1]), times[0]/times[1], atMost(2))
}
