package transcript

import (
	"fmt"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/internal/rich"
)

var stepLooks = map[string]struct {
	mark            string
	markStyle, text protocol.Style
}{
	agent.StepToDo:   {"○ ", rich.Quiet, protocol.Style{}},
	agent.StepActive: {"▸ ", speakerStyle, protocol.Style{Bold: true}},
	agent.StepDone:   {"✓ ", successStyle, rich.Quiet},
}

func (t *Turn) showPlan(checklist string) error {
	if t.plan == nil {
		return nil // its Block was refused, which has been reported
	}
	var steps, plan rich.Piece
	var done, all int
	for line := range strings.FieldsFuncSeq(checklist, func(r rune) bool { return r == '\n' || r == '\r' }) {
		prefix := line[:min(len(line), len(agent.StepDone))]
		look, isStep := stepLooks[prefix]
		if !isStep {
			steps.WriteLines(line, thinkingStyle)
			continue
		} else if all++; prefix == agent.StepDone {
			done++
		}
		steps.NewLine(protocol.Line{Continuation: []protocol.Span{{Text: "  "}}})
		steps.Write(look.mark, look.markStyle)
		steps.Write(line[len(prefix):], look.text)
	}
	plan.Write(fmt.Sprintf(" · %d of %d done", done, all), rich.Quiet)
	plan.Append(steps)
	return t.plan.set(rich.Piece{}, plan)
}
