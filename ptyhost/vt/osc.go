package vt

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxTitleBytes = 512
	// maxTitles is how many a program can push.
	maxTitles = 10
	// Text whose target is longer is no link.
	maxLinkBytes = 4096
	// maxColorQueries bounds the answer to one string.
	maxColorQueries = 256
)

func (t *Terminal) systemCommand(payload []byte, terminator string) {
	code, rest, _ := bytes.Cut(payload, []byte{';'})
	switch string(code) {
	case "0", "2":
		t.titles[len(t.titles)-1] = strings.Map(dropControl, strings.ToValidUTF8(string(rest[:min(len(rest), maxTitleBytes)]), ""))
	case "8":
		_, target, _ := bytes.Cut(rest, []byte{';'})
		if t.pen.extra = nil; len(target) > 0 && len(target) <= maxLinkBytes && utf8.Valid(target) && !bytes.ContainsFunc(target, unicode.IsControl) {
			t.pen.extra = &extra{link: string(target)}
		}
	case "4":
		fields := strings.SplitN(string(rest), ";", 2*maxColorQueries+1)
		for i := 0; i+1 < len(fields); i += 2 {
			if index, err := strconv.ParseUint(fields[i], 10, 8); err == nil && fields[i+1] == "?" {
				t.answerColor("4;"+strconv.Itoa(int(index)), t.colors.At(uint8(index)), terminator)
			}
		}
	case "10", "11", "12":
		// Each further field asks about the next of these. The cursor has the text's colour.
		number := int(code[1] - '0')
		for field := range bytes.SplitSeq(rest, []byte{';'}) {
			if string(field) == "?" && number == 1 {
				t.answerColor("11", t.colors.Background, terminator)
			} else if string(field) == "?" && number <= 2 {
				t.answerColor(strconv.Itoa(10+number), t.colors.Foreground, terminator)
			}
			number++
		}
	}
}

func dropControl(r rune) rune {
	if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
		return -1
	}
	return r
}

// windowOperation never reports the title, since a program could have that typed for it.
func (t *Terminal) windowOperation() {
	switch iconOnly := t.param(1) == 1; {
	case t.param(0) == 18:
		t.answer("\x1b[8;%d;%dt", t.rows, t.cols)
	case t.param(0) == 22 && !iconOnly:
		t.titles = append(t.titles[max(len(t.titles)-maxTitles, 0):], t.titles[len(t.titles)-1])
	case t.param(0) == 23 && !iconOnly && len(t.titles) > 1:
		t.titles = t.titles[:len(t.titles)-1]
	}
}
