package conversation

import (
	"cmp"
	"errors"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/session/transcript"
)

// draw returns a stored turn in a History of its own, made by the code that draws live turns.
func (c *Conversation) draw(number int) (*history.History, error) {
	stored, err := c.config.Client.Turn(c.ID(), number)
	if err != nil {
		return nil, err
	}
	drawn := history.New(1, 1, c.config.HistoryLimit)
	turn, err := transcript.Begin(SinkOf(drawn, number), transcript.Start{Turn: number, Prompt: stored.Prompt, Time: stored.Started, ByAgent: stored.ByAgent, Undone: string(stored.Undone)})
	if err != nil {
		return drawn, err
	}
	for _, event := range stored.Events() {
		if err := turn.Add(event); err != nil {
			return drawn, err
		}
	}
	ending := transcript.Ending{Outcome: control.Outcome(stored.Status), Duration: stored.Duration, Unsent: stored.Delivery == client.Unsent, Cause: stored.Cause}
	return drawn, turn.End(ending)
}

// SinkOf returns what writes a turn straight into a History.
func SinkOf(h *history.History, turn int) transcript.Sink { return historySink{h, turn} }

type historySink struct {
	history *history.History
	turn    int
}

func (s historySink) Append(id string, role transcript.Role, content protocol.Content) (transcript.Block, error) {
	block := s.history.Append("", id, content)
	block.Annotate(history.Annotation{Turn: s.turn, Role: history.Role(role)})
	return &historyBlock{block, s.turn, content.Len()}, nil
}

type historyBlock struct {
	block        *history.Block
	turn, length int
}

func (b *historyBlock) Extend(content protocol.Content) error {
	return b.ReplaceSuffix(b.length, content)
}

func (b *historyBlock) ReplaceSuffix(retain int, content protocol.Content) error {
	drop := b.length - retain
	b.length = retain + content.Len()
	err := b.block.Splice(drop, content)
	// A turn too large for any History loses its start, and the rest must still show.
	if refusal, ok := errors.AsType[*protocol.Error](err); ok && refusal.Code == protocol.ResourceExhausted {
		return nil
	}
	return err
}

func (b *historyBlock) Note(notes control.Notes) error {
	applyNotes(b.block, b.turn, notes)
	return nil
}

func applyNotes(block *history.Block, turn int, notes control.Notes) {
	if notes.Role != "" {
		block.Annotate(history.Annotation{Turn: turn, Role: history.Role(notes.Role)})
	}
	if notes.Fold != nil {
		block.SetFold(history.Fold(*notes.Fold))
	}
	if notes.Label != nil {
		block.SetLabel(spansOf(*notes.Label))
	}
	if g := notes.Group; g != nil {
		block.EndGroup(history.Group{First: g.First, Inner: g.Inner, Heading: spansOf(g.Heading)})
	}
	if notes.Source != "" {
		block.AddSource(notes.Source)
	}
	if notes.Regions != nil {
		regions := make([]history.Region, len(notes.Regions.Add))
		for i, r := range notes.Regions.Add {
			regions[i] = history.Region{Kind: history.RegionKind(r.Kind), Line: r.Line, From: r.From, To: r.To, Target: r.Target}
		}
		block.SetRegions(notes.Regions.Keep, regions)
	}
}

var toneStyles = map[control.Tone]protocol.Style{
	"":           {Faint: true},
	control.Good: {Foreground: protocol.Palette(2)},
	control.Bad:  {Foreground: protocol.Palette(1)},
}

func spansOf(phrase control.Phrase) (spans []protocol.Span) {
	for _, words := range phrase {
		spans = append(spans, protocol.Span{Text: words.Text, Style: toneStyles[words.Tone]})
	}
	return spans
}

// drawOrExplain lets the other turns show when one cannot be read.
func (c *Conversation) drawOrExplain(number int) *history.History {
	drawn, err := c.draw(number)
	if err != nil {
		drawn = cmp.Or(drawn, history.New(1, 1, c.config.HistoryLimit))
		drawn.Append("", "", transcript.Remark("This turn cannot be shown: "+err.Error(), true)).
			Annotate(history.Annotation{Turn: number, Role: history.RoleError})
	}
	return drawn
}
