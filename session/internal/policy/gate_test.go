package policy

import (
	"os"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/internal/registry"
)

func TestWhatIsInsideAProject(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write("project/src/a", "")
	home.Write("project-two/a", "")
	guarded := registry.Guarded()
	home.Write("project/shared/a", "")
	home.Write("project/lib/a", "")
	root := home.Dir + "/project"
	for link, target := range map[string]string{"in": "src", "out": "../project-two", "dangling": "../project-two/new", "hooks": ".git", "loop": "loop", ".opencode": "shared", "src/.pi": "../lib"} {
		testkit.Check(t, os.Symlink(target, root+"/"+link))
	}
	home.Write("project/.git/HEAD", "")
	for path, want := range map[string]bool{
		"/src/a": true, "/new/folder/file": true, "/in/new": true, "/.gitignore": true,
		"-two/a": false, "/../project-two/a": false, "/out/a": false, "/out/new/file": false, "/out/../escaped": false, "/new/../../escaped": false,
		"/dangling": false, "/loop/a": false, "/.git/hooks/x": false, "/sub/.GIT/config": false, "/hooks/config": false, "/.pi/extensions/x.ts": false,
		"/.claude/settings.json": false, "/.mcp.json": false, "/sub/opencode.jsonc": false, "/.opencode/plugins/x.js": false, "/.Gemini/settings.json": false,
		"/claude/notes.md": true, "/mcp.json": true, "/shared/a": false, "/src/.pi/a": false,
	} {
		if isInside(root, root+path, guarded) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
	if isInside(root, "", guarded) || isInside("", root, guarded) {
		t.Error("a path or a project that is not known counts as inside")
	}
}
