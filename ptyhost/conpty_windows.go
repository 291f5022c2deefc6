package ptyhost

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// conptyLibrary is Microsoft's own newer ConPTY if that lies beside the program, and otherwise the system's.
var conptyLibrary = sync.OnceValue(func() *windows.LazyDLL {
	if self, err := os.Executable(); err == nil {
		folder := filepath.Dir(self)
		// Without its console host the library would start the system's.
		if _, err := os.Stat(filepath.Join(folder, "OpenConsole.exe")); err == nil {
			if bundled := windows.NewLazyDLL(filepath.Join(folder, "conpty.dll")); bundled.Load() == nil {
				return bundled
			}
		}
	}
	return windows.NewLazySystemDLL("kernel32.dll")
})

// Kind names the terminal that a child gets.
func Kind() string {
	if conptyLibrary().System {
		return "the system's ConPTY"
	}
	return "the bundled ConPTY"
}

// A conpty is a pseudo-console. After close it is 0.
type conpty struct {
	mu     sync.Mutex
	handle windows.Handle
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
	create := conptyLibrary().NewProc("CreatePseudoConsole")
	if create.Find() != nil {
		return errors.New("there is no ConPTY before Windows 10, version 1809")
	}
	result, _, _ := create.Call(coord(cols, rows), in.Fd(), out.Fd(), 0, uintptr(unsafe.Pointer(&c.handle)))
	return failure("start", result)
}

func (c *conpty) resize(cols, rows int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.handle == 0 {
		return nil
	}
	result, _, _ := conptyLibrary().NewProc("ResizePseudoConsole").Call(uintptr(c.handle), coord(cols, rows))
	return failure("resize", result)
}

// close hangs up on the programs on it. It may wait until its last output has been read.
func (c *conpty) close() {
	c.mu.Lock()
	handle := c.handle
	c.handle = 0
	c.mu.Unlock()
	if handle != 0 {
		_, _, _ = conptyLibrary().NewProc("ClosePseudoConsole").Call(uintptr(handle))
	}
}
