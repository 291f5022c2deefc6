package session

import "os/exec"

// shareTerminal has nothing to do, since a console tells all its programs that it is closing.
func shareTerminal(*exec.Cmd) (done func()) { return func() {} }
