package workspace

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"turnview/session/internal/diff"
	"turnview/session/internal/git"
	"turnview/session/internal/undo"
	"turnview/session/internal/worktree"
)

// addRepository adds all that differs from HEAD, or from where the branch has left its base. It reads no tracked file until that is asked for.
func (r *reviewer) addRepository(ctx context.Context, sinceBase bool) error {
	folder := r.conversation.Folder
	if topAbove(folder+"/any") == "" {
		return refuse("%s is in no git repository", folder)
	}
	g := git.Quiet(folder)
	commit := g.Commit(ctx, "HEAD")
	if sinceBase {
		if r.Base = r.conversation.Worktree.Base; r.Base == "" {
			r.Base = worktree.DefaultBranch(ctx, folder)
		}
		var err error
		if commit, err = g.Line(ctx, "merge-base", "--end-of-options", r.Base, "HEAD"); err != nil {
			return refuse("the branch has no base to compare it with, such as main")
		}
	}
	read := time.Now()
	output, untracked, err := worktree.Compare(ctx, folder, commit)
	if err != nil {
		return err
	}
	untracked = slices.DeleteFunc(untracked, func(name string) bool { return strings.HasSuffix(name, "/") })
	differences, _ := git.CutDifferences(output)
	var deleted []git.Difference
	for i, c := range diff.ReadComparisons(output) {
		d := differences[i]
		// Git finds no rename to a file that it does not track.
		if d.Status == 'D' && len(untracked) > 0 && d.OldMode != submoduleMode {
			deleted = append(deleted, d)
			continue
		}
		load := func(ctx context.Context) (diff.File, diff.Contents, error) {
			return trackedVersions(ctx, folder, c, d, read)
		}
		r.Files = append(r.Files, &ReviewFile{Comparison: c, load: load, Generated: r.fileSaysGenerated(d.Path)})
	}
	err = r.addUntracked(ctx, untracked, deleted)
	for _, f := range r.Files {
		f.checkOut = func(ctx context.Context, set diff.Set) error { return checkOutDeleted(ctx, folder, commit, set) }
	}
	return err
}

// checkOutDeleted gives each deleted file the content that git would write. What git keeps may be a pointer, or have other line ends.
func checkOutDeleted(ctx context.Context, folder, commit string, set diff.Set) error {
	for i, f := range set.Files {
		if !f.Before.IsFile() || f.After.Exists {
			continue
		}
		content, err := git.Person(folder).Run(ctx, "cat-file", "--filters", commit+":./"+string(f.Path))
		if err != nil {
			return err
		}
		set.Files[i].Before.Hash = set.Contents.Add([]byte(content))
	}
	return nil
}

const submoduleMode = "160000"

func (r *reviewer) addUntracked(ctx context.Context, untracked []string, deleted []git.Difference) error {
	set := diff.Set{Contents: diff.Contents{}}
	var ids []string
	for _, d := range deleted {
		ids = append(ids, d.OldID)
	}
	blobs, err := git.Quiet(r.conversation.Folder).Blobs(ctx, ids)
	if err != nil {
		return err
	}
	byPath := map[string]diff.File{}
	for _, d := range deleted {
		f := diff.File{Path: diff.Path(d.Path), Before: gitVersion(d.OldMode)}
		if content, found := blobs[d.OldID]; found && len(content) <= diff.MaxFile {
			f.Before.Hash = set.Contents.Add(content)
		}
		byPath[d.Path] = f
	}
	room := diff.MaxSet
	for _, name := range untracked {
		f := byPath[name]
		f.Path, f.After = diff.Path(name), diff.Version{Exists: true}
		if room > 0 {
			f.After, err = undo.Inspect(r.root, set.Contents, f.Path)
			f.After.Lost = err != nil
			room -= len(set.Contents[f.After.Hash])
		}
		byPath[name] = f
	}
	set.Files = slices.Collect(maps.Values(byPath))
	return r.addSet(ctx, set)
}

// gitVersion returns a Version, with no content, for one of git's modes.
func gitVersion(mode string) diff.Version {
	permissions := map[string]fs.FileMode{"100644": 0o644, "100755": 0o755, "120000": 0o777}[mode]
	return diff.Version{Exists: mode != "000000", Link: mode == "120000", Mode: permissions}
}

// trackedVersions returns a file's versions as a Comparison has them, whatever has become of it since that was read.
func trackedVersions(ctx context.Context, folder string, c diff.Comparison, d git.Difference, read time.Time) (diff.File, diff.Contents, error) {
	change, contents := diff.File{Path: c.File.Path, Before: gitVersion(d.OldMode), After: gitVersion(d.NewMode)}, diff.Contents{}
	if d.OldMode == submoduleMode || d.NewMode == submoduleMode {
		return change, nil, refuse("%s is a submodule", c.Path)
	}
	var before []byte
	if change.Before.Exists {
		blobs, err := git.Quiet(folder).Blobs(ctx, []string{d.OldID})
		var found bool
		if before, found = blobs[d.OldID]; !found || len(before) > diff.MaxFile {
			return change, nil, err
		}
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return change, nil, err
	}
	defer func() { _ = root.Close() }()
	now, _ := undo.Inspect(root, contents, change.Path) // a revert reports one that cannot be read
	after, fits := diff.Apply(before, c.Hunks())
	if c.IsBinary() {
		info, err := root.Lstat(d.Path)
		after, fits = contents[now.Hash], !change.After.Exists || err == nil && now.Kept() && !info.ModTime().After(read)
	}
	if !fits {
		return change, nil, refuse("%s has changed since, or is too large", c.Path)
	}
	// Git may keep a file with other line ends than it has in the folder.
	if !c.IsBinary() && !bytes.Contains(after, []byte("\r")) && hasOnlyCRLF(contents[now.Hash]) && !bytes.Contains(before, []byte("\r")) {
		before, after = bytes.ReplaceAll(before, []byte("\n"), []byte("\r\n")), bytes.ReplaceAll(after, []byte("\n"), []byte("\r\n"))
	}
	// Git knows of no permission but that to execute.
	for _, v := range []*diff.Version{&change.Before, &change.After} {
		if now.Exists && v.Exists && v.GitMode() == now.GitMode() {
			v.Mode = now.Mode
		}
	}
	if change.Before.Exists {
		change.Before.Hash = contents.Add(before)
	}
	if change.After.Exists {
		change.After.Hash = contents.Add(after)
	}
	return change, contents, nil
}

func hasOnlyCRLF(content []byte) bool {
	ends := bytes.Count(content, []byte("\r\n"))
	return ends > 0 && ends == bytes.Count(content, []byte("\n"))
}
