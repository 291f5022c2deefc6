package viewer

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"turnview/session/control"
)

// A reporter tells the connection's state, as status messages or as markers.
type reporter struct {
	terminal *terminal
	stderr   *os.File
	// typed sends status messages in place of markers.
	typed  bool
	inTurn bool
	// markers wait for a turn to end, as they go between Contexts.
	markers []byte
}

func (r *reporter) send(status control.Status) error {
	if r.typed {
		_, err := r.terminal.Write(status.Sequence())
		return err
	}
	if marker := markerFor(status); marker != "" {
		r.markers = fmt.Appendf(r.markers, "[%s]\n", Inert(marker))
	}
	switch status.Type {
	case control.Accepted, control.Began:
		r.inTurn = true
	case control.TurnEnded:
		r.inTurn = false
	}
	if r.inTurn {
		return nil
	}
	_, err := io.WriteString(r.terminal, r.terminal.withLineEnds(string(r.markers)))
	r.markers = nil
	return err
}

func markerFor(status control.Status) string {
	switch {
	case status.Type == control.Ready && status.TurnLimit > 0:
		return fmt.Sprintf("ready %d/%d", status.Turn, status.TurnLimit)
	case status.Type == control.Ready:
		return fmt.Sprintf("ready %d", status.Turn)
	case status.Type == control.Repeated:
		return fmt.Sprintf("prompt accepted before, as round %d", status.Turn)
	case status.Type == control.Queued:
		return "prompt queued"
	case status.Outcome == control.Completed:
		return fmt.Sprintf("round %d completed", status.Turn)
	case status.Outcome == control.Cancelled:
		return fmt.Sprintf("round %d aborted", status.Turn)
	case status.Type == control.Refused, status.Type == control.Declined, status.Type == control.Held, status.Type == control.Ended:
		return status.Text
	default:
		return ""
	}
}

func (r *reporter) failure(status control.Status) {
	if r.typed {
		r.terminal.lastWords(r.terminal.out, string(status.Sequence()))
		return
	}
	r.terminal.lastWords(r.stderr, r.terminal.withLineEnds("turnview: "+Inert(status.Text)+"\n"))
}

// Inert makes a message safe to print, since it may quote a model or a tool.
// Later lines are indented so that none can pass for a marker.
func Inert(text string) string { return strings.ReplaceAll(Labelled(text), "\n", "\n  ") }

// Labelled replaces each control but LF and tab with a label such as <U+001B>. CRLF becomes LF.
func Labelled(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
