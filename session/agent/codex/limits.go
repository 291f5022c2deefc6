package codex

import (
	"errors"
	"math"
	"regexp"
	"time"

	"turnview/session/agent"
)

type rateLimits struct{ Primary, Secondary *limitWindow }

type limitWindow struct {
	UsedPercent        float64
	WindowDurationMins int
	ResetsAt           int64
}

// meter passes over a report with no limits, which another provider's answers cause.
func (r *run) meter(reported rateLimits) {
	var limits []agent.Limit
	for _, w := range []*limitWindow{reported.Primary, reported.Secondary} {
		if w != nil {
			limits = append(limits, agent.Limit{Left: int(min(max(math.Round(100-w.UsedPercent), 0), 100)), Minutes: w.WindowDurationMins, Resets: w.ResetsAt})
		}
	}
	if len(limits) > 0 {
		r.limits = limits
		r.turn.Emit(agent.Event{Kind: agent.Metered, Limits: limits})
	}
}

var limitInfo = regexp.MustCompile(`^"(usage|rate)LimitExceeded"$|"httpStatusCode": ?429\b`)

func (r *run) failure(e turnError) error {
	if !limitInfo.Match(e.CodexErrorInfo) {
		return errors.New("the model failed: " + e.String())
	}
	limited := agent.Limited{Reason: e.String()}
	for _, limit := range r.limits {
		if resets := time.Unix(limit.Resets, 0); limit.Left == 0 && resets.After(time.Now()) && resets.After(limited.Resets) {
			limited.Resets = resets
		}
	}
	return limited
}
