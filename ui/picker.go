package ui

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"turnview/session/store"
)

// shownHits is a screenful many times over. Typing more is the way to the rest.
const shownHits = 200

// A picker is a dialog with a query over a list of what it finds.
type picker struct {
	dialog.Dialog
	query    *keyEntry
	list     *widget.List
	summary  *caption
	picks    []pick
	selected int
	// waiting is whether the picks are those of an older query, and eager whether Enter came meanwhile.
	waiting, eager bool
	// partial is whether they are a first page, which the rest will leave in place.
	partial bool
}

type pick struct {
	title, detail []run
	mark          fyne.ThemeColorName
	choose        func()
}

func (w *window) newPicker(title, placeholder string) *picker {
	p := &picker{summary: newCaption()}
	p.query = newKeyEntry(w, placeholder, func(name fyne.KeyName, _ bool) bool {
		step := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -8, fyne.KeyPageDown: 8}[name]
		if isEnter(name) {
			p.choose(p.selected)
		} else if step != 0 && len(p.picks) > 0 {
			p.list.Select(min(max(p.selected+step, 0), len(p.picks)-1))
		}
		return isEnter(name) || step != 0
	})
	p.query.Icon = theme.SearchIcon()
	p.query.onPaste = func(text string) { p.query.insert(firstLine(text)) }
	p.list = widget.NewList(func() int { return len(p.picks) },
		func() fyne.CanvasObject { return newRow() },
		func(i int, object fyne.CanvasObject) {
			r := object.(*row)
			r.onTap = func() { p.choose(i) }
			r.title.set(p.picks[i].title...)
			r.detail.set(p.picks[i].detail...)
			r.mark.set(p.picks[i].mark)
		})
	p.list.HideSeparators, p.list.OnSelected = true, func(i int) { p.selected = i }
	p.summary.Truncation = fyne.TextTruncateEllipsis
	p.Dialog = dialog.NewCustom(title, "Close", container.NewBorder(p.query, p.summary, nil, nil, p.list), w)
	w.askLarge(p)
	w.Canvas().Focus(p.query)
	return p
}

func (p *picker) choose(index int) {
	if p.eager = p.waiting; !p.waiting && index < len(p.picks) {
		p.Hide()
		p.picks[index].choose()
	}
}

func (p *picker) show(picks []pick, summary string, color fyne.ThemeColorName) {
	continued := p.partial && !p.waiting && len(picks) >= len(p.picks)
	p.picks, p.waiting, p.partial = picks, false, false
	if p.list.Refresh(); !continued {
		p.selected = 0
		p.list.UnselectAll()
		p.list.Select(0)
		p.list.ScrollToTop()
	}
	if p.summary.set(summary, color); p.eager {
		p.choose(0)
	}
}

// pickConversation goes to a conversation by words of its name or folder.
func (w *window) pickConversation() {
	entries := w.entries(false)
	for _, e := range w.entries(true) {
		e.detail = "Archived · " + e.detail
		entries = append(entries, e)
	}
	w.pickByName("Go to a conversation", "conversation", entries, w.goTo)
}

func (w *window) pickByName(title, noun string, entries []entry, choose func(id string)) {
	fold := func(text string) string { return norm.NFC.String(cases.Fold().String(text)) }
	p := w.newPicker(title, "Part of its name")
	p.query.OnChanged = func(query string) {
		var picks []pick
		for _, e := range entries {
			text, matches := fold(e.name+" "+e.detail), true
			for word := range strings.FieldsSeq(fold(query)) {
				matches = matches && strings.Contains(text, word)
			}
			if matches {
				picks = append(picks, pick{
					[]run{{e.name, theme.ColorNameForeground, false}}, []run{{e.detail, colorQuietText, false}}, e.mark, func() { choose(e.id) },
				})
			}
		}
		p.show(picks, plural(len(picks), noun), colorQuietText)
	}
	p.query.OnChanged("")
}

// searchAll searches every conversation as the person types, off the UI thread.
func (w *window) searchAll() {
	p := w.newPicker("Search all conversations", "Text in a prompt, an answer or a tool's output")
	abandon := func() {}
	p.SetOnClosed(func() { abandon() })
	p.query.OnChanged = func(query string) {
		abandon()
		if w.lastSearch, p.eager = query, false; strings.TrimSpace(query) == "" {
			p.show(nil, "Any part of a word will do, in upper or lower case.", colorQuietText)
			return
		}
		ctx, cancel := context.WithCancel(w.running)
		abandon, p.waiting = cancel, true
		w.background.Go(func() {
			// The first page shows while the rest is looked for.
			for _, limit := range []int{store.FirstPage, shownHits + 1} {
				hits, err := w.store.Search(ctx, query, limit)
				w.post(func() {
					if ctx.Err() == nil {
						w.showHits(p, query, hits, err, len(hits) == store.FirstPage && limit == store.FirstPage)
					}
				})
				if len(hits) < limit {
					break
				}
			}
		})
	}
	p.query.Text = cmp.Or(firstLine(w.history.Selection()), w.lastSearch)
	p.query.Refresh()
	p.query.OnChanged(p.query.Text)
	p.query.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (w *window) showHits(p *picker, query string, hits []store.Hit, err error, more bool) {
	var picks []pick
	for _, hit := range hits[:min(len(hits), shownHits)] {
		where := fmt.Sprint(" · turn ", hit.Turn)
		if hit.Archived {
			where += " · archived"
		}
		picks = append(picks, pick{
			[]run{{hit.Before, theme.ColorNameForeground, false}, {hit.Match, theme.ColorNamePrimary, true}, {hit.After, theme.ColorNameForeground, false}},
			[]run{{store.Shorten(hit.Name, 60) + where, colorQuietText, false}}, noMark, func() { w.openAtMatch(hit, query) },
		})
	}
	switch {
	case err != nil:
		p.show(nil, err.Error(), theme.ColorNameError)
	case len(hits) == 0:
		p.show(nil, "No matches", theme.ColorNameError)
	case more:
		p.show(picks, "Looking for more…", colorQuietText)
		p.partial = true
	case len(hits) > shownHits:
		p.show(picks, fmt.Sprintf("The newest %d turns that match. Type more to narrow them down.", shownHits), colorQuietText)
	default:
		p.show(picks, "Found in "+plural(len(hits), "turn"), colorQuietText)
	}
}

func (w *window) openAtMatch(hit store.Hit, query string) {
	if w.goTo(hit.Conversation); w.id == hit.Conversation {
		w.find.openLiteral(query)
		w.conversation.ShowMatch(hit.Turn, hit.Position)
		w.refresh()
	}
}
