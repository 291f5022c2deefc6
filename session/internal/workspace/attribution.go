package workspace

import (
	"cmp"
	"context"
	"slices"
	"time"

	"turnview/session/internal/diff"
	"turnview/session/internal/snapshot"
)

// An attribution tells a turn's changes from those that were made meanwhile.
type attribution struct {
	snapshot.Changes
	own        activity
	neighbours []activity
}

// A verdict is the turn's part of a file's change, and where the rest came from.
type verdict struct {
	// part is nil if none of the change is the turn's.
	part   *diff.File
	origin diff.Origin
}

// divide returns the changes with only the turn's own as Files.
func (a attribution) divide(ctx context.Context) diff.Set {
	a.distrustStrayEdits()
	set := diff.Set{Contents: a.Contents}
	for _, f := range a.Files {
		v := a.judge(ctx, f)
		isWhole := v.part != nil && v.part.Before == f.Before && v.part.After == f.After
		if v.part != nil && (isWhole || !v.part.Before.Is(v.part.After)) {
			v.part.Origin = ""
			v.part.Moved = v.part.Moved || a.mayHoldVanished(*v.part)
			set.Files = append(set.Files, *v.part)
		}
		if !isWhole {
			f.Origin = v.origin
			set.Meanwhile = append(set.Meanwhile, f)
		}
	}
	return set
}

// distrustStrayEdits lets an edit count like a command if its file has not changed, since the tool may spell a path in a way of its own.
func (a *attribution) distrustStrayEdits() {
	for path, edits := range a.own.edits {
		if a.Writes[path] != nil {
			continue
		}
		for _, e := range edits {
			a.own.commands = append(a.own.commands, e.span)
		}
	}
}

// mayHoldVanished reports whether a file may have been made of an ignored one that has gone.
func (a attribution) mayHoldVanished(f diff.File) bool {
	return f.After.Exists && slices.ContainsFunc(a.own.commands, func(s span) bool {
		isMade := !f.Before.Exists && (s.names(f.Path) || diff.IsBinary(a.Contents[f.After.Hash]))
		isReplaced := s.names(f.Path) && slices.Contains(s.words(), "mv")
		return (isMade || isReplaced) && slices.ContainsFunc(a.Vanished, s.names)
	})
}

// longCommand is one during which the person may well have gone back to their editor.
const longCommand = 3 * time.Second

// guesses returns the files that count as the turn's only because they were last written during a long command.
func (a attribution) guesses(own []diff.File) (guessed []diff.Path) {
	for _, f := range own {
		writes := a.Writes[f.Path]
		last := writes[len(writes)-1]
		isLong := func(s span) bool { return s.has(last.To) && s.sure.Sub(s.from) > longCommand+reportDelay }
		if a.own.claimOn(f.Path, last) == timed && slices.ContainsFunc(a.own.commands, isLong) {
			guessed = append(guessed, f.Path)
		}
	}
	return guessed
}

// judge first takes out the writes that were made while no call of the turn's could write.
func (a attribution) judge(ctx context.Context, f diff.File) verdict {
	writes := a.Writes[f.Path]
	isOpen := func(w snapshot.Write) bool { return a.own.couldWrite(f.Path, w) }
	if !slices.ContainsFunc(writes, isOpen) {
		if len(a.own.edits[f.Path]) > 0 { // the file system's clock is not ours
			return a.judgeByReports(f, writes, reported)
		}
		return verdict{origin: a.originOf(f, writes...)}
	}
	first := slices.IndexFunc(writes, isOpen)
	last := len(writes) - 1
	for !isOpen(writes[last]) {
		last--
	}
	core, ok := a.withoutOthers(ctx, f, writes, first, last)
	if !ok {
		return verdict{origin: diff.Unknown}
	}
	v := a.judgeCore(core, slices.DeleteFunc(slices.Clone(writes), func(w snapshot.Write) bool { return !isOpen(w) }))
	if v.origin == "" {
		v.origin = a.originOf(f, writes...)
	}
	return v
}

// withoutOthers returns a file's change as the writes from first to last made it, less those among them that cannot be the turn's.
func (a attribution) withoutOthers(ctx context.Context, f diff.File, writes []snapshot.Write, first, last int) (core diff.File, ok bool) {
	core = f
	if first > 0 {
		core.Before = writes[first-1].Version
	}
	core.After = writes[last].Version
	for i := last - 1; i > first; i-- {
		if a.own.couldWrite(f.Path, writes[i]) {
			continue
		}
		theirs := diff.File{Before: writes[i-1].Version, After: writes[i].Version}
		if core.After, ok, _ = a.Contents.TakeBack(ctx, theirs, core.After); !ok {
			return core, false
		}
	}
	return core, core.Kept() || core.Before == f.Before && core.After == f.After
}

// judgeCore goes by the last of some writes that a call could have made.
func (a attribution) judgeCore(f diff.File, writes []snapshot.Write) verdict {
	last := writes[len(writes)-1]
	own, theirs := a.own.claimOn(f.Path, last), a.neighboursClaim(f.Path, last)
	wroteLast := own >= timed && own > theirs
	switch {
	case len(a.own.edits[f.Path]) > 0 && (!wroteLast || own == reported || f.Origin != ""):
		return a.judgeByReports(f, writes, own)
	case f.Origin != "":
		return verdict{origin: f.Origin}
	case wroteLast && !a.neighbourEdited(f.Path, writes):
		return verdict{part: &f}
	case wroteLast, own > none && own >= theirs, a.commandWrote(f.Path, writes[:len(writes)-1]):
		return verdict{origin: diff.Unknown}
	default:
		return verdict{origin: a.originOf(f, last)}
	}
}

// judgeByReports gives the turn what its edits say that they did. It is told the turn's claim on the last write.
func (a attribution) judgeByReports(f diff.File, writes []snapshot.Write, own claim) verdict {
	edits := a.own.edits[f.Path]
	whole := snapshot.Write{From: writes[0].From, To: writes[len(writes)-1].To}
	rest := a.originOf(f, writes...)
	if rest == "" && a.own.ranCommand(whole) {
		rest = diff.Unknown
	}
	made, madeOK := a.replay(f.Before, edits)
	earlier, earlierOK := a.rewind(f, edits)
	byCommandsToo := rest == diff.Unknown && (a.commandWrote(f.Path, writes[:len(writes)-1]) || a.own.claimOfCommands(f.Path, whole) == named)
	switch {
	case madeOK && made.Hash == f.After.Hash, own == reported && byCommandsToo:
		return verdict{part: &f}
	case earlierOK:
		f.Before = earlier
		return verdict{&f, rest}
	case own == reported && (rest == "" || rest == diff.Unknown): // the reports are not exact enough to say more
		return verdict{part: &f}
	case madeOK && own != reported:
		made.Mode = cmp.Or(made.Mode, f.After.Mode, 0o644)
		f.After = made
		return verdict{&f, rest}
	default:
		return verdict{origin: cmp.Or(f.Origin, diff.Unknown)}
	}
}

// replacesAll reports whether an edit gives a file's whole content, and says nothing of what that was.
func replacesAll(hunks []diff.Hunk) bool {
	return len(hunks) == 1 && len(hunks[0].Old()) == 0 && hunks[0].OldStart == 0
}

// replay returns what some edits make of a version.
func (a attribution) replay(v diff.Version, edits []edit) (made diff.Version, ok bool) {
	content := a.Contents[v.Hash]
	for _, e := range edits {
		hunks := e.Hunks()
		if replacesAll(hunks) {
			content = nil
		}
		if content, ok = diff.Apply(content, hunks); !ok || len(hunks) == 0 || e.Verb == diff.Deleted || e.Verb == diff.Renamed {
			return v, false
		}
	}
	return diff.Version{Exists: true, Mode: v.Mode, Hash: a.Contents.Add(content)}, v.Kept() && !v.Link
}

// rewind returns what a file would be without some edits. It trusts only hunks that have unchanged lines to find their place by.
func (a attribution) rewind(f diff.File, edits []edit) (earlier diff.Version, ok bool) {
	hasContext := func(h diff.Hunk) bool {
		return slices.ContainsFunc(h.Lines, func(l diff.Line) bool { return l.Mark == ' ' })
	}
	content := a.Contents[f.After.Hash]
	for _, e := range slices.Backward(edits) {
		hunks := e.Hunks()
		if len(hunks) == 0 || e.Verb != diff.Edited || !hasContext(hunks[0]) {
			return earlier, false
		}
		if content, ok = diff.Revert(content, hunks); !ok {
			return earlier, false
		}
	}
	earlier = f.After
	earlier.Hash = a.Contents.Add(content)
	if earlier.Hash == f.Before.Hash {
		earlier = f.Before
	}
	return earlier, f.After.IsFile()
}

func (a attribution) commandWrote(path diff.Path, writes []snapshot.Write) bool {
	return slices.ContainsFunc(writes, func(w snapshot.Write) bool {
		own := a.own.claimOn(path, w)
		return (own == timed || own == named) && own > a.neighboursClaim(path, w)
	})
}

func (a attribution) neighboursClaim(path diff.Path, w snapshot.Write) (strongest claim) {
	for _, neighbour := range a.neighbours {
		strongest = max(strongest, neighbour.claimOn(path, w))
	}
	return strongest
}

func (a attribution) neighbourEdited(path diff.Path, writes []snapshot.Write) bool {
	return slices.ContainsFunc(writes, func(w snapshot.Write) bool {
		w.Exact = false
		return a.neighboursClaim(path, w) == reported
	})
}

// originOf names what, other than the turn, has made some writes.
func (a attribution) originOf(f diff.File, writes ...snapshot.Write) diff.Origin {
	byNeighbour := func(w snapshot.Write) bool {
		theirs := a.neighboursClaim(f.Path, w)
		return theirs >= timed && theirs > a.own.claimOn(f.Path, w)
	}
	if f.Origin == "" && (slices.ContainsFunc(writes, byNeighbour) || a.neighbourEdited(f.Path, writes)) {
		return diff.Neighbour
	}
	return f.Origin
}
