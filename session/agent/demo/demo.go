// Package demo is a scripted agent that needs nothing installed. It reads the
// sample, and answers with the prompt, the previous prompt and the sample.
package demo

import (
	"context"
	"errors"
	"time"

	"turnview/fixtures"
	"turnview/session/agent"
	"turnview/session/internal/adapter/released"
)

// Adapter is the demo's [agent.Adapter]. It runs in the calling process.
type Adapter struct{}

// Describe refuses a model or an effort, since the demo has no choice of either.
func (a Adapter) Describe(options agent.Options) (agent.Description, error) {
	if options.Model != "" || options.Effort != "" {
		return agent.Description{}, errors.New("the demo agent takes no --model or --effort; try --agent pi")
	}
	description := agent.Description{
		Title:    "Demo",
		Notice:   "This is a demo: its answers are scripted and nothing leaves this computer. Choose another agent for real work.",
		Enforces: "The demo can read one built-in sample text, and nothing of yours.",
		Example:  TourPrompt,
		Access:   []agent.Access{agent.Sample},
	}
	description.EmptyIsDurable, description.CallerChoosesID = true, true // released programs may read them
	return released.Describe(description, a, options), nil
}

// MaxSteers implements [agent.Steerer].
func (Adapter) MaxSteers() int { return agent.DefaultMaxSteers }

// Restrict implements [agent.Restrictable].
func (Adapter) Restrict(options agent.Options) agent.Options {
	options.NoRetries = true
	return options
}

func (s *session) Run(ctx context.Context, turn agent.Turn) error {
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	previous := s.record.Previous
	if err := s.add(record{Previous: turn.Prompt}); err != nil {
		return err
	}
	turn.Emit(agent.Event{Kind: agent.Sent})
	if wantsTour(turn.Prompt) {
		return runTour(ctx, turn)
	}
	// Under the trial profile the demo only ever answers its prompt.
	if turn.Prompt == RemindPrompt && !s.restricted {
		return s.promiseReminder(turn)
	}
	if turn.Prompt == AskPrompt && !s.restricted {
		return askPerson(ctx, turn)
	}
	if err := holdIf(ctx, turn, HoldAtStart); err != nil {
		return err
	}

	turn.Emit(agent.Event{Kind: agent.ToolStarted, Item: "sample", Tool: Tool, Action: agent.Reading})
	result := agent.Event{Kind: agent.ToolEnded, Item: "sample", Text: fixtures.Sample}
	switch {
	case holdIf(ctx, turn, HoldInTool) != nil || !pause(ctx, turn.Cancel, ToolDelay):
		result.Text, result.Failed = "The tool call was cancelled.", true
		turn.Emit(result)
		return agent.ErrCancelled
	case s.readLimit > 0 && s.reads == s.readLimit:
		result.Text, result.Failed = "The limit on sample reads is reached.", true
	default:
		s.reads++
	}
	turn.Emit(result)

	text := answer(turn.Prompt, previous, result.Text)
	if turn.Prompt == HoldInAnswer {
		text = pieces("You asked: " + turn.Prompt)
	}
	for piece := range text {
		if !pause(ctx, turn.Cancel, pieceDelay) {
			return agent.ErrCancelled
		}
		turn.Emit(agent.Event{Kind: agent.Answer, Item: "answer", Text: piece})
	}
	if err := holdIf(ctx, turn, HoldInAnswer); err != nil {
		return err
	}
	for len(turn.Steers) > 0 {
		acknowledge(turn, <-turn.Steers)
	}
	return nil
}

func acknowledge(turn agent.Turn, steer string) {
	turn.Emit(agent.Event{Kind: agent.Answer, Item: "steered " + steer, Text: "You steered:" + verbatim(steer)})
}

// Prompts with which the demo waits at one step for as long as it takes to try Cancel or Steer.
const (
	HoldAtStart  = "hold at the start"
	HoldInTool   = "hold in the tool"
	HoldInAnswer = "hold in the answer"
)

func holdIf(ctx context.Context, turn agent.Turn, prompt string) error {
	if turn.Prompt != prompt {
		return nil
	}
	select {
	case text := <-turn.Steers:
		acknowledge(turn, text)
		return nil
	case <-turn.Cancel:
	case <-ctx.Done():
	}
	return agent.ErrCancelled
}

func (*session) TakesImages() bool { return false }

// Examine finds the demo ready, as it needs nothing.
func (Adapter) Examine(context.Context, agent.Options) agent.Report { return agent.Report{Ready: true} }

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
