package vt

import "unicode/utf8"

// MaxOSCBytes is the size of the longest OSC string that has any effect.
const MaxOSCBytes = 1 << 20

const (
	// Later parameters are dropped, and a larger value counts as the largest.
	maxParams, maxParam = 32, 65535
	// maxRun bounds the text that is taken in one step.
	maxRun = 4096
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1A
	esc = 0x1B
	del = 0x7F
)

type state uint8

const (
	ground state = iota
	escape
	csi
	osc
	oscEscape
	otherString // DCS, SOS, PM and APC
)

type parser struct {
	state   state
	partial []byte // the start of a UTF-8 sequence
	payload []byte
	sequence
}

// A sequence is what has come of an escape or control sequence.
type sequence struct {
	params [maxParams + 1]int // the last takes those that are dropped
	count  int
	// joined has a bit for each parameter that follows a colon.
	joined                uint64
	private, intermediate byte
	malformed             bool
}

func (s *sequence) begin() {
	s.count, s.joined, s.private, s.intermediate, s.malformed = 0, 0, 0, 0, false
}

func (s *sequence) all() []int { return s.params[:min(s.count, maxParams)] }

// param returns 0 for a parameter that is missing.
func (s *sequence) param(index int) int {
	if index >= min(s.count, maxParams) {
		return 0
	}
	return s.params[index]
}

// amount is a parameter for which 0 means 1.
func (s *sequence) amount(index int) int { return max(s.param(index), 1) }

func printable(b byte) bool { return b-' ' < del-' ' }

// parse takes a run of text or a sequence from the start of output, and returns its size.
func (t *Terminal) parse(output []byte) (n int) {
	if t.state == ground && len(t.partial) == 0 {
		output := output[:min(len(output), maxRun)]
		for n < len(output) && printable(output[n]) {
			n++
		}
		if n > 0 {
			t.printASCII(output[:n])
			return n
		}
		for n < len(output) && output[n] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(output[n:])
			if size == 1 {
				break
			}
			t.print(r)
			n += size
		}
		if n > 0 {
			return n
		}
	}
	for t.feed(output[0]); n+1 < len(output) && t.state != ground; n++ {
		switch b := output[n+1]; {
		case b < ' ':
			return n + 1 // a control can act inside a sequence
		case t.state == csi && b < del:
			t.feedCSI(b)
		case t.state == osc && len(t.payload) <= MaxOSCBytes:
			t.payload = append(t.payload, b)
		default:
			t.feed(b)
		}
	}
	return n + 1
}

func (t *Terminal) feed(b byte) {
	if len(t.partial) > 0 && utf8.RuneStart(b) {
		t.dropPartial()
	}
	switch {
	case b == can || b == sub:
		t.state = ground
	case b == esc && t.state == osc:
		t.state = oscEscape
	case b == esc:
		t.state = escape
		t.begin()
	case t.state == osc:
		t.feedOSC(b)
	case t.state == oscEscape && b == '\\':
		t.feedOSC(bel)
	case t.state == oscEscape:
		t.feed(esc)
		t.feed(b)
	case t.state == otherString, b == del:
	case b < ' ':
		t.control(b)
	case t.state == ground || b > del:
		t.state = ground
		t.feedText(b)
	case t.state == csi:
		t.feedCSI(b)
	default:
		t.feedEscape(b)
	}
}

func (t *Terminal) feedEscape(b byte) {
	switch {
	case b < '0':
		t.malformed, t.intermediate = t.intermediate != 0, b
	case t.intermediate == 0 && b == '[':
		t.state = csi
	case t.intermediate == 0 && b == ']':
		t.state, t.payload = osc, t.payload[:0]
	case t.intermediate == 0 && (b == 'P' || b == 'X' || b == '^' || b == '_'):
		t.state = otherString
	default:
		if t.state = ground; !t.malformed {
			t.escapeSequence(b)
		}
		t.last = 0
	}
}

func (t *Terminal) feedCSI(b byte) {
	switch {
	case b >= '@':
		if t.state = ground; !t.malformed {
			t.controlSequence(b)
		}
		t.last = 0
	case b < '0':
		t.malformed, t.intermediate = t.malformed || t.intermediate != 0, b
	case t.intermediate != 0:
		t.malformed = true
	case b > ';':
		t.malformed, t.private = t.malformed || t.count > 0 || t.private != 0, b
	default:
		t.feedParameter(b)
	}
}

// feedParameter takes a digit, a colon or a semicolon.
func (s *sequence) feedParameter(b byte) {
	if s.count == 0 {
		s.params[0], s.count = 0, 1
	}
	if value := &s.params[s.count-1]; b <= '9' {
		*value = min(*value*10+int(b-'0'), maxParam)
		return
	}
	s.count = min(s.count+1, len(s.params))
	if s.params[s.count-1] = 0; b == ':' {
		s.joined |= 1 << (s.count - 1)
	}
}

func (t *Terminal) feedOSC(b byte) {
	if b != bel {
		if len(t.payload) <= MaxOSCBytes {
			t.payload = append(t.payload, b)
		}
		return
	}
	terminator := "\a"
	if t.state == oscEscape {
		terminator = "\x1b\\"
	}
	if t.state = ground; len(t.payload) > MaxOSCBytes {
		return
	}
	t.systemCommand(t.payload, terminator)
	if t.options.OnOSC != nil {
		// Its owner may hold a lock of its own while it calls Resize.
		t.mu.Unlock()
		defer t.mu.Lock()
		t.options.OnOSC(t.payload)
	}
}

func (t *Terminal) feedText(b byte) {
	if t.partial = append(t.partial, b); utf8.FullRune(t.partial) {
		r, _ := utf8.DecodeRune(t.partial)
		t.partial = t.partial[:0]
		t.print(r)
	}
}

func (t *Terminal) dropPartial() {
	if len(t.partial) > 0 {
		t.partial = t.partial[:0]
		t.print(utf8.RuneError)
	}
}
