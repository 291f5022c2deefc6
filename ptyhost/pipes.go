package ptyhost

import (
	"errors"
	"os"
)

// pipes lead to a child, or to its pseudo-console. We write to in and read from out.
type pipes struct{ in, out, theirIn, theirOut *os.File }

func newPipes() (p pipes, err error) {
	if p.theirIn, p.in, err = os.Pipe(); err != nil {
		return p, err
	}
	if p.out, p.theirOut, err = os.Pipe(); err != nil {
		return p, errors.Join(err, p.theirIn.Close(), p.in.Close())
	}
	return p, nil
}

func (p pipes) closeOurs()   { _, _ = p.in.Close(), p.out.Close() }
func (p pipes) closeTheirs() { _, _ = p.theirIn.Close(), p.theirOut.Close() }
