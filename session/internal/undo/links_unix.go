//go:build unix

package undo

import (
	"io/fs"
	"syscall"
)

func hasOtherNames(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
