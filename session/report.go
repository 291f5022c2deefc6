package session

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"turnview/session/control"
	"turnview/session/transcript"
)

const (
	busyNotice = "busy: prompt not accepted; send again when ready"
	// maxCause keeps a provider's error page from filling the screen.
	maxCause = 4096
)

// A reporter tells the connection's state, as status messages or as markers.
type reporter struct {
	terminal *terminal
	stderr   *os.File
	typed    bool
	// busyPrompts are dropped prompts whose markers wait, as markers go between Contexts.
	busyPrompts int
}

func (r *reporter) busy() error {
	if r.typed {
		return r.send(control.Status{Type: control.Refused, Text: busyNotice})
	}
	r.busyPrompts++
	return nil
}

func (r *reporter) send(status control.Status) error {
	if r.typed {
		_, err := r.terminal.Write(status.Sequence())
		return err
	}
	var text string
	if status.Type == control.TurnEnded {
		text, r.busyPrompts = strings.Repeat("["+busyNotice+"]\n", r.busyPrompts), 0
	}
	if marker := markerFor(status); marker != "" {
		text += "[" + marker + "]\n"
	}
	_, err := io.WriteString(r.terminal, r.terminal.withLineEnds(text))
	return err
}

func markerFor(status control.Status) string {
	switch {
	case status.Type == control.Ready && status.TurnLimit > 0:
		return fmt.Sprintf("ready %d/%d", status.Turn, status.TurnLimit)
	case status.Type == control.Ready:
		return fmt.Sprintf("ready %d", status.Turn)
	case status.Outcome == control.Completed:
		return fmt.Sprintf("round %d completed", status.Turn)
	case status.Outcome == control.Cancelled:
		return fmt.Sprintf("round %d aborted", status.Turn)
	case status.Type == control.Refused, status.Type == control.Ended:
		return status.Text
	default:
		return ""
	}
}

func (r *reporter) failure(err error) {
	cause := transcript.Clip(err.Error(), maxCause)
	if r.typed {
		r.terminal.lastWords(r.terminal.out, string(control.Status{Type: control.Failure, Text: cause}.Sequence()))
		return
	}
	r.terminal.lastWords(r.stderr, r.terminal.withLineEnds("turnview: "+inert(cause)+"\n"))
}

// inert labels controls, since a cause may quote a model or a tool. Later lines
// are indented so that none can pass for a marker.
func inert(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			out.WriteString("\n  ")
		case unicode.IsControl(r) && r != '\t':
			fmt.Fprintf(&out, "<U+%04X>", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
