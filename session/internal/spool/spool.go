// Package spool sets data aside on disk, so that reading a large file takes little memory.
package spool

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
)

// heldBytes is how much stays in memory. Most sessions are smaller, and never reach the disk.
const heldBytes = 256 << 10

// A File only grows. It remembers its first error for [File.Err], and is of no use after one.
type File struct {
	// Folder is where the data goes, in a file that has no name and so outlasts no crash. Without one it all stays in memory.
	Folder string

	disk    *os.File
	written int64
	// held is what follows the bytes that are written.
	held []byte
	err  error
}

// A Span is a part of a File.
type Span struct{ start, end int64 }

// Add appends the parts as one Span.
func (f *File) Add(parts ...[]byte) Span {
	start := f.Size()
	for _, part := range parts {
		f.held = append(f.held, part...)
	}
	span := Span{start, f.Size()}
	if f.Folder != "" && len(f.held) > heldBytes {
		f.flush()
	}
	return span
}

func (f *File) flush() {
	if f.disk == nil && f.err == nil {
		f.disk, f.err = createNameless(f.Folder)
	}
	if f.err == nil {
		_, f.err = f.disk.Write(f.held)
	}
	f.written += int64(len(f.held))
	f.held = nil
}

// createNameless goes through a Root, since only then does Windows let an open file be removed.
func createNameless(folder string) (*os.File, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	name := ".spool-" + rand.Text()
	file, err := root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return file, root.Remove(name)
}

// Size is in bytes.
func (f *File) Size() int64 { return f.written + int64(len(f.held)) }

// Bytes returns a Span, which must not be changed. It is empty after an error.
func (f *File) Bytes(span Span) []byte {
	if span.start >= f.written {
		return f.held[span.start-f.written : span.end-f.written]
	}
	data := make([]byte, span.end-span.start)
	if f.err == nil {
		_, f.err = f.disk.ReadAt(data, span.start)
	}
	if f.err != nil {
		return nil
	}
	return data
}

// Reader reads all that has been added. Check [File.Err] first.
func (f *File) Reader() io.Reader {
	return io.MultiReader(io.NewSectionReader(f.disk, 0, f.written), bytes.NewReader(f.held))
}

// Put adds a value, for Get.
func (f *File) Put(value any) Span {
	var encoded bytes.Buffer
	f.err = errors.Join(f.err, gob.NewEncoder(&encoded).Encode(value))
	return f.Add(encoded.Bytes())
}

// Get fills in the zero value that into points to.
func (f *File) Get(span Span, into any) {
	if data := f.Bytes(span); f.err == nil {
		f.err = gob.NewDecoder(bytes.NewReader(data)).Decode(into)
	}
}

// Err returns the first error.
func (f *File) Err() error {
	if f.err == nil {
		return nil
	}
	// It is not wrapped, or it would be taken for an error about the file that is being read.
	return fmt.Errorf("it cannot be set aside in %s: %s", f.Folder, f.err.Error())
}

// Close frees the room on disk.
func (f *File) Close() {
	if f.disk != nil {
		_ = f.disk.Close() // nothing in it is wanted any more
	}
}
