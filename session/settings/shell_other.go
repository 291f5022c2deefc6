//go:build !unix

package settings

import "os/exec"

func detach(*exec.Cmd) {}
