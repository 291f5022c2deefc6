//go:build unix

package ptyhost

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
)

func startShell(t *testing.T, script string, config Config) (*Host, *history.History) {
	t.Helper()
	config.History = history.New(40, 8, history.DefaultLimit)
	config.Command = []string{"sh", "-c", script}
	host, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { host.Disconnect(); host.Wait() })
	return host, config.History
}

func TestNoOutputIsLostAtExit(t *testing.T) {
	var want strings.Builder
	for i := 1; i <= 20000; i++ {
		fmt.Fprintln(&want, i)
	}
	for range 5 {
		// A slow reader leaves output in the PTY when the child exits.
		host, h := startShell(t, "seq 20000; printf end; exit 7", Config{OnChange: func() { time.Sleep(time.Millisecond) }})
		if exit := host.Wait(); exit.Code != 7 || exit.Err != nil {
			t.Fatalf("exit = %+v", exit)
		}
		if got := h.Text(); got != want.String()+"end" {
			t.Fatalf("got %d bytes ending in %q", len(got), got[max(len(got)-20, 0):])
		}
	}
}

func TestMessageEndsAnUnfinishedEscape(t *testing.T) {
	host, h := startShell(t, `printf '\033]0;cut\033]9002;1;1;0;0;e30=\033\\shown'`, Config{})
	if host.Wait(); h.Text() != "shown" {
		t.Errorf("text = %q", h.Text())
	}
}

func TestSignalIsReported(t *testing.T) {
	host, _ := startShell(t, "kill -9 $$", Config{})
	if exit := host.Wait(); exit.Code != 137 || exit.Signal != "SIGKILL" {
		t.Errorf("exit = %+v", exit)
	}
	if err := host.Send([]byte("late")); !errors.Is(err, ErrExited) {
		t.Errorf("Send after exit = %v", err)
	}
}

func TestGrandchildDoesNotHoldTheConnection(t *testing.T) {
	host, h := startShell(t, `trap "" HUP; sleep 300 & echo $!`, Config{})
	host.Wait()
	pid, err := strconv.Atoi(strings.TrimSpace(h.Text()))
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Errorf("the grandchild should have been alive: %v", err)
	}
}

func TestDisconnectKillsAChildThatIgnoresIt(t *testing.T) {
	host, h := startShell(t, `trap "" HUP; echo deaf; exec sleep 300`, Config{})
	awaitText(t, h, "deaf")
	host.Disconnect()
	if exit := host.Wait(); exit.Signal != "SIGKILL" {
		t.Errorf("exit = %+v", exit)
	}
}

func TestFullInputQueueWaitsAndDropsNothing(t *testing.T) {
	gate := t.TempDir() + "/go"
	const pieces, size = 4 * queuedInputs, 4096
	host, h := startShell(t, fmt.Sprintf(
		"stty raw -echo; echo raw; until [ -e %s ]; do sleep 0.02; done; head -c %d | wc -c", gate, pieces*size), Config{})
	awaitText(t, h, "raw")
	var sent atomic.Int32
	go func() {
		for range pieces {
			if host.Send(bytes.Repeat([]byte("x"), size)) == nil {
				sent.Add(1)
			}
		}
	}()
	testkit.Eventually(t, "a full queue", func() bool { return len(host.inputs) == queuedInputs })
	if sent.Load() == pieces {
		t.Error("Send never waited")
	}
	if err := os.WriteFile(gate, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	awaitText(t, h, strconv.Itoa(pieces*size))
}

func TestMissingProgramIsNamed(t *testing.T) {
	_, err := Start(Config{Command: []string{"no-such-program"}, History: history.New(1, 1, 1)})
	if err == nil || !strings.Contains(err.Error(), "no-such-program") {
		t.Errorf("err = %v", err)
	}
}

func TestExampleProgram(t *testing.T) {
	h := history.New(40, 8, history.DefaultLimit)
	host, err := Start(Config{Command: []string{testkit.Build(t, "ptyhost/protocol/example")}, History: h})
	if err != nil {
		t.Fatal(err)
	}
	if exit := host.Wait(); exit.Code != 0 || len(exit.Contexts) != 1 || len(exit.Unclosed) != 0 {
		t.Errorf("exit = %+v", exit)
	}
	if got, want := h.Text(), "3 of 3 done\nstep 1\nstep 2\nstep 3\n"; got != want {
		t.Errorf("text = %q, want %q", got, want)
	}
}
