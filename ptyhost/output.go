package ptyhost

import (
	"errors"
	"fmt"
	"io"
	"time"

	"turnview/ptyhost/protocol"
)

// read applies the child's output until it ends.
func (h *Host) read(endpoint *protocol.Endpoint) error {
	var fault error
	var encoder protocol.Encoder
	var answers []byte
	yield := func() {
		for _, context := range h.terminal.Yield() {
			endpoint.Invalidate(context)
		}
		h.answer(answers)
		answers = nil
	}
	decoder := protocol.Decoder{
		Ordinary: func(output []byte) { answers = append(answers, h.terminal.Feed(output)...) },
		Message: func(message []byte) {
			yield()
			var reply []byte
			if reply, fault = endpoint.Handle(message); reply == nil {
				return
			}
			// Only IDs of nearly 1 MiB make a reply too large, and it cannot be sent without them.
			if frames, err := encoder.Encode(reply); err == nil {
				select {
				case h.replies <- frames:
				case <-h.child.exited():
				}
			}
		},
	}
	show, stop := h.startShowing()
	defer func() {
		decoder.Flush()
		yield()
		h.terminal.End()
		stop()
	}()
	ahead := newReadAhead(h.child)
	defer ahead.stop()
	for fault == nil {
		output, err := ahead.next()
		if h.dropFrame.Swap(false) {
			decoder.Flush()
		}
		_, _ = decoder.Write(output)
		h.answer(answers)
		if answers = nil; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("reading the terminal: %w", err)
		}
		show()
	}
	return fault
}

// answer drops what a program asks for and never reads. Waiting would let any file that is printed stop the terminal.
func (h *Host) answer(answers []byte) {
	if len(answers) > 0 && !h.config.Pipes {
		select {
		case h.replies <- answers:
		default:
		}
	}
}

// startShowing returns what shows the output so far, now or as soon as the terminal lets it.
func (h *Host) startShowing() (show, stop func()) {
	changed := func() {
		if h.config.OnChange != nil {
			h.config.OnChange()
		}
	}
	waits, done := make(chan time.Duration, 1), make(chan struct{})
	go func() {
		defer close(done)
		for wait := range waits {
			for open := true; open && wait > 0; wait = h.terminal.Show() {
				select {
				case <-time.After(wait):
				case <-h.child.exited():
					open = false
				}
			}
			changed()
		}
	}()
	show = func() {
		if wait := h.terminal.Show(); wait > 0 && len(waits) == 0 {
			waits <- wait
		}
		changed()
	}
	return show, func() {
		close(waits)
		<-done
		changed()
	}
}

type display struct{ config Config }

func (d display) Append(contextID, blockID string, content protocol.Content) (protocol.DisplayBlock, error) {
	block := d.config.History.Append(contextID, blockID, content)
	if d.config.OnBlock != nil {
		d.config.OnBlock(contextID, blockID, block)
	}
	return block, nil
}
