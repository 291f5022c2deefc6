// Package policy decides which of an agent's requests need the person's approval.
package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/files"
	"turnview/session/store"
)

// guarded lists the folders and files that decide what runs later, so that an edit there is as good as a command.
var guarded = []string{".git", ".pi", ".codex", ".agents", ".worktreesetup"}

// A Gate applies a conversation's access level and grants during one turn.
type Gate struct {
	access agent.Access
	// project is empty if the agent works in the conversation's scratch folder.
	project string
	writer  *store.Writer
	// granted holds this turn's grants, which may not have reached the store yet.
	granted map[string]bool
}

// NewGate returns the Gate for a turn of the writer's conversation.
func NewGate(access agent.Access, project string, writer *store.Writer) *Gate {
	return &Gate{access: access, project: project, writer: writer, granted: map[string]bool{}}
}

// Decide answers a request for approval. If the person must be asked, decided is false.
func (g *Gate) Decide(q agent.Question) (reply agent.Reply, decided bool) {
	switch {
	case !q.Form.IsApproval():
		return agent.Reply{}, false
	case g.access == agent.Full, g.access == agent.Edit && g.editsInside(q):
		return agent.Reply{Yes: true}, true
	case g.access != agent.Ask && g.access != agent.Edit:
		return agent.Reply{Text: "this conversation may only read."}, true
	}
	key := g.GrantFor(q).Key
	granted := g.granted[key] || g.writer.Granted(key)
	return agent.Reply{Yes: granted}, granted
}

// A Grant is what "allow in this conversation" would allow. Key is stored, and Covers is for people.
type Grant struct{ Key, Covers string }

// GrantFor returns the Grant that goes with a request.
func (g *Gate) GrantFor(q agent.Question) Grant {
	if q.Form == agent.UseTool {
		return Grant{"tool " + q.Title, "every use of " + q.Title}
	}
	if g.editsInside(q) {
		return Grant{"edits", "every edit inside the project"}
	}
	key := fmt.Sprintf("%s %x", q.Form, sha256.Sum256([]byte(DescribeLinks(q)+q.Detail)))
	if q.Form == agent.ChangeFiles {
		return Grant{key, "exactly this change"}
	}
	return Grant{key, "exactly this command"}
}

// Grant allows from now on what a request's Grant covers. It returns the key for the caller to store.
func (g *Gate) Grant(q agent.Question) (key string) {
	key = g.GrantFor(q).Key
	g.granted[key] = true
	return key
}

func (g *Gate) editsInside(q agent.Question) bool {
	if q.Form != agent.ChangeFiles || len(q.Paths) == 0 {
		return false
	}
	root := g.project
	if root == "" {
		root = files.WithoutLinks(filepath.Join(g.writer.Home().Folder, "work"))
	}
	return !slices.ContainsFunc(q.Paths, func(path string) bool { return !isInside(root, path) })
}

// DescribeLinks returns a line for each file of a change that a link leads elsewhere.
func DescribeLinks(q agent.Question) (lines string) {
	for _, path := range q.Paths {
		if target := files.WithoutLinks(path); target != path {
			lines += fmt.Sprintf("# %q is a link to %q\n", path, cmp.Or(target, "a file that does not exist yet"))
		}
	}
	return lines
}

// isInside reports whether a path is in root and in no guarded folder. It follows links, since one may lead out.
func isInside(root, path string) bool {
	relative, err := filepath.Rel(root, files.WithoutLinks(path))
	if !filepath.IsAbs(root) || err != nil || !filepath.IsLocal(relative) {
		return false
	}
	for name := range strings.SplitSeq(relative, string(filepath.Separator)) {
		if slices.Contains(guarded, strings.ToLower(name)) {
			return false
		}
	}
	return true
}
