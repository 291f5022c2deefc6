package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/session/transcript"
)

// A Message is one prompt for a stored conversation, with no terminal to show Blocks on.
type Message struct {
	Store        *store.Store
	Conversation string
	Prompt       store.Prompt
	// Stdout gets the answer, and Stderr the notices.
	Stdout, Stderr *os.File
}

// An Unfinished says how a turn that began failed to complete.
type Unfinished struct{ error }

func (u Unfinished) Unwrap() error { return u.error }

// Send runs one turn, and cancels it when ctx ends. An error that is not an
// [Unfinished] means that no turn began. A repeated operation gives its first result.
func Send(ctx context.Context, m Message) error {
	limits := standardLimits()
	if err := limits.CheckPrompt(m.Prompt.Text); err != nil {
		return store.Refusal(notAccepted + err.Error())
	}
	out := &terminal{out: m.Stdout, stall: math.MaxInt64, hurry: ctx.Done()} // a pager may take its time
	h := &holder{store: m.Store, limits: limits, who: "turnview send"}
	c := &connection{limits: limits, holder: h, report: &reporter{terminal: out, silent: true}, commands: make(chan input, 1)}

	// The holder whom we wait for may be another try of this very operation.
	first, err := m.Store.Accepted(m.Conversation, m.Prompt)
	if err == nil && first == 0 {
		held := h.hold(ctx, m.Conversation)
		if first, err = m.Store.Accepted(m.Conversation, m.Prompt); first == 0 {
			err = cmp.Or(err, held)
		}
	}
	if err != nil || first > 0 {
		if err = errors.Join(err, h.close(ctx)); err != nil {
			return err
		}
		return m.repeat(ctx, first, out)
	}

	defer context.AfterFunc(ctx, func() { c.commands <- input{Command: control.Command{Type: control.Cancel}} })()
	ctx = context.WithoutCancel(ctx)
	recorder, err := h.accept(ctx, m.Prompt)
	if err != nil {
		return errors.Join(err, h.close(ctx))
	}
	outcome, err := c.runTurn(ctx, &answerPrinter{out: out, notices: m.Stderr}, recorder, m.Prompt)
	h.passName(ctx)
	c.index(ctx)
	if err == nil && outcome != control.Completed {
		err = fmt.Errorf("turn %d was %s", recorder.Number, outcome)
	}
	if err = errors.Join(err, h.close(ctx)); err != nil {
		return Unfinished{err}
	}
	return nil
}

// repeat waits for the turn to end, in whichever process it runs, and prints its answer.
func (m Message) repeat(ctx context.Context, number int, out io.Writer) error {
	turn, err := m.Store.Turn(m.Conversation, number)
	for err == nil && turn.Status == store.Running {
		select {
		case <-time.After(store.SavePeriod):
			turn, err = m.Store.Turn(m.Conversation, number)
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	printer := &answerPrinter{out: out, notices: m.Stderr}
	for _, event := range turn.Events() {
		err = cmp.Or(err, printer.add(event))
	}
	switch err = cmp.Or(err, printer.end(ctx, transcript.Ending{})); {
	case err != nil:
		return Unfinished{err}
	case turn.Status == store.Failed:
		return Unfinished{fmt.Errorf("this operation was turn %d, and is not sent again; it failed: %s", number, turn.Cause)}
	case turn.Status != store.Completed:
		return Unfinished{fmt.Errorf("this operation was turn %d, and is not sent again; it was %s", number, turn.Status)}
	default:
		return nil
	}
}

// An answerPrinter is a screen that shows only the answer, with a blank line between its parts.
type answerPrinter struct {
	out, notices io.Writer
	item         string
	// blank is the start of an item that may turn out to have nothing else.
	blank           string
	started, inLine bool
	printed         bool
}

func (p *answerPrinter) add(event agent.Event) error {
	switch event.Kind {
	case agent.Notice:
		_, _ = fmt.Fprintln(p.notices, "turnview:", Inert(event.Text))
	case agent.Answer:
		if event.Item != p.item {
			p.item, p.blank, p.started = event.Item, "", false
		}
		text := p.blank + event.Text
		if p.blank = ""; !p.started && strings.TrimSpace(text) == "" {
			p.blank = text
			return nil
		} else if !p.started && p.printed {
			text = "\n\n" + text
		}
		if p.started, p.printed = true, true; text != "" {
			p.inLine = !strings.HasSuffix(text, "\n")
		}
		_, err := io.WriteString(p.out, Labelled(text))
		return err
	case agent.ToolOutput, agent.ToolEnded, agent.Planned:
		return nil
	}
	p.blank, p.started = "", false
	return nil
}

func (p *answerPrinter) end(context.Context, transcript.Ending) (err error) {
	if p.inLine {
		_, err = io.WriteString(p.out, "\n")
	}
	return err
}

func (*answerPrinter) begin(context.Context, transcript.Start) error { return nil }
func (*answerPrinter) flush() error                                  { return nil }
func (*answerPrinter) rejected() <-chan struct{}                     { return nil }
func (*answerPrinter) sync(context.Context) error                    { return nil }
