//go:build !linux

package keeper

// strays finds none. On Windows the keeper's job object ends them, and macOS has no /proc to look in.
func strays(string) []int { return nil }
