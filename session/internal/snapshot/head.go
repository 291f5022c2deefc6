package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/internal/git"
)

// maxSteps bounds how much of the reflog is read.
const maxSteps = "1000"

// A step is a move of HEAD that may have changed files, as a commit does not.
type step struct {
	from, to string
	// isReset is set since the reflog does not say whether a reset has touched the files.
	isReset bool
}

// A movedFile is a file as the last step that changed it has it.
type movedFile struct {
	git.Difference
	// firstID is what the first such step found.
	firstID string
	byReset bool
}

// leaveOutMoved removes the candidates that have changed only because HEAD or a sparse checkout did, and says so.
func (s *Snapshot) leaveOutMoved(ctx context.Context, before *repository, candidates []*candidate, wanted map[diff.Path]bool) (left []*candidate, note string) {
	if before.isPlain() || !slices.ContainsFunc(candidates, func(c *candidate) bool { return s.repositoryOf(c.name) == before }) {
		return candidates, ""
	}
	now, err := findRepository(ctx, s.Folder, before.Prefix)
	if err != nil || now.GitDir != before.GitDir {
		return candidates, ""
	}
	moved := s.movedFiles(ctx, before, now)
	if len(moved) == 0 && now.Sparse == before.Sparse {
		return candidates, ""
	}
	_ = now.readIndex(ctx, s.Folder) // without it, only contents are compared
	for _, c := range candidates {
		m, hasMoved := moved[c.name]
		switch {
		case s.repositoryOf(c.name) != before:
		case hasMoved && s.wasAs(c, m.firstID) && s.isAs(c, now, m.NewID) && !wanted[diff.Path(c.name)]:
			continue
		case hasMoved:
			s.rebase(c, now, m)
		case now.Sparse != before.Sparse && cameWithSparseSet(c, now):
			continue
		}
		left = append(left, c)
	}
	return left, describeMove(before, now, len(candidates)-len(left))
}

func (s *Snapshot) movedFiles(ctx context.Context, before, now *repository) map[string]movedFile {
	moved := map[string]movedFile{}
	g := now.git(s.Folder)
	for _, step := range s.steps(ctx, g, before.Head, now.Head) {
		differences, _ := g.Between(ctx, step.from, step.to) // if git has pruned a commit, the files count as changed by hand
		for _, d := range differences {
			earlier, seen := moved[now.Prefix+d.Path]
			if !seen {
				earlier.firstID = d.OldID
			}
			moved[now.Prefix+d.Path] = movedFile{d, earlier.firstID, earlier.byReset || step.isReset}
		}
	}
	return moved
}

// steps returns how HEAD has come from one commit to another, the oldest first.
func (s *Snapshot) steps(ctx context.Context, g git.Git, from, to string) []step {
	if from == to || to == "" {
		return nil
	}
	log, _ := g.List(ctx, "log", "--walk-reflogs", "--no-show-signature", "-z", "--format=%H %gs", "-n", maxSteps, "HEAD", "--")
	if steps, found := stepsSince(from, log); found {
		return steps
	}
	// With no reflog to go by, a commit that is new was made here.
	made, _ := g.Line(ctx, "log", "-1", "--no-show-signature", "--format=%ct", to, "--")
	if seconds, _ := strconv.ParseInt(made, 10, 64); seconds >= s.taken.Unix() {
		return nil
	}
	return []step{{from, to, true}}
}

// stepsSince reads a reflog, whose entries are each a commit and a reason, the newest first. It reports false if that never had the commit.
func stepsSince(from string, log []string) (steps []step, found bool) {
	if from == "" && len(log) > 0 {
		log = append(log, "")
	}
	for i := 1; i < len(log); i++ {
		newer, reason, _ := strings.Cut(log[i-1], " ")
		older, _, _ := strings.Cut(log[i], " ")
		if isCommit := strings.HasPrefix(reason, "commit") && !strings.HasPrefix(reason, "commit (merge)"); !isCommit && older != newer {
			steps = slices.Insert(steps, 0, step{older, newer, strings.HasPrefix(reason, "reset")})
		}
		if older == from {
			return steps, true
		}
	}
	return nil, false
}

// wasAs reports whether a file was as a blob has it, or was not there if the id is null.
func (s *Snapshot) wasAs(c *candidate, id string) bool {
	switch {
	case !c.existed || git.IsNull(id):
		return !c.existed && git.IsNull(id)
	case c.before.Blob != "" || c.before.Hash == "":
		return c.before.Blob == id
	}
	content, found := s.cache.get(c.before.Hash)
	return found && isBlob(content, id)
}

// isAs is wasAs for the file as it is now.
func (s *Snapshot) isAs(c *candidate, repo *repository, id string) bool {
	switch {
	case !c.exists || git.IsNull(id):
		return !c.exists && git.IsNull(id)
	case repo.cleanBlob(c.name, c.now.Stamp) == id:
		return true
	case c.now.Stamp.Size > diff.MaxFile:
		return false
	}
	content, err := s.read(c.name, c.now.Stamp)
	return err == nil && isBlob(content, id)
}

// isBlob allows for the line ends that git converts.
func isBlob(content []byte, id string) bool {
	return git.BlobID(content, id) == id || git.BlobID(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), id) == id
}

// rebase has a file that was edited after HEAD had moved start from what HEAD brought, if that is sure. Otherwise it marks the file.
func (s *Snapshot) rebase(c *candidate, repo *repository, m movedFile) {
	if m.byReset || !s.wasVerbatim(c, m.firstID) || s.isAs(c, repo, m.NewID) || m.NewMode == "160000" {
		c.origin = diff.HeadMoved
		return
	}
	c.rebased = true
	c.existed = !git.IsNull(m.NewID)
	c.before = file{Blob: m.NewID, Borrowed: c.existed, Stamp: stamp{Size: c.now.Stamp.Size, Mode: modeOf(m.NewMode)}}
}

// wasVerbatim is wasAs with no allowance for what git converts.
func (s *Snapshot) wasVerbatim(c *candidate, id string) bool {
	if c.before.Hash == "" {
		return c.before.Borrowed && c.before.Blob == id || !c.existed && git.IsNull(id)
	}
	content, found := s.cache.get(c.before.Hash)
	return found && git.BlobID(content, id) == id
}

func modeOf(gitMode string) fs.FileMode {
	switch gitMode {
	case "120000":
		return fs.ModeSymlink | 0o777
	case "100755":
		return 0o755
	default:
		return 0o644
	}
}

// cameWithSparseSet reports whether git still tracks a file that has appeared or vanished, as it was.
func cameWithSparseSet(c *candidate, now *repository) bool {
	_, tracked := now.files[c.name]
	return tracked && (!c.existed || !c.exists && c.before.Tracked)
}

func describeMove(before, now *repository, files int) string {
	what := "The sparse checkout changed"
	if before.Head != now.Head {
		from, to := before.Branch, now.Branch
		if from == to || from == "" || to == "" {
			from, to = cmp.Or(before.Head[:min(len(before.Head), 7)], "no commit"), now.Head[:min(len(now.Head), 7)]
		}
		what = fmt.Sprintf("HEAD moved from %s to %s", from, to)
	}
	if before.Prefix != "" {
		what += " in " + diff.Spell(before.Prefix)
	}
	if files == 0 {
		return what + ". Undo does not take that back."
	}
	return fmt.Sprintf("%s, which changed %s. That is no edit of the turn's, and undo does not take it back.", what, diff.CountFiles(files))
}
