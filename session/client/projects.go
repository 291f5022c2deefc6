package client

import (
	"context"
	"os"

	"turnview/session"
	"turnview/session/internal/workspace"
)

// RecentProjects returns folders, the most recently used first.
func (c *Client) RecentProjects(limit int) ([]string, error) { return c.store.RecentProjects(limit) }

// SetTrust gives or withdraws trust. Conversations in the folder follow at their next prompt.
func (c *Client) SetTrust(project string, trusted bool) error {
	return c.store.SetTrust(project, trusted)
}

// RememberAccess keeps a level to offer for the folder's next conversation.
func (c *Client) RememberAccess(project, access string) error {
	return c.store.RememberAccess(project, access)
}

// CanonicalFolder returns a folder's absolute path with no link in it.
func (c *Client) CanonicalFolder(path string) (string, error) { return workspace.Canonical(path) }

// CheckPath says why there is nothing at a path, if there is not.
func (c *Client) CheckPath(path string) error {
	_, err := os.Stat(path)
	return err
}

// ListPaths returns a project's files and folders, shallow ones first, less what git ignores. A folder's path ends in a slash.
func (c *Client) ListPaths(ctx context.Context, project string) []string {
	return workspace.List(ctx, project)
}

// ListFolder returns the names in any folder. That of a folder ends in the system's separator.
func (c *Client) ListFolder(folder string) ([]string, error) { return workspace.Names(folder) }

// LoadedOnTrust returns the files of a project that its agent loads only if that is trusted.
// With required, the agent cannot work there otherwise, and does not say what it loads.
func (c *Client) LoadedOnTrust(choices Choices) (files []string, required bool) {
	plan, err := session.Resume(choices)
	if err != nil {
		return nil, false // the prompt is refused, with the reason
	}
	return plan.LoadedOnTrust()
}

// Locate returns the path of a file in a project, or "" if there is none of that name.
func (c *Client) Locate(project, name string) string { return workspace.Locate(project, name) }
