package protocol

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// decode returns the stream with each message in angle brackets.
func decode(stream string, pieceSize int) string {
	var out strings.Builder
	d := Decoder{
		Ordinary: func(p []byte) { out.Write(p) },
		Message:  func(p []byte) { fmt.Fprintf(&out, "<%s>", p) },
	}
	for piece := range slices.Chunk([]byte(stream), pieceSize) {
		_, _ = d.Write(piece)
	}
	d.Flush()
	return out.String()
}

func framed(header, raw string) string {
	return "\x1b]9002;" + header + ";" + base64.StdEncoding.EncodeToString([]byte(raw)) + "\x1b\\"
}

var (
	full    = strings.Repeat("f", fragmentBytes)
	first   = framed("1;7;0;1", full)
	second  = framed("1;7;1;0", "s")
	single  = framed("1;1;0;0", "hi")
	streams = []struct{ name, stream, want string }{
		{"stream order", "a" + single + "b", "a<hi>b"},
		{"fragments", first + second, "<" + full + "s>"},
		{"a byte between fragments", first + "x" + second, "x"},
		{"an escape between fragments", first + "\x1b[m" + second, "\x1b[m"},
		{"a new message between fragments", first + single + second, "<hi>"},
		{"a bad frame between fragments", first + framed("2;7;1;0", "x") + second, ""},
		{"another frame id", first + framed("1;8;1;0", "s"), ""},
		{"a skipped index", first + framed("1;7;2;0", "s"), ""},
		{"a short first fragment", framed("1;7;0;1", "f") + second, ""},
		{"an oversized fragment", framed("1;7;0;0", full+"f"), ""},
		{"an empty fragment", framed("1;7;0;0", ""), ""},
		{"end of stream", first, ""},
		{"leading zero", framed("1;01;0;0", "x"), ""},
		{"sign", framed("1;+1;0;0", "x"), ""},
		{"frame id 0", framed("1;0;0;0", "x"), ""},
		{"largest frame id", framed("1;2147483647;0;0", "x"), "<x>"},
		{"frame id too large", framed("1;2147483648;0;0", "x"), ""},
		{"unpadded", "\x1b]9002;1;1;0;0;aGk\x1b\\", ""},
		{"not canonical", "\x1b]9002;1;1;0;0;aGl=\x1b\\", ""},
		{"line break in base64", "\x1b]9002;1;1;0;0;aG\nk=\x1b\\", ""},
		{"BEL", "\x1b]9002;1;1;0;0;aGk=\aafter", "after"},
		{"bare 9002", "\x1b]9002\x1b\\after", "after"},
		{"other OSCs", "\x1b]90021;x\a\x1b]900", "\x1b]90021;x\a\x1b]900"},
		{"ESC aborts and both bytes are lost", "\x1b]9002;1;1\x1b[1m", "1m"},
		{"ESC ] starts anew", "\x1b]9002;1;1" + single, "<hi>"},
		{"ESC ESC starts anew", "\x1b]9002;1;1\x1b" + single, "<hi>"},
		{"overlong", "\x1b]9002;" + strings.Repeat("A", 9000) + "\x1b[lost\x1b\\after", "after"},
	}
)

func TestDecoder(t *testing.T) {
	for _, c := range streams {
		for _, pieceSize := range []int{1, 5, 1 << 30} {
			if got := decode(c.stream, pieceSize); got != c.want {
				t.Errorf("%s in pieces of %d: got %.60q, want %.60q", c.name, pieceSize, got, c.want)
			}
		}
	}
}

func TestEncoderMatchesThePublishedExample(t *testing.T) {
	encoder := Encoder{frameID: 4}
	frames, err := encoder.Encode([]byte(`{"version":1,"kind":"block.extend","operation_id":"3","context_id":"context-1",` +
		`"body":{"block_id":"x","base_operation_id":"1","fragment":"` + strings.Repeat("A", 3000) + `"}}`))
	if got := fmt.Sprintf("%x", sha256.Sum256(frames)); err != nil || got != "c06f66e4e1cbb6cde2c6e43c5e025e4ff63401a58b26a7888071bcf824b0048c" {
		t.Errorf("SHA-256 = %s, err = %v", got, err)
	}
}

func TestMessageLimit(t *testing.T) {
	encoder := Encoder{frameID: maxFrameID}
	largest := bytes.Repeat([]byte("m"), MaxMessageBytes)
	frames, err := encoder.Encode(largest)
	if err != nil || decode(string(frames), 999) != "<"+string(largest)+">" {
		t.Errorf("the largest message did not get through: %v", err)
	}
	if _, err := encoder.Encode(append(largest, 'm')); !errors.Is(err, ErrMessageSize) {
		t.Errorf("Encode of one byte more = %v", err)
	}
	lastFrame := bytes.LastIndex(frames, []byte(introducer))
	oversized := string(frames[:lastFrame]) + framed("1;1;341;0", strings.Repeat("m", MaxMessageBytes%fragmentBytes+1))
	if got := decode(oversized, 999); got != "" {
		t.Errorf("decoded %d bytes from an oversized message", len(got))
	}
}

func FuzzDecoder(f *testing.F) {
	for _, c := range streams {
		f.Add(c.stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		whole := decode(stream, len(stream)+1)
		if bytewise := decode(stream, 1); bytewise != whole {
			t.Errorf("whole %q, bytewise %q", whole, bytewise)
		}
		if !strings.Contains(stream, introducer) && whole != stream {
			t.Errorf("ordinary bytes %q came out as %q", stream, whole)
		}
	})
}
