package changes

import (
	"testing"

	"turnview/fixtures/testkit"
)

func TestTheStoresFolderIsNoPartOfAProject(t *testing.T) {
	home := testkit.NewHome(t)
	project := home.Dir + "/project"
	testkit.Check(t, home.Command("", "git", "init", "-q", project).Run())
	home.Write("project/data/turnview.db", "before")
	before, err := TakeWithout(t.Context(), project, project+"/data/snapshots", project+"/data")
	testkit.Check(t, err)
	home.Write("project/data/turnview.db", "after")
	home.Write("project/database.txt", "mine")
	set, err := before.Since(t.Context())
	testkit.Check(t, err)
	if patches, err := set.Diff(t.Context()); len(patches) != 1 || patches[0].Path != "database.txt" || before.Has("data/turnview.db") {
		t.Errorf("patches = %+v, %v", patches, err)
	}
}
