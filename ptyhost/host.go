// Package ptyhost runs a child on a PTY or ConPTY and is its terminal: it
// answers OSC 9002 messages, and keeps Blocks and ordinary output in a History.
package ptyhost

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ptyhost/vt"
)

const (
	// A full reply queue stops the reader, and with it the child.
	queuedReplies = 256
	queuedInputs  = 64
	// hangUpGrace is how long a child has to clean up after Disconnect.
	hangUpGrace = 3 * time.Second
)

// ErrExited reports input for a child that has gone.
var ErrExited = errors.New("the program has exited")

// Config says what to run, and where its output goes. The callbacks are
// optional. They run on the goroutine that reads the child, in stream order,
// and hold it up for as long as they take. OnChange may run on another too.
type Config struct {
	// Command is the program and its arguments.
	Command []string
	// Env is the environment; nil means our own. TERM is always set.
	Env []string
	// Dir is the working folder; empty means our own.
	Dir string
	// Guarded is for a child whose content is all Blocks: its ordinary output can add lines, and do nothing else.
	Guarded bool
	// Region starts the terminal in region mode, as [vt.Terminal.SetRegionMode] has it.
	Region bool
	// SparesOthers lets the programs that the child has started outlive it on Windows, as they do elsewhere.
	SparesOthers bool
	// Colors, unless nil, are what the child is told when it asks.
	Colors *vt.Colors
	// Pipes gives the child pipes in place of a terminal, for where none carries OSC 9002. They have no size.
	Pipes bool
	// History takes the output, and gives the terminal its first size.
	History *history.History
	// OnChange is called after output has been applied.
	OnChange func()
	// OnOSC gets the payload of every OSC string but 9002's.
	OnOSC func(payload []byte)
	// OnBlock gets each new Block, to annotate it.
	OnBlock func(contextID, blockID string, block *history.Block)
}

// An Exit is how a child ended.
type Exit struct {
	// Code is the exit status, or 128 plus the number of the signal.
	Code int
	// Signal names the signal that killed the child, if one did.
	Signal string
	// Contexts lists every Context in opening order. Unclosed lists those that
	// the child left open, for which the end of the connection proves nothing.
	Contexts, Unclosed []string
	// Err is a fault on the terminal's side that ended the connection.
	Err error
}

// process is a child on the platform's kind of terminal.
type process interface {
	// Read gives io.EOF once the child has exited and all it wrote has been read.
	io.ReadWriter
	resize(cols, rows int) error
	// hangUp closes the terminal, which fails any Read or Write under way.
	hangUp()
	kill()
	exited() <-chan struct{}
	status() (code int, signal string)
}

// otherTerminals matches the variables that describe a terminal from which we were started.
var otherTerminals = regexp.MustCompile(`^(COLUMNS|LINES|TERMCAP|TERM_\w+|COLORFGBG|WINDOWID|TMUX|TMUX_PANE|STY|VTE_VERSION|XTERM_\w+|WT_SESSION|(KITTY|KONSOLE|ALACRITTY|WEZTERM|ITERM|GHOSTTY)_\w+)=`)

// environment is the child's, in which a later entry replaces an earlier one.
func (c Config) environment() []string {
	cmd := exec.Cmd{Env: c.Env, Dir: c.Dir}
	if c.Guarded || c.Pipes {
		cmd.Env = append(cmd.Environ(), "TERM=dumb")
		return cmd.Environ()
	}
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), otherTerminals.MatchString), "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=Turnview")
	return cmd.Environ()
}

func dimension(cells int) uint16 { return uint16(min(max(cells, 1), math.MaxInt16)) }

// A Host is the terminal of one child. Its methods are safe for concurrent use.
type Host struct {
	config     Config
	child      process
	terminal   *vt.Terminal
	replies    chan []byte
	inputs     chan []byte
	done       chan struct{}
	exit       Exit
	disconnect sync.Once
	// dropFrame has the reader give up a frame that was never finished.
	dropFrame atomic.Bool
}

// Start runs the child. The Host lasts until the child exits.
func Start(config Config) (*Host, error) {
	if len(config.Command) == 0 {
		return nil, errors.New("no command to run")
	}
	child, err := startProcess(config)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", config.Command[0], err)
	}
	h := &Host{
		config: config, child: child, done: make(chan struct{}),
		replies: make(chan []byte, queuedReplies), inputs: make(chan []byte, queuedInputs),
	}
	h.terminal = vt.New(config.History, vt.Options{Guarded: config.Guarded, LineEnds: config.Pipes, KeepTop: runtime.GOOS == "windows", OnOSC: config.OnOSC})
	if config.Colors != nil {
		h.terminal.SetColors(*config.Colors)
	}
	if config.Region {
		h.terminal.SetRegionMode(true)
	}
	go h.run()
	return h, nil
}

// Send queues input for the child, and takes ownership of it. It waits while 64
// earlier inputs are unread.
func (h *Host) Send(input []byte) error {
	select {
	case <-h.child.exited():
		return ErrExited
	default:
	}
	select {
	case h.inputs <- input:
		return nil
	case <-h.child.exited():
		return ErrExited
	}
}

// Terminal has the child's title, and encodes its keys. Only the Host may feed it.
func (h *Host) Terminal() *vt.Terminal { return h.terminal }

// ResetModes undoes what a program that has crashed may have left: its modes, and half a frame, which would swallow all output.
func (h *Host) ResetModes() {
	h.dropFrame.Store(true)
	h.terminal.ResetModes()
}

// Resize changes the screen, and tells the child. Whoever shows the History resizes that.
func (h *Host) Resize(cols, rows int) error {
	h.terminal.Resize(cols, rows)
	return h.child.resize(cols, rows)
}

// Disconnect hangs up on the child, and kills it if it lives another 3 seconds.
// It does not wait.
func (h *Host) Disconnect() {
	h.disconnect.Do(func() {
		h.child.hangUp()
		go func() {
			select {
			case <-h.child.exited():
			case <-time.After(hangUpGrace):
				h.child.kill()
			}
		}()
	})
}

// Done is closed when the child has exited and all its output has been applied.
func (h *Host) Done() <-chan struct{} { return h.done }

// Wait returns how the child ended, once [Host.Done] is closed.
func (h *Host) Wait() Exit {
	<-h.done
	return h.exit
}

func (h *Host) run() {
	var writer sync.WaitGroup
	writer.Go(h.write)
	endpoint := protocol.NewEndpoint(display{h.config})
	if h.exit.Err = h.read(endpoint); h.exit.Err != nil {
		h.Disconnect()
	}
	<-h.child.exited()
	h.child.hangUp()
	writer.Wait()
	h.exit.Code, h.exit.Signal = h.child.status()
	h.exit.Contexts = endpoint.Contexts()
	for _, id := range h.exit.Contexts {
		if endpoint.IsOpen(id) {
			h.exit.Unclosed = append(h.exit.Unclosed, id)
		}
	}
	close(h.done)
}

// write sends each reply or input whole, so that nothing lands between a reply's frames.
func (h *Host) write() {
	for {
		var data []byte
		select {
		case data = <-h.replies:
		case data = <-h.inputs:
		case <-h.child.exited():
			return
		}
		// A write fails only when the child is going, which the reader reports.
		_, _ = h.child.Write(data)
	}
}
