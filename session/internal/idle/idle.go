// Package idle gives memory back to the system once a process has come to rest.
// Go would keep it for minutes, and a conversation may be resident for hours.
package idle

import (
	"runtime/debug"
	"sync"
	"time"
)

// rest keeps the work away from turns that follow each other at once.
const rest = 2 * time.Second

var trimming = sync.OnceValue(func() *time.Timer { return time.AfterFunc(rest, debug.FreeOSMemory) })

// TrimSoon frees what the process no longer uses, unless it is called again within two seconds.
func TrimSoon() { trimming().Reset(rest) }
