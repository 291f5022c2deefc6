package codex

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"turnview/session/agent"
)

const editProfile = "turnview-edit"

// guardedByCodex are read-only in its sandbox in any case, also while they do not exist.
var guardedByCodex = []string{".git", ".codex", ".agents"}

// guardedPaths returns the real paths of the further guarded files that the project has.
// One that is missing is left out, since on Linux Codex would put an empty file there
// during every command, for git and every other tool to find.
func (s *session) guardedPaths() (paths []string) {
	if s.options.Access != agent.Edit {
		return nil
	}
	for _, name := range s.options.Guarded {
		path, err := filepath.EvalSymlinks(filepath.Join(s.folder, name))
		if err == nil && !slices.Contains(guardedByCodex, name) {
			paths = append(paths, path)
		}
	}
	return paths
}

// guardFiles replaces the workspace-write sandbox with a profile that is the same, but for the guarded paths.
func (s *session) guardFiles(ctx context.Context, cancel <-chan struct{}, params, config object) error {
	guarded := s.guardedPaths()
	if len(guarded) == 0 {
		return nil
	}
	var settings struct {
		Config struct {
			Sandbox struct {
				Roots           []string `json:"writable_roots"`
				Network         bool     `json:"network_access"`
				WithoutTmpdir   bool     `json:"exclude_tmpdir_env_var"`
				WithoutSlashTmp bool     `json:"exclude_slash_tmp"`
			} `json:"sandbox_workspace_write"`
		}
	}
	if err := s.runtime.Call(ctx, cancel, "config/read", object{"cwd": s.folder}, &settings); err != nil {
		return err
	}
	own := settings.Config.Sandbox
	paths := object{":root": "read", ":workspace_roots": object{".": "write"}}
	if !own.WithoutTmpdir {
		paths[":tmpdir"] = "write"
	}
	if !own.WithoutSlashTmp {
		paths[":slash_tmp"] = "write"
	}
	for _, root := range own.Roots {
		paths[root] = "write"
	}
	for _, path := range guarded {
		paths[path] = "read"
	}
	delete(params, "sandbox")
	params["permissions"] = editProfile
	config["permissions."+editProfile] = object{"filesystem": paths, "network": object{"enabled": own.Network}}
	return nil
}

// watchGuarded returns a function that warns of the guarded files that have been made since.
func (s *session) watchGuarded(turn agent.Turn) (warn func()) {
	before := s.guardedPaths()
	return func() {
		for _, path := range s.guardedPaths() {
			if !slices.Contains(before, path) {
				turn.Notify(fmt.Sprintf("%s is new, and decides what runs here later. Codex can make it without asking, so look at it.", filepath.Base(path)))
			}
		}
	}
}
