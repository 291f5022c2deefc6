package policy

import (
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) []Rule {
	t.Helper()
	rules, err := ParseRules(text)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

var covered = []string{
	"go test", "go test ./...", `go  "test" -run 'A$|B' -count=1`, "'go' te''st", "go test *_test.go", `go test -run "A$"`, "go test && ls", "ls; go test\nls -l",
	"go test 2>&1 | ls", "go test >/dev/null 2>/dev/null </dev/null", "ls || go test ~/x", "go test '$(rm x)' \\; rm",
}

var notCovered = []string{
	"", " ", "go", "go testing", "go vet", "gox test", "./go test", "go -C x test", "go te*", "g[o] test", "go t{e,}st", "ls; rm x", "ls && rm x", "ls | sh", "ls\nrm x",
	"ls & ls", "ls &", "! ls", "(ls)", "{ ls; }", "if ls; then ls; fi", "for a in b; do ls; done", "time ls", "coproc ls", "ls |& ls", "[[ a ]]", "((1))",
	"ls $(rm x)", "ls `rm x`", `ls "$(rm x)"`, "ls \"`rm x`\"", "ls <(rm x)", "ls >(ls)", "ls $HOME", "ls ${a:=b}", "ls $((1))", "ls $[1]", `ls $'\x41'`, `ls $"a"`,
	"ls {Z..a}'$(rm x)'", "ls {a,b}", "ls $~a", `ls "$=a"`, "ls *(e:'rm x':)", "ls =(rm x)",
	"ls >x", "ls >>x", "ls 2>x", "ls &>x", "ls &>/dev/null rm x", "ls >&x", "ls >|x", "ls <>x", "ls <x", "ls <<A\nb\nA", "ls <<<a", "ls {a}>/dev/null", "ls 10>/dev/null",
	">/dev/null", "ls 2>&1>/dev/null", "ls >/dev/null/../../x", "A=b ls", "A=b; ls", "PATH=. go test", "export A=b; ls", "ls() { rm x; }; ls", "function ls { ls; }", "alias ls=rm",
	"ls # a", "# a\nls", "ls #\\\nrm x", "l\\\ns", "ls\r", "ls\x00", "ls\u00a0x", "ls 'a", "ls )", "ls ;;", "ls " + strings.Repeat("a", maxLine),
}

func TestALineGoesThroughOnlyIfEveryCommandIsCovered(t *testing.T) {
	rules := mustParse(t, "go test; ls")
	for _, line := range covered {
		if covering(rules, line) == nil {
			t.Errorf("%q asks", line)
		}
	}
	for _, line := range notCovered {
		if used := covering(rules, line); used != nil {
			t.Errorf("%.60q goes through, by %v", line, used)
		}
	}
	if got := describe(covering(rules, "ls; go test; ls a")); got != "Allowed by your rules “ls” and “go test”." {
		t.Error(got)
	}
}

func TestWhatIsOffered(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./... -run X": "go test", "ls src": "ls", "docker container ls -a": "docker container ls", "gh pr view 1": "gh pr view", "git stash list": "git stash list", "make check": "make check", "./test.sh -v": "./test.sh", "pytest tests": "pytest",
		"npm run build -- --watch": "npm run build", "terraform plan": "terraform plan", "cargo run": "cargo run",
		"go test 2>&1 | tail -5": "go test; tail", "go vet; go vet ./x": "go vet", "cd 'my dir' && go test": "cd 'my dir'; go test", "git status && go test": "go test",

		"git status": "", "sh test.sh": "", "/bin/bash -c ls": "", "python3.12 -m pytest": "", "Node.EXE x.js": "", "sudo make install": "", "env go test": "",
		"rm -rf build": "", "go test && rm x": "", "xargs ls": "", "find . -delete": "", "go run .": "", "uv run pytest": "", "git push": "", "git -c a=b log": "",
		"make -n clean": "", "gh pr": "", "docker container run x": "", "git stash": "", "git branch -a": "", "stack exec x": "", "python3.13t x": "", "cd ..": "", "jobs": "", "ls | sort": "",
		"git": "", "npm run": "", "cd": "", "cd -": "", "cd ~": "", "echo a >b": "", "echo $A": "", "printf -v PATH .": "", "eval ls": "", "source x": "",
	} {
		if got := join(offer(mustParse(t, "git status"), line)); got != want {
			t.Errorf("%q: offered %q, want %q", line, got, want)
		}
	}
}

func TestRulesThatAPersonTypes(t *testing.T) {
	for text, want := range map[string]string{
		"  go   test ": "go test", `"go" 'test'`: "go test", "python -m pytest;ls": "python -m pytest; ls", `say "it's" '' a=b`: `say 'it'"'"'s' '' 'a=b'`, "écho 語": "écho 語",
	} {
		got := join(mustParse(t, text))
		if got != want || join(mustParse(t, got)) != want {
			t.Errorf("%q is kept as %q, want %q", text, got, want)
		}
	}
	for text, cause := range map[string]string{
		" ": "needs the first words", "go *": "no pattern", "go $A": "variable", "go test >/dev/null": "redirection", "go test && ls": "first words", "go 'test": "first words",
		"eval": "builtin", "bash -c": "nearly anything", "sudo bash": "nearly anything", "ls; sudo": "“sudo” would", "/bin/rm -rf": "nearly anything", strings.Repeat("a", 501): "500 bytes",
	} {
		if _, err := ParseRules(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.20q: got %v, want %q", text, err, cause)
		}
	}
}
