package acp

import (
	"cmp"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
)

// An ending is the answer to a prompt.
type ending struct {
	StopReason sdk.StopReason
	Usage      struct{ TotalTokens int }
	// Meta has the tokens of an agent that is older than Usage.
	Meta struct {
		Quota struct {
			Count struct {
				Input  int `json:"input_tokens"`
				Output int `json:"output_tokens"`
			} `json:"token_count"`
		}
	} `json:"_meta"`
}

func (e ending) tokens() int {
	return cmp.Or(e.Usage.TotalTokens, e.Meta.Quota.Count.Input+e.Meta.Quota.Count.Output)
}

// A tokenCounter turns an agent's reports into the tokens that each prompt has added.
type tokenCounter struct {
	// perPrompt is also set once a report is less than the last, which no total can be.
	perPrompt bool
	last      int
}

func (c *tokenCounter) added(reported int) int {
	c.perPrompt = c.perPrompt || reported < c.last
	added := reported - c.last
	if c.perPrompt {
		added = reported
	}
	c.last = reported
	return added
}

func (r *run) countTokens(e ending) error {
	if e.tokens() <= 0 {
		return nil
	}
	r.record.Tokens += r.tokens.added(e.tokens())
	r.reportUsage()
	return r.writeRecord()
}

func (r *run) noteUsage(u *sdk.SessionUsageUpdate) {
	r.usage.Context = int(u.Used)
	r.usage.Window = int(u.Size)
	if u.Cost != nil && u.Cost.Currency == "USD" {
		r.usage.Cost = u.Cost.Amount
	}
	r.reportUsage()
}

func (r *run) reportUsage() {
	r.usage.Tokens = r.record.Tokens
	r.turn.Emit(agent.Event{Kind: agent.Used, Usage: new(r.usage)})
}
