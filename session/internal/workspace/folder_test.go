//go:build unix

package workspace

import (
	"os"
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
