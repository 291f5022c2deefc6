package viewer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	// progressBytes is the step in which a blocked write can show progress.
	progressBytes = 1024
	// lastWait bounds a write once the connection is over anyway.
	lastWait = time.Second
)

// terminal writes with a bound on how long a write may make no progress.
type terminal struct {
	in, out *os.File
	stall   time.Duration
	// hurry is closed when the connection is over.
	hurry         <-chan struct{}
	savedMode     *term.State
	restoreOutput func()
	// err is the first failure. After it the stream may end inside a frame.
	err error
}

var errStalled = errors.New("the terminal stopped reading")

func (t *terminal) enterRawMode() (err error) {
	if !term.IsTerminal(int(t.in.Fd())) || !term.IsTerminal(int(t.out.Fd())) {
		return errors.New("stdin and stdout must be a terminal; use “turnview capture”, or --pipes")
	}
	if t.restoreOutput, err = rawOutput(t.out); err != nil {
		return err
	}
	if t.savedMode, err = term.MakeRaw(int(t.in.Fd())); err != nil {
		t.restoreOutput()
	}
	return err
}

func (t *terminal) restoreMode() {
	if t.savedMode == nil {
		return
	}
	_ = term.Restore(int(t.in.Fd()), t.savedMode) // fails only if the terminal has gone
	t.restoreOutput()
}

func (t *terminal) withLineEnds(text string) string {
	if t.savedMode == nil {
		return text
	}
	return strings.ReplaceAll(text, "\n", "\r\n")
}

func (t *terminal) Write(p []byte) (int, error) {
	if t.err == nil && len(p) > 0 {
		t.err = writeWithin(t.out, bytes.Clone(p), t.stall, t.hurry)
	}
	if t.err != nil {
		return 0, t.err
	}
	return len(p), nil
}

// hungUp reports whether a write has found the terminal gone.
func (t *terminal) hungUp() bool { return t.err != nil && !errors.Is(t.err, errStalled) }

// lastWords reports a failure as best it can. For a terminal that has stopped
// reading it makes room by dropping unread output, so that the cause is there
// whenever the terminal comes back.
func (t *terminal) lastWords(to *os.File, text string) {
	if errors.Is(t.err, errStalled) && t.savedMode != nil && term.IsTerminal(int(to.Fd())) {
		discardOutput(t.out)
		_, _ = term.MakeRaw(int(t.in.Fd())) // setting the mode wakes the blocked write
		text = "\x1b\\\r\n" + text          // ends the frame that was cut
	}
	_ = writeWithin(to, []byte(text), lastWait, nil)
}

// writeWithin leaves a stalled write behind. The file cannot be made
// non-blocking, because the shell that started us shares it.
func writeWithin(file *os.File, data []byte, stall time.Duration, hurry <-chan struct{}) error {
	steps, abandoned := make(chan error), make(chan struct{})
	defer close(abandoned)
	go func() {
		defer close(steps)
		for piece := range slices.Chunk(data, progressBytes) {
			_, err := file.Write(piece)
			select {
			case steps <- err:
			case <-abandoned:
				return
			}
		}
	}()
	timer := time.NewTimer(stall)
	defer timer.Stop()
	for {
		select {
		case err, more := <-steps:
			if err != nil {
				return fmt.Errorf("writing to the terminal: %w", err)
			} else if !more {
				return nil
			}
		case <-hurry:
			stall, hurry = min(stall, lastWait), nil
		case <-timer.C:
			return fmt.Errorf("%w: a write made no progress for %g s", errStalled, stall.Seconds())
		}
		timer.Reset(stall)
	}
}
