package vt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"turnview/ptyhost/protocol"
)

// FuzzKeyFlags compares the kitty protocol's flags with a plain stack for each screen. Each two bytes are a sequence and its number.
func FuzzKeyFlags(f *testing.F) {
	f.Add([]byte{0, 1, 0, 31, 5, 0, 2, 4, 5, 0, 1, 1, 3, 4, 4, 1, 1, 9})
	f.Add([]byte(strings.Repeat("\x00\x05", maxPushedFlags+2) + "\x01\x10"))
	f.Fuzz(func(t *testing.T, steps []byte) {
		r := newRig(10, 4)
		// The top of a stack is in force.
		stack, otherStack, onAlternate := []int{0}, []int{0}, false
		for ; len(steps) >= 2; steps = steps[2:] {
			number := int(steps[1])
			known, top := number&(unambiguousKeys|alternateKeys), &stack[len(stack)-1]
			switch steps[0] % 6 {
			case 0:
				r.write(fmt.Sprintf("\x1b[>%du", number))
				stack = append(stack[max(len(stack)-maxPushedFlags, 0):], known)
			case 1:
				r.write(fmt.Sprintf("\x1b[<%du", number))
				if stack = stack[:max(len(stack)-max(number, 1), 0)]; len(stack) == 0 {
					stack = []int{0}
				}
			case 2:
				r.write(fmt.Sprintf("\x1b[=%du", number))
				*top = known
			case 3:
				r.write(fmt.Sprintf("\x1b[=%d;2u", number))
				*top |= known
			case 4:
				r.write(fmt.Sprintf("\x1b[=%d;3u", number))
				*top &^= known
			case 5:
				r.write(map[bool]string{false: "\x1b[?47h", true: "\x1b[?47l"}[onAlternate])
				stack, otherStack, onAlternate = otherStack, stack, !onAlternate
			}
			if got, want := r.write("\x1b[?u"), fmt.Sprintf("\x1b[?%du", stack[len(stack)-1]); got != want {
				t.Fatalf("the flags are reported as %q, want %q", got, want)
			}
		}
	})
}

// FuzzKittyKeys reads what a key sends as a program would, and wants the key and its modifiers back.
func FuzzKittyKeys(f *testing.F) {
	f.Add('A', uint8(Ctrl|Shift))
	f.Add('?', uint8(Alt|Shift))
	f.Add('\r', uint8(Shift))
	f.Add('語', uint8(0))
	f.Fuzz(func(t *testing.T, character rune, modifiers uint8) {
		key, held := Key(character), Modifiers(modifiers)&(Shift|Alt|Ctrl)
		hasKey := unicode.IsPrint(character) || strings.ContainsRune("\t\r\x7f", character)
		if !hasKey || !utf8.ValidRune(character) {
			return
		}
		r := newRig(10, 4)
		r.write(fmt.Sprintf("\x1b[>%du", unambiguousKeys|alternateKeys))
		sent := string(r.Key(key, held))
		if held == 0 || held == Shift && unicode.IsPrint(character) {
			if sent != string(character) {
				t.Errorf("plain text is sent as %q", sent)
			}
			return
		}
		var base, shifted Key
		var plusOne Modifiers
		if _, err := fmt.Sscanf(sent, "\x1b[%d:%d;%du", &base, &shifted, &plusOne); err != nil {
			_, _ = fmt.Sscanf(sent, "\x1b[%d;%du", &shifted, &plusOne) // a failure leaves no modifiers
		}
		if shifted != key || plusOne != held+1 {
			t.Errorf("%q with %d is sent as %q", character, held, sent)
		}
	})
}

// withinRegion is output that never writes on a Block's row.
var withinRegion = []string{
	"word ", "語", "0123456789ab", "\r\n", "\r\n\n\n\n\n", "\r\x1b[K", "\x1b[J", "\r\nfooter\x1b[A",
	"\x1b[2J\x1b[H", "\x1b[H\x1b[2J", "\x1b[3J", "\x1b[?2026h\x1b[2J\x1b[H\x1b[3Jtop\r\nrow\x1b[1;1Hagain\x1b[?2026l", "\x1b[?1049h\x1b[Hfull\x1b[?1049l",
}

// FuzzRegion wants each Block to stay, once and in order, whatever a program does in its region. Each byte is output, a Block or a resize.
func FuzzRegion(f *testing.F) {
	f.Add([]byte{13, 0, 7, 13, 8, 2, 13, 10, 44, 11, 13, 12, 4, 9, 13, 254})
	f.Fuzz(func(t *testing.T, steps []byte) {
		r := newRig(10, 4)
		r.SetRegionMode(true)
		var blocks []string
		for _, step := range steps[:min(len(steps), 200)] {
			switch choice := int(step) % (len(withinRegion) + 2); choice {
			case len(withinRegion):
				block := fmt.Sprintf("<block %d>", len(blocks))
				r.Yield()
				r.h.Append(block, "b", protocol.Plain(block))
				blocks = append(blocks, block)
			case len(withinRegion) + 1:
				r.resize(4+int(step)/15, 3+int(step)%4)
			default:
				r.write(withinRegion[choice])
			}
		}
		r.Flush()
		if got := regexp.MustCompile(`<block \d+>`).FindAllString(r.h.Text(), -1); !slices.Equal(got, blocks) {
			t.Errorf("the text is %q, want the Blocks %q", r.h.Text(), blocks)
		}
		if err := r.h.Check(); err != nil {
			t.Error(err)
		}
	})
}
