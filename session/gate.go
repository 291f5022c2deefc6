package session

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/agent"
)

// guarded are folders whose files decide what runs later, so that an edit there is as good as a command.
var guarded = []string{".git", ".pi", ".codex", ".agents"}

// A grant is what "allow in this conversation" would cover.
type grant struct{ key, covers string }

// decide applies the access level to a request for approval. If the person must be asked, decided is false.
func (h *holder) decide(q agent.Question) (reply agent.Reply, decided bool) {
	switch access := agent.Access(h.plan.Options.Access); {
	case access == agent.Full, access == agent.Edit && h.editsInside(q):
		return agent.Reply{Yes: true}, true
	case access != agent.Ask && access != agent.Edit:
		return agent.Reply{Text: "this conversation may only read."}, true
	default:
		granted := h.writer.Granted(h.grantFor(q).key)
		return agent.Reply{Yes: granted}, granted
	}
}

func (h *holder) grantFor(q agent.Question) grant {
	switch {
	case q.Form == agent.UseTool:
		return grant{"tool " + q.Title, "every use of " + q.Title}
	case h.editsInside(q):
		return grant{"edits", "every edit inside the project"}
	}
	g := grant{fmt.Sprintf("%s %x", q.Form, sha256.Sum256([]byte(realPaths(q)+q.Detail))), "exactly this command"}
	if q.Form == agent.ChangeFiles {
		g.covers = "exactly this change"
	}
	return g
}

func (h *holder) editsInside(q agent.Question) bool {
	root := h.plan.Options.Project
	if root == "" {
		root = withoutLinks(filepath.Join(h.writer.Home().Folder, "work"))
	}
	return q.Form == agent.ChangeFiles && len(q.Paths) > 0 && !slices.ContainsFunc(q.Paths, func(path string) bool { return !isInside(root, path) })
}

// realPaths has a line for each file of a change that a link leads elsewhere.
func realPaths(q agent.Question) (lines string) {
	for _, path := range q.Paths {
		if target := withoutLinks(path); target != path {
			lines += fmt.Sprintf("# %q is a link to %q\n", path, cmp.Or(target, "a file that does not exist yet"))
		}
	}
	return lines
}

// isInside follows links, since one inside the project may lead out of it.
func isInside(root, path string) bool {
	relative, err := filepath.Rel(root, withoutLinks(path))
	return filepath.IsAbs(root) && err == nil && filepath.IsLocal(relative) &&
		!slices.ContainsFunc(strings.Split(relative, string(filepath.Separator)), func(name string) bool { return slices.Contains(guarded, strings.ToLower(name)) })
}

// withoutLinks resolves as much of an absolute path as exists. It gives "" where a link leads nowhere.
func withoutLinks(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	resolved, err := filepath.EvalSymlinks(path)
	if _, missing := os.Lstat(path); err == nil || !os.IsNotExist(missing) {
		return resolved
	}
	folder, name := filepath.Split(path)
	if folder = withoutLinks(strings.TrimSuffix(folder, string(filepath.Separator))); folder == "" || name == ".." {
		return ""
	}
	return filepath.Join(folder, name)
}
