// Package terminal is the window's side of a terminal tab, without widgets: a program on a PTY, and its input.
package terminal

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"

	"turnview/ptyhost"
	"turnview/ptyhost/history"
	"turnview/ptyhost/vt"
)

// maxUnread bounds the input that a program has yet to take.
const maxUnread = 16 << 20

// Config says what to run.
type Config struct {
	Command []string
	// Env is the program's environment; nil means our own.
	Env []string
	// Region starts it in region mode.
	Region bool
	// OnChange is called, from any goroutine, when the State or the History may have changed.
	OnChange func()
}

// State is what the window shows of a Terminal.
type State struct {
	vt.State
	// Ending says how the program ended, and is empty until it has. Failed is whether that is bad news.
	Ending string
	Failed bool
}

// A Terminal is one tab's. Its methods are safe for concurrent use, and only Close waits.
type Terminal struct {
	History *history.History
	config  Config
	workers sync.WaitGroup
	// typed has a value while unread may not be empty.
	typed chan struct{}

	mu     sync.Mutex
	host   *ptyhost.Host // nil until the program has both its folder and its size
	folder *string
	sized  bool
	// early holds the input that came before the program.
	early     []func(*vt.Terminal) []byte
	colors    vt.Colors
	state     State
	unread    []byte
	clipboard *string
}

// New starts nothing, since the program should know its size from the first.
func New(config Config) *Terminal {
	return &Terminal{History: history.New(80, 24, history.DefaultLimit), config: config, typed: make(chan struct{}, 1)}
}

// StartIn gives the program its folder. It starts once it has its size too.
func (t *Terminal) StartIn(folder string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.folder = &folder
	t.startIfReady()
}

// Resize passes on the size of the view.
func (t *Terminal) Resize(cols, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.host != nil {
		_ = t.host.Resize(cols, rows) // fails once the program has gone, after reflowing what it left
		return
	}
	t.History.Resize(cols, rows)
	t.sized = true
	t.startIfReady()
}

func (t *Terminal) startIfReady() {
	if t.folder == nil || !t.sized || t.state.Ending != "" {
		return
	}
	host, err := ptyhost.Start(ptyhost.Config{
		Command: t.config.Command, Dir: *t.folder, Env: t.config.Env, Colors: &t.colors, History: t.History, OnChange: t.config.OnChange, OnOSC: t.noteClipboard,
		SparesOthers: true, Region: t.config.Region,
	})
	if err != nil {
		t.state.Ending, t.state.Failed = err.Error(), true
		t.config.OnChange()
		return
	}
	t.host = host
	t.workers.Go(func() { t.attend(host) })
	for _, encode := range t.early {
		t.queue(encode)
	}
	t.early = nil
}

// attend does the waiting for a program that is slow to read.
func (t *Terminal) attend(host *ptyhost.Host) {
	for {
		select {
		case <-t.typed:
			t.mu.Lock()
			input := t.unread
			t.unread = nil
			t.mu.Unlock()
			_ = host.Send(input) // the exit is reported by itself
		case <-host.Done():
			t.mu.Lock()
			t.state.Ending, t.state.Failed = describe(host.Wait())
			t.mu.Unlock()
			t.config.OnChange()
			return
		}
	}
}

func describe(exit ptyhost.Exit) (ending string, failed bool) {
	switch {
	case exit.Err != nil:
		return exit.Err.Error(), true
	case exit.Signal != "":
		return "the program was killed by " + exit.Signal, true
	case exit.Code != 0:
		return fmt.Sprint("the program exited with status ", exit.Code), true
	default:
		return "the program has exited", false
	}
}

// Status returns the state now.
func (t *Terminal) Status() State {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.state
	if t.host != nil {
		state.State = t.host.Terminal().State()
	}
	return state
}

// SetColors says what to tell a program that asks.
func (t *Terminal) SetColors(colors vt.Colors) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.colors = colors; t.host != nil {
		t.host.Terminal().SetColors(colors)
	}
}

// Send queues what encode makes for the program. It reports false if there is no room for that, and then sends none of it.
func (t *Terminal) Send(encode func(*vt.Terminal) []byte) (fits bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.state.Ending != "":
		return true
	case t.host == nil:
		t.early = append(t.early, encode)
		return true
	default:
		return t.queue(encode)
	}
}

func (t *Terminal) queue(encode func(*vt.Terminal) []byte) (fits bool) {
	input := encode(t.host.Terminal())
	if len(t.unread)+len(input) > maxUnread {
		return false
	}
	if t.unread = append(t.unread, input...); len(input) > 0 && len(t.typed) == 0 {
		t.typed <- struct{}{}
	}
	return true
}

// ResetModes undoes what a program that has crashed has left switched on.
func (t *Terminal) ResetModes() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.host != nil && t.state.Ending == "" {
		t.host.ResetModes()
	}
}

// HasRegion reports whether it is in region mode.
func (t *Terminal) HasRegion() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.config.Region
}

// ToggleRegion switches region mode on or off.
func (t *Terminal) ToggleRegion() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.config.Region = !t.config.Region
	if t.host != nil {
		t.host.Terminal().SetRegionMode(t.config.Region)
	}
}

// noteClipboard takes OSC 52. A request to read is not base64, and gets no answer.
func (t *Terminal) noteClipboard(payload []byte) {
	rest, isClipboard := bytes.CutPrefix(payload, []byte("52;"))
	if !isClipboard {
		return
	}
	_, data, _ := bytes.Cut(rest, []byte{';'})
	if decoded, err := base64.StdEncoding.AppendDecode(nil, data); err == nil && len(decoded) > 0 {
		text := strings.ToValidUTF8(string(decoded), "\uFFFD")
		t.mu.Lock()
		defer t.mu.Unlock()
		t.clipboard = &text
	}
}

// TakeClipboard returns what the program has last asked to put on the clipboard since the last call, or nil.
func (t *Terminal) TakeClipboard() (text *string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	text, t.clipboard = t.clipboard, nil
	return text
}

// Close hangs up, and waits until the program has gone.
func (t *Terminal) Close() {
	t.mu.Lock()
	if t.host != nil {
		t.host.Disconnect()
	} else {
		t.state.Ending = "closed"
	}
	t.mu.Unlock()
	t.workers.Wait()
}
