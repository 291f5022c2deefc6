package control

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestBadCommandsAreExplained(t *testing.T) {
	for line, want := range map[string]string{
		``:                                  "not valid JSON",
		`{"type":"quit"} x`:                 "not valid JSON",
		`{"type":"quit","type":"cancel"}`:   "not valid JSON",
		`{"type":"prompt","text":"\ud800"}`: "not valid JSON",
		"{\"type\":\"prompt\",\"text\":\"\xff\"}": "not valid JSON",
		`["quit"]`:                           "must be a JSON object",
		`null`:                               "is not one of [prompt cancel quit",
		`{"type":"Quit"}`:                    `"Quit" is not one of [prompt cancel quit`,
		`{"type":"prompt"}`:                  `have a "text"`,
		`{"type":"cancel","text":"x"}`:       `have a "text"`,
		`{"type":"prompt","text":1}`:         `"text" is unknown or of the wrong type`,
		`{"type":"prompt","message":"typo"}`: `"message" is unknown`,
	} {
		if _, err := ParseCommand([]byte(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: err = %v, want %q", line, err, want)
		}
	}
}

func TestCommandMayEndInCRLF(t *testing.T) {
	if got, err := ParseCommand([]byte(`{"type":"quit"}` + "\r")); err != nil || got.Type != Quit {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzTextStaysText(f *testing.F) {
	f.Add("")
	f.Add("語\n\"}\x1b]9002;\x1b\\\a\u009c")
	f.Fuzz(func(t *testing.T, text string) {
		line := Command{Type: Prompt, Text: text}.Line()
		command, err := ParseCommand(line)
		if err != nil || bytes.IndexAny(line, "\n\x1b") != len(line)-1 || utf8.ValidString(text) && command.Text != text {
			t.Errorf("%q went as %q and came back as %q, %v", text, line, command.Text, err)
		}
		sequence := Status{Type: Failure, Text: text}.Sequence()
		status, ok := ParseStatus(sequence[2 : len(sequence)-2])
		if !ok || bytes.Count(sequence, []byte{0x1b}) != 2 || status.Text != command.Text {
			t.Errorf("%q went as %q and came back as %q", text, sequence, status.Text)
		}
	})
}

func FuzzCommands(f *testing.F) {
	f.Add(`{"type":"prompt","text":"a","images":["b"],"fresh":true,"operation_id":"c"}`)
	f.Add(`{"type":"answer","id":"1","decision":"deny","text":"\u00e9"}`)
	f.Add(`{"type":"asked","question":{"id":"1","options":["a"]},"regions":{"keep":1,"add":[{"kind":"link"}]},"usage":{},"limits":[{}]}`)
	f.Fuzz(func(t *testing.T, line string) {
		if command, err := ParseCommand([]byte(line)); err == nil {
			if again, err := ParseCommand(command.Line()); err != nil || !bytes.Equal(again.Line(), command.Line()) {
				t.Errorf("%+v came back as %+v, %v", command, again, err)
			}
		}
		status, ok := ParseStatus(base64.StdEncoding.AppendEncode([]byte(statusPrefix), []byte(line)))
		if ok && ((status.Type == Asked || status.Type == Withdrawn) && status.Question == nil || status.Type == Used && status.Usage == nil) {
			t.Errorf("%+v lacks what its reader relies on", status)
		}
	})
}
