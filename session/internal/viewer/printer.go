package viewer

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"turnview/session/internal/engine"
	"turnview/session/internal/item"
)

// A Printer shows only the answers, as plain text with a blank line between their parts. It is an [engine.Owner].
type Printer struct {
	out, notices io.Writer
	// final prints only each turn's last answer, at the turn's end.
	final bool

	// position is that of the answer that is being printed, or 0.
	position int
	// gap goes before the next answer. It is empty until something has been printed.
	gap string
	// inLine reports whether the last line that was printed is still open.
	inLine bool
	// kept holds the running turn's items if final is set.
	kept item.List
	// lastQuestion is the id of the question that was told of last.
	lastQuestion string
}

// NewPrinter writes answers to stdout and notices to stderr. A pager may take its time, until hurry is closed.
func NewPrinter(stdout, stderr *os.File, hurry <-chan struct{}, final bool) *Printer {
	return &Printer{out: &terminal{out: stdout, stall: math.MaxInt64, hurry: hurry}, notices: stderr, final: final}
}

// Sync has nothing to wait for.
func (*Printer) Sync() error { return nil }

// Show takes the next update.
func (p *Printer) Show(u engine.Update) error {
	switch {
	case u.Start != nil:
		p.position = 0
		p.kept = item.List{}
		for i, it := range u.Start.Items {
			if err := p.apply(item.Change{Position: i + 1, Item: it}); err != nil {
				return err
			}
		}
	case u.Change != nil:
		return p.apply(*u.Change)
	case u.Questions != nil && len(u.Questions.Open) > 0:
		if q := u.Questions.Open[0]; q.ID != p.lastQuestion {
			p.lastQuestion = q.ID
			p.notice("Waiting for an answer: " + q.Headline())
		}
	case u.End != nil:
		return p.end()
	}
	return nil
}

func (p *Printer) notice(text string) { _, _ = fmt.Fprintln(p.notices, "turnview:", Inert(text)) }

func (p *Printer) apply(change item.Change) error {
	if change.Item.Kind == item.Notice {
		p.notice(change.Item.Text)
	}
	if p.final {
		p.kept.Apply(change)
		return nil
	}
	if change.Item.Kind != item.Answer {
		return nil
	}
	text := change.Item.Text
	if change.Position != p.position {
		text = p.gap + text
	}
	p.position = change.Position
	return p.write(text)
}

func (p *Printer) write(text string) error {
	if text == "" {
		return nil
	}
	p.gap = "\n\n"
	p.inLine = !strings.HasSuffix(text, "\n")
	if _, err := io.WriteString(p.out, Labelled(text)); err != nil {
		return engine.Interruption{Err: err}
	}
	return nil
}

func (p *Printer) end() error {
	if err := p.write(lastAnswer(p.kept.Items())); err != nil {
		return err
	}
	if p.inLine {
		if err := p.write("\n"); err != nil {
			return err
		}
	}
	if p.gap != "" {
		p.gap = "\n" // its last line has been ended
	}
	return nil
}

// lastAnswer passes over the text of an attempt that failed, which the agent has thrown away.
func lastAnswer(items []item.Item) string {
	failed := false
	for i := len(items) - 1; i >= 0; i-- {
		switch it := items[i]; {
		case it.Kind == item.Answer && !failed:
			return it.Text
		case it.Kind == item.Notice && it.Result == item.Error:
			failed = true
		case it.Kind == item.Tool:
			failed = false // what came before a call was the model's finished message
		}
	}
	return ""
}
