// Package vt is an xterm-compatible terminal whose screen and scrollback are the end of a History.
// It also encodes the keys, pastes and clicks that go to its program.
package vt

import (
	"sync"
	"time"

	"turnview/ptyhost/history"
)

const (
	// showPeriod keeps a flood from storing screens that nobody would see.
	showPeriod = 8 * time.Millisecond
	// stepsAtATime keeps costly sequences from holding up a key or a resize.
	stepsAtATime = 16
	// syncTime is how long a program may hold back its output to finish a frame.
	syncTime = time.Second
	// These bound the text that has scrolled off but is not yet in the History: usually, and inside a frame.
	maxUnstored, maxUnstoredInSync = 64 << 10, 4 << 20
)

// Options say what kind of terminal to be.
type Options struct {
	// Guarded keeps output from reaching any Block, or moving the view. Each Block starts a new screen.
	Guarded bool
	// LineEnds makes LF return the carriage, for a program whose output no PTY has processed.
	LineEnds bool
	// KeepTop keeps a larger screen from taking back rows that have scrolled off, as ConPTY assumes.
	KeepTop bool
	// OnOSC gets the payload of each whole OSC string, which is valid only during the call.
	OnOSC func(payload []byte)
}

// A Terminal takes a program's output. Feed and Yield are for one goroutine, and the other methods for any.
type Terminal struct {
	mu      sync.Mutex
	options Options
	parser
	cols, rows int
	// grid is the one in use: normal or alternate.
	*grid
	normal, alternate grid
	cursor
	// top and bottom are the first and last row that scroll.
	top, bottom int
	tabs        []bool
	modes
	// last is the character that REP repeats, or 0.
	last rune
	mirror
	region
	bulk
	colors Colors
	titles []string // the last is the current one
	bells  int
	reply  []byte
	ended  bool
}

// New returns a Terminal of the History's size, under the text that it has.
func New(h *history.History, options Options) *Terminal {
	t := &Terminal{options: options, colors: defaultColors, titles: []string{""}}
	t.cols, t.rows = h.Size()
	t.screen = h.NewScreen(options.Guarded)
	t.grid, t.modes, t.bottom = &t.normal, defaultModes, t.rows-1
	t.resizeTabs()
	t.restart()
	if !options.Guarded {
		t.load()
		t.store()
	}
	return t
}

// Feed takes output in pieces of any size, and returns the answers to its
// queries. The History has it after [Terminal.Show] or [Terminal.Flush].
func (t *Terminal) Feed(output []byte) (reply []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for steps := 1; len(output) > 0; steps++ {
		if steps%stepsAtATime == 0 {
			t.mu.Unlock()
			t.mu.Lock() // others have had their chance
		}
		if t.stale && t.grid == &t.normal {
			t.load()
		}
		taken := 0
		if t.canTakeBulk() {
			taken = t.takeBulk(output)
		}
		if taken == 0 {
			taken = t.parse(output)
		}
		output, t.skip = output[taken:], max(t.skip-taken, 0)
		if t.unstored > maxUnstored && (t.syncStart.IsZero() || t.unstored > maxUnstoredInSync) {
			t.store()
		}
	}
	t.bringBlocksBack()
	reply, t.reply = t.reply, nil
	return reply
}

// Show brings the History up to date, unless it has just done so or the
// program is in the middle of a frame. It then returns when to call again.
func (t *Terminal) Show() (wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.show()
}

func (t *Terminal) show() time.Duration {
	if !t.changed {
		return 0
	}
	if wait := max(showPeriod-time.Since(t.storedAt), syncTime-time.Since(t.syncStart)); wait > 0 {
		return min(wait, syncTime/10)
	}
	t.syncStart = time.Time{}
	t.store()
	return 0
}

// Flush brings the History up to date now.
func (t *Terminal) Flush() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.store()
}

// Yield must come before each protocol message, and at the end of the output. It ends any unfinished
// character or sequence, and returns the Contexts whose Blocks the output has overwritten since the last call.
func (t *Terminal) Yield() (invalidated []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.partial) > 0 && t.stale && t.grid == &t.normal {
		t.load()
	}
	t.state = ground
	t.dropPartial()
	t.store()
	if t.stale = !t.options.Guarded; t.options.Guarded && (t.x > 0 || t.y > 0 || t.parts[0].block != nil) {
		t.restart()
	}
	invalidated, t.invalidated = t.invalidated, nil
	return invalidated
}

// End is for when the program has gone. Nobody is left to redraw, so a resize no longer crops anything.
func (t *Terminal) End() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended, t.cursorShown, t.changed = true, false, true
	t.store()
}

// Resize reflows the normal screen, and crops the alternate one. A guarded Terminal keeps its size, since it only makes lines.
func (t *Terminal) Resize(cols, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if cols, rows = max(cols, 1), max(rows, 1); t.options.Guarded || cols == t.cols && rows == t.rows {
		return
	}
	if t.bracketedPaste && t.grid == &t.normal && !t.stale && !t.ended && cols != t.cols {
		t.keepEditedRows(cols)
	}
	t.store()
	t.screen.Resize(cols, rows, t.full && !t.options.KeepTop)
	t.cols, t.rows, t.top, t.bottom, t.stale, t.resized = cols, rows, 0, rows-1, true, true
	t.resizeTabs()
	if t.grid == &t.alternate && !t.ended {
		t.cropAlternate()
		t.store()
	}
}

// State is what a window needs to know of a Terminal.
type State struct {
	// Title is the program's own, with no control characters.
	Title string
	// Bells counts the times that it has rung.
	Bells int
	// Mouse and Wheel are whether it takes these, and BracketedPaste whether it can tell a paste from typing.
	Mouse, Wheel, BracketedPaste bool
}

// State returns the state now.
func (t *Terminal) State() State {
	t.mu.Lock()
	defer t.mu.Unlock()
	return State{Title: t.titles[len(t.titles)-1], Bells: t.bells, Mouse: t.mouse != 0, Wheel: t.mouse != 0 || t.wheelIsKeys(), BracketedPaste: t.bracketedPaste}
}

// ResetModes undoes what a program that has crashed may have left switched on. All text stays but the alternate screen's.
func (t *Terminal) ResetModes() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grid == &t.alternate {
		t.grid, t.cursor = &t.normal, t.left
	}
	t.softReset()
	t.state, t.modes, t.syncStart, t.changed = ground, defaultModes, time.Time{}, true
	t.store()
}
