package acp

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"turnview/session/internal/adapter/edits"
)

// The protocol wants a file's whole text in a diff, but many agents give only the part that they replace.

// A placer returns the diff for a replacement in a file that has this content now.
type placer func(name, content string, change edits.Replacement) string

// proposedDiff is the placer for a change that has not been made.
func proposedDiff(name, content string, change edits.Replacement) string {
	if content == change.OldText || change.OldText == "" {
		return edits.Unified(name, content, change.NewText)
	}
	return edits.Diff(name, content, change)
}

// madeDiff is the placer for a change that has.
func madeDiff(name, content string, change edits.Replacement) string {
	switch {
	case content == change.NewText:
		return edits.Unified(name, change.OldText, content)
	case change.NewText != "" && strings.Count(content, change.NewText) == 1:
		return edits.Unified(name, strings.Replace(content, change.NewText, change.OldText, 1), content)
	default:
		return edits.Diff(name, "", change)
	}
}

// Path makes a path absolute that starts in the agent's folder.
func (c *Call) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return c.folder + string(filepath.Separator) + path // not cleaned, since a link may come before a ".."
}

func (c *Call) diff(place placer) (diff string) {
	input := c.input()
	for _, content := range c.Content {
		d := content.Diff
		if d == nil {
			continue
		}
		path := c.Path(d.Path)
		name := path
		if inside, err := filepath.Rel(c.folder, path); err == nil && filepath.IsLocal(inside) {
			name = inside
		}
		switch now, whole := edits.ContentOf(path); {
		case d.OldText == nil:
			diff += newFile(name, d.NewText)
		case whole && now != "":
			diff += place(name, now, edits.Replacement{OldText: *d.OldText, NewText: d.NewText, All: input.ReplaceAll || input.ReplaceEvery})
		default:
			diff += edits.Unified(name, *d.OldText, d.NewText)
		}
	}
	return diff
}

func newFile(name, text string) string {
	if text == "" {
		return "--- /dev/null\n+++ " + name + "\n"
	}
	return udiff.Unified("/dev/null", name, "", text)
}

// paths returns every file that the call names.
func (c *Call) paths() (paths []string) {
	add := func(path string) {
		if path = c.Path(path); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, content := range c.Content {
		if content.Diff != nil {
			add(content.Diff.Path)
		}
	}
	for _, location := range c.Locations {
		add(location.Path)
	}
	return paths
}
