//go:build unix

package workspace

import (
	"errors"
	"os"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/internal/files"
	"turnview/session/internal/worktree"
	"turnview/session/store"
)

// gitState is all that a checkout's git has of the person's work.
const gitState = "git status --porcelain --branch; git ls-files --stage; git diff; git stash list; git rev-parse HEAD"

const prune = "git reflog expire --expire=now --all; git gc -q --prune=now"

func (k task) archive(consent Consent) error {
	return ArchiveWorktree(k.t.Context(), k.store, k.id, consent)
}
func (k task) restore() { testkit.Check(k.t, RestoreWorktree(k.t.Context(), k.store, k.id)) }

func (k task) pending(onlyOwn bool) (paths []string) {
	k.t.Helper()
	pending, err := Uncommitted(k.t.Context(), k.store, k.id)
	testkit.Check(k.t, err)
	for _, file := range pending {
		if file.Own || !onlyOwn {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (k task) commit(message string) error {
	_, err := Commit(k.t.Context(), k.store, k.id, k.pending(true), message)
	return err
}

func (k task) merge() error {
	_, err := Merge(k.t.Context(), k.store, k.id, MergeRequest{Paths: k.pending(false)})
	return err
}

func TestAWorktreeIsMadeAtTheFirstPromptOutsideTheProject(t *testing.T) {
	d := newDesk(t, committed+`git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q origin; mkdir part; echo p >part/f; git add .; git commit -qm part
		git config branch.autoSetupMerge always; git branch turnview/fix-the-horn; echo 'touch ../hooked' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`)
	k := d.inWorktree("Fix the horn!", "origin/main")
	if c := k.get(); files.Exists(c.Folder) || c.Worktree.Branch != "" || files.Contains(d.project, c.Folder) {
		t.Errorf("before its first prompt it is %+v", c)
	}
	want(t, k.does("echo x >new"), "created|1|0|new|\n")
	want(t, k.here("git status --short --branch; ls"), "## turnview/fix-the-horn-2\n?? new\na\nb\nnew\n")
	want(t, d.sh("git status --short; find "+d.home.Dir+" -name hooked"), "")
	wantError(t, k.merge(), "origin/main is no local branch")

	for base, problem := range map[string]string{"absent": `no branch or commit "absent"`, "--force": "no branch or commit", "HEAD~1": "part/ is not in HEAD~1"} {
		_, err := PlanWorktree(t.Context(), d.store, d.project+"/part", base)
		wantError(t, err, problem)
	}
	d.project += "/part"
	part := d.inWorktree("日本語", "")
	want(t, part.does("echo x >>f"), "edited|1|0|f|\n")
	want(t, part.get().Worktree.Branch, "turnview/task")
	testkit.Check(t, part.merge())
	want(t, d.sh("cat f"), "p\nx\n")
}

func TestAnOldGitIsNamed(t *testing.T) {
	d := newDesk(t, committed)
	d.home.Write("bin/git", "#!/bin/sh\n[ \"$7\" = version ] && exec echo git version 2.30.2\nexec /usr/bin/git \"$@\"")
	_, err := PlanWorktree(t.Context(), d.store, d.project, "")
	wantError(t, err, "needs git 2.38 or newer, and that on PATH is 2.30.2")
}

func TestIncludedFilesAndTheSetUp(t *testing.T) {
	d := newDesk(t, committed+`echo .env >.gitignore; echo '.env*' >.worktreeinclude; git add .; git commit -qm rules; echo key >.env; chmod 640 .env; echo untracked >.envrc
		echo 'echo "setting up $(cat .env)"; printf bad >&2; test -e "$TURNVIEW_PROJECT/mended"; touch ready' >.worktreesetup`)
	untrusted := d.inWorktree("", "")
	untrusted.begin().end()
	want(t, untrusted.here("stat -c '%a %n' .env*; ls"), "640 .env\na\nb\n")
	turn, _ := d.store.Turn(untrusted.id, 1)
	wantIn(t, turn.Items[1].Text, "was not run, since the project is not trusted")

	testkit.Check(t, d.store.SetTrust(d.project, true))
	k := d.inWorktree("", "")
	_, err := k.tryBegin()
	if wantError(t, err, "the prompt was not sent", "exited with status 1\nsetting up key\nbad"); !errors.Is(err, ErrSetUp) {
		t.Error("the engine cannot tell that it was the set-up")
	}
	turn, _ = d.store.Turn(k.id, 1)
	want(t, turn.Items[1], store.Item{Kind: store.Tool, Tool: "set-up", Subject: "sh .worktreesetup", Result: store.Error, Text: "setting up key\nbad", Action: "command", ExitStatus: 1})
	d.sh("touch mended")
	want(t, k.does("rm ready"), "deleted|0|0|ready|\n")
	k.begin().end()
	want(t, k.here("ls"), "a\nb\n")
}

func TestACommitHasTheConversationsFilesAndNothingElse(t *testing.T) {
	k := newDesk(t, committed+`echo staged >>b; git add b; echo unstaged >>b; echo own >own
		printf 'test ! -e ../refuse || { echo "lint: no"; exit 1; }\n' >.git/hooks/pre-commit; echo 'echo hooked >>"$1"' >.git/hooks/commit-msg; chmod +x .git/hooks/*
		printf '#!/bin/sh\ncat >/dev/null; echo "\n[GNUPG:] SIG_CREATED " >&2; echo signed' >../signer; chmod +x ../signer; git config gpg.program "$HOME/signer"; git config commit.gpgSign true`).newTask("")
	wantError(t, k.commit("early"), "nothing to commit")
	k.begin().run("rm a; echo x >'*'; echo y >-n").meanwhile("echo mine >later").end()
	k.does("echo z >undone; echo z >>own")
	k.undo(UndoRequest{})
	wantError(t, k.commit(" "), "needs a message")

	before := k.sh("touch ../refuse; " + gitState)
	if rejection, _ := errors.AsType[worktree.Rejection](k.commit("refused")); rejection.Output != "lint: no" {
		t.Errorf("the hook's output is %q", rejection.Output)
	}
	want(t, k.sh("rm ../refuse; "+gitState), before)
	testkit.Check(t, k.commit("# The work"))
	want(t, k.sh("git show --name-status --format=%B; git cat-file commit HEAD | grep gpgsig; git status --short"),
		"# The work\nhooked\n\n\nA\t*\nA\t-n\nD\ta\ngpgsig signed\nMM b\n?? later\n?? own\n")
}

func TestEachRepositoryOfAFolderGetsItsCommit(t *testing.T) {
	k := newDesk(t, "mkdir one two; (cd one; "+committed+"); git init -q two").newTask("")
	k.does("echo x | tee one/a two/new note")
	testkit.Check(t, k.commit("work"))
	want(t, k.sh("for r in one two; do git -C $r show --name-only --format=%s; git -C $r status --short; done"), "work\n\na\nwork\n\nnew\n")
}

func TestAMergeKeepsThePersonsUncommittedWork(t *testing.T) {
	d := newDesk(t, committed+"echo stashed >>b; git stash -q; mkdir node_modules; echo node_modules/ >.git/info/exclude")
	first, second := d.inWorktree("First", ""), d.inWorktree("Second", "")
	first.does("sed -i 1s/^/first/ a; echo 1 >one; ln -s '" + d.project + "/node_modules' node_modules")
	second.does("echo second >>a; git commit -qam early; echo 2 >two")
	d.sh("echo staged >>b; git add b; echo unstaged >>b; echo own >own; echo mine >two")
	testkit.Check(t, first.merge())

	before := d.sh(gitState) + second.here(gitState)
	wantError(t, second.merge(), "would overwrite uncommitted work", ": two.")
	want(t, d.sh(gitState)+second.here(gitState), before)
	d.sh("rm two")
	testkit.Check(t, second.merge())
	want(t, d.sh("git status --short; git stash list | wc -l; git log --first-parent --format=%s; sed -n '1p;$p' a; cat one two; stat -c %F node_modules"),
		"MM b\n?? own\n1\nMerge branch 'turnview/second' into main\nFirst\nfirst\nfirst1\nsecond\n1\n2\ndirectory\n")
	want(t, second.here("git status --short"), "")
	if merged, err := Merge(t.Context(), d.store, second.id, MergeRequest{}); merged || err != nil {
		t.Errorf("a second merge gave %v, %v", merged, err)
	}

	// A base that is checked out nowhere only has its branch moved.
	d.sh("git checkout -qb elsewhere")
	first.does("echo more >>one")
	testkit.Check(t, first.merge())
	want(t, d.sh("git show main:one; cat one"), "1\nmore\n1\n")
}

func TestAConflictIsWarnedOfAndChangesNothing(t *testing.T) {
	d := newDesk(t, committed+"echo stashed >>b; git stash -q; echo staged >>b; git add b")
	first, second, idle := d.inWorktree("First", ""), d.inWorktree("Second", ""), d.inWorktree("Idle", "")
	first.does("sed -i 1s/^/first/ a")
	second.does("sed -i 1s/^/second/ a; echo 2 >two; git add two")
	idle.begin().end()
	clashes := func(k task) string {
		warnings, err := Clashes(t.Context(), d.store, k.id)
		testkit.Check(t, err)
		return strings.Join(warnings, "\n")
	}
	objects := d.sh("git count-objects")
	want(t, clashes(first), "These changes would conflict with the worktree of “Second”, in a.")
	want(t, clashes(idle), "")
	want(t, d.sh("git count-objects"), objects)
	testkit.Check(t, first.merge())
	want(t, clashes(second), "These changes would conflict with main, in a.")

	before := d.sh(gitState) + second.here(gitState)
	conflict, _ := errors.AsType[worktree.Conflict](second.merge())
	want(t, conflict, worktree.Conflict{Into: "main", Files: []string{"a"}})
	want(t, d.sh(gitState)+second.here(gitState), before)

	second.does("git commit -qam mine; git merge -q main || true")
	wantError(t, second.merge(), "not resolved yet, in a")
	wantError(t, second.commit("part"), "a merge is under way")
	second.does("seq 20 | sed 1s/^/both/ >a")
	testkit.Check(t, second.merge())
	want(t, d.sh("head -n1 a; git status --short"), "both1\nM  b\n")
}

func TestAnArchivedWorktreeComesBackExactly(t *testing.T) {
	for name, work := range map[string]string{
		"the usual": `echo 1 >unpushed; git add .; git commit -qm unpushed; echo staged >>a; git add a; echo edited >>a; echo u >untracked; chmod 600 untracked b
			mkdir empty; ln -s nowhere link; echo i >intended; git add -N intended; git init -q inner; echo x >inner/f`,
		"a conflict":      "git checkout -qb side; echo side >a; git commit -qam side; git checkout -q -; echo own >a; git commit -qam own; git merge -q side || git branch -qD side",
		"no branch":       "git checkout -q --detach; echo x >>a; git commit -qam loose",
		"other line ends": "git config core.autocrlf true; rm a b; git checkout -q .",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, committed+"git worktree add -q ../by-hand")
			k := d.inWorktree("Task", "")
			k.does(work)
			folder, before, state := k.get().Folder, k.here(gitState+"; find . | sort"), k.state()
			testkit.Check(t, k.archive(Consent{}))
			if files.Exists(folder) || files.Exists(folder+".saved/files/b") {
				t.Error("the worktree is still there")
			}
			want(t, d.sh("git worktree list | wc -l; git branch -qD turnview/task; git worktree prune; "+prune), "2\n")
			_, err := k.tryUndo(UndoRequest{})
			wantError(t, err, "is archived")
			k.restore()
			want(t, k.here(gitState+"; find . | sort"), before)
			want(t, k.state(), state)
			want(t, d.sh("git fsck --no-dangling; git for-each-ref refs/turnview; git -C ../by-hand status --short; ls '"+folder+"/..' | wc -l"), "1\n")
		})
	}
}

func TestAPromptRestoresAWorktreeWhoseBranchHasMovedOn(t *testing.T) {
	d := newDesk(t, committed)
	k := d.inWorktree("Task", "")
	k.does("echo x >>a")
	testkit.Check(t, k.archive(Consent{}))
	d.sh("git checkout -q turnview/task; echo mine >>b; git commit -qam mine")
	k.begin().end()
	want(t, k.here("git status --short --branch"), "## turnview/task-2\n M a\n")
	want(t, k.get().Worktree.Branch, "turnview/task-2")
}

func TestNothingIsRemovedIfSavingFails(t *testing.T) {
	d := newDesk(t, committed)
	k := d.inWorktree("", "")
	k.does("echo x >new")
	before := k.state()
	d.sh("touch .git/refs/turnview")
	wantError(t, k.archive(Consent{}), "nothing was removed, since the worktree could not be saved")
	want(t, k.state(), before)
	want(t, k.get().Worktree.State, store.Ready)
}

func TestIgnoredFilesAreNamedFirstAndLinksAreNotFollowed(t *testing.T) {
	d := newDesk(t, committed+`printf '.env*\nnode_modules\nout\n' >.gitignore; echo '.env*' >.worktreeinclude; git add .; git commit -qm rules
		echo key | tee .env >.env.local; mkdir node_modules; echo m >node_modules/m`)
	k := d.inWorktree("Task", "")
	k.does("echo edited >>.env; mkdir out; echo o >out/o; ln -s '" + d.project + "/node_modules' node_modules; echo staged >>a; git add a; echo work >new")
	project, before := stateOf(t, d.project, false), k.state()
	named := []string{".env", "out/"}
	unsaved, _ := errors.AsType[Unsaved](k.archive(Consent{Discard: named[:1]}))
	want(t, unsaved.Names, named)
	testkit.Check(t, k.archive(Consent{Keep: true}))

	_, err := RemoveWorktree(t.Context(), d.store, k.id, Consent{Keep: true})
	wantError(t, err, ".env, out/")
	want(t, k.get().Worktree.State, store.Archived)
	k.restore()
	want(t, k.state(), before)

	testkit.Check(t, k.archive(Consent{Discard: named}))
	k.restore()
	want(t, k.here("ls -A"), ".env.local\n.git\n.gitignore\n.worktreeinclude\na\nb\nnew\nnode_modules\n")
	kept, err := RemoveWorktree(t.Context(), d.store, k.id, Consent{})
	testkit.Check(t, err)
	want(t, kept, "The worktree's work is kept on the branch turnview/task.")
	want(t, d.sh(prune+"; git log -2 --name-only --format= turnview/task; git worktree list | wc -l; ls '"+d.home.Data()+"/worktrees'"), "new\na\n1\n")
	want(t, stateOf(t, d.project, false), project)
}

func TestAMergedWorktreeGoesWithItsBranch(t *testing.T) {
	d := newDesk(t, committed)
	k := d.inWorktree("Task", "")
	k.does("echo x >>a")
	testkit.Check(t, k.merge())
	kept, err := RemoveWorktree(t.Context(), d.store, k.id, Consent{})
	testkit.Check(t, err)
	want(t, kept+d.sh("git branch"), "* main\n")
}

func TestAWorktreeInUseIsNotRemoved(t *testing.T) {
	d := newDesk(t, committed)
	k := d.inWorktree("", "")
	r := k.begin()
	wantError(t, k.archive(Consent{}), "a turn is running")
	r.end()

	visitor := desk{t, d.home, d.store, k.get().Folder}.newTask("Visitor")
	r = visitor.begin()
	wantError(t, k.archive(Consent{}), "“Visitor” has a turn running")
	r.end()

	d.home.Start(d.home.Command(k.get().Folder, "sleep", "300"))
	wantError(t, k.archive(Consent{}), "in use by sleep")
	_, err := RemoveWorktree(t.Context(), d.store, k.id, Consent{})
	wantError(t, err, "in use by sleep")
	want(t, k.here("ls"), "a\nb\n")
}

func TestABrokenWorktreeIsRefusedAndRestored(t *testing.T) {
	for name, c := range map[string]struct{ damage, problem, left string }{
		"emptied":          {"find . -mindepth 1 -delete", "has been emptied", "A  staged\n"},
		"emptied by a *":   {"rm -r *", "has been emptied", "A  staged\n"},
		"removed":          {`rm -r "$PWD"`, "is gone", "A  staged\n"},
		"removed with git": {`git worktree remove --force "$PWD"`, "is gone", ""},
		"unlinked":         {"rm .git b", "no longer linked", " D b\nA  staged\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, committed+"git init -q ..") // git would find this one from a folder that has lost its own
			k := d.inWorktree("", "")
			k.does("echo x >>a; git commit -qam work; echo s >staged; git add staged")
			k.here(c.damage)
			if broken, _ := errors.AsType[BrokenWorktree](CheckWorktree(t.Context(), k.get())); !strings.Contains(broken.Error(), c.problem) {
				t.Errorf("the problem is %q", broken)
			}
			k.restore()
			want(t, k.here("git log -1 --format=%s; git status --short"), "work\n"+c.left)
		})
	}
}

func TestALinkInAWorktreesPlaceIsNotFollowed(t *testing.T) {
	d := newDesk(t, committed)
	k := d.inWorktree("", "")
	k.begin().end()
	folder, before := k.get().Folder, stateOf(t, d.project, false)
	testkit.Check(t, errors.Join(os.RemoveAll(folder), os.Symlink(d.project, folder)))
	testkit.Check(t, k.archive(Consent{}))
	_, err := RemoveWorktree(t.Context(), d.store, k.id, Consent{})
	wantError(t, err, "is in the worktree's place")
	want(t, stateOf(t, d.project, false), before)
}

func TestWhatNoCommitWouldHaveIsNamedBeforeADelete(t *testing.T) {
	for name, work := range map[string]string{
		"a":                          "git update-index --skip-worktree a; echo x >>a",
		"b":                          "git update-index --assume-unchanged b; echo x >>b",
		"lib/":                       "echo x >lib/patch",
		"a rebase that is under way": "echo x >>a; git commit -qam x; echo y >>b; git rebase -q --autostash --exec false HEAD~ || true",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, committed+`git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),lib"; git commit -qm submodule`)
			k := d.inWorktree("", "")
			k.does(work)
			_, err := RemoveWorktree(t.Context(), d.store, k.id, Consent{})
			unsaved, _ := errors.AsType[Unsaved](err)
			want(t, unsaved.Names, []string{name})
		})
	}
}

func TestABranchOfThePersonsIsNeverTheWorktreesOwn(t *testing.T) {
	d := newDesk(t, committed+"git branch release")
	k := d.inWorktree("Task", "")
	k.does("git checkout -q release; echo x >new")
	k.here(`git worktree lock "$PWD"`)
	wantError(t, k.archive(Consent{}), "is locked")
	k.here(`git worktree unlock "$PWD"`)
	testkit.Check(t, k.archive(Consent{}))
	kept, err := RemoveWorktree(t.Context(), d.store, k.id, Consent{})
	testkit.Check(t, err)
	wantIn(t, kept, "on the branch turnview/task-2.")
	want(t, d.sh("git log --format=%s release"), "first\n")
}

func TestAMergeWaitsForWhatGitHasUnderWay(t *testing.T) {
	d := newDesk(t, committed+`printf '\0' >image; echo old >.env; git add .; git commit -qm more`)
	k := d.inWorktree("", "")
	k.does("git rm -q --cached .env; echo .env >.gitignore; echo secret >.env")
	d.sh("git rebase -q --exec false HEAD~ || true")
	wantError(t, k.merge(), "main is being rebased")
	d.sh("git rebase --abort")
	testkit.Check(t, k.merge())
	want(t, d.sh("git ls-files"), ".gitignore\na\nb\nimage\n")

	d.sh(`printf '\0main' >image; git rm -q b; git commit -qam main`)
	k.does(`printf '\0task' >image; echo x >>b; git commit -qam task; git merge -q main || true`)
	wantError(t, k.merge(), "not resolved yet, in b, image")
}

func TestAFileIsTheConversationsOnlyUntilItsChangeIsCommittedOrUndone(t *testing.T) {
	k := newDesk(t, committed).newTask("")
	k.does("echo x >>a")
	testkit.Check(t, k.commit("one"))
	k.sh("sed -i 1s/^/mine/ a b")
	k.does("echo y >>b; echo z >new")
	k.undo(UndoRequest{Files: []string{"b"}})
	want(t, k.pending(true), []string{k.project + "/new"})

	k.sh("echo only staged >>new; git add new; echo z >new")
	wantError(t, k.commit("two"), "you have staged lines of new")
	k.sh("git reset -q; touch .git/index.lock")
	wantError(t, k.commit("two"), "another git is at work")
	k.sh("rm .git/index.lock; git rev-parse HEAD >.git/CHERRY_PICK_HEAD")
	wantError(t, k.commit("two"), "a cherry-pick is under way")
	k.sh(`rm .git/CHERRY_PICK_HEAD; echo 'git update-ref HEAD $(git commit-tree -m other -p HEAD HEAD^{tree}); exit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	wantError(t, k.commit("two"), "git or a hook refused")
}
