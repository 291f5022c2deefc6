package ptyhost

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"go.uber.org/goleak"
	"golang.org/x/term"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
)

// These tests run on every system, so their child is the test binary itself.
const roleVariable = "PTYHOST_TEST_ROLE"

func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		os.Exit(play(role, os.Args[1:]))
	}
	goleak.VerifyTestMain(m)
}

func play(role string, args []string) int {
	in, out := os.Stdin, os.Stdout
	if _, err := out.Stat(); err != nil { // Wine gives a child on a pseudo-console no handles
		in, _ = os.OpenFile("CONIN$", os.O_RDWR, 0)
		out, _ = os.OpenFile("CONOUT$", os.O_RDWR, 0)
	}
	say := func(a ...any) { _, _ = fmt.Fprintln(out, a...) }
	switch role {
	case "count":
		for i := range 1000 {
			say("line", i)
		}
		return 7
	case "echo":
		say(strings.Join(args, "|"), os.Getenv("WORD"), term.IsTerminal(int(out.Fd())))
		for lines := bufio.NewScanner(in); lines.Scan(); {
			cols, rows, _ := term.GetSize(int(out.Fd()))
			say("got", lines.Text(), cols, rows)
		}
		return 3
	case "lock":
		lock := flock.New(args[0])
		if lock.Lock() == nil {
			awaitFile(args[0] + releaseSuffix)
		}
		runtime.KeepAlive(lock)
	case "parent":
		child := exec.Command(os.Args[0], args...)
		if child.Env = append(os.Environ(), roleVariable+"=lock"); child.Start() == nil {
			_, _ = io.ReadFull(in, make([]byte, 1))
		}
	case "window":
		host, _ := Start(Config{Command: append(os.Args[:1:1], args...), Env: append(os.Environ(), roleVariable+"=parent"), History: history.New(80, 8, 1<<20)})
		host.Wait()
	}
	return 0
}

// releaseSuffix makes the name of the file that tells the holder of a lock to exit.
const releaseSuffix = ".release"

func awaitFile(path string) {
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return
		}
	}
}

func onBoth(t *testing.T, role string, args []string, test func(t *testing.T, host *Host, h *history.History)) {
	for name, pipes := range map[string]bool{"terminal": false, "pipes": true} {
		t.Run(name, func(t *testing.T) {
			self, err := os.Executable()
			testkit.Check(t, err)
			h := history.New(80, 8, history.DefaultLimit)
			host, err := Start(Config{
				Command: append([]string{self}, args...), Pipes: pipes, Env: append(os.Environ(), roleVariable+"="+role, "WORD=é"), History: h,
				OnChange: func() { time.Sleep(time.Millisecond) }, // a slow reader leaves output behind at the exit
			})
			testkit.Check(t, err)
			defer func() {
				host.Disconnect()
				if host.Wait(); t.Failed() {
					t.Logf("history: %.600q", h.Text())
				}
			}()
			test(t, host, h)
		})
	}
}

func awaitText(t *testing.T, h *history.History, text string) {
	t.Helper()
	testkit.Eventually(t, "the text "+text, func() bool { return strings.Contains(h.Text(), text) })
}

func enter(host *Host) string {
	if host.config.Pipes {
		return "\n"
	}
	return "\r"
}

func TestExitCodeComesAfterAllOutput(t *testing.T) {
	onBoth(t, "count", nil, func(t *testing.T, host *Host, h *history.History) {
		if exit := host.Wait(); exit.Code != 7 || exit.Err != nil {
			t.Errorf("exit = %+v", exit)
		}
		if text := h.Text(); strings.Count(text, "line") < 1000 || !strings.HasSuffix(strings.TrimSpace(text), "999") {
			t.Errorf("%d lines, ending in %q", strings.Count(text, "line"), text[max(len(text)-20, 0):])
		}
	})
}

func TestArgumentsInputAndDisconnect(t *testing.T) {
	onBoth(t, "echo", []string{`a "b"\`, "&%PATH%", ""}, func(t *testing.T, host *Host, h *history.History) {
		awaitText(t, h, fmt.Sprint(`a "b"\|&%PATH%| é `, !host.config.Pipes))
		testkit.Check(t, host.Send([]byte("word"+enter(host))))
		awaitText(t, h, "got word")
		host.Disconnect()
		if exit := host.Wait(); exit.Code == 137 || exit.Err != nil { // which is a kill
			t.Errorf("exit = %+v", exit)
		}
	})
}

func TestResizeReachesTheChild(t *testing.T) {
	onBoth(t, "echo", nil, func(t *testing.T, host *Host, h *history.History) {
		awaitText(t, h, "é")
		testkit.Check(t, host.Send([]byte("one"+enter(host))))
		if host.config.Pipes {
			testkit.Check(t, host.Resize(100, 30))
			return
		}
		awaitText(t, h, "got one 80 8")
		if err := host.Resize(100, 30); err != nil && testkit.UnderWine() {
			t.Skip("Wine cannot resize a pseudo-console: ", err)
		}
		testkit.Eventually(t, "the new size", func() bool {
			time.Sleep(50 * time.Millisecond)
			return host.Send([]byte("two"+enter(host))) == nil && strings.Contains(h.Text(), "got two 100 30")
		})
	})
}
