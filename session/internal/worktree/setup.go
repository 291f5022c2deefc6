package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"turnview/session/internal/files"
	"turnview/session/internal/git"
	"turnview/session/internal/keeper"
)

// The files of a project that say how to get a worktree ready.
const (
	IncludeFile = ".worktreeinclude"
	SetUpFile   = ".worktreesetup"
)

// Include copies the project's ignored files that its IncludeFile matches, with their modes. It overwrites nothing, and returns what it has copied.
func (t Tree) Include(ctx context.Context) (copied []string, err error) {
	patterns := filepath.Join(t.Project, IncludeFile)
	if !files.Exists(patterns) {
		return nil, nil
	}
	// Patterns start at the top of a work tree, so the project is made that.
	empty, err := git.Scratch("")
	defer func() { _ = os.RemoveAll(empty) }()
	if err != nil {
		return nil, err
	}
	matches, err := git.Private(empty, t.Project).List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
	if err != nil {
		return nil, err
	}
	ignored, err := git.Quiet(t.Project).Ignored(ctx, matches)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(t.Folder())
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	for _, name := range ignored {
		if _, err := root.Lstat(name); err == nil {
			continue
		}
		if err := errors.Join(context.Cause(ctx), CopyIn(root, t.Project, name)); err != nil {
			return copied, err
		}
		copied = append(copied, name)
	}
	return copied, nil
}

// CopyIn copies a link as a link, and passes over what is neither that nor a file.
func CopyIn(root *os.Root, from, name string) error {
	source := filepath.Join(from, name)
	info, err := os.Lstat(source)
	if err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(source); err == nil {
		return root.Symlink(target, name)
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close())
}

// SetUpScript returns the path of the project's SetUpFile, or "" if it has none.
func SetUpScript(project string) string {
	if script := filepath.Join(project, SetUpFile); files.Exists(script) {
		return script
	}
	return ""
}

// runScript is an alias of git's, since git finds a POSIX shell on every system. Its echo ends a last line.
const runScript = `alias.turnview-set-up=!cd "./$GIT_PREFIX" && unset GIT_DIR GIT_PREFIX && sh -e "$TURNVIEW_PROJECT/` + SetUpFile + `" 2>&1 </dev/null; status=$?; echo; exit $status`

// SetUp runs the project's script in the Tree, and passes on each line of its output. It returns its exit status. Nothing that it has started outlives it.
func (t Tree) SetUp(ctx context.Context, output func(line string)) (status int, err error) {
	script, err := keeper.Start(keeper.Spec{
		Name: SetUpFile, Command: []string{"git", "-c", runScript, "turnview-set-up"}, Dir: t.Folder(),
		Env: append(git.Environment(), "TURNVIEW_PROJECT="+t.Project),
	})
	if err != nil {
		return 0, err
	}
	defer script.Kill()
	defer context.AfterFunc(ctx, script.Kill)()
	for line := range script.Lines() {
		output(string(line) + "\n")
	}
	return script.Wait(), context.Cause(ctx)
}
