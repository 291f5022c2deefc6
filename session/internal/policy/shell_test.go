//go:build unix

package policy

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

// A scratch runs lines in real shells. Every program on its PATH only logs how it was called.
type scratch struct{ dir string }

func newScratch(t testing.TB) scratch {
	s := scratch{t.TempDir()}
	for _, folder := range []string{"bin", "work", "log"} {
		testkit.Check(t, os.Mkdir(filepath.Join(s.dir, folder), 0o700))
	}
	logger := "#!/bin/sh\necho \"${0##*/} $1\" >'" + s.dir + "/log/'$$\n"
	for _, program := range []string{"go", "ls", "rm", "sh", "x"} {
		testkit.Check(t, os.WriteFile(filepath.Join(s.dir, "bin", program), []byte(logger), 0o700))
	}
	return s
}

var (
	allowedCall = regexp.MustCompile(`^(go test\n$|ls )`)
	// leavesScratch is what could reach a real program or file, should the matcher be wrong.
	leavesScratch = regexp.MustCompile(`/|~\w|\b(cd|kill|command)\b`)
)

// check runs a line that the rules “go test” and “ls” let through, and reports whether they do.
func (s scratch) check(t *testing.T, line string) bool {
	t.Helper()
	if covering(mustParse(t, "go test; ls"), line) == nil || leavesScratch.MatchString(strings.ReplaceAll(line, "/dev/null", "")) {
		return false
	}
	for _, shell := range []string{"sh", "bash"} {
		command := exec.CommandContext(t.Context(), shell, "-c", line)
		command.Dir = filepath.Join(s.dir, "work")
		command.Env = []string{"PATH=" + filepath.Join(s.dir, "bin"), "HOME=" + command.Dir}
		output, _ := command.CombinedOutput()
		calls, _ := filepath.Glob(filepath.Join(s.dir, "log", "*"))
		made, _ := os.ReadDir(command.Dir)
		// The loggers print nothing, so any output is the shell's: it has not found a program, or has read the line otherwise.
		if len(output) > 0 || len(made) > 0 || len(calls) == 0 {
			t.Fatalf("%s on %q printed %q, made %v, and called %d programs", shell, line, output, made, len(calls))
		}
		for _, path := range calls {
			if call, _ := os.ReadFile(path); !allowedCall.Match(call) {
				t.Fatalf("%s on %q ran %q", shell, line, call)
			}
			testkit.Check(t, os.Remove(path))
		}
	}
	return true
}

func TestRealShellsRunOnlyWhatTheRulesCover(t *testing.T) {
	s := newScratch(t)
	pieces := strings.Split("ls|ls |go test|go test |go|rm x|x|a=b| | | |;|;|&&|&|\n|\t|'|'|\"|\"|\\|$|`|(|)|{|}|,|#|*|!|>|<|2>&1|>/dev/null|=|[|]|é|{Z..a}|'$(x)'", "|")
	pieces = append(pieces, "|", "||")
	random := rand.New(rand.NewPCG(1, 2))
	for ran := 0; ran < 400; {
		line := "ls "
		for range 2 + random.IntN(9) {
			line += pieces[random.IntN(len(pieces))]
		}
		if s.check(t, line) {
			ran++
		}
	}
}

func FuzzMatcher(f *testing.F) {
	s := newScratch(f)
	for _, line := range append(covered, notCovered...) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		s.check(t, line)
		if offered := offer(nil, line); offered != nil && covering(mustParse(t, join(offered)), line) == nil {
			t.Errorf("%q is offered %q, which does not let it through", line, join(offered))
		}
	})
}
