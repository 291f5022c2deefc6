package transcript

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20261225")
	os.Exit(m.Run())
}

// A screen takes a turn through the real client and endpoint, so a bad operation is rejected.
type screen struct {
	history *history.History
	context *protocol.Context
	blocks  []*notedBlock
	wire    int
	turn    *Turn
	err     error
	hangUp  func() error
}

type notedBlock struct {
	*protocol.Block
	role    Role
	fold    control.Fold
	regions []control.Region
	source  string
	label   string
	// groups holds the last that was noted of each level, as “first: heading”.
	outer, inner string
}

func spell(phrase control.Phrase) (text string) {
	for _, words := range phrase {
		text += words.Text
	}
	return text
}

func (b *notedBlock) Note(notes control.Notes) error {
	for part := range notes.Split() {
		b.role, b.source = cmp.Or(Role(part.Role), b.role), b.source+part.Source
		if part.Fold != nil {
			b.fold = *part.Fold
		}
		if part.Label != nil {
			b.label = spell(*part.Label)
		}
		if g := part.Group; g != nil && g.Inner {
			b.inner = g.First + ": " + spell(g.Heading)
		} else if g != nil {
			b.outer = g.First + ": " + spell(g.Heading)
		}
		if r := part.Regions; r != nil {
			b.regions = append(b.regions[:r.Keep], r.Add...)
		}
	}
	return nil
}

func (s *screen) Append(id string, role Role, content protocol.Content) (Block, error) {
	block, err := s.context.Append(id, content)
	s.blocks = append(s.blocks, &notedBlock{Block: block, role: role})
	return s.blocks[len(s.blocks)-1], err
}

type display struct{ *history.History }

func (d display) Append(context, id string, content protocol.Content) (protocol.DisplayBlock, error) {
	return d.History.Append(context, id, content), nil
}

func newScreen(cols int, start Start) *screen {
	s := &screen{history: history.New(cols, 500, history.DefaultLimit)}
	endpoint := protocol.NewEndpoint(display{s.history})
	in, replies := io.Pipe()
	var encoder protocol.Encoder
	client := protocol.NewClient(in, &protocol.Decoder{Message: func(message []byte) {
		s.wire += len(message)
		reply, _ := endpoint.Handle(message)
		if frames, err := encoder.Encode(reply); err == nil {
			_, _ = replies.Write(frames)
		}
	}})
	s.hangUp = replies.Close
	s.context, _ = client.Open(context.Background())
	year, month, day := time.Now().Date()
	start.Turn, start.Time = 1, time.Date(year, month, day, 10, 41, 0, 0, time.Local)
	s.turn, s.err = Begin(s, start)
	return s
}

// play flushes after each event, and ends the turn.
func (s *screen) play(outcome control.Outcome, events ...agent.Event) error {
	for _, event := range events {
		s.err = errors.Join(s.err, s.turn.Add(event), s.turn.Flush())
	}
	ending := Ending{Outcome: outcome, Duration: 1500 * time.Millisecond}
	if outcome == control.Cancelled {
		ending.Duration += time.Minute
	}
	return errors.Join(s.err, s.turn.End(ending), s.context.Close(context.Background()), s.hangUp())
}

func answerIn(pieces ...string) (events []agent.Event) {
	for _, piece := range pieces {
		events = append(events, agent.Event{Kind: agent.Answer, Text: piece})
	}
	return events
}

// body returns the rows between the prompt and the outcome.
func (s *screen) body() []history.Row {
	rows := s.history.Frame().Rows
	return rows[min(4, len(rows)-2) : len(rows)-2]
}

func (s *screen) bodyText() string {
	var rows []string
	for _, row := range s.body() {
		rows = append(rows, row.String())
	}
	return strings.Join(rows, "\n")
}

// styleOf returns the style of the first character of the first place that shows text.
func (s *screen) styleOf(t *testing.T, text string) protocol.Style {
	t.Helper()
	for _, row := range s.body() {
		for i := range row.Cells {
			if strings.HasPrefix(history.Row{Cells: row.Cells[i:]}.String(), text) {
				return row.Cells[i].Style
			}
		}
	}
	t.Fatalf("%q is not shown", text)
	return protocol.Style{}
}

func (s *screen) roles() (roles []Role) {
	for _, b := range s.blocks {
		roles = append(roles, b.role)
	}
	return roles
}
