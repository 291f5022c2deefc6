package undo

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"turnview/session/internal/diff"
)

// draftName is what a file is called until it is whole.
const draftName = ".turnview-draft"

// Apply carries the Plan out, and returns what it has done. It writes each file in the folder drafts
// and then moves it into place, so that a kill leaves no file half written and none astray.
// If drafts is empty or on another disk, a file is written beside its place; see [RemoveDrafts].
func (p *Plan) Apply(drafts string) ([]Step, error) {
	root, err := os.OpenRoot(p.folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	// What is lost comes back before any copy of it goes, unless that stands in its way.
	for _, effect := range []Effect{BringBack, Restore, Remove} {
		for _, f := range p.files {
			if f.Effect != effect {
				continue
			}
			if p.carryOut(root, f, drafts); !f.Acts() {
				p.keepHolders(p.addLoss(nil, f.path, f.changes[0].Before, f.now))
			}
		}
	}
	return p.Steps(), nil
}

func (p *Plan) carryOut(root *os.Root, f *file, drafts string) {
	if f.Effect == BringBack {
		p.clearWay(root, f.path)
	}
	// Somebody may have saved the file since it was recorded.
	now, err := Inspect(root, p.contents, f.path)
	switch {
	case err != nil:
	case f.Effect == Remove && !now.Exists:
	case now != f.now:
		f.leave(ChangedSince, "")
	case f.Effect == Remove:
		err = remove(root, string(f.path))
	default:
		err = p.write(root, f, drafts)
	}
	if err != nil {
		f.leave(Failed, "")
		f.Err = err
	}
}

// clearWay removes what stands where a file or its folder has to go.
func (p *Plan) clearWay(root *os.Root, name diff.Path) {
	if _, err := root.Lstat(string(name)); err != nil && obstacle(root, string(name)) == "" {
		return
	}
	for _, other := range p.files {
		if other.Effect == Remove && (other.path.IsIn(name) || name.IsIn(other.path)) {
			p.carryOut(root, other, "")
		}
	}
	removeEmpty(root, string(name))
}

// removeEmpty removes a folder that has nothing but folders in it.
func removeEmpty(root *os.Root, name string) {
	if info, err := root.Lstat(name); err != nil || !info.IsDir() || obstacle(root, name) != "" {
		return
	}
	entries, _ := fs.ReadDir(root.FS(), name) // whatever stays makes the write fail, with the reason
	for _, entry := range entries {
		removeEmpty(root, name+"/"+entry.Name())
	}
	_ = root.Remove(name)
}

// remove also removes the folders that are left empty, as git does.
func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return err
	}
	for folder := path.Dir(name); folder != "." && root.Remove(folder) == nil; {
		folder = path.Dir(folder)
	}
	return nil
}

func (p *Plan) write(root *os.Root, f *file, drafts string) error {
	name := string(f.path)
	if inTheWay := obstacle(root, name); inTheWay != "" {
		return errors.New(diff.Spell(inTheWay) + " is no longer a folder")
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	place := filepath.Join(p.folder, name)
	if drafts != "" && p.writeThrough(filepath.Join(drafts, draftName), place, f.wanted) == nil {
		return nil
	}
	return p.writeThrough(filepath.Join(filepath.Dir(place), draftName), place, f.wanted)
}

func (p *Plan) writeThrough(draft, place string, v diff.Version) error {
	_ = os.Remove(draft) // a kill may have left it
	defer func() { _ = os.Remove(draft) }()
	if err := create(draft, v, p.contents[v.Hash]); err != nil {
		return err
	}
	return os.Rename(draft, place)
}

func create(name string, v diff.Version, content []byte) error {
	if v.Link {
		return os.Symlink(string(content), name)
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(content)
	return cmp.Or(err, out.Chmod(v.Mode.Perm()), out.Sync(), out.Close())
}

// RemoveDrafts removes what a killed Apply may have left beside the files of its Record.
func RemoveDrafts(folder string, record diff.Set) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	for _, f := range record.Files {
		_ = root.Remove(path.Join(path.Dir(string(f.Path)), draftName)) // mostly there is none
	}
}
