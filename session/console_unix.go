//go:build unix

package session

import "os"

func orConsole(file *os.File, _ string) *os.File { return file }

// rawOutput has nothing to do, since a terminal has one mode for both directions.
func rawOutput(*os.File) (restore func(), err error) { return func() {}, nil }
