package composer

import (
	"context"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

const (
	maxSuggestions = 8
	// listingAge is how long a project's paths are taken to stay the same.
	listingAge = 10 * time.Second
)

// A completer suggests commands after a slash and paths after an at sign. It lies over the history, and leaves the focus in the field.
type completer struct {
	*fyne.Container
	services shell.Services
	config   Config
	editor   *Editor
	rows     []*suggestionRow

	// word is the text before the cursor that is being completed, and dismissed one for which that is not wanted.
	word, dismissed string
	suggestions     []suggestion
	selected        int

	project string
	paths   []listedPath
	listed  time.Time
	// stale is whether the suggestions were made from an older listing.
	stale bool
}

type suggestion struct{ text, note string }

type suggestionRow struct {
	*fyne.Container
	paper *widgets.Swatch
	line  *widgets.Line
}

func newCompleter(e *Editor) *completer {
	c := &completer{services: e.services, config: e.config, editor: e}
	column := widgets.TightColumn()
	for i := range maxSuggestions {
		row := &suggestionRow{paper: widgets.NewSwatch(5, widgets.ColorNone), line: widgets.NewLine(theme.SizeNameText)}
		row.Container = container.NewStack(row.paper, widgets.Inset(row.line, 4, 4), widgets.NewTapArea(func() { c.accept(i) }))
		c.rows = append(c.rows, row)
		column.Add(row.Container)
	}
	c.Container = widgets.Card(theme.ColorNameSeparator, widgets.Padded(column, 4, 4))
	c.Hide()
	return c
}

func (c *completer) reset() {
	c.word = ""
	c.dismissed = ""
	c.setSuggestions(nil)
}

// setSuggestions keeps the selection among them, since the same word may have fewer than before.
func (c *completer) setSuggestions(found []suggestion) {
	c.suggestions = found[:min(len(found), maxSuggestions)]
	if c.selected >= len(c.suggestions) {
		c.selected = 0
	}
}

func isInWord(r rune) bool { return !unicode.IsSpace(r) && string(r) != draft.Mark }

func (c *completer) wordAtCursor() string {
	f := c.editor.Field
	// A click on a suggestion takes the focus from the field before it lands.
	hasKeys := c.services.Focus.Is(f) || c.services.Focus.IsLost()
	if !hasKeys || f.hasSelection() || c.config.Commands == nil {
		return ""
	}
	before := f.doc.Typed[:f.caret]
	word := before[len(strings.TrimRightFunc(before, isInWord)):]
	isPath := strings.HasPrefix(word, "@") && c.config.Project() != ""
	isCommand := strings.HasPrefix(word, "/") && word == before
	if isPath || isCommand {
		return word
	}
	return ""
}

func (c *completer) update() {
	word := c.wordAtCursor()
	if word != c.dismissed {
		c.dismissed = ""
	}
	if word != c.word {
		c.selected = 0
	}
	switch {
	case word == c.dismissed:
		c.setSuggestions(nil)
	case word[0] == '/':
		c.setSuggestions(commandsLike(c.config.Commands(), word[1:]))
	case word != c.word || c.stale:
		c.listPaths()
		c.stale = false
		c.setSuggestions(pathsLike(c.paths, word[1:]))
	}
	c.word = word
}

// draw reports whether the layout has changed. While the completer is hidden it has no place in that.
func (c *completer) draw() bool {
	var relayout widgets.Relayout
	relayout.SetVisible(c.Container, len(c.suggestions) > 0)
	for i, row := range c.rows {
		relayout.SetVisible(row.Container, i < len(c.suggestions))
	}
	for i, s := range c.suggestions {
		row := c.rows[i]
		row.line.Set(widgets.Plain(s.text), widgets.Quiet("    "+s.note))
		if i == c.selected {
			row.paper.Set(theme.ColorNameSelection)
		} else {
			row.paper.Set(widgets.ColorNone)
		}
	}
	return relayout.Needed
}

// listPaths has the project listed again, unless that has just been done.
func (c *completer) listPaths() {
	project := c.config.Project()
	if project == c.project && time.Since(c.listed) < listingAge {
		return
	}
	if project != c.project {
		c.project = project
		c.paths = nil
	}
	c.listed = time.Now()
	c.services.Tasks.Go(func(ctx context.Context, cl *client.Client) func() {
		var paths []listedPath
		for _, name := range cl.ListPaths(ctx, project) {
			paths = append(paths, listedPath{name, strings.ToLower(name)})
		}
		return func() {
			if project == c.project {
				c.paths = paths
				c.stale = true
			}
		}
	})
}

// takeKey reports whether the key was the completer's.
func (c *completer) takeKey(name fyne.KeyName) bool {
	c.update() // the last key may not have been followed by one yet
	count := len(c.suggestions)
	if count == 0 {
		return name == fyne.KeyTab && c.word != "" // it was meant to complete, and not as a character
	}
	isTypedOut := c.suggestions[c.selected].text == c.word
	switch {
	case name == fyne.KeyUp:
		c.selected = (c.selected + count - 1) % count
	case name == fyne.KeyDown:
		c.selected = (c.selected + 1) % count
	case name == fyne.KeyEscape:
		c.dismissed = c.word
	case name == fyne.KeyTab, widgets.IsEnter(name) && !isTypedOut:
		c.accept(c.selected)
	default:
		return false
	}
	c.services.Tasks.Refresh()
	return true
}

func (c *completer) accept(index int) {
	if index >= len(c.suggestions) { // a click on a row that was about to go
		return
	}
	f, text := c.editor.Field, c.suggestions[index].text
	completed := draft.Typing(text)
	switch {
	case text[0] == '/':
		completed = draft.Typing(text + " ")
	// After a folder the completion goes on, unless its name needs quotes.
	case !strings.HasSuffix(text, "/") || strings.Contains(text, " "):
		completed = fileChip("@" + quoted(text[1:]))
	}
	if strings.HasSuffix(f.doc.Typed[:f.caret], c.word) {
		after := strings.TrimLeftFunc(f.doc.Typed[f.caret:], isInWord)
		f.replace(f.caret-len(c.word), len(f.doc.Typed)-len(after), completed, single)
	}
	c.services.Focus.Set(f)
	c.editor.edited()
}
