package pi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
)

const agentDirVariable = "PI_CODING_AGENT_DIR"

// agentDir is the person's own folder of Pi's. We only ever read there, and never the sign-in.
func agentDir() string { return absolute(cmp.Or(os.Getenv(agentDirVariable), "~/.pi/agent")) }

func absolute(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = home + path[1:]
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// ownInstructions returns the files that Pi would add to its system prompt in any folder.
func ownInstructions() (paths []string) {
	for _, alternatives := range [][]string{{"APPEND_SYSTEM.md"}, {"AGENTS.override.md", "AGENTS.md", "CLAUDE.md"}} {
		for _, name := range alternatives {
			if info, err := os.Stat(filepath.Join(agentDir(), name)); err == nil && !info.IsDir() {
				paths = append(paths, filepath.Join(agentDir(), name))
				break
			}
		}
	}
	return paths
}

// resourceDepth reaches a skill's or an extension's own files, and ends a loop of links.
const resourceDepth = 4

// resources changes when the instructions, skills or extensions that Pi loads do.
func (s *session) resources() string {
	if s.options.Access == agent.Sample {
		return ""
	}
	hash := sha256.New()
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			_, _ = fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		} else if name := filepath.Base(path); err == nil && depth < resourceDepth && name != "node_modules" && name != ".git" {
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				visit(filepath.Join(path, entry.Name()), depth+1)
			}
		}
	}
	// The settings name further packages of skills and extensions.
	for _, name := range []string{"SYSTEM.md", "settings.json", "mcp.json", "skills", "extensions", "prompts"} {
		visit(filepath.Join(agentDir(), name), 0)
	}
	for _, path := range append(ownInstructions(), absolute("~/.agents/skills")) {
		visit(path, 0)
	}
	return string(hash.Sum(nil))
}

// staleLock is the age at which Pi takes over a lock that a killed Pi has left.
const staleLock = 10*time.Second + 100*time.Millisecond

// awaitSettings waits until Pi can read its settings and sign-in. Finding them
// locked, it would go on without, perhaps with another provider. It reports false if cancelled.
func awaitSettings(ctx context.Context, cancel <-chan struct{}) bool {
	locked := func(name string) bool {
		info, err := os.Stat(filepath.Join(agentDir(), name))
		return err == nil && time.Since(info.ModTime()) < staleLock
	}
	for deadline := time.Now().Add(staleLock); slices.ContainsFunc([]string{"settings.json.lock", "auth.json.lock"}, locked) && time.Now().Before(deadline); {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-cancel:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}
