// Package demo is a scripted agent that needs nothing installed. It reads the
// sample, and answers with the prompt, the previous prompt and the sample.
package demo

import (
	"context"
	"errors"
	"time"

	"turnview/fixtures"
	"turnview/session/agent"
)

// Adapter is the demo's [agent.Adapter]. It runs in the calling process.
type Adapter struct{}

// Describe refuses a model or an effort, since the demo has no choice of either.
func (Adapter) Describe(options agent.Options) (agent.Description, error) {
	if options.Model != "" || options.Effort != "" {
		return agent.Description{}, errors.New("the demo agent takes no --model or --effort; try --agent pi")
	}
	return agent.Description{
		Title: "Demo",
		Notice: "This is a demo: its answers are scripted and nothing leaves this computer. For a real agent, run " +
			"“npm install -g @earendil-works/pi-coding-agent”, sign in with /login in pi, and choose Pi above.",
		Example: TourPrompt,
		Access:  []agent.Access{agent.Sample},
		Trial:   true,
		Traits:  agent.Traits{StartsWithoutInput: true, EmptyIsDurable: true, CallerChoosesID: true},
	}, nil
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	previous := s.record.Previous
	s.record.Previous = turn.Prompt
	if err := s.save(); err != nil {
		return err
	}
	turn.Emit(agent.Event{Kind: agent.Sent})
	if wantsTour(turn.Prompt) {
		return runTour(ctx, turn)
	}

	turn.Emit(agent.Event{Kind: agent.ToolStarted, Item: "sample", Tool: Tool})
	result := agent.Event{Kind: agent.ToolEnded, Item: "sample", Text: fixtures.Sample}
	switch {
	case !pause(ctx, turn.Cancel, ToolDelay):
		result.Text, result.Failed = "The tool call was cancelled.", true
		turn.Emit(result)
		return agent.ErrCancelled
	case s.readLimit > 0 && s.reads == s.readLimit:
		result.Text, result.Failed = "The limit on sample reads is reached.", true
	default:
		s.reads++
	}
	turn.Emit(result)

	for piece := range answer(turn.Prompt, previous, result.Text) {
		if !pause(ctx, turn.Cancel, pieceDelay) {
			return agent.ErrCancelled
		}
		turn.Emit(agent.Event{Kind: agent.Answer, Item: "answer", Text: piece})
	}
	return nil
}

// pause reports whether the whole delay passed.
func pause(ctx context.Context, cancel <-chan struct{}, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return true
	case <-cancel:
	case <-ctx.Done():
	}
	return false
}
