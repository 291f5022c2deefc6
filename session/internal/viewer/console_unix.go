//go:build unix

package viewer

import "os"

// OrConsole returns the file. Only on Windows can a standard handle be invalid.
func OrConsole(file *os.File, _ string) *os.File { return file }

// rawOutput has nothing to do, since a terminal has one mode for both directions.
func rawOutput(*os.File) (restore func(), err error) { return func() {}, nil }
