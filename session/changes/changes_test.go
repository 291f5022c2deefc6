//go:build unix

package changes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"turnview/fixtures/testkit"
	"turnview/session/internal/diff"
)

type project struct {
	t            *testing.T
	dir, private string
}

func newProject(t *testing.T, script string) project {
	testkit.Need(t, "git")
	testkit.NewHome(t).Enter()
	p := project{t, filepath.Join(t.TempDir(), "a project é"), filepath.Join(t.TempDir(), "private")}
	testkit.Check(t, os.Mkdir(p.dir, 0o700))
	p.sh("git config --global user.name T; git config --global user.email t@localhost; " + script)
	return p
}

func (p project) sh(script string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// turn returns its Set as it comes back from the store.
func (p project) turn(script string) Set {
	p.t.Helper()
	before, err := Take(p.t.Context(), p.dir, p.private)
	testkit.Check(p.t, err)
	p.sh(script)
	set, err := before.Since(p.t.Context())
	testkit.Check(p.t, err)
	set, err = Decode(set.Encode())
	testkit.Check(p.t, err)
	return set
}

// state has every file, git's own included.
func (p project) state() map[string]string {
	state := map[string]string{}
	testkit.Check(p.t, filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := os.Lstat(path); err == nil && !entry.IsDir() {
			content, notLink := os.Readlink(path)
			if notLink != nil {
				data, _ := os.ReadFile(path)
				content = diff.Hash(data)
			}
			state[path[len(p.dir):]] = fmt.Sprint(info.Mode(), content)
		}
		return err
	}))
	return state
}

func (p project) diff(sets ...Set) (summary, text string) {
	p.t.Helper()
	var all []Patch
	for _, set := range sets {
		patches, err := set.Diff(p.t.Context())
		testkit.Check(p.t, err)
		all = append(all, patches...)
	}
	for _, patch := range all {
		text += patch.Text
	}
	return strings.ReplaceAll(ParseSummary(Summarise(all).String()).String(), "\t", "|"), text
}

func (p project) undo(set Set) (steps []string) {
	p.t.Helper()
	before := p.state()
	previewed, err := set.Preview(p.dir)
	testkit.Check(p.t, err)
	want(p.t, p.state(), before)
	done, err := set.Undo(p.dir)
	testkit.Check(p.t, err)
	want(p.t, done, previewed)
	for _, step := range done {
		steps = append(steps, step.String())
	}
	return steps
}

func want[T any](t *testing.T, got, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

const committed = "git init -q; seq 20 >a; seq 30 60 >b; git add .; git commit -qm first; "

func TestEveryKindOfChangeIsListedUndoneAndRedone(t *testing.T) {
	for _, c := range []struct{ name, setUp, turn, summary string }{
		{"nothing", "", "touch a", ""},
		{"among the person's own work", "echo stashed >>b; git stash -q; echo staged >>a; git add a; echo unstaged >>a; echo own >own; chmod 600 own",
			"sed -i 1d a; echo new >new; rm own", "edited|0|1|a|\ncreated|1|0|new|\ndeleted|0|1|own|\n"},
		{"same size and time", "", `cp -p a ../old; sed s/1/x/ ../old >a; touch -r ../old a; sleep 1; chmod u+w a`, "edited|11|11|a|\n"},
		{"renamed", "", "mkdir -p x/y; mv b x/y/c; echo more >>x/y/c", "renamed|1|0|x/y/c|from b\n"},
		{"binary", `printf '\0\1' >bin`, `printf '\0\2' >bin`, "edited|0|0|bin|binary\n"},
		{"odd names", "", `for n in -rf "$(printf 'l\nf')" 'q"t' "$(printf '\377')" ':(top)*' '日本 語'; do echo "$n" | cksum >"./$n"; done`,
			`created|1|0|"\xff"|` + "\n" + `created|1|0|"l\nf"|` + "\n" + `created|1|0|"q\"t"|` + "\ncreated|1|0|-rf|\ncreated|1|0|:(top)*|\ncreated|1|0|日本 語|\n"},
		{"lines like headings", `printf -- '-- x\n' >c`, `printf '++ y\ndiff --git a b' >c`, "edited|2|1|c|\n"},
		{"modes, links and empty files", "", "chmod +x a; rm b; ln -s /nowhere b; touch empty", "edited|0|0|a|mode 755\nedited|1|31|b|\ncreated|0|0|empty|\n"},
		{"file and folder swap", "mkdir d; echo in >d/f", "rm -r a d; mkdir a; echo x >a/x; ln -s a d", "deleted|0|20|a|\ncreated|1|0|a/x|\ncreated|1|0|d|\ndeleted|0|1|d/f|\n"},
		{"line ends and filters", `git config core.autocrlf true; printf '* text ident filter=f\n' >.gitattributes; git config filter.f.clean 'touch ran'; git config core.fsmonitor 'touch ran'; printf '$Id: 1 $\r\nb\n' >crlf`,
			`printf 'c\r\n' >>crlf`, "edited|1|0|crlf|\n"},
		{"ignore rules change", "printf '.env\\nbuild\\n*.log\\n' >.gitignore; mkdir build logs; touch .env build/o logs/a.log own", "printf 'own\\n*.log\\n' >.gitignore; echo x >logs/keep",
			"edited|1|2|.gitignore|\ncreated|1|0|logs/keep|\n"},
		{"inner repository", "git init -q inner; echo 1 >inner/f", "echo 2 >>inner/f", "edited|1|0|inner/f|\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, committed+c.setUp)
			before := p.state()
			set := p.turn(c.turn)
			after := p.state()
			summary, _ := p.diff(set)
			want(t, summary, c.summary)
			p.undo(set)
			want(t, p.state(), before)
			p.undo(set.Reversed())
			want(t, p.state(), after)
		})
	}
}

func TestGitAppliesTheDiff(t *testing.T) {
	p := newProject(t, committed)
	before := p.state()
	_, text := p.diff(p.turn(`sed -i 5d a; mv b 'c é'; printf x >"$(printf 'l\nf')"`))
	testkit.Check(t, os.WriteFile(p.dir+"/../diff", []byte(text), 0o600))
	p.sh("git apply -R ../diff")
	want(t, p.state(), before)
}

func TestUndoLeavesWhatItCannotAnswerFor(t *testing.T) {
	p := newProject(t, committed+"truncate -s 9M huge still; echo c >c")
	set := p.turn("echo turn | tee -a a b c huge >new")
	summary, text := p.diff(set)
	if want(t, strings.Count(summary, "\n"), 5); !strings.Contains(summary, "edited|0|0|huge|too large to keep") || !strings.Contains(text, "# huge was edited") {
		t.Errorf("%s\n%s", summary, text)
	}
	p.sh("echo mine >>a; echo c >c; echo mine >new")
	want(t, p.undo(set), []string{
		"leave a, which has changed since", "restore b", "leave c, which is that way already", "leave huge, which was too large to keep", "leave new, which has changed since",
	})
	want(t, p.sh("tail -qn1 a b new"), "mine\n60\nmine\n")
}

func TestUndoKeepsAFileThatWasMovedOutOfHiding(t *testing.T) {
	p := newProject(t, committed+"echo .env >.gitignore; echo key >.env; touch -t 202001010000 .env b")
	want(t, p.undo(p.turn("mv .env config; mv b c")), []string{"bring back b", "remove c", "leave config, which may have been moved here, and be the only copy"})
}

func TestUndoWritesThroughNoLink(t *testing.T) {
	p := newProject(t, committed+"mkdir d; echo x >d/pre-commit")
	set := p.turn("rm -r d")
	p.sh("ln -s .git/hooks d")
	before := p.state()
	if steps, _ := set.Undo(p.dir); steps[0].Acts() {
		t.Errorf("steps = %v", steps)
	}
	want(t, p.state(), before)
	for _, path := range []string{"../out", "/etc/out", ".git/config", "a/.GIT/config", "a//b", ""} {
		set.inner.Files[0].Path = diff.Path(path)
		if _, err := Decode(set.Encode()); err == nil {
			t.Errorf("the path %q was taken", path)
		}
	}
}

func TestJoinLeavesOutWhatThePersonDidBetweenTurns(t *testing.T) {
	p := newProject(t, committed)
	first := p.turn("echo one | tee -a a b >temporary")
	p.sh("sed -i 1s/^/mine/ a; echo mine >own")
	summary, text := p.diff(Join([]Set{first, p.turn("echo two >>a; sed -i s/one/two/ b; rm temporary")})...)
	if want(t, summary, "edited|2|0|a|\nedited|1|0|b|\n"); strings.Contains(text, "+mine") {
		t.Error(text)
	}
}

func TestWhereTheProjectIs(t *testing.T) {
	p := newProject(t, "mkdir part ignored")
	take := func(folder string) error {
		_, err := Take(t.Context(), filepath.Join(p.dir, folder), p.private)
		return err
	}
	outside := take(".")
	p.sh("git init -q --object-format=sha256; echo ignored >.gitignore; touch ignored/f")
	if !errors.Is(outside, ErrNoRepository) || !errors.Is(take("ignored"), ErrNoRepository) {
		t.Errorf("outside: %v; ignored: %v", outside, take("ignored"))
	}
	p.dir += "/part"
	summary, _ := p.diff(p.turn("echo in >in; echo out >../out; git add in; git commit -qm 'by the agent'"))
	want(t, summary, "created|1|0|in|\n")

	// The loss of the person's objects does not spoil the next turn.
	p.turn("echo more >>in; git commit -qam more")
	p.sh("echo own >>in; git add in")
	p.turn("true")
	p.sh("git rm -qf --cached in; git prune")
	summary, _ = p.diff(p.turn("echo last >in"))
	want(t, summary, "edited|1|3|in|\n")
}

func TestReportedEdits(t *testing.T) {
	patches := append(Reported("x", "--- /dev/null\n+++ new\n@@\n+1\n--- old\n+++ /dev/null\n@@\n-1\n--- p\n+++ q\n"), Reported("new", "-1 a\n+1 b")...)
	want(t, Summarise(patches).String(), "created\t2\t1\tnew\t\ndeleted\t0\t1\told\t\nrenamed\t0\t0\tq\tfrom p\n")
}

func FuzzRecords(f *testing.F) {
	f.Add(diff.Set{Files: []diff.File{{Path: "a", After: diff.Version{Exists: true, Hash: diff.Hash(nil)}}}}.Encode())
	f.Add([]byte("--- a\n+++ b\n@@\n-x\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if set, err := Decode(data); err == nil {
			_, err = Decode(set.Encode())
			testkit.Check(t, err)
		}
		for _, patch := range diff.Reported("subject", string(data)) {
			diff.Apply(data, patch.Hunks())
		}
		summary := Summarise(Reported("subject", string(data)))
		want(t, ParseSummary(summary.String()), summary)
	})
}
