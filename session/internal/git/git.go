// Package git runs the person's git program.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Git runs commands in one folder.
type Git struct {
	dir     string
	env     []string
	options []string
	// attended is set for a command that may ask the person something on the terminal, such as a passphrase.
	attended bool
}

// locators are the variables that would point git at another repository than the folder's.
var locators = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS",
}

// Environment returns our own, less whatever would make git ignore the folder that it runs in.
func Environment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(locators, name)
	})
}

// Person is git as the person would run it, with their hooks and signing. It ends when we do.
func Person(dir string) Git {
	return Git{dir: dir, env: append(Environment(), "GIT_EDITOR=:"), attended: true}
}

// Quiet is git with the person's settings, but with no hook, monitor or network.
func Quiet(dir string) Git {
	return Git{
		dir:     dir,
		env:     append(Environment(), "GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C"),
		options: []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.quotePath=false"},
	}
}

// Private uses a repository of ours, with none of the person's settings. The workTree may be empty.
func Private(repository, workTree string) Git {
	g := Quiet(cmp.Or(workTree, repository))
	g.env = slices.DeleteFunc(g.env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_CONFIG") })
	g = g.With("GIT_DIR="+repository, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "HOME="+repository, "XDG_CONFIG_HOME="+repository)
	if workTree != "" {
		g = g.With("GIT_WORK_TREE=" + workTree)
	}
	return g
}

// With adds variables to the environment.
func (g Git) With(variables ...string) Git {
	g.env = slices.Concat(g.env, variables)
	return g
}

// Literally takes each path as it is, and none as a pattern.
func (g Git) Literally() Git { return g.With("GIT_LITERAL_PATHSPECS=1") }

// Detached lets a command finish even if we are killed, since half of it would be worse than all.
func (g Git) Detached() Git {
	g.attended = false
	return g
}

// An Error is a command that has run and failed.
type Error struct {
	Command string
	Status  int
	// Output is what it has written to stderr, which includes all that a hook prints.
	Output string
}

func (e *Error) Error() string {
	if e.Output == "" {
		return fmt.Sprintf("git %s exited with status %d", e.Command, e.Status)
	}
	return fmt.Sprintf("git %s: %.300s", e.Command, strings.Join(strings.Fields(e.Output), " "))
}

// Status returns the exit status of a command that has failed, or 0 for any other error.
func Status(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Status
	}
	return 0
}

// Feed runs a command on some input. It returns the output even of one that fails.
func (g Git) Feed(ctx context.Context, input string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir = g.dir
	cmd.Env = g.env
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	prepare(cmd, g.attended)
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook may leave a process behind that has the pipes
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case exited:
		return stdout.String(), &Error{subcommand(args), exit.ExitCode(), strings.TrimSpace(stderr.String())}
	}
	if _, missing := os.Stat(g.dir); missing != nil && g.dir != "" {
		return "", fmt.Errorf("the folder %s has gone", g.dir)
	}
	return "", fmt.Errorf("git %s: %w", subcommand(args), err)
}

func subcommand(args []string) string {
	for args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// Run runs a command with no input.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	return g.Feed(ctx, "", args...)
}

// Line is Run for output of one line.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	output, err := g.Run(ctx, args...)
	return strings.TrimSuffix(output, "\n"), err
}

// List is Run for output whose fields each end in a NUL.
func (g Git) List(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.Run(ctx, args...)
	return Fields(output), err
}

// Fields splits output at each NUL.
func Fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Input ends each path with a NUL.
func Input(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}

// Path runs rev-parse for one path, and makes that absolute.
func (g Git) Path(ctx context.Context, args ...string) (string, error) {
	path, err := g.Line(ctx, append([]string{"rev-parse"}, args...)...)
	return g.Absolute(path), err
}

// Absolute resolves a path that git has printed.
func (g Git) Absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(g.dir, path)
}

// Commit returns the id of the commit that a name stands for, or "" if there is none.
func (g Git) Commit(ctx context.Context, name string) string {
	id, _ := g.Line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return id
}

// Branch returns the branch that is checked out, or "" if there is none.
func (g Git) Branch(ctx context.Context) string {
	ref, _ := g.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// Ignored returns those of some paths that the rules ignore, whether they are tracked or not.
func (g Git) Ignored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, path := range paths {
		input.WriteString("./" + path + "\x00") // or a name that starts with a colon would be taken as an option
	}
	output, err := g.With("GIT_FLUSH=0").Feed(ctx, input.String(), "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && Status(err) != 1 {
		return nil, err
	}
	ignored := Fields(output)
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, nil
}
