package ptyhost

import (
	"io"
	"sync"
	"time"
)

const (
	readSize = 32 << 10
	// aheadLimit bounds the output that has been read and not yet applied. Beyond it the child waits.
	aheadLimit = 128 << 10
	// A PTY gives fullRead bytes at a time when the child is ahead. Then more is gathered for gatherTime, since long runs take a quicker path.
	fullRead, gatherTime = 4000, time.Millisecond
)

// A readAhead keeps the child writing while its earlier output is applied.
type readAhead struct {
	mu      sync.Mutex
	changed sync.Cond
	waiting []byte
	err     error
	// taken is what next returned last.
	taken []byte
}

func newReadAhead(from io.Reader) *readAhead {
	r := &readAhead{}
	r.changed.L = &r.mu
	go func() {
		for buffer, more := make([]byte, readSize), true; more; {
			n, err := from.Read(buffer)
			more = r.add(buffer[:n], err)
		}
	}()
	return r
}

func (r *readAhead) add(output []byte, err error) (more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.waiting) >= aheadLimit && r.err == nil {
		r.changed.Wait()
	}
	if r.err == nil {
		r.waiting, r.err = append(r.waiting, output...), err
	}
	r.changed.Broadcast()
	return r.err == nil
}

// next returns all that has come, which is valid until the next call.
func (r *readAhead) next() ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.taken) >= fullRead && len(r.waiting) < readSize && r.err == nil {
		r.mu.Unlock()
		time.Sleep(gatherTime)
		r.mu.Lock()
	}
	for len(r.waiting) == 0 && r.err == nil {
		r.changed.Wait()
	}
	r.taken, r.waiting = r.waiting, r.taken[:0]
	r.changed.Broadcast()
	return r.taken, r.err
}

// stop has the reading end with the read that is under way.
func (r *readAhead) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = io.EOF
	r.changed.Broadcast()
}
