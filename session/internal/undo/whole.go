package undo

import (
	"io/fs"
	"os"
	"slices"

	"turnview/session/internal/diff"
)

// A loss is content that a change has removed, and that the undo does not bring back.
type loss struct {
	path diff.Path
	// lines holds the lines that are missing. It is nil if the content is unknown or binary.
	lines map[string]bool
}

// judgeAsAWhole leaves each file that cannot be written, and each that may hold what another has lost. One such decision can lead to the next.
func (p *Plan) judgeAsAWhole(root *os.Root, staying []diff.File) {
	var losses []loss
	for _, change := range staying {
		if p.byPath[change.Path] == nil && change.Verb() == diff.Deleted {
			losses = p.addLoss(losses, change.Path, change.Before, change.After)
		}
	}
	counted := map[*file]bool{}
	for {
		for _, f := range p.files {
			if f.Effect == BringBack && !p.hasRoomFor(root, f.path) {
				f.leave(Blocked, "")
			}
			if !f.Acts() && f.Effect != Already && !counted[f] {
				counted[f] = true
				losses = p.addLoss(losses, f.path, f.changes[0].Before, f.changes[len(f.changes)-1].After)
			}
		}
		if len(losses) == 0 {
			return
		}
		p.keepHolders(losses)
		losses = nil
	}
}

// hasRoomFor reports whether nothing but files that the undo removes is in a file's way.
func (p *Plan) hasRoomFor(root *os.Root, name diff.Path) bool {
	isRemoved := func(name string) bool {
		f := p.byPath[diff.Path(name)]
		return f != nil && f.Effect == Remove
	}
	if inTheWay := obstacle(root, string(name)); inTheWay != "" {
		return isRemoved(inTheWay)
	}
	folder, err := root.OpenRoot(string(name))
	if err != nil {
		return true
	}
	defer func() { _ = folder.Close() }()
	return nil == fs.WalkDir(folder.FS(), ".", func(inside string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !isRemoved(string(name)+"/"+inside) {
			return fs.ErrExist
		}
		return err
	})
}

// addLoss adds what a change that stays has taken out of a file, if anything.
func (p *Plan) addLoss(losses []loss, path diff.Path, before, after diff.Version) []loss {
	old := p.contents[before.Hash]
	switch {
	case !before.Exists:
		return losses
	case !before.Kept() || diff.IsBinary(old):
		return append(losses, loss{path: path})
	}
	missing := diff.LinesOnlyIn(old, p.contents[after.Hash])
	if len(missing) == 0 && after.Exists {
		return losses
	}
	return append(losses, loss{path, missing})
}

func (p *Plan) keepHolders(losses []loss) {
	for _, f := range p.files {
		if f.Effect != Remove && f.Effect != Restore {
			continue
		}
		going := diff.LinesOnlyIn(p.contents[f.now.Hash], p.contents[f.wanted.Hash])
		if i := slices.IndexFunc(losses, func(l loss) bool { return p.mayHold(f, going, l) }); i >= 0 {
			f.leave(MayHold, "that of "+losses[i].path.Spelled())
		}
	}
}

// mayHold reports whether undoing a file, which takes some lines out of it, could remove the last copy of a loss.
func (p *Plan) mayHold(f *file, going map[string]bool, l loss) bool {
	switch {
	case f.path.IsIn(l.path), l.path.IsIn(f.path): // it has taken that file's place
		return true
	case diff.IsBinary(p.contents[f.now.Hash]): // it may be an archive
		return true
	case l.lines == nil:
		return f.Effect == Remove
	}
	shared := 0
	for line := range going {
		if l.lines[line] {
			shared += len(line)
		}
	}
	// A brace or two in common prove nothing, unless they are all that was lost.
	const telling = 8
	return shared >= telling || shared > 0 && len(l.lines) <= shared
}
