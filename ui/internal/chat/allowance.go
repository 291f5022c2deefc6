package chat

import (
	"fmt"
	"time"

	"turnview/session/control"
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
