package session

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Limits bound one connection. Where noted, 0 means no limit.
type Limits struct {
	// Turns counts cancelled ones too. 0 is no limit.
	Turns int
	// A prompt is bounded by PromptUnits, in UTF-16, or if that is 0 by PromptBytes.
	PromptBytes, PromptUnits int
	// CommandBytes bounds a line of input, without its LF.
	CommandBytes int
	// SampleReads bounds calls of the sample tool. 0 is no limit.
	SampleReads int
	// TurnBytes bounds what one turn shows of the agent's output.
	TurnBytes int
	// TurnTime and ConnectionTime are deadlines. 0 is none.
	TurnTime, ConnectionTime time.Duration
	// Grace is how long an agent may ignore Cancel or End before it is killed.
	Grace time.Duration
	// Negotiation is the wait for the terminal's first answer, and Stall the
	// wait for a later one, or for a write to make progress.
	Negotiation, Stall time.Duration
	// Idle is how long a resident runtime stays after a turn.
	Idle time.Duration
	// InMemory keeps the conversation out of the store.
	InMemory bool
	// NoRetries switches off the agent's own retries and compaction.
	NoRetries bool
}

func standardLimits() Limits {
	return Limits{
		PromptBytes: 1 << 20, CommandBytes: 8 << 20, TurnBytes: 64 << 20,
		Grace: 3 * time.Second, Negotiation: 2 * time.Second, Stall: 30 * time.Second, Idle: 10 * time.Minute,
	}
}

func trialLimits() Limits {
	limits := standardLimits()
	limits.Turns, limits.SampleReads, limits.NoRetries, limits.InMemory = 5, 10, true, true
	limits.PromptBytes, limits.PromptUnits = 0, 2000
	limits.CommandBytes, limits.TurnBytes = 12_100, 1<<20
	limits.TurnTime, limits.ConnectionTime = time.Minute, 10*time.Minute
	return limits
}

// PromptSize returns a text's size as the limit on prompts counts it, and that limit.
func (l Limits) PromptSize(text string) (size, limit int) {
	if l.PromptUnits == 0 {
		return len(text), l.PromptBytes
	}
	for _, r := range text {
		size += utf16.RuneLen(r)
	}
	return size, l.PromptUnits
}

// PromptUnit names what PromptSize counts.
func (l Limits) PromptUnit() string {
	if l.PromptUnits == 0 {
		return "bytes"
	}
	return "UTF-16 units"
}

// CheckPrompt says why a prompt would be refused, if it would.
func (l Limits) CheckPrompt(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("it is empty")
	}
	if !utf8.ValidString(text) {
		return errors.New("it is not UTF-8")
	}
	if size, limit := l.PromptSize(text); limit > 0 && size > limit {
		return fmt.Errorf("it has %d %s, and the limit is %d", size, l.PromptUnit(), limit)
	}
	return nil
}
