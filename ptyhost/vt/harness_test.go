package vt

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"turnview/ptyhost/history"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20261226") // -rapid.seed on the command line overrides it
	os.Exit(m.Run())
}

// A rig is a Terminal with its History.
type rig struct {
	*Terminal
	h *history.History
}

func newRig(cols, rows int) rig {
	h := history.New(cols, rows, history.DefaultLimit)
	return rig{New(h, Options{}), h}
}

func (r rig) write(output string) (reply string) {
	defer r.Flush()
	return string(r.Feed([]byte(output)))
}

func (r rig) resize(cols, rows int) {
	r.h.Resize(cols, rows)
	r.Resize(cols, rows)
}

func trimmed(rows []string) []string {
	for i := range rows {
		rows[i] = strings.TrimRight(strings.ReplaceAll(rows[i], separator, ""), " ")
	}
	return rows
}

// shown is the screen as the History has it.
func (r rig) shown() []string {
	all := r.h.Screens()
	return trimmed(all[len(all)-r.rows:])
}

func (r rig) shownCursor() (x, y int) {
	for y, row := range r.h.Frame().Rows {
		if row.Cursor != history.NoCursor {
			return row.CursorColumn, y
		}
	}
	return -1, -1
}

// wantScreen takes rows with a bar between them, less any blank ones at the end.
func (r rig) wantScreen(t *testing.T, want string) {
	t.Helper()
	if got := strings.TrimRight(strings.Join(r.shown(), "|"), "|"); got != want {
		t.Errorf("screen = %q, want %q", got, want)
	}
}

func (r rig) wantText(t *testing.T, want string) {
	t.Helper()
	if got := r.h.Text(); got != want {
		t.Errorf("text = %.200q, want %.200q", got, want)
	}
}

func (r rig) feedInPieces(output string, size int) {
	for piece := range slices.Chunk([]byte(output), size) {
		r.write(string(piece))
	}
	r.Yield()
}
