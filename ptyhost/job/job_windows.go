package job

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// killed is the exit status of a process that its job has ended: the shell's for SIGKILL.
const killed = 137

// A Job holds processes, and all that they start.
type Job struct {
	handle windows.Handle
	close  sync.Once
}

func open(name string) (windows.Handle, error) {
	if name == "" {
		return windows.CreateJobObject(nil, nil)
	}
	return windows.CreateJobObject(nil, windows.StringToUTF16Ptr(name))
}

// New makes a Job. One with a name can be listed by [Members].
func New(name string) (*Job, error) { return create(name, 0) }

// NewForOne makes a Job that holds only the processes that are added to it, and none that they start.
func NewForOne() (*Job, error) { return create("", windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK) }

func create(name string, flags uint32) (*Job, error) {
	handle, err := open(name)
	if err != nil {
		return nil, err
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	var pin runtime.Pinner // its address is passed as a number
	pin.Pin(limits)
	defer pin.Unpin()
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | flags
	if _, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits))); err != nil {
		_ = windows.CloseHandle(handle)
		return nil, err
	}
	return &Job{handle: handle}, nil
}

// Add takes a process in.
func (j *Job) Add(process windows.Handle) error {
	return windows.AssignProcessToJobObject(j.handle, process)
}

// Close ends every process. It may be called again.
func (j *Job) Close() {
	j.close.Do(func() { _, _ = windows.TerminateJobObject(j.handle, killed), windows.CloseHandle(j.handle) })
}

// Members returns the IDs of a named Job's processes, up to a few thousand.
func Members(name string) (ids []int) {
	handle, err := open(name) // an empty one, if that Job has gone
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	list := new(struct {
		assigned, listed uint32
		ids              [4096]uintptr
	})
	var pin runtime.Pinner // its address is passed as a number
	pin.Pin(list)
	defer pin.Unpin()
	// A list that is too long gives an error, and as much as fits.
	_ = windows.QueryInformationJobObject(handle, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(list)), uint32(unsafe.Sizeof(*list)), nil)
	for _, id := range list.ids[:list.listed] {
		ids = append(ids, int(id))
	}
	return ids
}
