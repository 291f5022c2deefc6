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

// A Gate applies a conversation's access level, grants and rules during one turn.
type Gate struct {
	options agent.Options
	store   *store.Store
	writer  *store.Writer
	// conversation has the project whose rules apply. The agent may work elsewhere, in a worktree of it.
	conversation store.Conversation
	// granted holds this turn's grants, which may not have reached the store yet.
	granted map[string]bool
}

// NewGate returns the Gate for a turn of the writer's conversation.
func NewGate(options agent.Options, s *store.Store, writer *store.Writer, c store.Conversation) *Gate {
	return &Gate{options: options, store: s, writer: writer, conversation: c, granted: map[string]bool{}}
}

// A Verdict answers a request for approval without the person.
type Verdict struct {
	agent.Reply
	// Notice names the rules that allow the request, if that is why it is allowed.
	Notice string
}

// Decide answers a request for approval. If the person must be asked, decided is false.
func (g *Gate) Decide(q agent.Question) (verdict Verdict, decided bool) {
	allowed := agent.Reply{Yes: true}
	switch access := g.options.Access; {
	case !q.Form.IsApproval():
		return Verdict{}, false
	case access == agent.Full, access == agent.Edit && g.editsInside(q):
		return Verdict{Reply: allowed}, true
	case access != agent.Ask && access != agent.Edit:
		return Verdict{Reply: agent.Reply{Text: "this conversation may only read."}}, true
	}
	if key := g.GrantFor(q).Key; g.granted[key] || g.writer.Granted(key) {
		return Verdict{Reply: allowed}, true
	}
	if used := covering(g.rulesFor(q), q.Command); len(used) > 0 {
		return Verdict{Reply: allowed, Notice: describe(used)}, true
	}
	return Verdict{}, false
}

// rulesFor reads the rules anew, so that one that has been withdrawn allows nothing more.
func (g *Gate) rulesFor(q agent.Question) (rules []Rule) {
	if q.Command == "" {
		return nil
	}
	stored, _ := g.store.RulesFor(g.conversation.Project, g.conversation.ID) // without them, the person is asked
	for _, rule := range stored {
		parsed, _ := ParseRules(rule.Words)
		rules = append(rules, parsed...)
	}
	return rules
}

// Offer returns the words of the rules that would let a request through from now on, or "" if none is fit to offer.
func (g *Gate) Offer(q agent.Question) string { return join(offer(g.rulesFor(q), q.Command)) }

// RulesToKeep reads the rules of an answer, for the conversation or for its project.
func (g *Gate) RulesToKeep(words string, inProject bool) ([]store.Rule, error) {
	switch {
	case !inProject:
		return RulesToStore(words, store.Rule{Conversation: g.conversation.ID})
	case g.conversation.Project == "":
		return nil, store.Refusal("this conversation has no project to keep a rule for")
	default:
		return RulesToStore(words, store.Rule{Project: g.conversation.Project})
	}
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
	root := g.options.Project
	if root == "" {
		root = files.WithoutLinks(filepath.Join(g.writer.Home().Folder, "work"))
	}
	return !slices.ContainsFunc(q.Paths, func(path string) bool { return !isInside(root, path, g.options.Guarded) })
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

// isInside reports whether a path is in root and in no guarded folder. It follows links,
// since one may lead out of root or into a guarded folder, and a guarded name may itself be one.
func isInside(root, path string, guarded []string) bool {
	target := files.WithoutLinks(path)
	relative, err := filepath.Rel(root, target)
	if !filepath.IsAbs(root) || err != nil || !filepath.IsLocal(relative) {
		return false
	}
	for _, name := range guarded {
		if files.Contains(files.WithoutLinks(filepath.Join(root, name)), target) {
			return false
		}
	}
	return !hasGuardedName(relative, guarded) && !hasGuardedName(strings.TrimPrefix(path, root), guarded)
}

func hasGuardedName(path string, guarded []string) bool {
	names := strings.Split(strings.ToLower(filepath.ToSlash(path)), "/")
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(guarded, name) })
}
