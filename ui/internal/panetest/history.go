package panetest

import (
	"strings"

	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/ui/internal/reader"
	"turnview/ui/termview"
)

func (p Person) reader() *reader.Reader { return p.Shell.Pane().(reader.Owner).Reader() }

// History returns that of the pane on view.
func (p Person) History() *history.History { return p.reader().History() }

// View returns the widget that shows it.
func (p Person) View() *termview.View { return p.reader().View }

// Reads waits until the history has a text.
func (p Person) Reads(text string) {
	p.T.Helper()
	p.Until(text, func() bool { return strings.Contains(p.History().Text(), text) })
}

// Rows returns the rows of the history that are on view.
func (p Person) Rows() string {
	var rows []string
	for _, row := range p.History().Frame().Rows {
		rows = append(rows, row.String())
	}
	return strings.Join(rows, "\n")
}

// LooksAt waits until those rows have a text.
func (p Person) LooksAt(text string) {
	p.T.Helper()
	p.Until(text+" to be on view", func() bool { return strings.Contains(p.Rows(), text) })
}

// Edges returns points at the two ends of a row on view, on a page or in a grid.
func (p Person) Edges(row int) (start, end history.Point) {
	page := p.History().Page().Rows
	if len(page) == 0 {
		cols, _ := p.History().Size()
		return history.Point{Row: row}, history.Point{Row: row, Column: float64(cols)}
	}
	from, _, _ := page[row].Set.Extent()
	x, top, bottom, _ := page[row].Set.Caret(from)
	y := page[row].Top + (top+bottom)/2
	return history.Point{Row: y, Column: x}, history.Point{Row: y, Column: float64(p.View().Size().Width)}
}

// SpotOf returns the last place on view that has a word.
func (p Person) SpotOf(word string) (found history.Spot) {
	p.T.Helper()
	for row, shown := range p.History().Frame().Rows {
		if !strings.Contains(shown.String(), word) {
			continue
		}
		start, end := p.Edges(row)
		for x := range int(end.Column) {
			if spot := p.History().SpotAt(start.Row, x); spot.Word == word {
				found = spot
			}
		}
	}
	if found.Word == "" {
		p.T.Fatalf("%q is not on view", word)
	}
	return found
}

// PicksAt opens the context menu at a place in the history, and picks from it.
func (p Person) PicksAt(spot history.Spot, label string) {
	p.T.Helper()
	p.View().OnMenu(spot, fyne.Position{})
	p.PicksFromPopUp(label)
}

// LogIfFailed tells what the window showed when a test failed.
func (p Person) LogIfFailed() {
	if !p.T.Failed() {
		return
	}
	p.T.Logf("on view: %q", p.Text())
	if _, ok := p.Shell.Pane().(reader.Owner); ok {
		text := p.History().Text()
		p.T.Logf("the history ends in %q", text[max(len(text)-600, 0):])
	}
}
