//go:build unix && !linux

package keeper

import "syscall"

// Without a subreaper, only the agent's process group can be ended.
func adoptOrphans(*syscall.SysProcAttr) error { return nil }

func children() []int { return nil }
