package ui

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/session/control"
	"turnview/session/settings"
	"turnview/ui/internal/conversation"
	"turnview/ui/termview"
)

const textSizeStep = 1.5

// A reader is the owner of the History on view: a conversation, which may have more than that holds, or a terminal.
type reader interface {
	Extent() conversation.Extent
	Resize(cols, rows int)
	Scrolled()
	GoToStart()
	GoToEnd()
	FindElsewhere(query history.Query, direction int)
}

func (w *window) reader() reader {
	if w.terminal != nil {
		return w.terminal
	} else if w.review != nil {
		return w.review
	}
	return w.conversation
}

// A wholeReader has a History that is all that there is to read.
type wholeReader struct{ history *history.History }

func (wholeReader) Extent() conversation.Extent      { return conversation.Extent{} }
func (wholeReader) Scrolled()                        {}
func (wholeReader) FindElsewhere(history.Query, int) {}
func (r wholeReader) GoToStart()                     { r.history.ScrollTo(0) }
func (r wholeReader) GoToEnd()                       { r.history.Follow() }

func (w *window) newView() *termview.View {
	v := termview.New(history.New(80, 24, history.DefaultLimit))
	v.OnResize = func(cols, rows int) { w.reader().Resize(cols, rows) }
	// After a click that leaves nothing to select, typing goes on. Fyne moves the focus after these calls.
	backToTyping := func() { time.AfterFunc(0, func() { fyne.Do(func() { w.Canvas().Focus(w.typingTarget()) }) }) }
	v.OnGesture = func() {
		w.reader().Scrolled()
		if w.refresh(); w.history.Empty() {
			backToTyping()
		}
	}
	v.OnCopy = func(code string) {
		w.copyText(code)
		backToTyping()
	}
	v.OnRune = func(rune) {
		w.typedInHistory = true
		w.refresh()
	}
	v.OnFold, v.OnLink, v.OnMenu = backToTyping, w.offerLink, w.showContextMenu
	v.IsLink, v.OnAction = w.namesFile, w.takeAction
	v.OnKey, v.OnShortcut = w.historyKey, w.historyShortcut
	v.OnSelect = func() { setPrimary(w.history.Selection()) }
	v.OnHover = func(target string) {
		w.hovered = target
		w.refresh()
	}
	return v
}

func (w *window) escape() {
	switch {
	case w.find.Visible():
		w.find.close()
	case w.review != nil && !w.history.HasSelection():
		w.leaveReview()
	default:
		w.history.ClearSelection()
	}
}

// page keeps one row of the page before, to read on from.
func (w *window) page(direction int) {
	_, rows := w.history.Size()
	w.scroll(direction * max(rows-1, 1))
}

func (w *window) scroll(rows int) {
	w.history.Scroll(rows)
	w.reader().Scrolled()
}

func (w *window) stepTurn(direction int) {
	w.history.ScrollToPrompt(direction)
	w.reader().Scrolled()
}

func (w *window) zoom(step float32) {
	w.view.SetTextSize(min(max(w.view.TextSize()+step, settings.MinFontSize), settings.MaxFontSize))
}

func (w *window) copyText(text string) {
	if text != "" {
		w.app.Clipboard().SetContent(text)
	}
}

func (w *window) copySelection()                 { w.copyText(w.history.Selection()) }
func (w *window) copyMarkdown(spot history.Spot) { w.copyText(spot.Markdown()) }
func (w *window) copyTurn(spot history.Spot)     { w.copyText(spot.TurnText()) }

func (w *window) quoteSelection() {
	text := strings.Trim(w.history.Selection(), "\n")
	if text == "" {
		return
	}
	quote := "> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n\n"
	if draft := w.form.draft.entry; draft.CursorColumn > 0 {
		quote = "\n" + quote
	}
	w.form.draft.paste(quote)
	w.focusPrompt()
}

func (w *window) findSelection() {
	if line := firstLine(w.history.Selection()); line != "" {
		w.history.ClearSelection() // it would cover the match
		w.find.openWith(line)
	}
}

func (w *window) contextMenu(spot history.Spot) *fyne.Menu {
	menu := fyne.NewMenu("")
	add := func(label string, applies bool, run func()) {
		item := fyne.NewMenuItem(label, func() { w.perform(act(label, run)) })
		item.Disabled = !applies
		menu.Items = append(menu.Items, item)
	}
	selected := w.history.HasSelection()
	add("Copy", selected, w.copySelection)
	if spot.Code {
		add("Copy code", true, func() { w.copyText(spot.CodeText()) })
	}
	if spot.Link != "" && !isAddress(spot.Link) {
		add("Open in editor", true, func() { w.openInEditor(spot.Link) })
	} else if spot.Link != "" {
		add("Copy link", true, func() { w.copyText(spot.Link) })
	}
	if t := w.terminal; t != nil {
		add("Paste", t.running(), w.pasteInTerminal)
		add("Select all", true, w.history.SelectAll)
		add("Find selection", selected, w.findSelection)
		return menu
	}
	if r := w.review; r != nil {
		add("Copy the whole diff", true, func() { w.copyText(r.text) })
		add("Find selection", selected, w.findSelection)
		return menu
	}
	add("Copy answer as Markdown", spot.Markdown() != "", func() { w.copyMarkdown(spot) })
	add("Copy turn", !w.history.Empty(), func() { w.copyTurn(spot) })
	menu.Items = append(menu.Items, fyne.NewMenuItemSeparator())
	add("Quote in prompt", selected, w.quoteSelection)
	add("Find selection", selected, w.findSelection)
	if w.conversation.Stored() && spot.Turn > 0 {
		menu.Items = append(menu.Items, fyne.NewMenuItemSeparator())
		add(fmt.Sprint("Fork after turn ", spot.Turn), true, func() { w.fork(spot) })
	}
	return menu
}

func (w *window) showContextMenu(spot history.Spot, at fyne.Position) {
	widget.ShowPopUpMenuAtPosition(w.contextMenu(spot), w.Canvas(), at)
}

// isAddress tells a link from a word that names a file.
func isAddress(target string) bool {
	return strings.Contains(target, "://") || strings.HasPrefix(target, "mailto:")
}

func (w *window) takeAction(spot history.Spot) {
	switch action, subject, _ := strings.Cut(spot.Action, ":"); action {
	case control.ShowImage:
		w.showImage(subject)
	case control.ShowDiff:
		w.showDiff(spot.Turn, subject)
	case control.Undo:
		w.offerUndo(spot.Turn)
	}
}

// offerLink shows where a link really leads, since its text can claim anything.
// Letters beyond ASCII in the host come out escaped, which unmasks look-alikes.
func (w *window) offerLink(target string) {
	if !isAddress(target) {
		w.openInEditor(target)
		return
	}
	address, err := url.Parse(target)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		w.tell("This link cannot be opened", target)
		return
	}
	site := widget.NewLabelWithStyle(url.PathEscape(address.Hostname()), fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
	site.Wrapping = fyne.TextWrapBreak
	w.ask(dialog.NewCustomConfirm("Open this link in your browser?", "Open", "Cancel", tightColumn(site, wrapped(address.String())), func(open bool) {
		if open {
			if err := w.app.OpenURL(address); err != nil {
				w.tell("The browser did not start", err.Error())
			}
		}
	}, w))
}
