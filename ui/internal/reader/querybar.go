package reader

import (
	"fmt"
	"regexp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// countWidth is fixed so that the buttons hold still while the count grows.
const countWidth = 120

const leastQueryWidth, mostQueryWidth = 100, 320

// A Finder is what a [QueryBar] works.
type Finder struct {
	// Reveal shows the bar, and gives it the focus.
	Reveal, Search, Close func()
	Step                  func(direction int)
}

// A QueryBar is the widgets of a find, which sit under a header. It starts hidden.
type QueryBar struct {
	*fyne.Container
	Entry *widgets.Entry
	// Complaint is to hang under the bar. It shows while the pattern is bad.
	Complaint *fyne.Container

	finder                        Finder
	count, reason                 *widgets.Caption
	previous, next                *widgets.Button
	matchCase, wholeWord, pattern *widgets.Toggle
}

// NewQueryBar returns an empty one.
func NewQueryBar(keys *shell.Keys, placeholder string, finder Finder) *QueryBar {
	b := &QueryBar{finder: finder, count: widgets.NewCaption(), reason: widgets.NewCaption().Truncated()}
	b.Entry = widgets.NewLineEntry(keys, placeholder)
	b.Entry.Icon = theme.SearchIcon()
	b.Entry.OnChanged = func(string) { finder.Search() }
	b.Entry.OnKey = b.takeKey
	switched := func() {
		finder.Reveal()
		finder.Search()
	}
	b.matchCase = widgets.NewToggle("Aa", switched)
	b.wholeWord = widgets.NewToggle("Word", switched)
	b.pattern = widgets.NewToggle(" .* ", switched)
	b.previous = widgets.IconButton(theme.MoveUpIcon(), func() { finder.Step(-1) })
	b.next = widgets.IconButton(theme.MoveDownIcon(), func() { finder.Step(1) })
	count := container.NewCenter(container.NewGridWrap(fyne.NewSize(countWidth, b.count.MinSize().Height), b.count))
	controls := widgets.SpacedRow(2, count, b.previous, b.next, b.matchCase.Button, b.wholeWord.Button, b.pattern.Button)
	bar := container.New(findLayout{}, b.Entry, controls, widgets.IconButton(theme.CancelIcon(), finder.Close))
	b.Container = widgets.TightColumn(widgets.Inset(bar, 4, 4), widget.NewSeparator())
	b.Hide()

	b.Complaint = container.NewVBox(container.NewStack(widgets.NewSwatch(0, widgets.ColorWarningNotice), widgets.Inset(b.reason, 0, 0)))
	b.Complaint.Hide()
	return b
}

// findLayout keeps the controls beside the query, and the button that closes the bar at the far end.
type findLayout struct{}

func (findLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(leastQueryWidth+objects[1].MinSize().Width+objects[2].MinSize().Width, objects[0].MinSize().Height)
}

func (findLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	query, controls, closer := objects[0], objects[1], objects[2]
	controls.Resize(fyne.NewSize(controls.MinSize().Width, size.Height))
	closer.Resize(fyne.NewSize(closer.MinSize().Width, size.Height))
	closer.Move(fyne.NewPos(size.Width-closer.Size().Width, 0))
	query.Resize(fyne.NewSize(min(closer.Position().X-controls.Size().Width, mostQueryWidth), size.Height))
	controls.Move(fyne.NewPos(query.Size().Width, 0))
}

func (b *QueryBar) takeKey(name fyne.KeyName, shifted bool) bool {
	if !widgets.IsEnter(name) {
		return false
	}
	if shifted {
		b.finder.Step(-1)
	} else {
		b.finder.Step(1)
	}
	return true
}

// Open shows the bar, so that typing replaces its query.
func (b *QueryBar) Open() {
	b.finder.Reveal()
	b.Entry.SelectAll()
}

// OpenWith finds text as it stands.
func (b *QueryBar) OpenWith(text string) {
	if b.pattern.On() {
		text = regexp.QuoteMeta(text)
	}
	b.Entry.SetText(text)
	b.Open()
}

func (b *QueryBar) openLiteral(text string) {
	for _, toggle := range []*widgets.Toggle{b.matchCase, b.wholeWord, b.pattern} {
		if toggle.On() {
			toggle.Flip()
		}
	}
	b.OpenWith(text)
}

// Switches returns the actions of its toggles.
func (b *QueryBar) Switches() []*shell.Action {
	return []*shell.Action{shell.Switch("Match case", b.matchCase), shell.Switch("Whole word", b.wholeWord), shell.Switch("Regular expression", b.pattern)}
}

// Asked returns the query, which is empty while the bar is hidden.
func (b *QueryBar) Asked() history.Query {
	if !b.Visible() {
		return history.Query{}
	}
	return history.Query{Text: b.Entry.Text, Case: b.matchCase.On(), Word: b.wholeWord.On(), Regexp: b.pattern.On()}
}

// Complain says what is wrong with the pattern, or with nil that nothing is.
func (b *QueryBar) Complain(err error) {
	widgets.SetVisible(b.Complaint, err != nil)
	if err != nil {
		b.reason.Set("This is not a regular expression: "+err.Error(), theme.ColorNameForeground)
	}
}

// ShowCount takes with partial the matches of only a part of the text.
func (b *QueryBar) ShowCount(matches history.Matches, partial bool) {
	switch {
	case b.Entry.Text == "":
		b.count.Set("", widgets.ColorQuietText)
	case b.Complaint.Visible():
		b.count.Set("Bad pattern", theme.ColorNameError)
	case matches.Counting:
		b.count.Set("Searching…", widgets.ColorQuietText)
	case matches.Total == 0 && partial:
		b.count.Set("Enter looks further", widgets.ColorQuietText)
	case matches.Total == 0:
		b.count.Set("No matches", theme.ColorNameError)
	case partial:
		b.count.Set(fmt.Sprintf("%d of %d+", matches.Current, matches.Total), theme.ColorNameForeground)
	default:
		b.count.Set(fmt.Sprintf("%d of %d", matches.Current, matches.Total), theme.ColorNameForeground)
	}
	widgets.SetEnabled(b.previous, matches.Total > 0 || partial)
	widgets.SetEnabled(b.next, matches.Total > 0 || partial)
}
