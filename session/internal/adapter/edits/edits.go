// Package edits shows what a tool call would do to a file, for agents whose requests have no diff.
package edits

import (
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// maxCompared is the size of the largest file that a change is shown against.
const maxCompared = 4 << 20

// Unshown explains the write of a file whose content is not whole.
const Unshown = "This replaces whatever is there, which cannot be shown."

// A Replacement is of the one place that has OldText, or with All of every such place.
type Replacement struct {
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
	All     bool   `json:"-"`
}

// ContentOf reports a file that does not exist as whole, and empty.
func ContentOf(path string) (content string, whole bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxCompared {
		return "", path != "" && os.IsNotExist(err)
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}

// Unified returns a diff, which names the file even if nothing changes.
func Unified(name, before, after string) string {
	if before == after {
		return "--- " + name + "\n+++ " + name + "\n"
	}
	return udiff.Unified(name, name, before, after)
}

// Diff shows the edits in their place, or each by itself if only the agent's looser matching can place them.
func Diff(name, before string, edits ...Replacement) string {
	if len(edits) == 1 && edits[0].All && edits[0].OldText != "" && strings.Contains(before, edits[0].OldText) {
		return Unified(name, before, strings.ReplaceAll(before, edits[0].OldText, edits[0].NewText))
	}
	var placed []udiff.Edit
	for _, e := range edits {
		if at := strings.Index(before, e.OldText); at >= 0 && strings.Count(before, e.OldText) == 1 {
			placed = append(placed, udiff.Edit{Start: at, End: at + len(e.OldText), New: e.NewText})
		}
	}
	if after, err := udiff.Apply(before, placed); err == nil && len(placed) == len(edits) {
		return Unified(name, before, after)
	}
	diff := Unified(name, "", "")
	for _, e := range edits {
		heading := "@@"
		if e.All {
			heading = "@@ wherever this is found @@"
		}
		diff += heading + "\n-" + strings.ReplaceAll(e.OldText, "\n", "\n-") + "\n+" + strings.ReplaceAll(e.NewText, "\n", "\n+") + "\n"
	}
	return diff
}
