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
	lock := filepath.Join(testkit.TempDir(t), "lock")
	onBoth(t, "parent", []string{lock}, func(t *testing.T, host *Host, _ *history.History) {
		testkit.AwaitLock(t, lock, true)
		testkit.Check(t, host.Send([]byte("x"+enter(host))))
		host.Wait()
		testkit.AwaitLock(t, lock, false)
	})
}

func TestNothingOutlivesTheWindow(t *testing.T) {
	lock := filepath.Join(testkit.TempDir(t), "lock")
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

// scripts/test-windows.sh puts the bundled one beside the test, where Wine cannot start it.
func TestWhichConPTYIsUsed(t *testing.T) {
	onBoth(t, "count", nil, func(_ *testing.T, host *Host, _ *history.History) { host.Wait() })
	if strings.Contains(Kind(), "bundled") == testkit.UnderWine() || bundled() == nil {
		t.Errorf("the terminal is %s", Kind())
	}
}

func TestATerminalSparesWhatItsProgramHasStarted(t *testing.T) {
	lock := filepath.Join(testkit.TempDir(t), "lock")
	env := append(os.Environ(), roleVariable+"=parent")
	host, err := Start(Config{Command: []string{os.Args[0], lock}, Env: env, Pipes: true, SparesOthers: true, History: history.New(80, 24, history.DefaultLimit)})
	testkit.Check(t, err)
	testkit.AwaitLock(t, lock, true)
	testkit.Check(t, host.Send([]byte("x"+enter(host))))
	host.Wait()
	testkit.AwaitLock(t, lock, true)
	testkit.Check(t, os.WriteFile(lock+releaseSuffix, nil, 0o600))
	testkit.AwaitLock(t, lock, false)
}
