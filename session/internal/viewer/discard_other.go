//go:build !linux

package viewer

import "os"

// Elsewhere the cause reaches a stalled terminal only if it reads again in time.
func discardOutput(*os.File) {}
