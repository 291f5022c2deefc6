package ime

import (
	"bytes"
	"encoding/binary"
	"testing"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"
)

// A composingDesk also keeps the composition.
type composingDesk struct {
	desk
	text  string
	caret int
}

func (d *composingDesk) Compose(text string, caret int) { d.text, d.caret = text, caret }

var signalNames = []string{"CommitText", "UpdatePreeditText", "UpdatePreeditTextWithMode", "HidePreeditText", "ForwardKeyEvent"}

func ibusText(text string) dbus.Variant {
	return dbus.MakeVariant(struct {
		Type        string
		Attachments map[string]dbus.Variant
		Text        string
	}{Type: "IBusText", Text: text})
}

// onTheWire returns a signal's bytes, or nil if the bus cannot carry it.
func onTheWire(body ...any) []byte {
	message := dbus.Message{Type: dbus.TypeSignal, Body: body, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldPath:      dbus.MakeVariant(dbus.ObjectPath("/context")),
		dbus.FieldInterface: dbus.MakeVariant(inputContext),
		dbus.FieldMember:    dbus.MakeVariant("Any"),
		dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(body...)),
	}}
	var wire bytes.Buffer
	if message.EncodeTo(&wire, binary.LittleEndian) != nil {
		return nil
	}
	return wire.Bytes()
}

// FuzzSignals sends each signal with arguments of the types that shape picks, and then with the right ones.
func FuzzSignals(f *testing.F) {
	f.Add("ni 好", uint32(4), []byte{0, 1, 2})
	f.Add("語", uint32(1<<32-1), []byte{3, 1, 2, 1})
	f.Add("", uint32(0), []byte{4, 5})
	f.Fuzz(func(t *testing.T, text string, caret uint32, shape []byte) {
		d := &composingDesk{}
		b := &Bus{}
		b.Serve(&Filter{Window: d})
		send := func(name string, body ...any) bool {
			message, err := dbus.DecodeMessage(bytes.NewReader(onTheWire(body...)))
			if err != nil {
				return false
			}
			b.inbox.DeliverSignal(inputContext, name, &dbus.Signal{Name: inputContext + "." + name, Body: message.Body})
			b.deliver()
			if d.caret < 0 || d.caret > len(d.text) || !utf8.ValidString(d.text[:d.caret]) {
				t.Fatalf("%s%v puts the caret at byte %d of %q", name, body, d.caret, d.text)
			}
			return true
		}
		values := []any{ibusText(text), caret, true, dbus.MakeVariant(text), text, dbus.MakeVariant(struct{ A, B, C uint32 }{}), int32(caret)}
		var body []any
		for _, pick := range shape[:min(len(shape), 5)] {
			body = append(body, values[int(pick)%len(values)])
		}
		for _, name := range signalNames {
			send(name, body...)
		}

		d.seen.Reset()
		if !send("UpdatePreeditText", ibusText(text), caret, true) {
			return
		}
		composed := d.text
		send("CommitText", ibusText(text))
		if composed != text || d.text != "" || d.seen.String() != text {
			t.Errorf("%q is composed as %q and typed as %q, which leaves %q", text, composed, d.seen.String(), d.text)
		}
	})
}
