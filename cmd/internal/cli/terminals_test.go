//go:build unix

package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/creack/pty"

	"turnview/fixtures"
	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ptyhost/vt"
)

// An oddTerminal is somebody else's terminal, which may misbehave.
type oddTerminal struct {
	t       *testing.T
	home    *testkit.Home
	history *history.History
	// rewrite changes a reply, and nil drops it.
	rewrite func(reply []byte) []byte
	reject  atomic.Bool
	// reading is held by a test to stop the terminal from reading.
	reading sync.Mutex

	endpoint *protocol.Endpoint
	keyboard io.WriteCloser
	cmd      *exec.Cmd
	drained  chan struct{}
}

func (o *oddTerminal) Append(context, id string, content protocol.Content) (protocol.DisplayBlock, error) {
	if o.reject.Load() {
		return nil, &protocol.Error{Code: protocol.ResourceExhausted}
	}
	return o.history.Append(context, id, content), nil
}

func (o *oddTerminal) start(t *testing.T, home *testkit.Home, pipes bool, args ...string) {
	o.t, o.home, o.history, o.drained = t, home, history.New(40, 8, history.DefaultLimit), make(chan struct{})
	o.endpoint = protocol.NewEndpoint(o)
	var screen io.ReadCloser
	var err error
	if pipes {
		o.cmd = exec.Command(self(t), append([]string{"agent", "--pipes"}, args...)...)
		o.cmd.Env = home.Env()
		o.keyboard, _ = o.cmd.StdinPipe()
		screen, _ = o.cmd.StdoutPipe()
		o.cmd.Stderr = o.cmd.Stdout
		err = o.cmd.Start()
	} else {
		command := underShell(t, args...)
		o.cmd = exec.Command(command[0], command[1:]...)
		o.cmd.Env = home.Env()
		var master *os.File
		master, err = pty.StartWithSize(o.cmd, &pty.Winsize{Cols: 40, Rows: 8})
		o.keyboard, screen = master, master
	}
	testkit.Check(t, err)
	t.Cleanup(func() {
		_, _ = o.cmd.Process.Kill(), screen.Close()
		if text := o.history.Text(); t.Failed() {
			t.Log("history:\n" + text[max(len(text)-2000, 0):])
		}
	})
	go o.read(screen)
}

func (o *oddTerminal) read(screen io.Reader) {
	defer close(o.drained)
	var encoder protocol.Encoder
	terminal := vt.New(o.history, vt.Options{Guarded: true, LineEnds: true})
	decoder := protocol.Decoder{Ordinary: func(output []byte) { terminal.Feed(output) }, Message: func(message []byte) {
		terminal.Yield()
		reply, _ := o.endpoint.Handle(message)
		if o.rewrite != nil {
			reply = o.rewrite(reply)
		}
		if frames, err := encoder.Encode(reply); err == nil {
			_, _ = o.keyboard.Write(frames)
		}
	}}
	buffer := make([]byte, 4096)
	for n, err := 0, error(nil); err == nil; {
		n, err = screen.Read(buffer)
		o.reading.Lock()
		_, _ = decoder.Write(buffer[:n])
		terminal.Flush()
		o.reading.Unlock()
	}
}

func (o *oddTerminal) say(input, expected string) {
	o.t.Helper()
	_, err := io.WriteString(o.keyboard, input)
	testkit.Check(o.t, err)
	testkit.Eventually(o.t, "the text "+expected, func() bool { return strings.Contains(o.history.Text(), expected) })
}

func (o *oddTerminal) wantStop(code int, shown ...string) {
	o.t.Helper()
	testkit.Eventually(o.t, "the exit", func() bool { return len(o.home.Processes()) == 0 })
	<-o.drained
	if err := o.cmd.Wait(); o.cmd.ProcessState.ExitCode() != code {
		o.t.Errorf("exit: %v, want status %d", err, code)
	}
	text := o.history.Text()
	for _, piece := range shown {
		if !strings.Contains(text, piece) {
			o.t.Errorf("the history lacks %q", piece)
		}
	}
	if strings.Contains(text, "completed]") || len(o.home.Leftovers()) > 0 {
		o.t.Errorf("want no completed turn and nothing left, but have %q", o.home.Leftovers())
	}
	for _, id := range o.endpoint.Contexts() {
		if !o.endpoint.IsOpen(id) {
			o.t.Errorf("%s was closed after a failure", id)
		}
	}
}

func TestRejectedOperation(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"hang", "a turn that ends at once"} {
		release := make(chan struct{})
		home, model := piHome(t, testkit.NewPi, func(request testkit.Request, reply *testkit.Reply) {
			<-release
			byPrompt(request, reply)
		})
		var o oddTerminal
		o.start(t, home, false, "--agent", "pi")
		o.say("", "[ready 1]")
		o.say(prompt(text), text)
		o.reject.Store(true)
		close(release)
		o.wantStop(1, "the terminal rejected an operation: resource_exhausted", modeRestored)
		if len(model.Requests()) != 1 {
			t.Errorf("%d requests", len(model.Requests()))
		}
	}
}

func TestUnansweredNegotiation(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	o := oddTerminal{rewrite: func([]byte) []byte { return nil }}
	o.start(t, home, false, "--agent", "pi")
	o.wantStop(2, "no answer to negotiation in 2 s", modeRestored)
	if len(o.endpoint.Contexts()) > 0 || len(model.Requests()) > 0 {
		t.Error("something began")
	}
}

func TestUnconfirmedCloseIsNoCompletedTurn(t *testing.T) {
	t.Parallel()
	home, _ := piHome(t, testkit.NewPi, byPrompt)
	home.Setenv(limitsVariable, `{"Stall":2000000000}`)
	o := &oddTerminal{}
	o.rewrite = func(reply []byte) []byte {
		if bytes.Contains(reply, []byte("close.response")) {
			o.endpoint = protocol.NewEndpoint(o) // as if it had never heard
			return nil
		}
		return reply
	}
	o.start(t, home, false, "--agent", "pi")
	o.say("", "[ready 1]")
	o.say(prompt("one"), "echo of one")
	o.wantStop(1, "the terminal gave no answer for 2 s", modeRestored)
}

// A PTY has no way to end input alone, so this one runs on pipes.
func TestEndOfInput(t *testing.T) {
	t.Parallel()
	home, _ := piHome(t, testkit.NewPi, byPrompt)
	var o oddTerminal
	o.start(t, home, true, "--agent", "pi")
	o.say(prompt("hang"), "partial text")
	_, err := io.WriteString(o.keyboard, strings.TrimSpace(quit))
	testkit.Check(t, errors.Join(err, o.keyboard.Close()))
	o.wantStop(1, "the terminal disconnected (end of input)")
}

func TestTerminalThatStopsReading(t *testing.T) {
	t.Parallel()
	pieces := make(chan string)
	home, _ := piHome(t, testkit.NewPi, func(_ testkit.Request, reply *testkit.Reply) { reply.Relay(pieces) })
	home.Setenv(limitsVariable, `{"Stall":2000000000}`)
	var o oddTerminal
	o.start(t, home, false, "--agent", "pi")
	o.say("", "[ready 1]")
	o.say(prompt("one"), "one")
	pieces <- "partial text\n"
	o.say("", "partial text")
	o.reading.Lock()
	pieces <- strings.Repeat("flood\n", 100_000)
	testkit.Eventually(t, "the child to give up", func() bool { return len(home.Processes()) == 0 })
	o.reading.Unlock()
	o.wantStop(1, "the terminal stopped reading: a write made no progress for 2 s", modeRestored)
}

func TestPoorerTerminals(t *testing.T) {
	t.Parallel()
	for offer, want := range map[string]protocol.ContentType{`[]`: protocol.TextPlain, `["text/styled"]`: protocol.TextStyled} {
		home, _ := piHome(t, testkit.NewPi, byPrompt)
		o := oddTerminal{rewrite: func(reply []byte) []byte {
			return bytes.Replace(reply, []byte(`["text/lines","text/styled"]`), []byte(offer), 1)
		}}
		o.start(t, home, false, "--agent", "pi")
		o.say("", "[ready 1]")
		o.say(prompt("tool"), "\ntool\n\nUsed read_sample\n"+fixtures.Sample+"\necho of tool\n\n✓ Completed in")
		o.say("", "[round 1 completed]\n")
		for _, block := range o.history.Blocks() {
			if block.Type != want {
				t.Errorf("sent %s to a terminal that offers %s", block.Type, offer)
			}
		}
		o.say(quit, modeRestored)
	}
}
