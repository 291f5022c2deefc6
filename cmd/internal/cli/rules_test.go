//go:build unix

package cli

import (
	"fmt"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

const makefile = "check:\n\t@echo ran >>runs\n"

func TestAFixOfThreeEditsAndFourTestRunsTakesTwoCards(t *testing.T) {
	onEach(t, gated, func(t *testing.T, s subject) {
		runs := []string{"make check", "make check V=1", "make check 2>&1", "make check -k && make check -n"}
		u, _ := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
			switch step := len(request.Results); {
			case step == 7:
				reply.Answer("Fixed.")
			case step%2 == 0:
				reply.RunOutside(runs[step/2])
			default:
				reply.EditFile(fmt.Sprint("file", step), "old", "new")
			}
		})
		u.home.Write("project/Makefile", makefile)
		for _, name := range []string{"file1", "file3", "file5"} {
			u.home.Write("project/"+name, "old\n")
		}
		id := s.inProject(u)
		c := u.watches(id)
		c.send(prompt("fix it"))
		asked := c.next(control.Asked)
		if asked.Question.Rule != "make check" {
			t.Fatalf("offered %+v", asked.Question)
		}
		c.send(answer(asked, control.AllowRule, ""))
		c.send(answer(c.next(control.Asked), control.AllowAlways, ""))
		c.ends(control.Completed)
		if got := u.sh("cat file1 file3 file5 runs"); got != "new\nnew\nnew\nran\nran\nran\nran\n" {
			t.Errorf("the files hold %q", got)
		}
		if n := strings.Count(u.does("export", id), "Allowed by your rule “make check”."); n != 3 {
			t.Errorf("the history names the rule %d times", n)
		}
	})
}

func TestWhereARuleHolds(t *testing.T) {
	onEach(t, append([]subject{overACP, newCodexACP, claudeACP}, gated...), func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		project := u.home.Dir + "/project"
		first, second := s.inProject(u, "--trust"), s.inProject(u)
		c, other := u.watches(first), u.watches(second)

		c.send(prompt("outside: touch a"))
		asked := c.next(control.Asked)
		c.send(answer(asked, control.AllowRule, "touch *"))
		wantIn(t, c.next(control.Declined).Text, "no pattern")
		c.send(answer(asked, control.AllowRule, "touch a"))
		c.ends(control.Completed)
		c.completes("outside: touch a b")
		c.decides("outside: touch denied", control.Deny, "")
		c.decides("outside: touch a $(touch denied)", control.Deny, "")
		other.decides("outside: touch a denied", control.Deny, "")

		other.decides("outside: mkdir c", control.AllowRuleInProject, "")
		c.completes("outside: mkdir d && touch a e")
		c.wantText("Allowed by your rules “mkdir” and “touch a”.")
		if got := u.does("allow", project); got != "mkdir" {
			t.Errorf("the project's rules are %q", got)
		}
		u.does("allow", project, "mkdir", "--withdraw")
		c.decides("outside: mkdir denied", control.Deny, "")
		if got := u.sh("ls"); got != "a\nb\nc\nd\ne\n" {
			t.Errorf("the project has %q", got)
		}
	})
}

func TestRulesFollowTheAccessLevelAndReachWorktrees(t *testing.T) {
	onEach(t, newest[:1], func(t *testing.T, s subject) {
		u, _ := s.install(t, byOrder)
		project := u.home.Dir + "/project"
		id := s.inProject(u)
		c := u.watches(id)
		c.decides("outside: touch a", control.AllowRule, "")
		u.does("set", id, "--access", "edit")
		c.decides("outside: touch b", control.Deny, "")

		u.does("allow", project, "mkdir")
		u.sh("git init -q && git add a && git -c user.name=A -c user.email=a@example.com commit -qm first")
		wantIn(t, u.does("send", s.inProject(u, "--worktree"), "outside: mkdir -v made"), "created directory")
		if got := u.sh("ls -A"); got != ".git\na\n" {
			t.Errorf("the project has %q", got)
		}
	})
}

func TestAllowListsAddsAndWithdraws(t *testing.T) {
	t.Parallel()
	u := user{t, testkit.NewHome(t)}
	u.home.Write("project/a", "")
	project := u.home.Dir + "/project"
	u.does("allow", project, "go  test")
	u.does("allow", project+"/.", `"go" test; npm run lint`)
	u.fails(2, "would allow nearly anything", "allow", project, "ls; bash")
	u.fails(2, "has no rule “go vet”", "allow", project, "go test; go vet", "--withdraw")
	u.fails(2, "needs the words", "allow", project, "--withdraw")
	u.fails(2, "missing", "allow", project+"/missing")
	if got := u.does("allow", project) + "|" + u.does("allow", u.home.Dir); got != "go test\nnpm run lint|" {
		t.Errorf("listed %q", got)
	}
	u.sh("rm -r ../project")
	u.does("allow", project, "go test", "--withdraw")
	if got := u.does("allow", project); got != "npm run lint" {
		t.Errorf("listed %q", got)
	}
}
