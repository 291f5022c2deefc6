// Package session is the application side of a connection: it takes commands
// from a terminal, runs turns with an agent, and writes them as Blocks.
package session

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/lines"
	"turnview/session/store"
)

// The exit statuses of a connection, and of every Turnview command.
const (
	ExitDone     = 0
	ExitFailed   = 1
	ExitNotBegun = 2
)

// Config says how to run a connection.
type Config struct {
	// Plan is for a new conversation. With Conversation, only its Limits count.
	Plan Plan
	// Conversation is the id of a stored one to go on with.
	Conversation string
	// Who is how another writer is told of this one.
	Who string
	// Status sends typed status messages in place of the markers.
	Status bool
	// Pipes skips the check for a terminal, and raw mode.
	Pipes                 bool
	Stdin, Stdout, Stderr *os.File
}

var (
	errEOF  = errors.New("the terminal disconnected (end of input)")
	errQuit = errors.New("session ended by user")
	errLast = errors.New("trial round limit reached")
)

// Goroutines: one reads commands, one runs the agent's turn, and the caller's
// takes from both and does all the writing.
type connection struct {
	limits   Limits
	report   *reporter
	holder   *holder
	commands chan input
	// quitBy is when the agent must be gone, once End has been asked for.
	quitBy time.Time
	// rest fires when the runtime has been idle for long enough. With reload it is to stop at once.
	rest   <-chan time.Time
	reload bool
	// questions counts those that have been put to the person.
	questions int
}

// An input is a command, or the reason that there will be no more.
type input struct {
	control.Command
	err error
}

// Run holds one connection and returns its exit status, having reported any
// failure. When ctx ends, the connection fails with its cause. On return no
// runtime is left, and the terminal's mode is as it was.
func Run(ctx context.Context, config Config) int {
	limits := config.Plan.Limits
	ctx, cancel := withDeadline(ctx, limits.ConnectionTime, "the connection")
	defer cancel()
	terminal := &terminal{in: orConsole(config.Stdin, "CONIN$"), out: orConsole(config.Stdout, "CONOUT$"), stall: limits.Stall, hurry: ctx.Done()}
	report := &reporter{terminal: terminal, stderr: config.Stderr, typed: config.Status}
	if !config.Pipes {
		if err := terminal.enterRawMode(); err != nil {
			report.typed = false
			report.failure(err)
			return ExitNotBegun
		}
		defer terminal.restoreMode()
	}
	c := &connection{limits: limits, report: report, commands: make(chan input, 1)}
	screen := &wire{client: protocol.NewClient(terminal.in, terminal), report: report}
	if err := c.negotiate(ctx, screen); err != nil {
		report.failure(err)
		return ExitNotBegun
	}
	go c.readCommands(ctx, screen.client.Input())
	if err := c.serve(ctx, config, screen); err != nil {
		report.failure(err)
		if _, refused := errors.AsType[store.Refusal](err); refused && c.holder.writer == nil {
			return ExitNotBegun
		}
		return ExitFailed
	}
	return ExitDone
}

func withDeadline(ctx context.Context, limit time.Duration, what string) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s passed its deadline of %g s", what, limit.Seconds()))
}

func (c *connection) negotiate(ctx context.Context, screen *wire) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.limits.Negotiation,
		fmt.Errorf("no answer to negotiation in %g s", c.limits.Negotiation.Seconds()))
	defer cancel()
	offer, err := screen.client.Negotiate(ctx)
	if err != nil {
		return fmt.Errorf("%w; open the window with “turnview”, or use “turnview capture”", err)
	}
	screen.kind = offer.Richest()
	return nil
}

// patiently bounds the wait for one of the terminal's replies.
func (c *connection) patiently(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.limits.Stall, fmt.Errorf("the terminal gave no answer for %g s", c.limits.Stall.Seconds()))
}

// untilCtrlC lets a person who has started us in a terminal leave. In raw mode the key is only a byte, which no command has.
type untilCtrlC struct{ io.Reader }

func (r untilCtrlC) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if at := bytes.IndexByte(p[:n], 0x03); at >= 0 {
		return at, errors.New("Ctrl+C was pressed")
	}
	return n, err
}

func (c *connection) readCommands(ctx context.Context, from io.Reader) {
	reader := bufio.NewReaderSize(untilCtrlC{from}, 64<<10)
	for {
		var next input
		line, err := lines.Read(reader, c.limits.CommandBytes)
		switch {
		case errors.Is(err, lines.ErrTooLong):
			next.err = fmt.Errorf("oversized command: the limit is %d bytes", c.limits.CommandBytes)
		case errors.Is(err, io.EOF):
			next.err = errEOF
		case err != nil:
			next.err = fmt.Errorf("%w: %w", errEOF, err)
		default:
			if next.Command, err = control.ParseCommand(line); err != nil {
				next.err = fmt.Errorf("malformed command: %w", err)
			}
		}
		select {
		case c.commands <- next:
		case <-ctx.Done():
			return
		}
		if next.err != nil || next.Type == control.Quit {
			return
		}
	}
}

func (c *connection) serve(ctx context.Context, config Config, on screen) (err error) {
	c.holder = &holder{limits: c.limits, who: config.Who, plan: config.Plan}
	open := OpenStore
	if c.limits.InMemory {
		open = store.InMemory
	}
	if c.holder.store, err = open(); err != nil {
		return err
	}
	defer func() { _ = c.holder.store.Close() }() // everything has been committed
	end := c.prepare(ctx, config.Conversation)
	if end == nil {
		end = c.converse(ctx, on)
	}
	orderly := errors.Is(end, errQuit) || errors.Is(end, errLast)
	// After a failure the zero time has passed, so the agent is killed at once.
	var deadline time.Time
	if orderly {
		deadline = c.startQuitting()
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if err := c.holder.close(ctx); !orderly {
		return errors.Join(end, err)
	} else if err != nil {
		return err
	}
	return c.report.send(control.Status{Type: control.Ended, Text: end.Error()})
}

func (c *connection) prepare(ctx context.Context, id string) error {
	h := c.holder
	if id != "" {
		stored, err := h.store.Get(id)
		if err == nil {
			h.plan, err = Resume(stored.Choices)
		}
		if err == nil {
			err = h.hold(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	if h.plan.Options.Trust {
		if err := h.store.SetTrust(h.plan.Options.Project, true); err != nil {
			return err
		}
	}
	return h.plan.checkInstalled(ctx)
}

func (c *connection) startQuitting() time.Time {
	if c.quitBy.IsZero() {
		c.quitBy = time.Now().Add(c.limits.Grace)
	}
	return c.quitBy
}
