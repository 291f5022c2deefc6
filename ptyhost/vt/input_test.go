package vt

import (
	"strings"
	"testing"
)

func TestWhatInputSends(t *testing.T) {
	key := func(key Key, held Modifiers) func(rig) []byte { return func(r rig) []byte { return r.Key(key, held) } }
	paste := func(text string) func(rig) []byte { return func(r rig) []byte { return r.Paste(text) } }
	mouse := func(button Button, action Action, held Modifiers) func(rig) []byte {
		return func(r rig) []byte { return r.Mouse(MouseEvent{button, action, held, 299, 1}) }
	}
	focus := func(r rig) []byte { return append(r.Focus(true), r.Focus(false)...) }
	for i, c := range []struct {
		modes string
		input func(rig) []byte
		want  string
	}{
		{"", key('語', 0), "語"}, {"", key('c', Ctrl), "\x03"}, {"", key(' ', Ctrl), "\x00"}, {"", key('_', Ctrl|Shift), "\x1f"},
		{"", key('b', Alt), "\x1bb"}, {"", key('h', Ctrl|Alt), "\x1b\b"}, {"", key(Backspace, Alt), "\x1b\x7f"},
		{"", key(Enter, Shift), "\r"}, {"\x1b[20h", key(Enter, 0), "\r\n"}, {"", key(Tab, Shift), "\x1b[Z"},
		{"", key(Up, 0), "\x1b[A"}, {"\x1b[?1h", key(Home, 0), "\x1bOH"}, {"\x1b[?1h", key(Up, Ctrl), "\x1b[1;5A"},
		{"", key(Delete, 0), "\x1b[3~"}, {"", key(PageDown, Alt), "\x1b[6;3~"}, {"", key(F1, 0), "\x1bOP"}, {"", key(F1+11, Shift), "\x1b[24;2~"},
		{"\x1b[>4;2m", key(Enter, Shift), "\x1b[27;2;13~"}, {"\x1b[>4;2m", key('c', Ctrl), "\x1b[27;5;99~"}, {"\x1b[>4;2m", key('A', Shift), "A"},
		{"\x1b[>4;1m", key('c', Ctrl), "\x03"}, {"\x1b[>4;1m", key('.', Ctrl), "\x1b[27;5;46~"}, {"\x1b[>4;2m\x1b[>4m", key('c', Ctrl), "\x03"},
		{"\x1b[>7u", key(Enter, Shift), "\x1b[13;2u"}, {"\x1b[>7u", key(Enter, 0), "\r"}, {"\x1b[>1u", key(Escape, 0), "\x1b[27u"},
		{"\x1b[>1u", key('c', Ctrl), "\x1b[99;5u"}, {"\x1b[>1u", key('A', Shift), "A"}, {"\x1b[>1u", key('語', 0), "語"},
		{"\x1b[>1u", key('!', Alt|Shift), "\x1b[49;4u"}, {"\x1b[>5u", key('A', Ctrl|Shift), "\x1b[97:65;6u"}, {"\x1b[>1u", key(Tab, Shift), "\x1b[9;2u"},
		{"\x1b[>1u", key(Backspace, Alt), "\x1b[127;3u"}, {"\x1b[?1h\x1b[>1u", key(Up, 0), "\x1b[A"}, {"\x1b[>1u", key(F1+2, Ctrl), "\x1b[13;5~"},
		{"\x1b[>1u\x1b[<u", key(Escape, 0), "\x1b"}, {"\x1b[?1049h\x1b[>1u\x1b[?1049l", key(Escape, 0), "\x1b"}, {"\x1b[>1u\x1bc", key(Escape, 0), "\x1b"},
		{"", paste("a\r\n\tb\n\x03"), "a\r\tb\r"},
		{"\x1b[?2004h", paste("a\x1b[20\x1b[201~1~\u009b201~\x9b\nrm"), "\x1b[200~a[20[201~1~201~\uFFFD\rrm\x1b[201~"},
		{"", focus, ""}, {"\x1b[?1004h", focus, "\x1b[I\x1b[O"},
		{"", mouse(LeftButton, Press, 0), ""}, {"", mouse(WheelUp, Press, 0), ""},
		{"\x1b[?1049h\x1b[?1h", mouse(WheelDown, Press, 0), "\x1bOB\x1bOB\x1bOB"},
		{"\x1b[?1000;1006h", mouse(RightButton, Release, Ctrl), "\x1b[<18;300;2m"}, {"\x1b[?1000;1006h", mouse(LeftButton, Move, 0), ""},
		{"\x1b[?1002;1006h", mouse(LeftButton, Move, 0), "\x1b[<32;300;2M"}, {"\x1b[?1002;1006h", mouse(NoButton, Move, 0), ""},
		{"\x1b[?1003;1006h", mouse(NoButton, Move, Alt), "\x1b[<43;300;2M"}, {"\x1b[?1000;1006h", mouse(WheelDown, Press, 0), "\x1b[<65;300;2M"},
		{"\x1b[?1000h", mouse(LeftButton, Release, 0), "\x1b[M#\xff\""},
	} {
		r := newRig(300, 3)
		if r.write(c.modes); string(c.input(r)) != c.want {
			t.Errorf("case %d, after %q: sends %q, want %q", i, c.modes, c.input(r), c.want)
		}
	}
}

func TestTheKittyKeyboardReportsOnlyTheFlagsThatItHas(t *testing.T) {
	for output, want := range map[string]string{
		"": "0", "\x1b[>31u": "5", "\x1b[>1u\x1b[=4;2u": "5", "\x1b[=5u\x1b[=1;3u": "4", "\x1b[=4u\x1b[>1u\x1b[>5u\x1b[<2u": "4",
		"\x1b[=1u\x1b[<9u": "0", "\x1b[>1u\x1b[?1049h": "0", strings.Repeat("\x1b[>1u", 100) + "\x1b[<17u": "0",
	} {
		if got := newRig(10, 3).write(output + "\x1b[?u"); got != "\x1b[?"+want+"u" {
			t.Errorf("after %.40q it reports %q, want %s", output, got, want)
		}
	}
}
