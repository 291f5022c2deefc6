//go:build !unix

package ptyhost

import "errors"

func startProcess(_, _ []string, _, _ int) (process, error) {
	return nil, errors.New("this system has no Unix PTY; on Windows, run Turnview under WSL")
}
