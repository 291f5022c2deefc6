package changes

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A git runs the person's git in a folder.
type git struct {
	dir string
	env []string
}

// theirs only ever reads. A folder's own settings get to name no program that is run.
func theirs(dir string) git {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !strings.HasPrefix(name, "GIT_CONFIG_") && name != "GIT_EXEC_PATH" && name != "GIT_CEILING_DIRECTORIES"
	})
	return git{dir, append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C")}
}

// ours uses a repository of our own, with none of the person's settings.
func ours(repository, workTree string) git {
	g := theirs(cmp.Or(workTree, repository))
	g.env = slices.DeleteFunc(g.env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_CONFIG_") })
	g.env = append(g.env, "GIT_DIR="+repository, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "HOME="+repository, "XDG_CONFIG_HOME="+repository)
	if workTree != "" {
		g.env = append(g.env, "GIT_WORK_TREE="+workTree)
	}
	return g
}

func (g git) run(ctx context.Context, input io.Reader, args ...string) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=", "-c", "core.quotePath=false"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = g.dir, g.env, input, &stdout, &stderr, time.Second
	withoutConsole(cmd)
	switch err := cmd.Run(); {
	case err == nil:
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case stderr.Len() > 0:
		return "", fmt.Errorf("git %s: %.300s", args[0], strings.Join(strings.Fields(stderr.String()), " "))
	default:
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
}

// list is run for output whose fields each end in a NUL.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.run(ctx, nil, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

func (g git) feed(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := g.run(ctx, strings.NewReader(strings.Join(paths, "\x00")+"\x00"), append(args, "-z", "--stdin")...)
	return err
}

// create makes a repository of ours, in which files are the bytes that they are on disk.
func create(ctx context.Context, repository, objectFormat string) error {
	if err := os.MkdirAll(filepath.Join(repository, "info"), 0o700); err != nil {
		return err
	}
	args := []string{"init", "--quiet", "--bare", "--template="}
	if objectFormat == "sha256" {
		args = append(args, "--object-format=sha256")
	}
	if _, err := ours(repository, "").run(ctx, nil, args...); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(repository, "info", "attributes"), []byte("* -text -filter -ident -working-tree-encoding\n"), 0o600)
}
