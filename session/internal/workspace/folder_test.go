//go:build unix

package workspace

import (
	"os"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func TestOnlyFilesOfTheProjectAreLocated(t *testing.T) {
	home := testkit.NewHome(t)
	file, project := home.Write("project/src/parser.go", ""), home.Dir+"/project"
	testkit.Check(t, os.Symlink(home.Write("secret.txt", ""), project+"/link.txt"))
	for name, want := range map[string]string{
		"src/parser.go": file, "./src/parser.go": file, "b/src/parser.go": file, file: file,
		"../secret.txt": "", "link.txt": "", home.Dir + "/secret.txt": "", "src": "", "10": "",
	} {
		if got := Locate(project, name); got != want {
			t.Errorf("%s is %q", name, got)
		}
	}
}

func TestTheListLeavesOutWhatGitIgnores(t *testing.T) {
	home := testkit.NewHome(t)
	for _, name := range []string{"src/deep/a.go", "src/a.log", "build/b", "z.go"} {
		home.Write("project/"+name, "")
	}
	home.Write("project/.gitignore", "/build\n")
	home.Write("project/src/.gitignore", "*.log\n")
	for _, where := range []string{"a plain folder", "a repository"} {
		if got := strings.Join(List(t.Context(), home.Dir+"/project"), " "); got != ".gitignore src/ z.go src/.gitignore src/deep/ src/deep/a.go" {
			t.Errorf("%s has %s", where, got)
		}
		testkit.Check(t, home.Command(home.Dir+"/project", "git", "init", "-q").Run())
	}
}
