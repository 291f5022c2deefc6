package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/internal/undo"
	"turnview/session/store"
)

// A Comment is the person's remark on some lines, in its present place.
type Comment struct {
	ID, Path, Text string
	// It is about Count lines that follow Start others.
	Start, Count int
	// Rows is set if it is about removed lines too. It has them all as a diff does, each after its mark.
	Rows []string
	// Outdated is whether its lines have changed since it was written.
	Outdated bool

	quoted []string
	stored store.Comment
}

// Place says where the Comment is, as in "Lines 3–5".
func (c Comment) Place() string {
	switch {
	case c.Count == 0 && c.Start == 0:
		return "Removed lines at the start"
	case c.Count == 0:
		return fmt.Sprint("Removed lines after line ", c.Start)
	case c.Count == 1:
		return fmt.Sprint("Line ", c.Start+1)
	default:
		return fmt.Sprintf("Lines %d–%d", c.Start+1, c.Start+c.Count)
	}
}

// An anchor is what the store keeps of a Comment's place.
type anchor struct {
	diff.Anchor
	Rows []string `json:"rows,omitempty"`
}

// SaveComment stores a Comment on a file as the ReviewFile has it. For one that is stored already, only the Text counts, and f may be nil.
func SaveComment(ctx context.Context, s *store.Store, id string, f *ReviewFile, c Comment) error {
	stored := c.stored
	if stored.ID == "" {
		place := anchor{diff.NewAnchor(f.linesAfter(ctx), c.Start, c.Count), diff.BareLines([]byte(strings.Join(c.Rows, "\n")))}
		stored = store.Comment{ID: c.ID, Path: f.Name()}
		stored.Anchor, _ = json.Marshal(place) // it is plain data
	}
	stored.Text = c.Text
	return s.SaveComment(id, stored)
}

// linesAfter returns a file's lines after the change. If its content is not known, all but those of its hunks are empty.
func (f *ReviewFile) linesAfter(ctx context.Context) (lines []string) {
	if _, after, err := f.Contents(ctx); err == nil {
		return diff.BareLines(after)
	}
	for _, hunk := range f.Hunks() {
		lines = append(lines, make([]string, max(hunk.NewStart-len(lines), 0))...)
		lines = append(lines, diff.BareLines([]byte(strings.Join(hunk.New(), "")))...)
	}
	return lines
}

// placed returns the comments that wait, each in its place in the lines that read gives for its file.
func placed(s *store.Store, id string, read func(path string) []string) (comments []Comment, err error) {
	waiting, err := s.Comments(id)
	lines := map[string][]string{}
	for _, stored := range waiting {
		if _, known := lines[stored.Path]; !known {
			lines[stored.Path] = read(stored.Path)
		}
		var place anchor
		_ = json.Unmarshal(stored.Anchor, &place) // without it, the comment is about the file's start
		start, intact := place.Locate(lines[stored.Path])
		comments = append(comments, Comment{
			ID: stored.ID, Path: stored.Path, Text: stored.Text, Start: start, Count: len(place.Lines), Rows: place.Rows,
			Outdated: !intact, quoted: place.Lines, stored: stored,
		})
	}
	return comments, err
}

// linesIn returns nothing for a file that cannot be read.
func linesIn(root *os.Root, path string) []string {
	if root == nil {
		return nil
	}
	contents := diff.Contents{}
	now, _ := undo.Inspect(root, contents, diff.Path(path))
	return diff.BareLines(contents[now.Hash])
}

func (r *reviewer) placeComments(ctx context.Context) (err error) {
	r.Comments, err = placed(r.store, r.conversation.ID, func(path string) []string {
		if i := slices.IndexFunc(r.Files, func(f *ReviewFile) bool { return f.Name() == path }); i >= 0 {
			return r.Files[i].linesAfter(ctx)
		}
		return linesIn(r.root, path)
	})
	return err
}

// Comments returns those that wait, in their places in the files as they are now.
func Comments(s *store.Store, c store.Conversation) ([]Comment, error) {
	if c.Comments == 0 {
		return nil, nil
	}
	root, err := os.OpenRoot(c.Folder)
	if err == nil {
		defer func() { _ = root.Close() }()
	}
	return placed(s, c.ID, func(path string) []string { return linesIn(root, path) })
}

// WithComments adds the comments that wait to a prompt. A command of the agent's has to stand alone, so they wait for the next.
// A prompt that wasQueued takes none that has been written since, which may not be finished.
func WithComments(s *store.Store, c store.Conversation, prompt store.Prompt, wasQueued bool) (store.Prompt, error) {
	prompt.Comments, prompt.Appendix = nil, ""
	if prompt.Compact || strings.HasPrefix(prompt.Text, "/") {
		return prompt, nil
	}
	comments, err := Comments(s, c)
	for _, comment := range comments {
		if wasQueued && comment.stored.IsLate {
			continue
		}
		prompt.Comments = append(prompt.Comments, comment.stored)
		// A prompt that is sent again, after it failed to reach the agent, has them already.
		if !strings.Contains(prompt.Text, comment.body()) {
			prompt.Appendix += "\n\n" + comment.heading() + comment.body()
		}
	}
	return prompt, err
}

func (c Comment) heading() string {
	heading := "Comment on " + diff.Spell(c.Path) + ", " + strings.ToLower(c.Place())
	if c.Outdated {
		heading += " (quoted as it was; it has changed since)"
	}
	return heading + ":"
}

func (c Comment) body() string {
	lines := c.quoted
	if c.Rows != nil {
		lines = c.Rows
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("\n> " + line)
	}
	return text.String() + "\n" + strings.TrimSpace(c.Text)
}
