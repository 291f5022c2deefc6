package composer

import (
	"context"
	"path"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

const (
	maxSuggestions = 8
	// listingAge is how long a project's paths are taken to stay the same.
	listingAge = 10 * time.Second
)

// A completer suggests commands after a slash and paths after an at sign. It lies over the history, and leaves the focus in the entry.
type completer struct {
	*fyne.Container
	services shell.Services
	config   Config
	entry    *widgets.Entry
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

type listedPath struct{ path, lower string }

type suggestionRow struct {
	*fyne.Container
	paper *widgets.Swatch
	line  *widgets.Line
}

func newCompleter(services shell.Services, config Config, entry *widgets.Entry) *completer {
	c := &completer{services: services, config: config, entry: entry}
	column := widgets.TightColumn()
	for i := range maxSuggestions {
		row := &suggestionRow{paper: widgets.NewSwatch(0, widgets.ColorNone), line: widgets.NewLine(theme.SizeNameText)}
		row.Container = container.NewStack(row.paper, widgets.Inset(row.line, 4, 4), widgets.NewTapArea(func() { c.accept(i) }))
		c.rows = append(c.rows, row)
		column.Add(row.Container)
	}
	c.Container = container.NewVBox(layout.NewSpacer(), container.NewStack(widgets.NewSwatch(0, theme.ColorNameOverlayBackground), column))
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

func (c *completer) wordAtCursor() string {
	if !strings.ContainsAny(c.entry.Text, "/@") || !c.services.Focus.Is(c.entry) {
		return ""
	}
	text := []rune(c.entry.Text)
	before := string(text[:min(c.entry.CursorTextOffset(), len(text))])
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]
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
		c.setSuggestions(c.commandsLike(word[1:]))
	case word != c.word || c.stale:
		c.listPaths()
		c.stale = false
		c.setSuggestions(c.pathsLike(word[1:]))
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

func (c *completer) commandsLike(start string) (found []suggestion) {
	for _, command := range c.config.Commands() {
		if strings.HasPrefix(command.Name, start) {
			found = append(found, suggestion{"/" + command.Name, words.FirstLine(command.Description)})
		}
	}
	return found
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

// pathsLike puts those whose own name starts with the text first.
func (c *completer) pathsLike(text string) []suggestion {
	text = strings.ToLower(text)
	var best, others []suggestion
	for _, p := range c.paths {
		isTypedFolder := p.lower == text && strings.HasSuffix(text, "/")
		switch {
		case len(best) == maxSuggestions:
			return best
		case !strings.Contains(p.lower, text) || isTypedFolder:
		case strings.HasPrefix(path.Base(p.lower), text) || strings.HasPrefix(p.lower, text):
			best = append(best, suggestion{text: "@" + p.path})
		case len(others) < maxSuggestions:
			others = append(others, suggestion{text: "@" + p.path})
		}
	}
	return append(best, others...)
}

// takeKey reports whether the key was the completer's.
func (c *completer) takeKey(name fyne.KeyName) bool {
	c.update() // the last key may not have been followed by one yet
	count := len(c.suggestions)
	if count == 0 {
		return false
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
	text := c.suggestions[index].text
	for range []rune(c.word) {
		c.entry.Edit(fyne.KeyBackspace)
	}
	// After a folder the completion goes on, unless its name needs quotes.
	if !strings.HasSuffix(text, "/") || strings.Contains(text, " ") {
		text = text[:1] + quoted(text[1:]) + " "
	}
	c.entry.Insert(text)
	c.services.Focus.Set(c.entry)
}

func quoted(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		return `"` + name + `"`
	}
	return name
}
