//go:build unix

package keeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	lifelineFD = 3
	// cannotRun is the shell's status for a program that could not be started.
	cannotRun = 127
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Main is the keeper. Its arguments are the scratch folder and the lock, each
// of which may be empty, and then the agent's command. It returns the agent's exit status.
func Main(args []string) int {
	var lifelineInfo syscall.Stat_t
	if len(args) < 3 || syscall.Fstat(lifelineFD, &lifelineInfo) != nil || lifelineInfo.Mode&syscall.S_IFMT != syscall.S_IFIFO {
		fmt.Fprintln(os.Stderr, "turnview: the keeper is started by Turnview itself")
		return 2
	}
	syscall.CloseOnExec(lifelineFD)
	if args[1] != "" {
		lock := flock.New(args[1])
		ctx, cancel := context.WithTimeout(context.Background(), keeperGrace)
		defer cancel()
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			fmt.Fprintln(os.Stderr, "an earlier agent still has this conversation:", err)
			return cannotRun
		}
		defer func() { _ = lock.Unlock() }()
	}
	// The parent-death signal is tied to the thread that starts the agent.
	runtime.LockOSThread()
	stop, childEvents := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	signal.Notify(childEvents, syscall.SIGCHLD)

	agent := exec.Command(args[2], args[3:]...)
	agent.Stdin, agent.Stdout, agent.Stderr, agent.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, ownSession()
	err := adoptOrphans(agent.SysProcAttr)
	if err == nil {
		err = agent.Start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return cannotRun
	}
	closeAll(os.Stdin, os.Stdout)
	family := family{agent: agent.Process.Pid, status: -1}

	parentDied := make(chan bool, 1)
	go func() {
		farewell, _ := io.ReadAll(os.NewFile(lifelineFD, "lifeline"))
		parentDied <- len(farewell) == 0
	}()
	abandoned := false
	for alive := true; alive; {
		select {
		case <-childEvents:
			family.reap()
			alive = family.status < 0
		case abandoned = <-parentDied:
			alive = false
		case <-stop:
			alive = false
		}
	}
	family.end()
	// A parent's death also closes the agent's input, so the agent may have gone first.
	if abandoned || len(parentDied) > 0 && <-parentDied {
		_ = os.RemoveAll(args[0])
	}
	return family.status
}

type family struct {
	agent  int
	status int // -1 while the agent lives
}

// reap collects the children that have exited, and reports whether any remain.
func (f *family) reap() (remain bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case pid <= 0:
			return err == nil
		case pid == f.agent && status.Signaled():
			f.status = 128 + int(status.Signal())
		case pid == f.agent:
			f.status = status.ExitStatus()
		}
	}
}

// end kills one generation after another, as each is orphaned and comes to us.
func (f *family) end() {
	_ = syscall.Kill(-f.agent, syscall.SIGKILL)
	for f.reap() {
		for _, pid := range childrenOf()[os.Getpid()] {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		time.Sleep(2 * time.Millisecond)
	}
}
