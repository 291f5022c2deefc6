//go:build unix

package workspace

import (
	"os"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

func TestAnUndoIsJudgedAsAWhole(t *testing.T) {
	const hidden = "echo '.env\n*.o\nbuild' >.gitignore; echo key >.env; mkdir build; echo made >build/x; "
	for _, c := range []struct{ name, setUp, turn, later, steps string }{
		{"a large file is packed", "truncate -s 11M big", "tar czf big.tgz big; rm big; echo x >>a", "",
			"restore a\nleave big, which was too large to keep\nleave big.tgz, which may hold what cannot be put back (that of big)"},
		{"an ignored file is moved and added to", hidden, "mv .env config; echo more >>config; echo x >new", "",
			"leave config, which may have been moved here, and be the only copy\nleave new, which may have been moved here, and be the only copy"},
		{"an ignored file is copied and removed", hidden, "cat .env >config; rm .env", "", "leave config, which may have been moved here, and be the only copy"},
		{"a file comes out of an ignored folder", hidden, "mv build/x y; echo more >>y", "", "leave y, which may have been moved here, and be the only copy"},
		{"a file comes out of an ignored folder, and is rewritten", hidden, "sleep 0.1; mv build/x y; sed -i '$a more' y", "", "leave y, which may have been moved here, and be the only copy"},
		{"a file of an ignored folder is packed", hidden, "tar czf x.tgz build/x; rm build/x", "", "leave x.tgz, which may have been moved here, and be the only copy"},
		{"an ignored file is moved over another", hidden, "mv .env a", "", "leave a, which may have been moved here, and be the only copy"},
		{"a file becomes a folder with an ignored file", hidden, "rm a; mkdir a; echo x >a/new; touch a/x.o", "",
			"leave a, which has something else in its place\nleave a/new, which may hold what cannot be put back (that of a)"},
		{"a renamed file's old name is taken", "", "mv b c; echo x >new", "echo mine >b",
			"leave b, which has changed since\nleave c, which may hold what cannot be put back (that of b)\nremove new"},
		{"lines move out of a file that is then edited there", "", "tail -n 9 b >part; sed -i '23,$d' b", "echo mine >>b",
			"leave b, which has changed since (the edits overlap)\nleave part, which may hold what cannot be put back (that of b)"},
		{"a hard link", "ln a ../twin", "echo x >>a", "", "restore a (its hard links stay as they are, and are parted from it)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			k := newDesk(t, committed+c.setUp).newTask("")
			k.does(c.turn)
			k.sh(c.later)
			after := k.state()
			want(t, k.undo(UndoRequest{}), c.steps)
			k.undo(UndoRequest{Redo: true})
			want(t, k.state(), after)
		})
	}
}

func TestATurnAFileOrAHunkIsUndoneAmongLaterEdits(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("sed -i 's/^2$/two/; s/^19$/nineteen/' a; mv b c; mkdir d; echo x >d/new")
	k.sh("sed -i 's/^10$/mine/' a; chmod 600 a")
	after := k.state()
	words := func() string { return k.sh("grep -v '[0-9]' a") }

	want(t, k.undo(UndoRequest{Files: []string{"a"}, Hunk: 2}), "restore a (later edits stay)")
	want(t, words(), "two\nmine\n")
	want(t, k.undone(), store.Partly)
	want(t, k.undo(UndoRequest{Files: []string{"./c", k.project + "/d"}}), "bring back b\nremove c\nremove d/new")
	want(t, k.undo(UndoRequest{}), "restore a (later edits stay)\nleave b, which is that way already\nleave c, which is that way already\nleave d/new, which is that way already")
	want(t, words(), "mine\n")
	want(t, k.undone(), store.Wholly)

	k.undo(UndoRequest{Redo: true, Files: []string{"d"}})
	want(t, k.undone(), store.Partly)
	k.undo(UndoRequest{Redo: true})
	want(t, k.state(), after)
	want(t, k.undone(), "")

	for request, problem := range map[*UndoRequest]string{
		{Files: []string{"absent"}}: "absent is not among the files of turn 1", {Files: []string{"a"}, Hunk: 3}: "a has no hunk 3; it has 2",
	} {
		_, err := k.tryUndo(*request)
		wantError(t, err, problem)
	}
}

func TestAStaleHunkIsLeft(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("sed -i 's/^2$/two/; s/^19$/nineteen/' a")
	want(t, k.undo(UndoRequest{Files: []string{"a"}, Hunk: 1}), "restore a")
	k.sh("sed -i s/nineteen/mine/ a")
	want(t, k.undo(UndoRequest{Files: []string{"a"}, Hunk: 2}), "leave a, which has changed since (the edits overlap)")
	want(t, k.sh("grep -v '[0-9]' a"), "mine\n")
}

func TestTheModelIsToldOfWhatIsStillUndone(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("echo x >>a; echo y >new")
	tell := func() string {
		writer, err := k.store.Hold(t.Context(), k.id, "a test")
		testkit.Check(t, err)
		defer func() { _ = writer.Close() }()
		untold, err := writer.Untold()
		if testkit.Check(t, err); len(untold) == 0 {
			return "nothing"
		}
		testkit.Check(t, writer.SetTold(untold))
		return TellOfUndos(untold)
	}
	k.undo(UndoRequest{})
	k.undo(UndoRequest{Redo: true})
	want(t, tell(), "nothing")
	k.undo(UndoRequest{Files: []string{"new"}})
	wantIn(t, tell(), "undid a part of the file changes of turn 1. These files were put back: new.")
	want(t, tell(), "nothing")
	k.undo(UndoRequest{})
	wantIn(t, tell(), "undid the file changes of turn 1. These files were put back: new, a.")
	k.undo(UndoRequest{Redo: true})
	wantIn(t, tell(), "redid the file changes of turn 1")
}

func TestNothingIsUndoneUnlessItCanBeSavedFirst(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("echo x >>a")
	after := k.state()
	u, err := FindUndo(t.Context(), k.store, k.id, UndoRequest{})
	testkit.Check(t, err)
	attachments := k.store.ConversationFolder(k.id) + "/attachments"
	testkit.Check(t, os.RemoveAll(attachments))
	testkit.Check(t, os.WriteFile(attachments, nil, 0o600))
	_, err = u.Apply(t.Context())
	wantError(t, err, "nothing was changed, since the files could not be saved first")
	want(t, k.state(), after)
}

func TestWhatWasUndoneByHandCanBeRedone(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("echo x >>a; echo y >>b")
	after := k.state()
	k.sh("git checkout -q .")
	want(t, k.undo(UndoRequest{Redo: true, Files: []string{"a"}}), "restore a")
	want(t, k.undone(), store.Partly)
	k.undo(UndoRequest{Redo: true})
	want(t, k.state(), after)
	want(t, k.undone(), "")
}
