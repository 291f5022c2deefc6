//go:build unix

package keeper

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const lifelineFD = 3

// detach gives the keeper its lifeline, and a process session with no terminal.
func detach(keeper *exec.Cmd, lifeline *os.File) {
	keeper.ExtraFiles, keeper.SysProcAttr = []*os.File{lifeline}, &syscall.SysProcAttr{Setsid: true}
}

func takeLifeline() *os.File {
	var info syscall.Stat_t
	if syscall.Fstat(lifelineFD, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFIFO {
		return nil
	}
	syscall.CloseOnExec(lifelineFD)
	return os.NewFile(lifelineFD, "lifeline")
}

// A family is the agent and its descendants.
type family struct {
	agent             int
	status            int // -1 while the agent lives
	stop, childEvents chan os.Signal
}

func startFamily(agent *exec.Cmd) (*family, error) {
	// The parent-death signal is tied to the thread that starts the agent.
	runtime.LockOSThread()
	f := &family{status: -1, stop: make(chan os.Signal, 1), childEvents: make(chan os.Signal, 1)}
	signal.Notify(f.stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	signal.Notify(f.childEvents, syscall.SIGCHLD)
	agent.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := adoptOrphans(agent.SysProcAttr); err != nil {
		return nil, err
	} else if err := agent.Start(); err != nil {
		return nil, err
	}
	f.agent = agent.Process.Pid
	return f, nil
}

// wait returns when the agent has exited, or is to.
func (f *family) wait(cut <-chan struct{}) {
	for f.status < 0 {
		select {
		case <-f.childEvents:
			f.reap()
		case <-cut:
			return
		case <-f.stop:
			return
		}
	}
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
func (f *family) end() (status int) {
	if !hasSubreaper && f.status < 0 {
		f.endWithoutSubreaper()
	}
	_ = syscall.Kill(-f.agent, syscall.SIGKILL)
	for f.reap() {
		for _, pid := range childrenOf(os.Getpid())[os.Getpid()] {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		time.Sleep(2 * time.Millisecond)
	}
	return f.status
}

// termGrace is how long an agent gets to end its own commands.
const termGrace = 500 * time.Millisecond

// endWithoutSubreaper lists the descendants while they still have their parents, since each may be in a process group of its own.
func (f *family) endWithoutSubreaper() {
	descendants := withDescendants(childrenOf(f.agent), f.agent)[1:]
	_ = syscall.Kill(f.agent, syscall.SIGTERM) // Pi answers that by ending its commands, those whose shell has exited too
	for deadline := time.Now().Add(termGrace); f.status < 0 && time.Now().Before(deadline); f.reap() {
		time.Sleep(5 * time.Millisecond)
	}
	for _, pid := range descendants {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func leadsSession(pid int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session == pid
}
