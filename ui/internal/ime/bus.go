package ime

import (
	"context"
	"errors"
	"image"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

// Both fcitx5 and IBus offer this portal.
const (
	portalName   = "org.freedesktop.portal.IBus"
	inputContext = "org.freedesktop.IBus.InputContext"
)

// patience is how long the window waits for a method that does not answer. The key then counts as typed.
const patience = time.Second

// A Bus is the input method on the session bus. It is a [Method], and belongs to the UI thread.
type Bus struct {
	conn    *dbus.Conn
	context dbus.BusObject
	inbox   inbox
	filter  *Filter
	caret   image.Rectangle
	// hung is set from a call that has had no answer until the window next gains the focus.
	hung bool
}

// An inbox keeps signals as they are read, so that all that came before an answer is there when that is.
type inbox struct {
	mu      sync.Mutex
	signals []*dbus.Signal
	wake    func()
}

func (in *inbox) DeliverSignal(iface, _ string, signal *dbus.Signal) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if iface == inputContext && in.wake != nil {
		in.signals = append(in.signals, signal)
		in.wake()
	}
}

func (in *inbox) take() (signals []*dbus.Signal) {
	in.mu.Lock()
	defer in.mu.Unlock()
	signals, in.signals = in.signals, nil
	return signals
}

// Connect fails where no input method runs, or one runs that is not on the bus.
func Connect() (*Bus, error) {
	b := &Bus{}
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(&b.inbox))
	if err != nil {
		return nil, err
	}
	b.conn = conn
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err == nil {
		err = b.createContext()
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return b, nil
}

func (b *Bus) createContext() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// IBus starts its portal on demand, which is not to be asked for where it is only installed.
	flags := dbus.FlagNoAutoStart
	if strings.Contains(os.Getenv("XMODIFIERS"), "ibus") {
		flags = 0
	}
	var path dbus.ObjectPath
	portal := b.conn.Object(portalName, "/org/freedesktop/IBus")
	if err := portal.CallWithContext(ctx, "org.freedesktop.IBus.Portal.CreateInputContext", flags, "Turnview").Store(&path); err != nil {
		return err
	}
	b.context = b.conn.Object(portalName, path)
	b.caret = image.Rectangle{}
	const showsComposition, hasFocus uint32 = 1, 8
	return errors.Join(b.conn.AddMatchSignal(dbus.WithMatchObjectPath(path)), b.call("SetCapabilities", showsComposition|hasFocus).Err)
}

// Serve makes the Bus a Filter's Method.
func (b *Bus) Serve(f *Filter) {
	b.filter = f
	f.Method = b
	b.inbox.mu.Lock()
	defer b.inbox.mu.Unlock()
	b.inbox.wake = func() { f.Window.Later(func() { b.deliver() }) }
}

func (b *Bus) call(method string, args ...any) *dbus.Call {
	return b.callOn(inputContext, method, args...)
}

func (b *Bus) callOn(iface, method string, args ...any) *dbus.Call {
	if b.hung {
		return &dbus.Call{Err: context.DeadlineExceeded}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	call := b.context.CallWithContext(ctx, iface+"."+method, dbus.FlagNoAutoStart, args...)
	b.hung = errors.Is(call.Err, context.DeadlineExceeded)
	return call
}

// awaitSignals returns once the inbox has all that the method has sent so far.
func (b *Bus) awaitSignals() { b.callOn("org.freedesktop.DBus.Peer", "Ping") }

// Takes implements [Method].
func (b *Bus) Takes(key Key) (taken bool) {
	const released = 1 << 30
	if key.Released {
		key.State |= released
	}
	err := b.call("ProcessKeyEvent", key.Symbol, key.Code, key.State).Store(&taken)
	// A method that has been restarted no longer knows the context.
	if err != nil && !b.hung && b.createContext() == nil {
		b.call("FocusIn")
		err = b.call("ProcessKeyEvent", key.Symbol, key.Code, key.State).Store(&taken)
	}
	// To keep a key after the text that it has finished, a method takes it and then hands it back.
	handedBack := slices.Contains(b.deliver(), key.Symbol)
	// fcitx5 answers first, and then commits the text that such a key has ended.
	if !taken && b.filter.composition != "" {
		b.awaitSignals()
		b.deliver()
	}
	return err == nil && taken && !handedBack
}

// Reset implements [Method]. It drops what the method commits meanwhile, which the Filter has typed already.
func (b *Bus) Reset() {
	b.call("Reset")
	b.awaitSignals()
	b.inbox.take()
}

// SetFocus says whether the window has the keyboard.
func (b *Bus) SetFocus(focused bool) {
	b.hung = b.hung && !focused
	if focused {
		b.call("FocusIn")
	} else {
		b.call("FocusOut")
	}
}

// SetCaret says where on the screen candidates are to appear, in pixels.
func (b *Bus) SetCaret(area image.Rectangle) {
	if area != b.caret {
		b.caret = area
		b.call("SetCursorLocation", int32(area.Min.X), int32(area.Min.Y), int32(area.Dx()), int32(area.Dy()))
	}
}

// deliver gives the Filter what the method has said, and returns the keysyms that it has handed back.
func (b *Bus) deliver() (handedBack []uint32) {
	for _, signal := range b.inbox.take() {
		var text dbus.Variant
		var caret uint32
		var visible bool
		switch strings.TrimPrefix(signal.Name, inputContext+".") {
		case "CommitText":
			if dbus.Store(signal.Body, &text) == nil {
				b.filter.Committed(textIn(text))
			}
		case "UpdatePreeditText", "UpdatePreeditTextWithMode":
			if dbus.Store(signal.Body[:min(len(signal.Body), 3)], &text, &caret, &visible) != nil || !visible {
				b.filter.Composed("", 0)
				continue
			}
			runes := []rune(textIn(text))
			b.filter.Composed(string(runes), len(string(runes[:min(int(caret), len(runes))])))
		case "HidePreeditText":
			b.filter.Composed("", 0)
		case "ForwardKeyEvent":
			var symbol, code, state uint32
			if dbus.Store(signal.Body, &symbol, &code, &state) == nil {
				handedBack = append(handedBack, symbol)
			}
		}
	}
	return handedBack
}

// textIn reads an IBusText, whose third field is its string.
func textIn(text dbus.Variant) string {
	fields, _ := text.Value().([]any)
	if len(fields) < 3 {
		return ""
	}
	s, _ := fields[2].(string)
	return s
}
