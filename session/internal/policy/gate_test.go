package policy

import (
	"os"
	"testing"

	"turnview/fixtures/testkit"
)

func TestWhatIsInsideAProject(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write("project/src/a", "")
	home.Write("project-two/a", "")
	root := home.Dir + "/project"
	for link, target := range map[string]string{"in": "src", "out": "../project-two", "dangling": "../project-two/new", "hooks": ".git", "loop": "loop"} {
		testkit.Check(t, os.Symlink(target, root+"/"+link))
	}
	home.Write("project/.git/HEAD", "")
	for path, want := range map[string]bool{
		"/src/a": true, "/new/folder/file": true, "/in/new": true, "/.gitignore": true,
		"-two/a": false, "/../project-two/a": false, "/out/a": false, "/out/new/file": false, "/out/../escaped": false, "/new/../../escaped": false,
		"/dangling": false, "/loop/a": false, "/.git/hooks/x": false, "/sub/.GIT/config": false, "/hooks/config": false, "/.pi/extensions/x.ts": false,
	} {
		if isInside(root, root+path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
	if isInside(root, "") || isInside("", root) {
		t.Error("a path or a project that is not known counts as inside")
	}
}
