//go:build bench && linux

package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"turnview/fixtures/testkit"
)

const (
	cols, rows  = 120, 40
	floodLines  = 100_000
	cursorQuery = "\x1b[6n"
)

// linesOf returns lines of 100 bytes, each of them different.
func linesOf(kind string, count int) []byte {
	rest := map[string]string{
		"plain":   strings.Repeat("the quick brown fox jumps over it ", 3)[:91],
		"colours": strings.Repeat("\x1b[1;31mquick\x1b[m fox \x1b[38;5;99mjumps it\x1b[m ", 2) + "the end",
		"CJK":     strings.Repeat("日本語の文字", 5) + ".",
	}[kind]
	var text []byte
	for n := range count {
		text = fmt.Appendf(text, "%07d %s\n", n, rest)
	}
	return text
}

// flood runs in a terminal. It prints a file there, and notes how long the terminal took and how much it grew.
func flood(input, result string) {
	text, _ := os.ReadFile(input)
	_ = exec.Command("sh", "-c", "stty -icanon -echo </dev/tty").Run()
	answers := bufio.NewReader(os.Stdin)
	show := func(text []byte) {
		_, _ = os.Stdout.Write(text)
		_, _ = os.Stdout.WriteString(cursorQuery)
		_, _ = answers.ReadString('R')
	}
	settle := func() float64 {
		if os.Getenv("DISPLAY") != "" {
			time.Sleep(700 * time.Millisecond)
		}
		return memoryOf(os.Getppid(), "VmRSS")
	}
	show(text[:100*rows]) // fonts and buffers are no part of what a line costs
	before := settle()
	seconds := timed(func() { show(text) })
	width, height, _ := term.GetSize(0)
	_ = os.WriteFile(result, fmt.Appendln(nil, seconds, settle()-before, width, height), 0o600)
	_, _ = answers.ReadString(0)
}

type floodResult struct{ rate, growth float64 }

func awaitFlood(b *testing.B, result string, bytes int) (r floodResult) {
	var seconds float64
	var width, height int
	for deadline := time.Now().Add(5 * time.Minute); height == 0 && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		text, _ := os.ReadFile(result)
		_, _ = fmt.Sscan(string(text), &seconds, &r.growth, &width, &height)
	}
	if testkit.Check(b, os.Remove(result)); width != cols || height != rows {
		b.Fatalf("the terminal has %d×%d cells", width, height)
	}
	r.rate = float64(bytes) / seconds
	return r
}

// discard is the limit of the PTY itself.
func discard(b *testing.B, cmd *exec.Cmd) (stop func()) {
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows})
	testkit.Check(b, err)
	go func() {
		for buffer := make([]byte, 64<<10); ; {
			n, err := master.Read(buffer)
			if err != nil {
				return
			} else if bytes.HasSuffix(buffer[:n], []byte(cursorQuery)) {
				_, _ = master.WriteString("R")
			}
		}
	}()
	return func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), master.Close() }
}

func BenchmarkFlood(b *testing.B) {
	d := newDesktop(b)
	home := d.newHome()
	testkit.Check(b, storeOf(b, home.Data()).Remember("size", "1234 874"))
	result, scrollback := home.Dir+"/result", fmt.Sprint(floodLines)
	terminals := map[string][]string{
		"Turnview":  {built(b, "turnview"), "term", "--"},
		"xterm":     {"xterm", "-u8", "-geometry", "120x40", "-sl", scrollback, "-e"},
		"alacritty": {"alacritty", "-o", "window.dimensions.columns=120", "-o", "window.dimensions.lines=40", "-o", "scrolling.history=" + scrollback, "-e"},
		"kitty":     {"kitty", "-o", "remember_window_size=no", "-o", "initial_window_width=120c", "-o", "initial_window_height=40c", "-o", "update_check_interval=0", "-o", "scrollback_lines=" + scrollback},
	}
	peers := []string{"xterm", "alacritty", "kitty"}
	run := func(name, input string, size int) floodResult {
		command := append(slices.Clone(terminals[name]), self(b), "flood", input, result)
		cmd := home.Command("", command[0], command[1:]...)
		if terminals[name] == nil {
			cmd.Env = []string{"PATH=/usr/bin:/bin"}
			defer discard(b, cmd)()
		} else {
			testkit.Check(b, cmd.Start())
			defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
		}
		return awaitFlood(b, result, size)
	}
	for _, kind := range []string{"plain", "colours", "CJK"} {
		b.Run(kind, func(*testing.B) {
			text := linesOf(kind, floodLines)
			input, rates, growths := home.Write(kind, string(text)), map[string][]float64{}, map[string][]float64{}
			for range 3 {
				for _, name := range slices.Concat([]string{"Turnview", "PTY"}, peers) {
					r := run(name, input, len(text))
					rates[name], growths[name] = append(rates[name], r.rate), append(growths[name], r.growth/floodLines)
				}
			}
			var speeds, sizes []string
			fastest, smallest := 0.0, 1e9
			for _, peer := range peers {
				rate, growth := median(rates[peer]), median(growths[peer])
				fastest, smallest = max(fastest, rate), min(smallest, growth)
				speeds, sizes = append(speeds, peer+" "+figure(rate/1e6)), append(sizes, peer+" "+figure(growth))
			}
			ours, limit, perLine := median(rates["Turnview"]), median(rates["PTY"]), median(growths["Turnview"])
			report("flood, "+kind, megabytes(ours)+"/s", strings.Join(speeds, ", "), ours/fastest, atLeast(3))
			if kind == "plain" {
				report("flood, plain", megabytes(ours)+"/s", "the PTY's limit, "+figure(limit/1e6), ours/limit, atLeast(0.5))
				report("memory for a line, at 100,000", figure(perLine)+" bytes", strings.Join(sizes, ", "), perLine/smallest, atMost(0.1))
			}
		})
	}
	b.Run("a million lines", func(*testing.B) {
		input := home.Write("million", string(linesOf("plain", 1e6)))
		perLine := medians(3, func() float64 { return run("Turnview", input, 1e8).growth / 1e6 })[0]
		report("memory for a line, at a million", figure(perLine)+" bytes", "160 bytes", perLine/160, atMost(1))
	})
}
