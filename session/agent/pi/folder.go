package pi

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/stamp"
)

const agentDirVariable = "PI_CODING_AGENT_DIR"

// agentDir is the person's own folder of Pi's. We only ever read there, and never the sign-in.
func agentDir() string { return install.Absolute(cmp.Or(os.Getenv(agentDirVariable), "~/.pi/agent")) }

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

// loaded is what Pi reads in its own folder, and in a project's. The settings name further packages of skills and extensions.
var loaded = []string{"SYSTEM.md", "APPEND_SYSTEM.md", "settings.json", "mcp.json", "skills", "extensions", "prompts"}

// ProjectFiles implements [agent.ProjectLoader].
func (Adapter) ProjectFiles(project string) []string {
	paths := stamp.In(filepath.Join(project, ".pi"), loaded...)
	for _, folder := range stamp.Upward(project) {
		paths = append(paths, stamp.In(folder, "AGENTS.override.md", "AGENTS.md", "CLAUDE.md", ".agents/skills")...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == install.Absolute("~/.agents/skills") })
}

// resources changes when the instructions, skills or extensions that Pi loads do.
func (s *session) resources() string {
	if s.options.Access == agent.Sample {
		return ""
	}
	paths := slices.Concat(stamp.In(agentDir(), loaded...), ownInstructions(), []string{install.Absolute("~/.agents/skills")})
	if s.options.Trusted {
		paths = append(paths, Adapter{}.ProjectFiles(s.options.Project)...)
	}
	return stamp.Of(paths...)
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
