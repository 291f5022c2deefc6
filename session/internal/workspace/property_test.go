//go:build unix

package workspace

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

var seeds = flag.Int("seeds", 4, "how many histories TestNothingThatThePersonWroteIsLost tries")

// A story is a random history of one worktree. Each line in it is unique, and says who wrote it.
type story struct {
	task
	random  *rand.Rand
	program string
	lines   int
	// persons has the person's lines, none of which any turn removes.
	persons []string
}

func (s *story) file() string { return []string{"a", "b", "c", "d/e"}[s.random.IntN(4)] }

// write returns a command that puts a new line somewhere in a file.
func (s *story) write(author string) (command, line string) {
	s.lines++
	file, line := s.file(), fmt.Sprint(author, "-", s.lines, ".")
	return fmt.Sprintf("mkdir -p d; if [ -s %[1]s ]; then sed -i \"$((%[2]d %% $(wc -l <%[1]s) + 1))i %[3]s\" %[1]s; else echo %[3]s >%[1]s; fi", file, s.random.IntN(100), line), line
}

func (s *story) personWrites() {
	command, line := s.write("person")
	s.t.Log("the person:", command)
	s.here(command + []string{"", "", "; git add -A", "; git add -A; git commit -qm mine"}[s.random.IntN(4)])
	s.persons = append(s.persons, line)
}

func (s *story) takeTurn() {
	r := s.begin()
	for range 1 + s.random.IntN(4) {
		command, line := s.write("agent")
		kind := s.random.IntN(6)
		s.t.Log("the turn, in way", kind, ":", command)
		switch kind {
		case 0:
			r.run(command)
		case 1:
			r.runUnnamed(command)
		case 2:
			r.edit([]string{"a", "b"}[s.random.IntN(2)], "\n", "\n"+line+"\n")
		case 3:
			r.run(fmt.Sprintf("if [ -e c ]; then mv c moved-%d; fi", s.lines))
		default:
			// Only a look can tell the person's lines from those that a command adds to the same file.
			r.look()
			s.personWrites()
			r.look()
		}
	}
	if s.random.IntN(4) == 0 {
		s.t.Log("it crashes")
		r.finish(store.Interrupted)
	} else {
		s.t.Log(r.end())
	}
}

// runs runs the real program, and half of the time kills it at some point.
func (s *story) runs(args ...string) (killed bool) {
	cmd := s.home.Command("", s.program, append([]string{args[0], s.id}, args[1:]...)...)
	testkit.Check(s.t, cmd.Start())
	if s.random.IntN(2) == 0 {
		defer time.AfterFunc(time.Duration(s.random.IntN(90))*time.Millisecond, func() { _ = cmd.Process.Kill() }).Stop()
	}
	s.t.Log(args, cmd.Wait()) // it may well refuse
	testkit.Eventually(s.t, "git to end", func() bool { return len(s.home.Processes()) == 0 })
	return cmd.ProcessState.ExitCode() < 0
}

func (s *story) undoes() {
	turn := fmt.Sprint("--turn=", 1+s.random.IntN(s.get().Turns))
	if s.random.IntN(3) > 0 {
		s.runs([][]string{{"undo", turn}, {"undo", turn, "--file", s.file()}, {"undo", turn, "--redo"}}[s.random.IntN(3)]...)
		return
	}
	// With --all the person's own lines go too, and a redo has to bring back every byte.
	undos, _ := s.store.Undos(s.id)
	if slices.ContainsFunc(undos, func(u store.Undo) bool { return fmt.Sprint("--turn=", u.Turn) == turn }) {
		return
	}
	before := s.state()
	s.runs("undo", turn, "--all")
	if now, _ := s.store.Undos(s.id); len(now) > len(undos) {
		for s.runs("undo", turn, "--redo") {
		}
	}
	want(s.t, s.state(), before)
}

func (s *story) archives() {
	before, gitBefore := s.state(), s.here(gitState)
	s.runs("archive")
	s.sh(prune)
	for s.runs("archive", "--restore") {
	}
	want(s.t, s.state(), before)
	want(s.t, s.here(gitState), gitBefore)
}

func TestNothingThatThePersonWroteIsLost(t *testing.T) {
	program := testkit.BuildOnce(t, "cmd/turnview-cli")
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &story{task: newDesk(t, committed).inWorktree("", ""), random: rand.New(rand.NewPCG(uint64(seed), 17)), program: program}
			s.takeTurn()
			for step := range 20 {
				[]func(){s.takeTurn, s.takeTurn, s.personWrites, s.undoes, s.undoes, s.undoes, s.archives}[s.random.IntN(7)]()
				all := s.here("find . -type f -not -name .git -exec cat {} +; find . -name '.turnview*'")
				if i := slices.IndexFunc(s.persons, func(line string) bool { return !strings.Contains(all, line) }); i >= 0 || strings.Contains(all, ".turnview") || t.Failed() {
					t.Fatalf("after step %d, the person's line at index %d of %q is lost, or a draft is left:\n%q", step, i, s.persons, all)
				}
			}
		})
	}
}
