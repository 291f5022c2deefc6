//go:build unix

package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"turnview/fixtures/testkit"
)

func run(t *testing.T, stdin string, args ...string) (stdout, stderr string, code int) {
	return user{t, testkit.NewHome(t)}.start(stdin, args...).wait()
}

func TestBadUsageBeginsNothing(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"agent":                             "must be a terminal",
		"agent --status":                    "must be a terminal",
		"agent --pipes":                     "does not support OSC 9002",
		"agent --agent other":               "choose one of: codex, demo, pi",
		"agent --profile big":               "choose one of: standard, trial",
		"agent --access full":               "choose one of: sample",
		"agent --project .":                 `cannot enforce the access level "ask"`,
		"agent --project . --access sample": "takes no --project",
		"agent --model m":                   "takes no --model",
		"agent --agent pi --effort huge":    "choose one of: off, minimal",
		"--agent nobody":                    "choose one of: codex, demo, pi",
		"--nonsense":                        "unknown flag",
		"agnet":                             "agent",
		"capture":                           "needs a command",
		"capture --size 0x5 -- true":        "COLUMNSxROWS",
		"capture --rows --json -- true":     "rows",
		"capture -- no-such-program":        "no-such-program",
		"agent --agent pi --project nowhere --access read": "is not a folder",
		"agent --agent pi --access read --profile trial":   "sample access only",
		"agent --conversation x --agent pi":                "takes none",
		"new --profile trial":                              "not stored",
		"new --name=" + strings.Repeat("語", 161):           "more than 160 characters",
		"new --agent codex --access sample":                "choose one of: read, ask, edit, full",
		"new --agent codex --profile trial":                "choose one of: standard",
		"new --trust":                                      "needs a --project",
		"set x":                                            "at least one of",
		"fork nobody":                                      "there is no conversation",
		"trust nowhere":                                    "is not a folder",
		"send":                                             "id and one prompt",
		"send nobody two words":                            "in quotes",
		"send ../../x hello":                               "there is no conversation",
		"send x -":                                         "it is empty",
		"search":                                           "takes a query",
		"export nobody":                                    "there is no conversation",
		"export nobody --format pdf":                       "choose one of: md, json",
		"import":                                           "one file or more",
		"term -- no-such-program":                          "cannot start no-such-program",
		"term":                                             "has no window",
		"login pi":                                         "is for a person at a terminal",
		"open x":                                           "is for a person at a terminal",
		"keeper . true":                                    "started by Turnview itself",
	} {
		if _, stderr, code := run(t, "", strings.Fields(line)...); code != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d with %q, want 2 with %q", line, code, stderr, want)
		}
	}
}

func TestCapture(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flags, script, stdin, want string
		code                       int
	}{
		{"", `printf '\033[31ma\tb\033[0m\nc'`, "", "a\tb\nc", 0},
		{"--size 5x9", "stty size; echo wrapped line; exit 7", "", "9 5\nwrapped line\n", 1},
		{"--size 5x4 --rows", "echo wrapped", "", "wrapp\ned\n\n\n", 0},
		{"--size 5x2 --rows", "printf '1\n2\n3'", "", "1\n2\n3\n", 0},
		{"--size 5x2 --rows", `printf 'shell\n\033[?1049h\033[2;3Hx'`, "", "shell\n\n\n  x\n", 0},
		{"--json", "echo '<a>'; exit 7", "", `{"exit_code":7,"text":"<a>\n","contexts":[]}` + "\n", 1},
		{"", `stty -echo; echo go; read x; echo "got $x"; timeout --foreground 0.3 cat; echo $?`, "in\n", "go\ngot in\n124\n", 0},
	} {
		args := append(strings.Fields("capture "+c.flags), "--", "sh", "-c", c.script)
		if stdout, stderr, code := run(t, c.stdin, args...); stdout != c.want || code != c.code {
			t.Errorf("%q: exit %d with %q %q, want %d with %q", args, code, stdout, stderr, c.code, c.want)
		}
	}
}

func TestCaptureOfTheAgent(t *testing.T) {
	t.Parallel()
	stdout, _, code := run(t, prompt("a\x1b")+quit, "capture", "--json", "--", self(t), "agent")
	var got captured
	testkit.Check(t, json.Unmarshal([]byte(stdout), &got))
	if code != 0 || len(got.Contexts) != 1 || !regexp.MustCompile(`^\[ready 1]\n\nYou · \d\d:\d\d\na<U\+001B>\n`).MatchString(got.Text) {
		t.Fatalf("exit %d with %s", code, stdout)
	}
	if diff := cmp.Diff(capturedBlock{"turn-1-1", "text/lines", "\n" + strings.Split(got.Text, "\n")[2] + "\na\x1b"}, got.Contexts[0].Blocks[0]); diff != "" {
		t.Error(diff)
	}
}

func TestVersionIsThatOfFyneApp(t *testing.T) {
	data, err := os.ReadFile("../../../FyneApp.toml")
	testkit.Check(t, err)
	output, err := exec.Command(self(t), "--version").Output()
	version := strings.TrimSpace(strings.TrimPrefix(string(output), "turnview version"))
	if err != nil || !strings.Contains(string(data), `Version = "`+version+`"`) {
		t.Errorf("FyneApp.toml does not state %q: %v", output, err)
	}
}

func TestCaptureInRegionModePutsBlocksAboveTheProgramsOwnRows(t *testing.T) {
	for flag, blocksFirst := range map[string]bool{"--region": true, "--region=false": false} {
		stdout, _, _ := run(t, prompt("hello")+quit, "capture", flag, "--", self(t), "agent")
		if own, block := strings.Index(stdout, "[ready "), strings.Index(stdout, "hello"); own < 0 || block < 0 || block < own != blocksFirst {
			t.Errorf("with %s it prints %q", flag, stdout)
		}
	}
}
