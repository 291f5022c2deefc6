package ui

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
)

const (
	maxSuggestions = 8
	// maxListed bounds the walk of a project. Shallow paths come first, and are the ones kept.
	maxListed = 100_000
	// listingAge is how long a project's paths are taken to stay the same.
	listingAge = 10 * time.Second
)

// A completer suggests commands after a slash and paths after an at sign. It lies over the history, and leaves the focus in the form.
type completer struct {
	*fyne.Container
	window *window
	rows   []*suggestionRow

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
	paper *swatch
	line  *line
}

func newCompleter(w *window) *completer {
	c := &completer{window: w}
	column := tightColumn()
	for i := range maxSuggestions {
		row := &suggestionRow{paper: newSwatch(0), line: newLine(theme.SizeNameText)}
		row.Container = container.NewStack(row.paper, inset(row.line, 4, 4), newTapArea(func() { c.accept(i) }))
		c.rows = append(c.rows, row)
		column.Add(row.Container)
	}
	paper := newSwatch(0)
	paper.set(theme.ColorNameOverlayBackground)
	c.Container = container.NewVBox(layout.NewSpacer(), container.NewStack(paper, column))
	c.Hide()
	return c
}

func (c *completer) wordAtCursor() string {
	entry := c.window.form.draft.entry
	if !strings.ContainsAny(entry.Text, "/@") || c.window.Canvas().Focused() != entry {
		return ""
	}
	text := []rune(entry.Text)
	before := string(text[:min(entry.CursorTextOffset(), len(text))])
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]
	if strings.HasPrefix(word, "@") && c.window.plan.Options.Project != "" || strings.HasPrefix(word, "/") && word == before {
		return word
	}
	return ""
}

func (c *completer) show() {
	word := c.wordAtCursor()
	if word != c.dismissed {
		c.dismissed = ""
	}
	if word != c.word {
		c.selected = 0
	}
	switch {
	case word == c.dismissed:
		c.suggestions = nil
	case word[0] == '/':
		c.suggestions = c.commandsLike(word[1:])
	case word != c.word || c.stale:
		c.suggestions, c.stale = c.pathsLike(word[1:]), false
	}
	c.word, c.suggestions = word, c.suggestions[:min(len(c.suggestions), maxSuggestions)]
	changed := setVisible(c.Container, len(c.suggestions) > 0)
	for i, row := range c.rows {
		if changed = setVisible(row.Container, i < len(c.suggestions)) || changed; i < len(c.suggestions) {
			row.line.set(run{c.suggestions[i].text, theme.ColorNameForeground, false}, run{"    " + c.suggestions[i].note, colorQuietText, false})
			row.paper.set(map[bool]fyne.ThemeColorName{true: theme.ColorNameSelection, false: colorNone}[i == c.selected])
		}
	}
	if changed {
		c.window.Content().Refresh() // while hidden it has had no place in the layout
	}
}

func (c *completer) commandsLike(start string) (found []suggestion) {
	for _, command := range c.window.commands() {
		if strings.HasPrefix(command.Name, start) {
			found = append(found, suggestion{"/" + command.Name, firstLine(command.Description)})
		}
	}
	return found
}

// pathsLike puts those whose own name starts with the text first.
func (c *completer) pathsLike(text string) []suggestion {
	w := c.window
	if project := w.plan.Options.Project; project != c.project || time.Since(c.listed) > listingAge {
		if c.listed = time.Now(); project != c.project {
			c.project, c.paths = project, nil
		}
		w.background.Go(func() {
			paths := listPaths(w.running.Done(), project)
			w.post(func() {
				if project == c.project {
					c.paths, c.stale = paths, true
				}
			})
		})
	}
	text = strings.ToLower(text)
	var best, others []suggestion
	for _, p := range c.paths {
		if len(best) == maxSuggestions {
			break
		} else if !strings.Contains(p.lower, text) || p.lower == text && strings.HasSuffix(text, "/") {
			continue
		}
		if strings.HasPrefix(filepath.Base(p.lower), text) || strings.HasPrefix(p.lower, text) {
			best = append(best, suggestion{text: "@" + p.path})
		} else if len(others) < maxSuggestions {
			others = append(others, suggestion{text: "@" + p.path})
		}
	}
	return append(best, others...)
}

// listPaths does not ask git, which would run what an untrusted folder's settings name.
func listPaths(stop <-chan struct{}, project string) (paths []listedPath) {
	for folders := []string{"."}; len(folders) > 0 && len(paths) < maxListed; folders = folders[1:] {
		select {
		case <-stop:
			return nil
		default:
		}
		entries, _ := fs.ReadDir(os.DirFS(project), folders[0]) // one that cannot be read has nothing to offer
		for _, entry := range entries {
			path := filepath.ToSlash(filepath.Join(folders[0], entry.Name()))
			if slices.Contains([]string{".git", "node_modules", ".venv", "__pycache__"}, entry.Name()) || strings.ContainsFunc(path, unicode.IsControl) {
				continue
			} else if entry.IsDir() {
				folders, path = append(folders, path), path+"/"
			}
			paths = append(paths, listedPath{path, strings.ToLower(path)})
		}
	}
	return paths
}

// press reports whether the key was the completer's.
func (c *completer) press(name fyne.KeyName) bool {
	if c.show(); len(c.suggestions) == 0 {
		return false
	}
	switch typed := c.suggestions[c.selected].text == c.word; {
	case name == fyne.KeyUp || name == fyne.KeyDown:
		c.selected = (c.selected + map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1}[name] + len(c.suggestions)) % len(c.suggestions)
	case name == fyne.KeyEscape:
		c.dismissed = c.word
	case name == fyne.KeyTab, isEnter(name) && !typed:
		c.accept(c.selected)
	default:
		return false
	}
	c.show()
	return true
}

func (c *completer) accept(index int) {
	entry, text := c.window.form.draft.entry, c.suggestions[index].text
	for range []rune(c.word) {
		entry.Entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyBackspace})
	}
	if !strings.HasSuffix(text, "/") || strings.Contains(text, " ") {
		text = text[:1] + quoted(text[1:]) + " "
	}
	entry.insert(text)
	c.window.focusPrompt()
}

func quoted(path string) string {
	if strings.ContainsFunc(path, unicode.IsSpace) {
		return `"` + path + `"`
	}
	return path
}

// dropFiles attaches images, and writes other paths into the prompt, relative to the project if they are in it.
func (w *window) dropFiles(_ fyne.Position, files []fyne.URI) {
	if w.dialog != nil || w.review != nil {
		return
	} else if w.terminal != nil {
		w.terminal.drop(files)
		return
	}
	for _, file := range files {
		path := file.Path()
		if looksLikeImage(path) && w.takesImages(w.conversation.State()) {
			w.attachFile(path)
			continue
		}
		if inside, err := filepath.Rel(cmp.Or(w.plan.Options.Project, "."), path); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
		if entry := w.form.draft.entry; entry.CursorColumn > 0 && !strings.HasSuffix(entry.Text, " ") {
			entry.insert(" ")
		}
		w.form.draft.paste(quoted(path) + " ")
	}
	w.focusPrompt()
}
