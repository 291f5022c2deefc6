//go:build unix && !linux

package git

import "syscall"

// endWithUs does nothing, since only Linux tells a process of its parent's death.
func endWithUs(*syscall.SysProcAttr) {}
