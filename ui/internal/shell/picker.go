package shell

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// A Picker is a dialog with a query over a list of what it finds.
type Picker struct {
	*Dialog
	Query *widgets.Entry

	list     *widgets.List
	summary  *widgets.Caption
	picks    []Pick
	selected int
	// outdated reports that the picks are those of an older query, and enterWaits that Enter came meanwhile.
	outdated, enterWaits bool
	// partial reports that they are a first page, which the rest will leave in place.
	partial bool
}

// A Pick is one row of a Picker. Either all of them have a Detail, or none, and then they are one line high.
type Pick struct {
	Title, Detail []widgets.Run
	Mark          fyne.ThemeColorName
	// Note stands at the right.
	Note string
	// Choose is nil for the heading of the picks that follow.
	Choose func()
	// Stays leaves the Picker open when it is chosen.
	Stays bool
	// Key finds the selected Pick again when more have come.
	Key string
}

var pickerSteps = map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -8, fyne.KeyPageDown: 8}

// NewPicker shows an empty one, with any filters beside its query.
func (d *Dialogs) NewPicker(title, placeholder string, filters ...fyne.CanvasObject) *Picker {
	p := &Picker{summary: widgets.NewCaption().Truncated(), Query: widgets.NewLineEntry(d.router, placeholder)}
	p.Query.Icon = theme.SearchIcon()
	p.Query.OnKey = p.takeKey
	p.list = widgets.NewList(d.router,
		func() int { return len(p.picks) },
		func() fyne.CanvasObject {
			row := widgets.NewRow()
			widgets.SetVisible(row.Detail, p.hasDetails()) // the list takes the height of all rows from a new one
			return row
		},
		func(i int, object fyne.CanvasObject) {
			row := object.(*widgets.Row)
			row.OnTap = func() { p.choose(i) }
			row.Title.Set(p.picks[i].Title...)
			row.Detail.Set(p.picks[i].Detail...)
			row.Note.Set(widgets.Quiet(p.picks[i].Note))
			row.Mark.Set(cmp.Or(p.picks[i].Mark, widgets.ColorNone))
			widgets.SetVisible(row.Detail, p.hasDetails())
			row.Refresh()
		})
	p.list.OnSelected = func(i int) { p.selected = i }
	top := container.NewBorder(nil, nil, nil, container.NewHBox(filters...), p.Query)
	p.Dialog = d.Enlarge(d.Show(title, "Close", container.NewBorder(widgets.Padded(top, 0, 7), p.summary, nil, nil, widgets.Padded(p.list, 0, 7))))
	p.IgnoreEnter()
	d.focus.Set(p.Query)
	return p
}

func (p *Picker) hasDetails() bool { return len(p.picks) > 0 && p.picks[0].Detail != nil }

func (p *Picker) takeKey(name fyne.KeyName, _ bool) bool {
	if widgets.IsEnter(name) {
		p.choose(p.selected)
		return true
	}
	step := pickerSteps[name]
	if step != 0 && len(p.picks) > 0 {
		p.Select(p.selected + step)
	}
	return step != 0
}

// Select takes the nearest Pick that can be chosen. It passes over a heading in the direction in which it is moving.
func (p *Picker) Select(index int) {
	if len(p.picks) == 0 {
		return
	}
	index = min(max(index, 0), len(p.picks)-1)
	if p.picks[index].Choose == nil && index < p.selected && index > 0 {
		index--
	} else if p.picks[index].Choose == nil {
		p.list.ScrollTo(index)
		index++
	}
	p.list.Select(index)
}

func (p *Picker) choose(index int) {
	if index < len(p.picks) && p.picks[index].Choose == nil {
		index++
	}
	p.enterWaits = p.outdated
	if p.outdated || index >= len(p.picks) {
		return
	}
	if p.picks[index].Stays {
		p.Select(index)
	} else {
		p.Hide()
	}
	p.picks[index].Choose()
}

// AwaitPicks says that the query has changed, so that Enter waits for the next picks.
func (p *Picker) AwaitPicks() {
	p.outdated = true
	p.enterWaits = false
}

// SetPicks fills the list. With partial, the next call has these picks and more.
func (p *Picker) SetPicks(picks []Pick, summary widgets.Run, partial bool) {
	continued := p.partial && !p.outdated && len(picks) >= len(p.picks)
	var selectedKey string
	if continued && p.selected < len(p.picks) {
		selectedKey = p.picks[p.selected].Key
	}
	p.picks = picks
	p.outdated = false
	p.partial = partial
	p.list.Refresh()
	if continued {
		p.Select(slices.IndexFunc(picks, func(pick Pick) bool { return pick.Key == selectedKey }))
	} else {
		p.selected = 0
		p.list.UnselectAll()
		p.Select(0)
		p.list.ScrollToTop()
	}
	p.summary.Set(summary.Text, summary.Color)
	if p.enterWaits {
		p.choose(0)
	}
}

// RenewPicks is SetPicks for the same query, whose selected Pick stays so.
func (p *Picker) RenewPicks(picks []Pick, summary widgets.Run) {
	p.partial = true
	p.SetPicks(picks, summary, false)
}

// An Entry is something with a name, as a list shows it.
type Entry struct {
	ID, Name, Detail string
	Mark             fyne.ThemeColorName
	// Note is a word or an age, for a list with rows of one line.
	Note string
}

// PickByName offers the entries that have all the words that are typed, in their name or detail.
func (d *Dialogs) PickByName(title, noun string, entries []Entry, choose func(id string)) {
	p := d.NewPicker(title, "Part of its name")
	p.Query.OnChanged = func(query string) {
		var picks []Pick
		for _, e := range entries {
			if HasWords(e.Name+" "+e.Detail, query) {
				pick := Pick{Title: []widgets.Run{widgets.Plain(e.Name)}, Mark: e.Mark, Choose: func() { choose(e.ID) }}
				if entries[0].Detail != "" {
					pick.Detail = []widgets.Run{widgets.Quiet(e.Detail)}
				}
				picks = append(picks, pick)
			}
		}
		p.SetPicks(picks, widgets.Quiet(words.Plural(len(picks), noun)), false)
	}
	p.Query.OnChanged("")
}

// HasWords reports whether a text has all of a query's words, in any case.
func HasWords(text, query string) bool {
	fold := func(s string) string { return norm.NFC.String(cases.Fold().String(s)) }
	text = fold(text)
	for word := range strings.FieldsSeq(fold(query)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
