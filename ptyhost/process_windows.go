package ptyhost

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"turnview/ptyhost/job"
)

type windowsProcess struct {
	pipes
	console conpty
	// job holds the child and all its descendants. The system ends them if we die. One that spares others holds only the child.
	job  *job.Job
	gone chan struct{}
	code uint32
}

func startProcess(config Config) (_ process, err error) {
	program, err := exec.LookPath(config.Command[0])
	if err != nil {
		return nil, err
	} else if kind := strings.ToLower(filepath.Ext(program)); (kind == ".cmd" || kind == ".bat") && len(config.Command) > 1 {
		return nil, errors.New("a batch file would take its arguments as commands; run it with cmd /c if that is meant")
	}
	p := &windowsProcess{gone: make(chan struct{})}
	if p.pipes, err = newPipes(); err != nil {
		return nil, err
	}
	defer p.closeTheirs()
	var child windows.Handle
	if config.SparesOthers {
		p.job, err = job.NewForOne()
	} else {
		p.job, err = job.New("")
	}
	if err == nil {
		if child, err = p.create(program, config); err != nil {
			p.job.Close()
		}
	}
	if err != nil {
		p.hangUp()
		return nil, err
	}
	go func() {
		_, _ = windows.WaitForSingleObject(child, windows.INFINITE)
		_, _ = windows.GetExitCodeProcess(child, &p.code), windows.CloseHandle(child)
		p.job.Close()
		close(p.gone)
		p.console.close() // which ends the output, after the last of it
	}()
	return p, nil
}

// create starts the child suspended, so that it can start nothing outside the job.
func (p *windowsProcess) create(program string, config Config) (windows.Handle, error) {
	attributes, err := windows.NewProcThreadAttributeList(1)
	if err != nil {
		return 0, err
	}
	defer attributes.Delete()
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	// Without this flag a child on a pseudo-console would get our own redirected handles.
	startup.Cb, startup.Flags = uint32(unsafe.Sizeof(startup)), windows.STARTF_USESTDHANDLES
	flags := uint32(windows.EXTENDED_STARTUPINFO_PRESENT | windows.CREATE_UNICODE_ENVIRONMENT | windows.CREATE_SUSPENDED)
	if config.Pipes {
		// os.Pipe makes them inheritable, and the list keeps the child from inheriting any other.
		handles := [2]windows.Handle{windows.Handle(p.theirIn.Fd()), windows.Handle(p.theirOut.Fd())}
		startup.StdInput, startup.StdOutput, startup.StdErr, flags = handles[0], handles[1], handles[1], flags|windows.CREATE_NO_WINDOW
		err = attributes.Update(windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST, unsafe.Pointer(&handles), unsafe.Sizeof(handles))
	} else {
		cols, rows := config.History.Size()
		if err = p.console.open(p.theirIn, p.theirOut, cols, rows); err == nil {
			// This attribute is the handle itself, where others are a pointer.
			handle := p.console.handle
			err = attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, *(*unsafe.Pointer)(unsafe.Pointer(&handle)), unsafe.Sizeof(handle))
		}
	}
	path, badPath := windows.UTF16PtrFromString(program)
	line, badLine := windows.UTF16PtrFromString(windows.ComposeCommandLine(config.Command))
	var dir *uint16
	if config.Dir != "" && err == nil {
		dir, err = windows.UTF16PtrFromString(config.Dir)
	}
	if err = errors.Join(err, badPath, badLine); err != nil {
		return 0, err
	}
	env := utf16.Encode([]rune(strings.Join(config.environment(), "\x00") + "\x00\x00"))
	var child windows.ProcessInformation
	if err := windows.CreateProcess(path, line, nil, nil, config.Pipes, flags, &env[0], dir, &startup.StartupInfo, &child); err != nil {
		return 0, err
	}
	defer func() { _ = windows.CloseHandle(child.Thread) }()
	if err = p.job.Add(child.Process); err == nil {
		_, err = windows.ResumeThread(child.Thread)
	}
	if err != nil {
		return 0, errors.Join(fmt.Errorf("putting it in a job: %w", err), windows.TerminateProcess(child.Process, 1), windows.CloseHandle(child.Process))
	}
	return child.Process, nil
}

func (p *windowsProcess) Read(buffer []byte) (int, error) {
	n, err := p.out.Read(buffer)
	if errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

func (p *windowsProcess) Write(data []byte) (int, error) {
	return p.in.Write(data)
}

func (p *windowsProcess) hangUp() {
	// Either close may wait, for a read that began too late to be cancelled or for the child.
	go p.closeOurs()
	go p.console.close()
}

func (p *windowsProcess) resize(cols, rows int) error { return p.console.resize(cols, rows) }
func (p *windowsProcess) kill()                       { p.job.Close() }
func (p *windowsProcess) exited() <-chan struct{}     { return p.gone }
func (p *windowsProcess) status() (int, string)       { return int(p.code), "" }
