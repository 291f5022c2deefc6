package ptyhost

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
)

func TestNoDescendantOutlivesTheChild(t *testing.T) {
	lock := filepath.Join(t.TempDir(), "lock")
	onBoth(t, "parent", []string{lock}, func(t *testing.T, host *Host, _ *history.History) {
		testkit.AwaitLock(t, lock, true)
		testkit.Check(t, host.Send([]byte("x"+enter(host))))
		host.Wait()
		testkit.AwaitLock(t, lock, false)
	})
}

func TestNothingOutlivesTheWindow(t *testing.T) {
	lock := filepath.Join(t.TempDir(), "lock")
	window := exec.Command(os.Args[0], lock)
	window.Env = append(os.Environ(), roleVariable+"=window")
	testkit.Check(t, window.Start())
	testkit.AwaitLock(t, lock, true)
	testkit.Check(t, window.Process.Kill())
	_ = window.Wait()
	testkit.AwaitLock(t, lock, false)
}

func TestABatchFileGetsNoArguments(t *testing.T) {
	batch := testkit.NewHome(t).Write("run.cmd", "@echo %*")
	if _, err := Start(Config{Command: []string{batch, "&whoami"}, History: history.New(1, 1, 1)}); err == nil || !strings.Contains(err.Error(), "batch file") {
		t.Errorf("err = %v", err)
	}
}
