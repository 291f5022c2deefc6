package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/words"
)

// An allowance is an account's, and so that of all its agent's conversations.
type allowance struct {
	limits   []control.Limit
	reported time.Time
}

// parts tells of the limit that has least left, of those that have not been reset since.
func (a allowance) parts(now time.Time) []string {
	var tightest *control.Limit
	for _, l := range a.limits {
		current := l.Resets == 0 || l.Resets > now.Unix()
		tighter := tightest == nil || l.Left < tightest.Left || l.Left == tightest.Left && l.Resets > tightest.Resets
		if current && tighter {
			tightest = &l
		}
	}
	if tightest == nil {
		return nil
	}
	text := fmt.Sprintf("%d%% of %s left", tightest.Left, limitName(tightest.Minutes))
	switch resets := time.Unix(tightest.Resets, 0); {
	case tightest.Resets == 0:
	case resets.Sub(now) < 20*time.Hour:
		text += ", resets " + resets.Format("15:04")
	default:
		text += ", resets " + resets.Format("2 Jan 15:04")
	}
	return []string{text}
}

func limitName(minutes int) string {
	const hour, day = 60, 24 * 60
	switch {
	case minutes <= 0:
		return "allowance"
	case minutes%day == 0:
		return fmt.Sprint(minutes/day, "-day limit")
	case minutes%hour == 0:
		return fmt.Sprint(minutes/hour, "-hour limit")
	default:
		return fmt.Sprint(minutes, "-minute limit")
	}
}

func formatTokens(n int) string {
	switch {
	case n >= 1_000_000:
		return fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprint(n/1000, "k tokens")
	default:
		return words.Plural(n, "token")
	}
}

// contextShare is in percent, and 0 where it is not known.
func contextShare(usage control.Usage) int {
	if usage.Window == 0 || usage.Context == 0 {
		return 0
	}
	return max(usage.Context*100/usage.Window, 1)
}

func usageParts(usage control.Usage) (parts []string) {
	if share := contextShare(usage); share > 0 {
		parts = append(parts, fmt.Sprint(share, "% of context"))
	}
	if usage.Tokens > 0 {
		parts = append(parts, formatTokens(usage.Tokens))
	}
	if usage.Cost > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", max(usage.Cost, 0.01)))
	}
	return parts
}

// usageNote says how much of the context and of the account's allowance has been used.
func (p *Pane) usageNote(state conversation.State) string {
	if model, _ := p.inUse(); !strings.HasSuffix(state.Model, model) {
		state.Usage.Window = 0 // it is another model's
	}
	return strings.Join(slices.Concat(p.agents.allowances[p.options().Agent].parts(time.Now()), usageParts(state.Usage)), " · ")
}
