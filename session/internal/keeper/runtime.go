// Package keeper runs an agent under a small process of ours, so that nothing
// the agent started outlives it or Turnview.
//
// The keeper holds the read end of a pipe, the lifeline. However the other end
// comes to close, the keeper kills every descendant and exits.
package keeper

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"turnview/session/internal/lines"
)

// Command is the keeper's subcommand.
const Command = "keeper"

// markVariable has another value for each runtime, and all that the agent starts inherits it.
// A keeper that is killed leaves those processes to the system, and then only this tells whose they are.
const markVariable = "TURNVIEW_RUNTIME"

const (
	// MaxEventBytes is the size of the longest line that an agent may write.
	MaxEventBytes = 64 << 20
	stderrKept    = 3072
	// pipeGrace bounds the wait for a pipe that an escaped process holds open.
	pipeGrace = time.Second
	// keeperGrace bounds the wait for the keeper itself.
	keeperGrace = 5 * time.Second
)

// A Spec says what to run.
type Spec struct {
	// Name is the agent's name in messages.
	Name    string
	Command []string
	Dir     string
	Env     []string
	// Scratch is a folder that the keeper removes if we die without doing so.
	Scratch string
	// Lock is a file that the keeper locks for as long as any of the agent's processes lives.
	Lock string
}

// A Runtime is a live agent process that speaks in lines.
type Runtime struct {
	name     string
	keeper   *exec.Cmd
	lifeline *os.File
	stderr   tail
	outbox   chan []byte
	inbox    chan []byte
	readErr  error
	exited   chan struct{}
	killed   chan struct{}
	kill     sync.Once
	// own holds the processes that the agent needs for itself.
	own []int
}

// Start runs the agent on pipes, in a process session that has no terminal.
func Start(spec Spec) (*Runtime, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var ends [3]struct{ read, write *os.File }
	for i := range ends {
		if ends[i].read, ends[i].write, err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	stdin, stdout, lifeline := ends[0], ends[1], ends[2]
	r := &Runtime{
		name: spec.Name, lifeline: lifeline.write,
		outbox: make(chan []byte, 16), inbox: make(chan []byte),
		exited: make(chan struct{}), killed: make(chan struct{}),
	}
	r.keeper = exec.Command(self, append([]string{Command, spec.Scratch, spec.Lock}, spec.Command...)...)
	r.keeper.Dir, r.keeper.Env, r.keeper.WaitDelay = spec.Dir, spec.Env, pipeGrace
	mark := markVariable + "=" + rand.Text()
	r.keeper.Env = append(r.keeper.Environ(), mark)
	r.keeper.Stdin, r.keeper.Stdout, r.keeper.Stderr = stdin.read, stdout.write, &r.stderr
	detach(r.keeper, lifeline.read)
	err = r.keeper.Start()
	closeAll(stdin.read, stdout.write, lifeline.read)
	if err != nil {
		closeAll(stdin.write, stdout.read, lifeline.write)
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	go func() {
		_ = r.keeper.Wait() // Err reads the outcome
		if wasKilled := r.keeper.ProcessState.ExitCode() < 0; wasKilled {
			killAll(func() []int { return strays(mark) })
		}
		_ = stdout.read.SetReadDeadline(time.Now().Add(pipeGrace))
		close(r.exited)
	}()
	go r.write(stdin.write)
	go r.read(stdout.read)
	return r, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Send queues a line. A failure to deliver it shows as the end of Lines.
func (r *Runtime) Send(ctx context.Context, line []byte) {
	select {
	case r.outbox <- append(line, '\n'):
	case <-r.exited:
	case <-ctx.Done():
	}
}

// Lines gives the agent's output, and is closed when that ends.
func (r *Runtime) Lines() <-chan []byte { return r.inbox }

// Exited reports whether the agent and all its descendants are gone.
func (r *Runtime) Exited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// Wait returns the exit status, once the agent and all its descendants are gone.
func (r *Runtime) Wait() int {
	<-r.exited
	return r.keeper.ProcessState.ExitCode()
}

// Err ends the runtime and says why Lines was closed, with the agent's last words.
func (r *Runtime) Err() error {
	if errors.Is(r.readErr, lines.ErrTooLong) {
		r.Kill()
		return fmt.Errorf("%s sent an event of more than %d MiB", r.name, MaxEventBytes>>20)
	}
	select {
	case <-r.exited:
	case <-time.After(pipeGrace):
	}
	r.Kill()
	cause := fmt.Sprintf("%s stopped (%s)", r.name, r.keeper.ProcessState)
	if words := strings.TrimSpace(colours.ReplaceAllString(strings.ToValidUTF8(string(r.stderr), ""), "")); words != "" {
		cause += ":\n" + words
	}
	return errors.New(cause)
}

// Stop closes the agent's input, which asks it to exit, and kills it when ctx ends.
func (r *Runtime) Stop(ctx context.Context) {
	close(r.outbox)
	for unread := r.inbox; unread != nil; {
		select {
		case _, open := <-unread:
			if !open {
				unread = nil
			}
		case <-ctx.Done():
			unread = nil
		}
	}
	r.Kill()
}

// Kill returns once the agent and all its descendants are gone.
func (r *Runtime) Kill() {
	r.kill.Do(func() {
		close(r.killed)
		_, _ = r.lifeline.Write([]byte{0}) // we are alive, and may still need the scratch folder
		closeAll(r.lifeline)
		select {
		case <-r.exited:
		case <-time.After(keeperGrace):
			_ = r.keeper.Process.Kill()
			<-r.exited
		}
	})
}

func (r *Runtime) write(stdin *os.File) {
	defer closeAll(stdin)
	for {
		select {
		case line, open := <-r.outbox:
			if !open {
				return
			}
			_, _ = stdin.Write(line)
		case <-r.exited:
			return
		}
	}
}

func (r *Runtime) read(stdout *os.File) {
	defer close(r.inbox)
	defer closeAll(stdout)
	reader := bufio.NewReaderSize(stdout, 64<<10)
	for {
		if r.Exited() {
			_ = stdout.SetReadDeadline(time.Now().Add(pipeGrace))
		}
		var line []byte
		if line, r.readErr = lines.Read(reader, MaxEventBytes); r.readErr != nil {
			return
		}
		select {
		case r.inbox <- line:
		case <-r.killed:
			r.readErr = io.EOF
			return
		}
	}
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-stderrKept, 0):]
	return len(p), nil
}
