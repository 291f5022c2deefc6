package protocol

import (
	"bytes"
	"sync"
)

// maxUnreadInput is how far ordinary input may run ahead of its reader. Replies
// travel in the same stream, so beyond it they wait too.
const maxUnreadInput = 16 << 20

// inbox is a bounded pipe for the bytes that are not protocol replies.
type inbox struct {
	changed *sync.Cond
	unread  bytes.Buffer
	err     error
}

func newInbox() *inbox { return &inbox{changed: sync.NewCond(&sync.Mutex{})} }

func (in *inbox) put(p []byte) {
	in.changed.L.Lock()
	defer in.changed.L.Unlock()
	for in.unread.Len() >= maxUnreadInput {
		in.changed.Wait()
	}
	in.unread.Write(p)
	in.changed.Broadcast()
}

func (in *inbox) end(err error) {
	in.changed.L.Lock()
	defer in.changed.L.Unlock()
	in.err = err
	in.changed.Broadcast()
}

func (in *inbox) Read(p []byte) (int, error) {
	in.changed.L.Lock()
	defer in.changed.L.Unlock()
	for in.unread.Len() == 0 {
		if in.err != nil {
			return 0, in.err
		}
		in.changed.Wait()
	}
	in.changed.Broadcast()
	return in.unread.Read(p)
}
