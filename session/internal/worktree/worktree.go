// Package worktree gives a task a git worktree and a branch of its own, and commits, merges and puts away what is done there.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/store"
)

// A Tree is a worktree of ours.
type Tree struct {
	// Project is the person's folder, which may be a part of its repository.
	Project string
	// Root is the top of the worktree. Its name is also that of git's own folder for it.
	Root string
	// Inside is the way from Root to the Project's counterpart.
	Inside       string
	Branch, Base string
}

func refuse(format string, args ...any) error { return store.Refusal(fmt.Sprintf(format, args...)) }

// Folder is where the agent works.
func (t Tree) Folder() string { return filepath.Join(t.Root, t.Inside) }

// Plan checks that a project can have a worktree. An empty base means what is checked out there.
// It returns the Tree's Project, Inside and Base.
func Plan(ctx context.Context, project, base string) (Tree, error) {
	if err := git.CheckVersion(ctx); err != nil {
		return Tree{}, store.Refusal(err.Error())
	}
	g := git.Quiet(project)
	inside, err := g.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return Tree{}, refuse("a worktree needs a git repository, and %s is in none (%v)", project, err)
	}
	commit := g.Commit(ctx, cmp.Or(base, "HEAD"))
	switch {
	case commit == "" && base == "":
		return Tree{}, refuse("a worktree starts from a commit, and %s has none yet", project)
	case commit == "":
		return Tree{}, refuse("%s has no branch or commit %q", project, base)
	}
	if _, err := g.Run(ctx, "cat-file", "-e", commit+":"+inside); err != nil {
		return Tree{}, refuse("%s is not in %s, so a worktree would not have it", inside, cmp.Or(base, "the last commit"))
	}
	// A name such as HEAD~2 would come to mean another commit.
	name, _ := g.Line(ctx, "rev-parse", "--verify", "--abbrev-ref", "--end-of-options", cmp.Or(base, "HEAD"))
	if name == "" || name == "HEAD" {
		name = commit
	}
	return Tree{Project: project, Inside: strings.TrimSuffix(inside, "/"), Base: name}, nil
}

// Branches returns a project's branches: the one that is checked out, then the other local ones, and then any remote ones, each by recency.
func Branches(ctx context.Context, project string, withRemote bool) (branches []string) {
	g := git.Quiet(project)
	kinds := []string{"refs/heads"}
	if withRemote {
		kinds = append(kinds, "refs/remotes")
	}
	for _, kind := range kinds {
		output, _ := g.Run(ctx, "for-each-ref", "--sort=-committerdate", "--sort=-HEAD", "--format=%(if)%(symref)%(then)%(else)%(refname:lstrip=2)%(end)", kind) // a folder with no repository has none
		branches = append(branches, strings.Fields(output)...)
	}
	return branches
}

// maxSlug keeps the names of branches and folders short.
const maxSlug = 32

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Slug makes the first words of a text fit to name a branch or a folder on any system.
func Slug(text string) string {
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if len(slug) > maxSlug {
		slug = slug[:cmp.Or(max(strings.LastIndexByte(slug[:maxSlug+1], '-'), 0), maxSlug)]
	}
	return cmp.Or(slug, "task")
}

// NewBranch makes a branch at a commit, with no upstream. It adds a number to a name that is taken, and returns the name.
func NewBranch(ctx context.Context, project, name, start string) (string, error) {
	g := git.Quiet(project)
	commit := g.Commit(ctx, start)
	if commit == "" {
		return "", refuse("%s has no branch or commit %q", project, start)
	}
	// A branch named turnview would leave no room for any under it.
	if folder, _, _ := strings.Cut(name, "/"); g.Commit(ctx, "refs/heads/"+folder) != "" {
		name = strings.ReplaceAll(name, "/", "-")
	}
	for number, tried := 2, name; ; number++ {
		_, err := g.Run(ctx, "branch", "--no-track", "--", tried, commit)
		if err == nil || g.Commit(ctx, "refs/heads/"+tried) == "" {
			return tried, err
		}
		tried = fmt.Sprint(name, "-", number)
	}
}

// adminFolder is git's own for the Tree. It has its HEAD and its index.
func (t Tree) adminFolder(ctx context.Context) (string, error) {
	common, err := git.Quiet(t.Project).Path(ctx, "--git-common-dir")
	return filepath.Join(common, "worktrees", filepath.Base(t.Root)), err
}

// Make checks the Branch out. It starts over if an earlier try was cut short. Hooks run only with trusted.
func (t Tree) Make(ctx context.Context, trusted bool) error {
	admin, err := t.adminFolder(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(t.Root), os.RemoveAll(admin), os.MkdirAll(filepath.Dir(t.Root), 0o700)); err != nil {
		return err
	}
	args := []string{"worktree", "add", "--quiet", "--", t.Root, t.Branch}
	if !trusted {
		args = append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor="}, args...)
	}
	_, err = git.Person(t.Project).Run(ctx, args...)
	return err
}

// Check says why a Tree that has been made cannot be worked in, if it cannot. Git must not be run in such a folder, since it might find another repository above it.
func (t Tree) Check(ctx context.Context) error {
	info, err := os.Lstat(t.Root)
	switch {
	case err != nil:
		return fmt.Errorf("the worktree %s is gone", t.Root)
	case !info.IsDir():
		return fmt.Errorf("the worktree %s is no longer a folder", t.Root)
	case t.isEmptied(ctx):
		return fmt.Errorf("the worktree %s has been emptied", t.Root)
	case !t.isLinked():
		return fmt.Errorf("the worktree %s is no longer linked to its repository", t.Root)
	case !files.Exists(t.Folder()):
		return fmt.Errorf("the folder %s is gone", t.Folder())
	default:
		return nil
	}
}

// isLinked reports whether the Tree and git's folder for it point at each other.
func (t Tree) isLinked() bool {
	marker := filepath.Join(t.Root, ".git")
	admin := readPath(marker, "gitdir: ")
	return filepath.Base(admin) == filepath.Base(t.Root) && readPath(filepath.Join(admin, "gitdir"), "") == marker
}

// readPath reads a file in which git keeps a path, which may be relative to the file's folder.
func readPath(file, prefix string) string {
	content, _ := os.ReadFile(file)
	path := filepath.FromSlash(strings.TrimPrefix(strings.TrimSpace(string(content)), prefix))
	if path != "" && !filepath.IsAbs(path) {
		return filepath.Join(filepath.Dir(file), path)
	}
	return path
}

// isEmptied reports whether nothing is left but names with a dot, which a shell's * spares, where there should be more.
func (t Tree) isEmptied(ctx context.Context) bool {
	isShown := func(name string) bool { return !strings.HasPrefix(name, ".") }
	entries, _ := os.ReadDir(t.Root)
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return isShown(e.Name()) }) {
		return false
	}
	if !t.isLinked() {
		return true
	}
	tracked, _ := git.Quiet(t.Root).List(ctx, "ls-files", "-z")
	return slices.ContainsFunc(tracked, isShown)
}

// checkoutOf returns the worktree that has a branch checked out, or "".
func checkoutOf(ctx context.Context, g git.Git, branch string) (string, error) {
	fields, err := g.List(ctx, "worktree", "list", "--porcelain", "-z")
	var folder string
	for _, field := range fields {
		if path, isFolder := strings.CutPrefix(field, "worktree "); isFolder {
			folder = filepath.FromSlash(path)
		} else if field == "branch refs/heads/"+branch {
			return folder, nil
		}
	}
	return "", err
}

// asUs gives a commit that only Turnview makes an author, since the person may have set none.
func asUs(g git.Git) git.Git {
	return g.With("GIT_AUTHOR_NAME=Turnview", "GIT_AUTHOR_EMAIL=turnview@localhost", "GIT_COMMITTER_NAME=Turnview", "GIT_COMMITTER_EMAIL=turnview@localhost")
}

// commitTree makes a commit that no branch has yet. Empty parents are left out.
func commitTree(ctx context.Context, g git.Git, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "-m", message}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return g.Line(ctx, append(args, tree)...)
}

func isAncestor(ctx context.Context, g git.Git, earlier, later string) bool {
	_, err := g.Run(ctx, "merge-base", "--is-ancestor", earlier, later)
	return err == nil
}
