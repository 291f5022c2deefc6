package ptyhost

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	system = windows.NewLazySystemDLL("kernel32.dll")
	// bundledFailed is set once Microsoft's newer ConPTY could not start.
	bundledFailed atomic.Bool
)

// bundled returns that ConPTY if it lies beside the program, or nil.
var bundled = sync.OnceValue(func() *windows.LazyDLL {
	self, err := os.Executable()
	library := windows.NewLazyDLL(filepath.Join(filepath.Dir(self), "conpty.dll"))
	// Without its console host the library would start the system's.
	if _, missing := os.Stat(filepath.Join(filepath.Dir(self), "OpenConsole.exe")); err != nil || missing != nil || library.Load() != nil {
		return nil
	}
	return library
})

func bestLibrary() *windows.LazyDLL {
	if bundled() == nil || bundledFailed.Load() {
		return system
	}
	return bundled()
}

// Kind names the terminal that a child gets.
func Kind() string {
	if bestLibrary() == system {
		return "the system's ConPTY"
	}
	return "the bundled ConPTY"
}

// A conpty is a pseudo-console. After close its handle is 0.
type conpty struct {
	library *windows.LazyDLL
	mu      sync.Mutex
	handle  windows.Handle
}

// coord is a COORD, which is passed by value.
func coord(cols, rows int) uintptr { return uintptr(dimension(cols)) | uintptr(dimension(rows))<<16 }

func failure(what string, result uintptr) error {
	if int32(result) >= 0 {
		return nil
	}
	return fmt.Errorf("%s could not %s (HRESULT %#x)", Kind(), what, uint32(result))
}

func (c *conpty) open(in, out *os.File, cols, rows int) error {
	c.library = bestLibrary()
	create := c.library.NewProc("CreatePseudoConsole")
	if create.Find() != nil {
		return errors.New("there is no ConPTY before Windows 10, version 1809")
	}
	result, _, _ := create.Call(coord(cols, rows), in.Fd(), out.Fd(), 0, uintptr(unsafe.Pointer(&c.handle)))
	err := failure("start", result)
	if err != nil && c.library != system {
		bundledFailed.Store(true)
		return c.open(in, out, cols, rows)
	}
	return err
}

func (c *conpty) resize(cols, rows int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.handle == 0 {
		return nil
	}
	result, _, _ := c.library.NewProc("ResizePseudoConsole").Call(uintptr(c.handle), coord(cols, rows))
	return failure("resize", result)
}

// close hangs up on the programs on it. It may wait until its last output has been read.
func (c *conpty) close() {
	c.mu.Lock()
	handle := c.handle
	c.handle = 0
	c.mu.Unlock()
	if handle != 0 {
		_, _, _ = c.library.NewProc("ClosePseudoConsole").Call(uintptr(handle))
	}
}
