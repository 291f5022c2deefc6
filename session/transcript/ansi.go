package transcript

import (
	"regexp"
	"strconv"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/internal/rich"
)

var (
	// Programs that colour their output also erase to the line's end, which says nothing here.
	styleEscape      = regexp.MustCompile(`\x1b\[(?:([0-9;:]{0,64})m|0?K)`)
	unfinishedEscape = regexp.MustCompile(`\x1b(?:\[[0-9;:]{0,64})?$`)
)

const longestEscape = len("\x1b[") + 64

// terminalText turns a tool's colours into styles. Any other escape stays in
// the text, where the terminal shows it as a label.
type terminalText struct {
	breaker rich.Breaker
	style   protocol.Style
	held    string // what may be the start of an escape
	inLine  bool
}

func (t *terminalText) write(text string) (out rich.Piece) {
	text, t.held = t.held+t.breaker.Next(text), ""
	end := max(len(text)-longestEscape, 0)
	if at := unfinishedEscape.FindStringIndex(text[end:]); at != nil {
		text, t.held = text[:end+at[0]], text[end+at[0]:]
	}
	for {
		at := styleEscape.FindStringSubmatchIndex(text)
		if at == nil {
			t.put(&out, text)
			return out
		}
		if t.put(&out, text[:at[0]]); at[2] >= 0 {
			t.setStyle(text[at[2]:at[3]])
		}
		text = text[at[1]:]
	}
}

func (t *terminalText) end() (out rich.Piece) {
	t.put(&out, t.held)
	return out
}

// put starts a line only when there is something for it, so a last break adds none.
func (t *terminalText) put(out *rich.Piece, text string) {
	style := t.style
	if style == (protocol.Style{}) {
		style = rich.Quiet
	}
	for line := range strings.Lines(text) {
		if !t.inLine {
			out.NewLine(protocol.Line{Wrap: protocol.WrapChar})
		}
		line, ended := strings.CutSuffix(line, "\n")
		out.Write(line, style)
		t.inLine = !ended
	}
}

func (t *terminalText) setStyle(parameters string) {
	s := &t.style
	flags := map[int]*bool{1: &s.Bold, 2: &s.Faint, 3: &s.Italic, 4: &s.Underline, 7: &s.Inverse, 9: &s.Strikethrough}
	for rest := strings.Split(parameters, ";"); len(rest) > 0; {
		parts := strings.Split(rest[0], ":")
		code, _ := strconv.Atoi(parts[0])
		rest = rest[1:]
		color := &s.Foreground
		if code/10 == 4 || code/10 == 10 {
			color, code = &s.Background, code-10
		} else if code == 58 {
			color, code = new(protocol.Color), 38 // the underline's colour, which a style does not have
		}
		switch {
		case code == 0:
			*s = protocol.Style{}
		case flags[code] != nil:
			*flags[code] = len(parts) == 1 || parts[1] != "0"
		case code == 22:
			s.Bold, s.Faint = false, false
		case code > 22 && flags[code-20] != nil:
			*flags[code-20] = false
		case code >= 30 && code <= 37:
			*color = protocol.Palette(uint8(code - 30))
		case code >= 90 && code <= 97:
			*color = protocol.Palette(uint8(code - 90 + 8))
		case code == 38 && len(parts) == 6:
			*color, _ = extendedColor(append(parts[1:2], parts[3:]...)) // less the colour space
		case code == 38 && len(parts) > 1:
			*color, _ = extendedColor(parts[1:])
		case code == 38:
			*color, rest = extendedColor(rest)
		case code == 39:
			*color = 0
		}
	}
}

func extendedColor(parameters []string) (color protocol.Color, rest []string) {
	number := func(i int) uint8 {
		n, _ := strconv.ParseUint(parameters[i], 10, 8)
		return uint8(n)
	}
	switch {
	case len(parameters) >= 2 && parameters[0] == "5":
		return protocol.Palette(number(1)), parameters[2:]
	case len(parameters) >= 4 && parameters[0] == "2":
		return protocol.RGB(number(1), number(2), number(3)), parameters[4:]
	default:
		return 0, nil
	}
}
