package undo

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"turnview/session/internal/diff"
)

// A Plan is what an undo would do to a folder as that is now.
type Plan struct {
	folder   string
	contents diff.Contents
	files    []*file
	byPath   map[diff.Path]*file
}

// A file is one path of a Plan.
type file struct {
	Step
	path diff.Path
	// changes are those to take back, the oldest first.
	changes     []diff.File
	now, wanted diff.Version
}

func (f *file) leave(why Effect, remark string) {
	f.Effect = why
	f.Remark = remark
	f.wanted = f.now
}

// A Request says what to take back.
type Request struct {
	Folder string
	// Changes come in the order in which they were made.
	Changes []diff.Set
	// Staying has changes that came with those, and are not taken back. What they removed may be in one of the other files.
	Staying diff.Set
	// Exact leaves any file that has been edited since, for a caller that saves nothing.
	Exact bool
}

// Prepare works an undo out, and changes nothing.
func Prepare(ctx context.Context, r Request) (*Plan, error) {
	root, err := os.OpenRoot(r.Folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	p := &Plan{folder: r.Folder, contents: diff.Contents{}, byPath: map[diff.Path]*file{}}
	maps.Copy(p.contents, r.Staying.Contents)
	for _, set := range r.Changes {
		maps.Copy(p.contents, set.Contents)
		for _, change := range set.Files {
			p.add(change)
		}
	}
	for _, f := range p.files {
		if err := p.judge(ctx, root, f, r.Exact); err != nil {
			f.leave(Failed, "")
			f.Err = err
		}
	}
	p.judgeAsAWhole(root, r.Staying.Files)
	return p, context.Cause(ctx)
}

func (p *Plan) add(change diff.File) {
	f := p.byPath[change.Path]
	if f == nil {
		f = &file{Step: Step{Path: change.Path.Spelled()}, path: change.Path}
		p.byPath[change.Path] = f
		p.files = append(p.files, f)
	}
	// Changes that follow each other directly count as one.
	if last := len(f.changes) - 1; last >= 0 && f.changes[last].After.Is(change.Before) {
		f.changes[last].After = change.After
		if f.changes[last].Before.Is(change.After) {
			f.changes = f.changes[:last]
		}
		return
	}
	f.changes = append(f.changes, change)
}

// judge decides on one file by itself.
func (p *Plan) judge(ctx context.Context, root *os.Root, f *file, exact bool) (err error) {
	if f.now, err = Inspect(root, p.contents, f.path); err != nil {
		return err
	}
	f.wanted = f.now
	merged := false
	for _, change := range slices.Backward(f.changes) {
		if why := whyNotKept(change); why != "" {
			f.leave(why, "")
			return nil
		}
		edited := !f.wanted.Is(change.After) && !f.wanted.Is(change.Before)
		var ok bool
		if !edited || !exact {
			f.wanted, ok, err = p.contents.TakeBack(ctx, change, f.wanted)
		}
		if !ok {
			f.leave(ChangedSince, overlapRemark(change, f.now, exact))
			return err
		}
		merged = merged || edited
	}
	switch {
	case f.wanted.Is(f.now):
		f.leave(Already, "")
	case f.changes[0].Moved && f.now.Exists:
		f.leave(MovedIn, "")
	case !f.wanted.Exists:
		f.Effect = Remove
	case !f.now.Exists:
		f.Effect = BringBack
	default:
		f.Effect = Restore
		f.Remark = restoreRemark(root, f.path, merged)
	}
	return nil
}

func whyNotKept(change diff.File) Effect {
	switch {
	case change.Before.Lost || change.After.Lost:
		return NotKept
	case !change.Kept():
		return TooLarge
	default:
		return ""
	}
}

func overlapRemark(change diff.File, now diff.Version, exact bool) string {
	if exact || !now.IsFile() || !change.Before.IsFile() || !change.After.IsFile() {
		return ""
	}
	return "the edits overlap"
}

func restoreRemark(root *os.Root, name diff.Path, merged bool) string {
	info, err := root.Lstat(string(name))
	switch {
	case err == nil && hasOtherNames(info):
		return "its hard links stay as they are, and are parted from it"
	case merged:
		return "later edits stay"
	default:
		return ""
	}
}

// obstacle returns the first thing on the way to a file that is there and is no folder.
func obstacle(root *os.Root, name string) string {
	folder := path.Dir(name)
	if folder == "." {
		return ""
	}
	if found := obstacle(root, folder); found != "" {
		return found
	}
	if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
		return folder
	}
	return ""
}

// Inspect reads a file as it is now, and adds it to contents. It follows no link, and takes a folder for no file.
func Inspect(root *os.Root, contents diff.Contents, path diff.Path) (v diff.Version, err error) {
	name := string(path)
	info, err := root.Lstat(name)
	if obstacle(root, name) != "" || errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return v, nil
	}
	if err != nil {
		return v, err
	}
	v = diff.Version{Exists: true, Link: info.Mode()&fs.ModeSymlink != 0, Mode: info.Mode().Perm()}
	if v.Link {
		target, err := root.Readlink(name)
		v.Hash = contents.Add([]byte(target))
		return v, err
	}
	if !info.Mode().IsRegular() || info.Size() > diff.MaxFile {
		return v, nil
	}
	content, err := root.ReadFile(name)
	v.Hash = contents.Add(content)
	return v, err
}

// Steps returns what becomes of each file.
func (p *Plan) Steps() []Step {
	steps := make([]Step, len(p.files))
	for i, f := range p.files {
		steps[i] = f.Step
	}
	return steps
}

// Outstanding returns the files that still have some of the changes, whether those can be taken back or not.
func (p *Plan) Outstanding() (paths []diff.Path) {
	for _, f := range p.files {
		if f.Effect != Already {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// Record returns all that Apply is going to change, with whatever it overwrites or removes.
func (p *Plan) Record() diff.Set {
	set := diff.Set{Contents: p.contents}
	for _, f := range p.files {
		if f.Acts() {
			set.Files = append(set.Files, diff.File{Path: f.path, Before: f.now, After: f.wanted})
		}
	}
	return set
}
