package keeper

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"turnview/ptyhost/job"
)

// lifelineVariable holds the number of an inherited handle.
const lifelineVariable = "TURNVIEW_LIFELINE"

// detach gives the keeper its lifeline, and a console that has no window and is not ours.
func detach(keeper *exec.Cmd, lifeline *os.File) {
	keeper.Env = append(keeper.Environ(), fmt.Sprint(lifelineVariable, "=", lifeline.Fd()))
	keeper.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW, AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(lifeline.Fd())}}
}

func takeLifeline() *os.File {
	handle, _ := strconv.Atoi(os.Getenv(lifelineVariable))
	if kind, _ := windows.GetFileType(windows.Handle(handle)); kind != windows.FILE_TYPE_PIPE || os.Unsetenv(lifelineVariable) != nil {
		return nil
	}
	return os.NewFile(uintptr(handle), "lifeline")
}

func jobName(keeper int) string { return fmt.Sprint(`Local\turnview-keeper-`, keeper) }

// A family is the agent and its descendants.
type family struct {
	agent  *exec.Cmd
	exited chan struct{}
}

// startFamily puts the keeper itself in a job, so that the agent is born there, and dies if the keeper is killed.
func startFamily(agent *exec.Cmd) (*family, error) {
	ours, err := job.New(jobName(os.Getpid()))
	if err == nil {
		err = ours.Add(windows.CurrentProcess())
	}
	if err == nil {
		err = agent.Start()
	}
	if err != nil {
		return nil, err
	}
	f := &family{agent, make(chan struct{})}
	go func() {
		_ = agent.Wait() // end reads the outcome
		close(f.exited)
	}()
	return f, nil
}

// wait returns when the agent has exited, or is to.
func (f *family) wait(cut <-chan struct{}) {
	select {
	case <-f.exited:
	case <-cut:
	}
}

// end kills the others one by one, since the keeper must outlive them to hold the lock.
func (f *family) end() (status int) {
	_ = f.agent.Process.Kill()
	for len(others(os.Getpid())) > 0 {
		for _, pid := range others(os.Getpid()) {
			killProcess(pid)
		}
		time.Sleep(2 * time.Millisecond)
	}
	<-f.exited
	return f.agent.ProcessState.ExitCode()
}

func others(keeper int) []int {
	return slices.DeleteFunc(job.Members(jobName(keeper)), func(pid int) bool { return pid == keeper })
}

// childrenOf lists a keeper's processes by parent. Those whose parent has gone count as its own.
func childrenOf(keeper int) map[int][]int {
	children, members := map[int][]int{}, others(keeper)
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return children
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if pid, parent := int(entry.ProcessID), int(entry.ParentProcessID); slices.Contains(members, pid) {
			if !slices.Contains(members, parent) {
				parent = keeper
			}
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// leadsSession is false, since Windows has no process sessions, and no signal that a command could ignore.
func leadsSession(int) bool { return false }
