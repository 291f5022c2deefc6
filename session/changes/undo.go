package changes

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
)

// An Effect is what undoing does to a file.
type Effect string

// The first three change the file, and the others leave it as it is.
const (
	Restore      Effect = "restore"
	BringBack    Effect = "bring back"
	Remove       Effect = "remove"
	Already      Effect = "is that way already"
	ChangedSince Effect = "has changed since"
	TooLarge     Effect = "was too large to keep"
	MovedIn      Effect = "may have been moved here, and be the only copy"
	Failed       Effect = "could not be changed"
)

// A Step is one file's part in an undo.
type Step struct {
	// Path is as [Spell] gives it.
	Path   string
	Effect Effect
	// Err is why it Failed.
	Err error
}

// Acts reports whether the Step changes its file.
func (s Step) Acts() bool { return s.Effect == Restore || s.Effect == BringBack || s.Effect == Remove }

func (s Step) String() string {
	switch {
	case s.Acts():
		return string(s.Effect) + " " + s.Path
	case s.Err != nil:
		return s.Path + " " + string(s.Effect) + ": " + s.Err.Error()
	default:
		return "leave " + s.Path + ", which " + string(s.Effect)
	}
}

// Reversed returns the Set whose undoing takes back that of s.
func (s Set) Reversed() Set {
	s.files = slices.Clone(s.files)
	for i, f := range s.files {
		s.files[i].Before, s.files[i].After = f.After, f.Before
	}
	return s
}

// Preview says what Undo would do now.
func (s Set) Preview(project string) ([]Step, error) {
	return s.walk(project, func(*os.Root, file) error { return nil })
}

// Undo puts back each file that is still as the turn left it. So nothing is overwritten that the Set does not hold.
func (s Set) Undo(project string) ([]Step, error) { return s.walk(project, s.restore) }

func (s Set) walk(project string, act func(*os.Root, file) error) ([]Step, error) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	steps := make([]Step, len(s.files))
	// Removing comes first, since a file may stand where a folder has to go, or the reverse.
	for _, existed := range []bool{false, true} {
		for i, f := range s.files {
			if f.Before.Exists != existed {
				continue
			}
			step := Step{Path: Spell(string(f.Path))}
			if step.Effect, step.Err = judge(root, f); step.Acts() {
				step.Err = act(root, f)
			}
			if step.Err != nil {
				step.Effect = Failed
			}
			steps[i] = step
		}
	}
	return steps, nil
}

func judge(root *os.Root, f file) (Effect, error) {
	if !f.kept() {
		return TooLarge, nil
	}
	switch now, err := inspect(root, string(f.Path)); {
	case err != nil:
		return Failed, err
	case now.is(f.Before):
		return Already, nil
	case !now.is(f.After):
		return ChangedSince, nil
	case f.Moved && !f.Before.Exists:
		return MovedIn, nil
	default:
		return map[Verb]Effect{Created: Remove, Deleted: BringBack, Edited: Restore}[verbOf(f.Before.Exists, f.After.Exists)], nil
	}
}

// obstacle returns the first thing on the way to a file that is there and is no folder.
func obstacle(root *os.Root, name string) string {
	folder := path.Dir(name)
	if folder == "." {
		return ""
	} else if found := obstacle(root, folder); found != "" {
		return found
	} else if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
		return folder
	}
	return ""
}

func inspect(root *os.Root, name string) (v version, err error) {
	info, err := root.Lstat(name)
	if obstacle(root, name) != "" || errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return v, nil
	} else if err != nil {
		return v, err
	}
	v = version{Exists: true, Link: info.Mode()&fs.ModeSymlink != 0, Mode: info.Mode().Perm()}
	if v.Link {
		target, err := root.Readlink(name)
		v.Hash = hashOf([]byte(target))
		return v, err
	} else if !info.Mode().IsRegular() || info.Size() > MaxFile {
		return v, nil
	}
	content, err := root.ReadFile(name)
	v.Hash = hashOf(content)
	return v, err
}

func (s Set) restore(root *os.Root, f file) error {
	name, v := string(f.Path), f.Before
	if !v.Exists {
		err := root.Remove(name)
		for folder := path.Dir(name); err == nil && folder != "." && root.Remove(folder) == nil; { // as git does with folders that are left empty
			folder = path.Dir(folder)
		}
		return err
	}
	if inTheWay := obstacle(root, name); inTheWay != "" {
		return errors.New(Spell(inTheWay) + " is no longer a folder")
	} else if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	draft := path.Join(path.Dir(name), ".turnview-"+rand.Text()[:8])
	defer func() { _ = root.Remove(draft) }()
	if err := s.write(root, draft, v); err != nil {
		return err
	}
	return root.Rename(draft, name)
}

func (s Set) write(root *os.Root, name string, v version) error {
	if v.Link {
		return root.Symlink(string(s.contents[v.Hash]), name)
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(s.contents[v.Hash])
	return cmp.Or(err, out.Chmod(v.Mode.Perm()), out.Sync(), out.Close())
}
