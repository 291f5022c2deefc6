package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/clipperhouse/displaywidth"

	"turnview/session"
	"turnview/session/store"
)

const (
	minPromptRows, maxPromptRows = 3, 10
	// Fyne's Entry wraps all its text on each key, so much text is kept out of it.
	maxPasteBytes, maxEntryBytes = 4 << 10, 12 << 10
)

// A draft is the prompt being written: typed text, and large pastes and images as chips.
type draft struct {
	entry      *keyEntry
	chips      []*chip
	chipRow    *fyne.Container
	chipScroll *container.Scroll
	onChange   func()
	rows       int
	// recalled is how many prompts back the one on show is.
	recalled int
}

// A chip is a paste, or an image by the name of its attachment.
type chip struct{ text, image string }

// parts is a prompt as it was written.
type parts struct {
	typed string
	chips []*chip
}

// partsOf keeps a text out of the entry that would slow it down.
func partsOf(form store.Form) (p parts) {
	if p.typed = form.Typed; len(p.typed) > 2*maxEntryBytes {
		p = parts{chips: []*chip{{text: form.Typed}}}
	}
	for _, text := range form.Pastes {
		p.chips = append(p.chips, &chip{text: text})
	}
	for _, name := range form.Images {
		p.chips = append(p.chips, &chip{image: name})
	}
	return p
}

func joined(first, second parts) parts {
	if first.typed != "" && second.typed != "" {
		first.typed += "\n\n"
	}
	return parts{first.typed + second.typed, slices.Concat(first.chips, second.chips)}
}

func (p parts) blank() bool { return len(p.chips) == 0 && strings.TrimSpace(p.typed) == "" }

func (p parts) pastes() (texts []string) {
	for _, c := range p.chips {
		if c.image == "" {
			texts = append(texts, c.text)
		}
	}
	return texts
}

func (p parts) images() (names []string) {
	for _, c := range p.chips {
		if c.image != "" && !slices.Contains(names, c.image) {
			names = append(names, c.image)
		}
	}
	return names
}

// text puts the pastes, whole, after the typed text.
func (p parts) text() string {
	var texts []string
	if strings.TrimSpace(p.typed) != "" {
		texts = append(texts, p.typed)
	}
	return strings.Join(append(texts, p.pastes()...), "\n\n")
}

func newDraft(w *window) *draft {
	d := &draft{chipRow: container.NewHBox(), onChange: w.invalidate}
	d.entry = newKeyEntry(w, "", func(name fyne.KeyName, shifted bool) bool {
		if !shifted && w.completer.press(name) {
			return true
		} else if isEnter(name) {
			return !shifted && w.enterSends() && w.pressed(key{fyne.KeyReturn, ctrl})
		}
		return !shifted && d.recall(name)
	})
	d.entry.MultiLine, d.entry.Wrapping, d.entry.onPaste = true, fyne.TextWrapWord, d.paste
	d.entry.onPasteImage = w.pasteImage
	d.entry.takesTab = func() bool { return w.completer.Visible() }
	d.entry.OnCursorChanged = d.onChange
	d.entry.OnChanged = func(string) {
		w.lastTyped = time.Now()
		d.onChange()
	}
	d.chipScroll = container.NewHScroll(d.chipRow)
	d.chipScroll.Hide()
	d.grow()
	return d
}

func (d *draft) explainKeys(enterSends bool) {
	if enterSends {
		d.entry.SetPlaceHolder("Write a prompt. Enter sends it; Shift+Enter starts a new line.")
	} else {
		d.entry.SetPlaceHolder("Write a prompt. " + ctrlName() + "+Enter sends it.")
	}
}

func (d *draft) parts() parts { return parts{d.entry.Text, slices.Clone(d.chips)} }

func (d *draft) hasText() bool { return !d.parts().blank() }

// replace shows another conversation's prompt, and leaves nothing of this one to undo.
func (d *draft) replace(p parts) {
	d.setText("")
	d.recalled = 0
	d.show(p)
}

func (d *draft) show(p parts) {
	if p.typed != d.entry.Text {
		d.setText(p.typed)
	}
	d.setChips(p.chips)
}

// setText ends any selection first, which would otherwise swallow the next key, and leaves the cursor at the end.
func (d *draft) setText(text string) {
	toEnd := &fyne.KeyEvent{Name: fyne.KeyPageDown}
	d.entry.Entry.TypedKey(toEnd)
	d.entry.SetText(text)
	d.entry.Entry.TypedKey(toEnd)
}

// recall steps through earlier prompts, unless that would replace something that was typed.
func (d *draft) recall(name fyne.KeyName) bool {
	t := d.entry.window.tab
	if d.entry.Text == "" && len(d.chips) == 0 {
		d.recalled = 0
	}
	if shown, _ := t.recall(d.recalled); d.entry.Text != shown.typed || !slices.Equal(d.chips, shown.chips) {
		return false
	}
	// The cursor at the very end is where recalling leaves it; elsewhere the arrows move it.
	atEnd := d.entry.CursorTextOffset() == len([]rune(d.entry.Text))
	back := d.recalled
	switch {
	case name == fyne.KeyUp && (atEnd || d.entry.CursorRow == 0):
		back++
	case name == fyne.KeyDown && back > 0 && atEnd:
		back--
	default:
		return false
	}
	if p, ok := t.recall(back); ok {
		d.recalled = back
		d.show(p)
	}
	return true
}

func (d *draft) paste(text string) {
	if len(text) >= maxPasteBytes || text != "" && len(d.entry.Text)+len(text) > maxEntryBytes {
		d.setChips(append(d.chips, &chip{text: text}))
	} else {
		d.entry.insert(text)
	}
}

func (d *draft) setChips(chips []*chip) {
	if slices.Equal(chips, d.chips) {
		return
	}
	d.chips, d.chipRow.Objects = slices.Clone(chips), nil
	for _, c := range chips {
		remove := func() { d.remove(c) }
		if c.image != "" {
			d.chipRow.Add(d.entry.window.imageChip(c.image, remove))
			continue
		}
		label := fmt.Sprintf("Pasted text · %s · %s", plural(strings.Count(strings.TrimSuffix(c.text, "\n"), "\n")+1, "line"), formatBytes(len(c.text)))
		d.chipRow.Add(container.NewCenter(&widget.Button{Text: label, Icon: theme.CancelIcon(), IconPlacement: widget.ButtonIconTrailingText, OnTapped: remove}))
	}
	setVisible(d.chipScroll, len(chips) > 0)
	d.chipScroll.Refresh()
	d.entry.window.form.Refresh()
	d.onChange()
}

func (d *draft) remove(c *chip) {
	d.setChips(slices.DeleteFunc(slices.Clone(d.chips), func(other *chip) bool { return other == c }))
	d.entry.window.discardImage(c.image)
	d.entry.window.focusPrompt()
}

func formatBytes(n int) string {
	if n < 1000 {
		return plural(n, "byte")
	}
	return fmt.Sprint((n+500)/1000, " kB")
}

// grow fits the entry to its text. Fyne does not tell how many rows it has
// wrapped that into, so this goes by the usual width of a letter and by the cursor.
func (d *draft) grow() {
	const sample = "the quick brown fox jumps over a lazy dog "
	letter := fyne.MeasureText(sample, theme.TextSize(), fyne.TextStyle{}).Width / float32(len(sample))
	perRow := max(int(d.entry.Size().Width/letter)-6, 20)
	rows := 0
	for line := range strings.SplitSeq(d.entry.Text, "\n") {
		rows += 1 + displaywidth.String(line)/perRow
	}
	if rows = min(max(rows, d.entry.CursorRow+1, minPromptRows), maxPromptRows); rows != d.rows {
		d.rows = rows
		d.entry.SetMinRowsVisible(rows)
	}
}

// usage says how much of the limit the prompt takes, once that is four fifths.
func (d *draft) usage(limits session.Limits) (text string, over bool) {
	size, limit := limits.PromptSize(d.entry.Text)
	if !d.hasText() {
		return "", false
	}
	if strings.TrimSpace(d.entry.Text) == "" {
		size = -len("\n\n")
	}
	for _, paste := range d.parts().pastes() {
		more, _ := limits.PromptSize(paste)
		size += len("\n\n") + more
	}
	if size*5 < limit*4 {
		return "", false
	}
	return fmt.Sprintf("%d of %d %s", size, limit, limits.PromptUnit()), size > limit
}
