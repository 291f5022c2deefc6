package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/diff"
	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/internal/worktree"
	"turnview/session/store"
	"turnview/session/transcript"
)

func treeOf(s *store.Store, c store.Conversation) worktree.Tree {
	w := c.Worktree
	return worktree.Tree{Project: c.Project, Root: s.WorktreeRoot(w), Inside: w.Inside, Branch: w.Branch, Base: w.Base}
}

// PlanWorktree checks that a project can have a worktree from a base, and returns one that is still to be made.
func PlanWorktree(ctx context.Context, s *store.Store, project, base string) (store.Worktree, error) {
	if project == "" {
		return store.Worktree{}, refuse("a worktree needs a project")
	}
	tree, err := worktree.Plan(ctx, project, base)
	if err != nil {
		return store.Worktree{}, err
	}
	if files.Contains(project, dataFolder(s)) {
		return store.Worktree{}, refuse("a worktree has to be outside its project, but Turnview keeps them in %s", dataFolder(s))
	}
	name := worktree.Slug(filepath.Base(project)) + "-" + store.NewID()[:6]
	return store.Worktree{Name: name, Inside: tree.Inside, Base: tree.Base, State: store.Wanted}, nil
}

// A BrokenWorktree says why a conversation's worktree cannot be worked in. [RestoreWorktree] mends that.
type BrokenWorktree struct{ store.Refusal }

func (b BrokenWorktree) Unwrap() error { return b.Refusal }

// CheckWorktree returns a [BrokenWorktree] or nil. One that is still to be made or is archived is in order, since a prompt sees to that.
func CheckWorktree(ctx context.Context, c store.Conversation) error {
	if !c.Worktree.IsOpen() {
		return nil
	}
	root := strings.TrimSuffix(c.Folder, string(filepath.Separator)+filepath.FromSlash(c.Worktree.Inside))
	if err := (worktree.Tree{Root: root, Inside: c.Worktree.Inside}).Check(ctx); err != nil {
		return BrokenWorktree{store.Refusal(err.Error())}
	}
	return nil
}

// CheckFolder says why a conversation's files cannot be worked on now, if they cannot.
func CheckFolder(ctx context.Context, c store.Conversation) error {
	switch {
	case IsGone(c.Project):
		return refuse("the project folder %s is gone", c.Project)
	case c.Worktree.State == store.Wanted:
		return refuse("the conversation gets its worktree with its first prompt")
	case c.Worktree.State == store.Archived:
		return refuse("the conversation's worktree is archived; restore it first")
	default:
		return CheckWorktree(ctx, c)
	}
}

// ErrSetUp wraps the failure of a project's set-up.
var ErrSetUp = errors.New("the prompt was not sent")

// PrepareWorktree makes, restores and sets up a conversation's worktree, as far as that has not been done. It tells the turn what it does.
func PrepareWorktree(ctx context.Context, s *store.Store, c store.Conversation, turn agent.Turn) error {
	if c.Worktree.Name == "" {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer untilClosed(turn.Cancel, func() { cancel(agent.ErrCancelled) })()
	unlock, err := s.LockFiles(ctx, c)
	if err != nil {
		return err
	}
	defer unlock()
	if c, err = s.Get(c.ID); err != nil {
		return err
	}
	switch c.Worktree.State {
	case store.Wanted:
		err = makeWorktree(ctx, s, &c, turn)
	case store.Archived:
		err = restore(ctx, s, &c)
	}
	if err == nil && c.Worktree.State == store.Made {
		err = setUp(ctx, s, c, turn)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %w", ErrSetUp, err)
	}
	return cmp.Or(context.Cause(ctx), CheckWorktree(ctx, c))
}

func makeWorktree(ctx context.Context, s *store.Store, c *store.Conversation, turn agent.Turn) (err error) {
	w := &c.Worktree
	if err := git.CheckVersion(ctx); err != nil {
		return err
	}
	if w.Branch == "" {
		if w.Branch, err = worktree.NewBranch(ctx, c.Project, "turnview/"+worktree.Slug(c.Name), w.Base); err != nil {
			return err
		}
		if err := s.UpdateWorktree(*w); err != nil {
			return err
		}
	}
	tree := treeOf(s, *c)
	return asCall(turn, "make worktree", w.Branch+" from "+w.Base, func(say func(string)) (int, error) {
		if err := tree.Make(ctx, c.Trusted); err != nil {
			return 0, err
		}
		copied, err := tree.Include(ctx)
		if err != nil {
			return 0, err
		}
		say(tree.Folder() + "\n")
		if len(copied) > 0 {
			say("Copied in: " + diff.Names(copied) + "\n")
		}
		w.State = store.Made
		return 0, s.UpdateWorktree(*w)
	})
}

func setUp(ctx context.Context, s *store.Store, c store.Conversation, turn agent.Turn) error {
	switch {
	case worktree.SetUpScript(c.Project) == "":
	case !c.Trusted:
		turn.Emit(agent.Event{Kind: agent.Notice, Once: true, Text: "The project's " + worktree.SetUpFile + " was not run, since the project is not trusted."})
		return nil
	default:
		err := asCall(turn, "", "sh "+worktree.SetUpFile, func(say func(string)) (int, error) { return treeOf(s, c).SetUp(ctx, say) })
		if err != nil {
			return err
		}
	}
	c.Worktree.State = store.Ready
	return s.UpdateWorktree(c.Worktree)
}

// asCall shows a step as a tool call of the turn's: as a command, unless it has a tool's name. The work returns a command's exit status.
func asCall(turn agent.Turn, tool, subject string, work func(say func(string)) (status int, err error)) error {
	call := agent.Event{Kind: agent.ToolStarted, Item: "turnview: " + subject, Tool: tool, Text: subject}
	if tool == "" {
		call.Tool, call.Action = "set-up", agent.Commanding
	}
	turn.Emit(call)
	var output strings.Builder
	status, err := work(func(text string) {
		if output.Len() > 2*transcript.MaxToolOutput {
			clipped := transcript.Clip(output.String(), transcript.MaxToolOutput)
			output.Reset()
			output.WriteString(clipped)
		}
		output.WriteString(text)
		turn.Emit(agent.Event{Kind: agent.ToolOutput, Item: call.Item, Text: text})
	})
	text := strings.TrimSpace(output.String())
	if status != 0 && err == nil {
		const quoted = 1000
		err = errors.New(strings.TrimSpace(fmt.Sprintf("%s exited with status %d\n%s", worktree.SetUpFile, status, strings.ToValidUTF8(text[max(len(text)-quoted, 0):], ""))))
	}
	turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: call.Item, Text: text, Failed: err != nil, ExitStatus: max(status, 0)})
	return err
}

// RestoreWorktree brings back a conversation's worktree if that is archived or broken.
func RestoreWorktree(ctx context.Context, s *store.Store, id string) error {
	c, err := s.Get(id)
	if err != nil || c.Worktree.State != store.Archived && CheckWorktree(ctx, c) == nil {
		return err
	}
	return withFiles(ctx, s, id, func(c store.Conversation) error { return restore(ctx, s, &c) })
}

func restore(ctx context.Context, s *store.Store, c *store.Conversation) (err error) {
	if IsGone(c.Project) {
		return refuse("the project folder %s is gone, and the worktree needs its repository", c.Project)
	}
	if err := git.CheckVersion(ctx); err != nil {
		return err
	}
	tree := treeOf(s, *c)
	needsSetUp := c.Worktree.State != store.Archived || tree.NeedsSetUp()
	if c.Worktree.Branch, err = tree.Restore(ctx); err != nil {
		return err
	}
	c.Worktree.State = store.Ready
	if needsSetUp {
		c.Worktree.State = store.Made
	}
	return s.UpdateWorktree(c.Worktree)
}

// Sharers returns the other conversations that work in a conversation's worktree.
func Sharers(s *store.Store, c store.Conversation) ([]store.Conversation, error) {
	all, err := s.WithWorktrees()
	return slices.DeleteFunc(all, func(other store.Conversation) bool { return other.ID == c.ID || other.Worktree.Name != c.Worktree.Name }), err
}
