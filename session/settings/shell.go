package settings

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// ShellTime bounds the wait for the login shell.
const ShellTime = 5 * time.Second

// shellsOwn are the variables that describe the shell that was asked, and not the person's setup.
var shellsOwn = []string{"_", "PWD", "OLDPWD", "SHLVL", "TERM", "PS1"}

// AdoptLoginShell gives our process, and so every agent, the environment that a terminal would have. It does
// nothing if we were started from one. After an error the environment is as it was.
func (s Settings) AdoptLoginShell(limit time.Duration) error {
	fromTerminal := os.Getenv("TERM") != "" && os.Getenv("TERM") != "linux" && os.Getenv("TERM") != "dumb" // a desktop inherits the console's
	if runtime.GOOS == "windows" || s.LoginShell == Never || s.LoginShell == Auto && fromTerminal {
		return nil
	}
	env, err := loginEnvironment(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), limit)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if name == "PATH" {
			value = joinPaths(value, os.Getenv("PATH"))
		}
		if name != "" && !slices.Contains(shellsOwn, name) {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

// joinPaths keeps folders of ours that the shell lacks, since a system's profile may start PATH anew.
// They go after those that the shell has put first, and before the system's.
func joinPaths(shells, ours string) string {
	folders, own := filepath.SplitList(shells), filepath.SplitList(ours)
	common := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(own, folder) })
	if common < 0 {
		common = len(folders)
	}
	own = slices.DeleteFunc(own, func(folder string) bool { return slices.Contains(folders, folder) })
	return strings.Join(slices.Insert(folders, common, own...), string(os.PathListSeparator))
}

// loginEnvironment asks an interactive shell, since that is where version managers set themselves up.
func loginEnvironment(shell string, limit time.Duration) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	marker := rand.Text() // start-up files print things too
	cmd := exec.CommandContext(ctx, shell, "-l", "-i", "-c", fmt.Sprintf("echo %s; /usr/bin/env -0; echo %[1]s", marker))
	cmd.Dir, _ = os.UserHomeDir()
	cmd.WaitDelay = 100 * time.Millisecond // something that they start may hold the pipe
	detach(cmd)
	output, err := cmd.Output()
	if parts := bytes.Split(output, []byte(marker+"\n")); len(parts) >= 3 {
		return strings.Split(string(parts[1]), "\x00"), nil
	} else if ctx.Err() != nil {
		err = fmt.Errorf("no answer in %g s", limit.Seconds())
	}
	return nil, fmt.Errorf("the environment of your login shell, %s, could not be read (%w), so agents may lack keys and tools", shell, cmp.Or(err, errors.New("it printed none")))
}
