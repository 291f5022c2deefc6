package snapshot

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"turnview/session/internal/files"
	"turnview/session/internal/git"
)

// A repository is one that has files of the folder. The folder's own may also stand for there being none.
type repository struct {
	// Prefix is its folder with a slash at the end, or empty for the one that the whole folder is in.
	Prefix          string
	GitDir, Objects string
	// Head is empty before the first commit, and Branch if none is checked out.
	Head, Branch string
	// Sparse has the patterns of a sparse checkout.
	Sparse string
	Index  stamp

	// files and folders have what git tracks. An entry is empty unless its file is as HEAD has it.
	files   map[string]entry
	folders map[string]bool
	// earlier takes the place of files if the index is as that manifest found it.
	earlier *manifest
}

// entry reports whether git tracks a file.
func (r *repository) entry(name string) (e entry, tracked bool) {
	if r.earlier == nil {
		e, tracked = r.files[name]
		return e, tracked
	}
	f := r.earlier.Files[name]
	if !f.Tracked || r.earlier.repositoryOf(name).Prefix != r.Prefix {
		return entry{}, false
	}
	return entry{f.Blob, f.Stamp}, true
}

// An entry is a file that the index says is as HEAD has it, for as long as it has this stamp.
type entry struct {
	blob  string
	stamp stamp
}

func (r *repository) isPlain() bool { return r.GitDir == "" }

func (r *repository) git(folder string) git.Git { return git.Quiet(filepath.Join(folder, r.Prefix)) }

// repositoryOf returns the innermost repository that has a file.
func (m *manifest) repositoryOf(name string) *repository {
	for i := len(m.Repositories) - 1; i > 0; i-- {
		if strings.HasPrefix(name, m.Repositories[i].Prefix) {
			return m.Repositories[i]
		}
	}
	return m.Repositories[0]
}

func (m *manifest) repositoryAt(prefix string) *repository {
	for _, repo := range m.Repositories {
		if repo.Prefix == prefix {
			return repo
		}
	}
	return nil
}

// findRepository returns ErrNoRepository too for a folder that its repository ignores, as under a home folder that is one.
func findRepository(ctx context.Context, folder, prefix string) (*repository, error) {
	r := &repository{Prefix: prefix}
	g := r.git(folder)
	// Before the first commit, this fails only at its last argument.
	output, err := g.Run(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix", "--git-dir", "--git-path", "objects", "--quiet", "--verify", "HEAD")
	if failure, failed := errors.AsType[*git.Error](err); err != nil && (!failed || failure.Status != 1 && !strings.Contains(failure.Output, "not a git repository")) {
		return nil, err
	}
	facts := strings.Split(output, "\n")
	if len(facts) < 5 || facts[0] != "true" {
		return nil, ErrNoRepository
	}
	if isPart := facts[1] != ""; isPart && (prefix != "" || isWhollyIgnored(ctx, g)) {
		return nil, ErrNoRepository
	}
	r.GitDir, r.Objects, r.Head = g.Absolute(facts[2]), g.Absolute(facts[3]), facts[4]
	if head, err := os.ReadFile(filepath.Join(r.GitDir, "HEAD")); err == nil {
		if branch, named := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); named && branch != ".invalid" {
			r.Branch = branch
		}
	}
	if info, err := os.Stat(filepath.Join(r.GitDir, "index")); err == nil {
		r.Index = stampOf(info, time.Now())
	}
	if files.Exists(filepath.Join(r.GitDir, "info", "sparse-checkout")) {
		r.Sparse, _ = g.Run(ctx, "sparse-checkout", "list") // it fails once that is switched off
	}
	return r, nil
}

func isWhollyIgnored(ctx context.Context, g git.Git) bool {
	_, notIgnored := g.Run(ctx, "check-ignore", "--quiet", ".")
	return notIgnored == nil
}

// plainRules stand in for a .gitignore where there is no repository.
const plainRules = "node_modules/\n.venv/\n__pycache__/\n"

// ignored takes and returns names that start in the repository.
func (r *repository) ignored(ctx context.Context, folder string, names []string) ([]string, error) {
	if !r.isPlain() {
		// If the repository has been broken or removed, its .gitignore files still tell.
		if ignored, err := r.git(folder).Ignored(ctx, names); git.Status(err) == 0 {
			return ignored, err
		}
	}
	empty, err := git.Scratch("")
	defer func() { _ = os.RemoveAll(empty) }()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Mkdir(filepath.Join(empty, "info"), 0o700), os.WriteFile(filepath.Join(empty, "info", "exclude"), []byte(plainRules), 0o600)); err != nil {
		return nil, err
	}
	return git.Private(empty, filepath.Join(folder, r.Prefix)).Ignored(ctx, names)
}

// learnTracked reads the index only if that or HEAD has changed since the previous snapshot.
func (r *repository) learnTracked(ctx context.Context, folder string, previous manifest) error {
	old := previous.repositoryAt(r.Prefix)
	if old == nil || old.GitDir != r.GitDir || old.Head != r.Head || !old.Index.vouchesFor(r.Index) {
		return r.readIndex(ctx, folder)
	}
	r.earlier, r.folders = &previous, previous.Folders
	return nil
}

// readIndex does git's own comparison of stamps, since git would run the folder's filters for that.
func (r *repository) readIndex(ctx context.Context, folder string) error {
	g := r.git(folder)
	var staged []string
	var listing string
	err := inParallel(ctx, 2, func(task int) (err error) {
		if task == 0 {
			listing, err = g.Run(ctx, "ls-files", "-z", "--stage", "--debug")
		} else if r.Head != "" {
			staged, err = g.List(ctx, "diff-index", "--cached", "--relative", "--name-only", "--no-renames", "-z", r.Head)
		}
		return err
	})
	r.files = make(map[string]entry, strings.Count(listing, "\x00"))
	r.folders = map[string]bool{}
	for listing != "" {
		var name string
		var e entry
		name, e, listing = cutEntry(listing)
		name = r.Prefix + name
		if r.Head == "" || e.stamp.Modified >= r.Index.Modified { // such a file may have changed again within the same tick
			e = entry{}
		}
		r.files[name] = e
		if e.stamp.Mode.IsDir() {
			r.folders[name] = true
		}
		for parent := path.Dir(name); parent != "." && !r.folders[parent]; parent = path.Dir(parent) {
			r.folders[parent] = true
		}
	}
	for _, name := range staged {
		r.files[r.Prefix+name] = entry{}
	}
	return err
}

// cutEntry reads one file of ls-files --stage --debug. If git were to print stamps otherwise, none would match, and every file would be copied.
func cutEntry(listing string) (name string, e entry, rest string) {
	heading, rest, _ := strings.Cut(listing, "\x00")
	heading, name, _ = strings.Cut(heading, "\t")
	mode, heading, _ := strings.Cut(heading, " ")
	e.blob, _, _ = strings.Cut(heading, " ")
	if mode == "160000" { // a submodule
		e.stamp.Mode = os.ModeDir
	}
	for strings.HasPrefix(rest, "  ") {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		switch label, value, _ := strings.Cut(line[2:], ": "); label {
		case "ctime":
			e.stamp.Changed = nanoseconds(value)
		case "mtime":
			e.stamp.Modified = nanoseconds(value)
		case "size":
			value, _, _ = strings.Cut(value, "\t")
			e.stamp.Size, _ = strconv.ParseInt(value, 10, 64)
		}
	}
	return name, e, rest
}

func nanoseconds(value string) int64 {
	whole, part, _ := strings.Cut(value, ":")
	seconds, _ := strconv.ParseInt(whole, 10, 64)
	rest, _ := strconv.ParseInt(part, 10, 64)
	return seconds*int64(time.Second) + rest
}

// cleanBlob returns git's id for a file if that is as HEAD has it, and otherwise "".
func (r *repository) cleanBlob(name string, now stamp) string {
	e, _ := r.entry(name)
	if e.stamp.Size != now.Size || e.stamp.Modified != now.Modified || now.Changed != 0 && e.stamp.Changed != now.Changed {
		return ""
	}
	return e.blob
}
