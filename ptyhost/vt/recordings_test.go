//go:build linux

package vt

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"turnview/fixtures/testkit"
)

var record = flag.Bool("record", false, "run the programs, and write their recordings anew")

const recordedCols, recordedRows = 80, 24

// A session is a command, and then in turn what to wait for and what to type.
var sessions = map[string][]string{
	"bash": {
		"bash --norc", "$", "ls --color=always -1 /dev/null /bin/sh; tail -n 30 notes.go\r", "line 60", strings.Repeat("a long 語 command ", 9), "語 command a",
		"\x01echo \x1bf\x1bf\x0b\x19\x1b[D\x1b[D\x7f!", "!", "\r\x12tai", "reverse-i-search", "\x05\x0c", "notes.go", "\x15cat no\t", "notes.go",
	},
	"vim": {
		"vim -u DEFAULTS -i NONE -n notes.go", "Top", "20jddO\tnew 語 line\x1b", "new 語", "\x04\x05\x05\x19:set number\r", " 33 ", ":vsplit\r\x17s/line 4\r", "line 40",
		"Vjj", "VISUAL", "dG", "line 60", ":qa!\r", "",
	},
	"less": {"less notes.go", "notes.go", "jjjkk", "line 2", " /語\r", "line 30", "G", "(END)", "b-S\r\x1b[C", ":", "q", ""},
	"top":  {"sleep 30 & exec top -d 0.3 -p $!", "sleep", "z", "", "1", "%Cpu0", "m", "[", "h", "Help", "q", "sleep", "q", ""},
	"tmux": {
		`printf 'set -g status-right ""\nset -g default-command "bash --norc"\nset -g destroy-unattached on' >conf; exec tmux -u -S socket -f conf`, "[0]",
		"cat notes.go\r", "line 60", "\x02%", "│", "\x02\"seq 100\r", "100", "\x02[\x1b[5~", "[", "q\x02t", "", "q\x02z", "Z", "\x02:kill-server\r", "",
	},
	"pi-" + testkit.NewPi: piSession,
	"pi-" + testkit.OldPi: piSession,
}

var piSession = []string{"pi --no-session", "m1", "/mod", "model", "\x15Show me 語", "Show me 語", "\r", "The end", "again\r", "The end", "\x1b[5~", "", "\x04", ""}

func recordingOf(name string) string { return "../../fixtures/recordings/" + name + ".txt" }

// recordSession writes a quoted line of output for each step.
func recordSession(t *testing.T, name string, steps []string) {
	home := testkit.NewHome(t)
	if version, isPi := strings.CutPrefix(name, "pi-"); isPi {
		home.AddPi(version, testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) {
			reply.Answer("# A heading\n\n" + strings.Repeat("Some **bold** 語 and `code` that wraps. ", 6) + "\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```go\nfunc main() {}\n```\n\nThe end")
		}))
	}
	var notes strings.Builder
	for i := 1; i <= 60; i++ {
		fmt.Fprintf(&notes, "%svar n = %d // line %[2]d%s\n", strings.Repeat("\t", i%3), i, strings.Repeat(" 語 and more", i%10/9*9))
	}
	home.Write("notes.go", notes.String())
	home.Setenv("TERM", "xterm-256color")
	home.Setenv("COLORTERM", "truecolor")
	cmd := home.Command(home.Dir, "bash", "-c", "export PS1='$ ' HISTFILE=; "+steps[0])
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: recordedCols, Rows: recordedRows})
	testkit.Check(t, err)
	defer func() { _, _, _ = cmd.Process.Kill(), tty.Close(), cmd.Wait() }()
	var mu sync.Mutex
	var output, recording []byte
	r := newRig(recordedCols, recordedRows)
	go func() {
		buffer := make([]byte, 4096)
		for n, err := 0, error(nil); err == nil; {
			n, err = tty.Read(buffer)
			mu.Lock()
			output = append(output, buffer[:n]...)
			_, _ = tty.WriteString(r.write(string(buffer[:n])))
			mu.Unlock()
		}
	}()
	for i := 1; i < len(steps); i += 2 {
		testkit.Eventually(t, steps[i], func() bool { return strings.Contains(strings.Join(r.shown(), "\n"), steps[i]) })
		time.Sleep(time.Second) // for the rest of the screen
		mu.Lock()
		recording, output = append(strconv.AppendQuote(recording, string(output)), '\n'), nil
		if mu.Unlock(); i+1 < len(steps) {
			_, _ = tty.WriteString(steps[i+1])
		}
	}
	testkit.Check(t, os.WriteFile(recordingOf(name), recording, 0o644))
}

func TestRecordingsReplayAsInTmuxAndXterm(t *testing.T) {
	for name, steps := range sessions {
		t.Run(name, func(t *testing.T) {
			if *record {
				recordSession(t, name, steps)
			}
			recording, err := os.ReadFile(recordingOf(name))
			testkit.Check(t, err)
			for peerName, start := range map[string]func(*testing.T, int, int) *peer{"tmux": startTmux, "xterm": startXterm} {
				p, ours, step := start(t, recordedCols, recordedRows), newRig(recordedCols, recordedRows), 0
				for line := range strings.Lines(string(recording)) {
					output, err := strconv.Unquote(strings.TrimSpace(line))
					testkit.Check(t, err)
					if difference := p.differs(ours, output); difference != "" {
						t.Fatalf("step %d differs from %s: %s", step, peerName, difference)
					}
					step++
				}
				if step != len(steps)/2 {
					t.Errorf("the recording has %d steps of %d", step, len(steps)/2)
				}
			}
		})
	}
}
