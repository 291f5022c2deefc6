package protocol

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// MaxMessageBytes is the size of the largest message, before framing.
const MaxMessageBytes = 1 << 20

const (
	fragmentBytes    = 3072
	maxFragmentIndex = MaxMessageBytes / fragmentBytes
	maxFrameContent  = 4120
	maxFrameID       = math.MaxInt32
	introducer       = "\x1b]9002"
	esc              = 0x1b
	bel              = 0x07
)

// ErrMessageSize reports a message that is empty or over [MaxMessageBytes].
var ErrMessageSize = errors.New("an OSC 9002 message holds 1 to 1,048,576 bytes")

// An Encoder frames the messages of one direction. The zero value is ready.
type Encoder struct {
	frameID int
}

// Encode returns the frames of a message. They must be written with nothing
// in between, or the receiver drops the message.
func (e *Encoder) Encode(message []byte) ([]byte, error) {
	if len(message) == 0 || len(message) > MaxMessageBytes {
		return nil, ErrMessageSize
	}
	e.frameID = e.frameID%maxFrameID + 1
	var out []byte
	for index := 0; len(message) > 0; index++ {
		size, more := len(message), 0
		if size > fragmentBytes {
			size, more = fragmentBytes, 1
		}
		out = fmt.Appendf(out, "%s;1;%d;%d;%d;", introducer, e.frameID, index, more)
		out = base64.StdEncoding.AppendEncode(out, message[:size])
		out = append(out, esc, '\\')
		message = message[size:]
	}
	return out, nil
}

// A Decoder splits a byte stream into messages and ordinary bytes, and reports
// both in stream order. Bad frames are dropped silently, as the protocol asks.
// The slices given to the callbacks are valid only during the call.
type Decoder struct {
	Ordinary func([]byte)
	Message  func([]byte)

	held     int // how much of the introducer has been seen and held back
	inFrame  bool
	afterEsc bool
	content  []byte // the frame so far, after the introducer

	assembly  []byte
	frameID   int
	nextIndex int // 0 when no message is being assembled
}

// Write feeds the decoder. It never fails.
func (d *Decoder) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		switch {
		case d.inFrame:
			rest = d.readFrame(rest)
		case d.held > 0:
			rest = d.readIntroducer(rest)
		default:
			text, after, found := bytes.Cut(rest, []byte(introducer[:2]))
			held := 2
			if !found {
				text = bytes.TrimSuffix(text, []byte{esc})
				held = len(rest) - len(text)
			}
			d.pass(text)
			d.held, rest = held, after
		}
	}
	return len(p), nil
}

// Flush ends the stream: bytes that might have begun a frame become ordinary,
// and an unfinished frame or message is dropped.
func (d *Decoder) Flush() {
	d.release()
	d.abortFrame()
}

func (d *Decoder) pass(text []byte) {
	if len(text) > 0 {
		d.nextIndex = 0
		d.Ordinary(text)
	}
}

func (d *Decoder) release() {
	d.pass([]byte(introducer[:d.held]))
	d.held = 0
}

func (d *Decoder) readIntroducer(p []byte) []byte {
	next := p[0]
	switch {
	case d.held < len(introducer) && next == introducer[d.held]:
		d.held++
		return p[1:]
	case d.held == len(introducer) && (next == ';' || next == esc || next == bel):
		d.held, d.inFrame, d.content = 0, true, d.content[:0]
	default:
		d.release()
	}
	return p
}

func (d *Decoder) readFrame(p []byte) []byte {
	if d.afterEsc {
		d.endFrame(p[0])
		return p[1:]
	}
	end := bytes.IndexAny(p, "\x1b\a")
	if end < 0 {
		end = len(p)
	}
	// Keeping a little more than the limit is enough to recognise an overlong frame.
	room := maxFrameContent - len(d.content)
	d.content = append(d.content, p[:min(end, room)]...)
	if end == len(p) {
		return nil
	}
	if p[end] == bel {
		d.abortFrame()
	} else {
		d.afterEsc = true
	}
	return p[end+1:]
}

func (d *Decoder) endFrame(afterEsc byte) {
	if afterEsc == '\\' {
		d.inFrame, d.afterEsc = false, false
		d.assemble()
		return
	}
	if afterEsc != esc && d.overlong() {
		d.afterEsc = false // an overlong frame is discarded up to its terminator
		if afterEsc == bel {
			d.abortFrame()
		}
		return
	}
	if d.overlong() {
		return
	}
	d.abortFrame()
	switch afterEsc {
	case esc:
		d.held = 1
	case ']':
		d.held = 2
	}
}

func (d *Decoder) overlong() bool {
	return len("9002")+len(d.content) > maxFrameContent
}

func (d *Decoder) abortFrame() {
	d.inFrame, d.afterEsc, d.nextIndex = false, false, 0
}

func (d *Decoder) assemble() {
	expected := d.nextIndex
	d.nextIndex = 0
	f, ok := parseFrame(d.content)
	if !ok || d.overlong() {
		return
	}
	if f.index == 0 {
		d.assembly, d.frameID = d.assembly[:0], f.id
	} else if f.index != expected || f.id != d.frameID {
		return
	}
	grown, err := base64.StdEncoding.Strict().AppendDecode(d.assembly, f.payload)
	size := len(grown) - len(d.assembly)
	if err != nil || size == 0 || size > fragmentBytes || len(grown) > MaxMessageBytes {
		return
	}
	d.assembly = grown
	if !f.more {
		d.Message(d.assembly)
	} else if size == fragmentBytes {
		d.nextIndex = f.index + 1
	}
}

type frame struct {
	id, index int
	more      bool
	payload   []byte
}

func parseFrame(content []byte) (frame, bool) {
	rest, ok := bytes.CutPrefix(content, []byte(";1;"))
	fields := bytes.Split(rest, []byte{';'})
	// Go's base64 decoder would skip CR and LF.
	if !ok || len(fields) != 4 || bytes.ContainsAny(rest, "\r\n") {
		return frame{}, false
	}
	id := decimal(fields[0], maxFrameID)
	index := decimal(fields[1], maxFragmentIndex)
	more := decimal(fields[2], 1)
	return frame{id, index, more == 1, fields[3]}, id > 0 && index >= 0 && more >= 0
}

// decimal returns -1 unless text is the canonical form of a number in 0..limit.
func decimal(text []byte, limit int) int {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 0 || n > limit || strconv.Itoa(n) != string(text) {
		return -1
	}
	return n
}
