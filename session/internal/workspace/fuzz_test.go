//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"turnview/fixtures/testkit"
)

// FuzzLocate wants a word in a text to lead to the project's one file or to none, and never to the file beside the project.
func FuzzLocate(f *testing.F) {
	for _, word := range []string{"src/inside", "b/src/../src/inside", "../beside", "up/beside", "a/up/project/src/inside", "src", "/", ""} {
		f.Add(word)
	}
	home := testkit.NewHome(f)
	home.Write("beside", "")
	inside, err := filepath.EvalSymlinks(home.Write("project/src/inside", ""))
	testkit.Check(f, err)
	project := filepath.Dir(filepath.Dir(inside))
	testkit.Check(f, os.Symlink("..", filepath.Join(project, "up")))
	f.Fuzz(func(t *testing.T, word string) {
		found := Locate(project, word)
		namesIt := !filepath.IsAbs(word) && filepath.Clean(word) == "src/inside"
		if found != inside && (found != "" || namesIt) {
			t.Errorf("%q leads to %q", word, found)
		}
	})
}
