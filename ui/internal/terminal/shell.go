package terminal

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Shell returns the command of the person's shell. A nil environment means our own.
func Shell(env []string) []string {
	chosen, fallbacks := os.Getenv("SHELL"), []string{"bash", "/bin/sh"}
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "SHELL="); ok {
			chosen = value
		}
	}
	if runtime.GOOS == "windows" {
		chosen, fallbacks = "pwsh.exe", []string{"powershell.exe", "cmd.exe"}
	}
	for _, fallback := range fallbacks {
		if _, err := exec.LookPath(chosen); err != nil {
			chosen = fallback
		}
	}
	if runtime.GOOS == "darwin" {
		return []string{chosen, "-l"} // as its Terminal does, so that is where people set things up
	}
	return []string{chosen}
}

// Quote makes a path one word for the shell.
func Quote(path string) string {
	if runtime.GOOS == "windows" {
		return "'" + strings.ReplaceAll(path, "'", "''") + "'"
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
