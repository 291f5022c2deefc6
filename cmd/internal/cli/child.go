package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
)

// tryTime is well over the child's own wait for negotiation, since a virus scanner may hold up its start.
const tryTime = 15 * time.Second

// Child returns the program to run as the window's child. On Windows that has to be a console program.
func Child() (string, error) {
	self, err := os.Executable()
	if err != nil || runtime.GOOS != "windows" {
		return self, err
	}
	child := filepath.Join(filepath.Dir(self), "turnview-cli.exe")
	if _, err := os.Stat(child); err != nil {
		return "", fmt.Errorf("%s is missing; unpack the whole zip file, and keep its files together", child)
	}
	return child, nil
}

// NeedsPipes returns why the child cannot run on a terminal, or nil. Only ConPTY is known to lose messages.
func NeedsPipes(child string) error {
	if runtime.GOOS != "windows" {
		return nil
	}
	return tryChild(child, false)
}

// tryChild holds a connection with no turn, which stores nothing, to see whether messages get through both ways.
func tryChild(program string, pipes bool) error {
	command := []string{program, "agent", "--status", "--profile=trial", fmt.Sprint("--pipes=", pipes)}
	statuses := make(chan control.Status, 1)
	host, err := ptyhost.Start(ptyhost.Config{Command: command, Pipes: pipes, Guarded: true, History: history.New(80, 24, 1<<20), OnOSC: func(payload []byte) {
		if status, ok := control.ParseStatus(payload); ok && len(statuses) == 0 {
			statuses <- status
		}
	}})
	if err != nil {
		return err
	}
	defer time.AfterFunc(tryTime, host.Disconnect).Stop()
	var first control.Status
	select {
	case first = <-statuses:
	case <-host.Done():
		if len(statuses) > 0 {
			first = <-statuses
		}
	}
	if first.Type == control.Ready {
		_ = host.Send(control.Command{Type: control.Quit}.Line()) // the exit status tells whether it arrived
	}
	switch exit := host.Wait(); {
	case exit.Code == session.ExitDone && first.Type == control.Ready:
		return nil
	case exit.Code == session.ExitNotBegun:
		return errors.New("negotiation went unanswered")
	default:
		return fmt.Errorf("the child stopped with exit status %d (%s)", exit.Code, cmp.Or(strings.TrimSpace(first.Text), "it gave no reason"))
	}
}
