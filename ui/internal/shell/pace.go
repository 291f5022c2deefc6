package shell

import "time"

// Every draw repaints the whole window, and an answer may stream for minutes. So output that keeps coming
// is drawn once in streamPeriod, which still looks smooth. Up to streamBurst in a row need not wait at all.
const (
	streamPeriod = time.Second / 24
	streamBurst  = 24
	// sameMoment covers the several messages that one word takes.
	sameMoment = 2 * time.Millisecond
)

// A pace spaces out draws. The zero value is ready.
type pace struct {
	// paidUntil is when the draws so far would have ended, had each taken streamPeriod.
	paidUntil time.Time
	// last is when a draw was last counted.
	last time.Time
}

// next counts one draw, and returns how long that has to wait.
func (p *pace) next(now time.Time) time.Duration {
	if now.Sub(p.last) < sameMoment {
		return 0
	}
	p.last = now
	if p.paidUntil.Before(now) {
		p.paidUntil = now
	}
	p.paidUntil = p.paidUntil.Add(streamPeriod)
	return max(p.paidUntil.Sub(now)-streamBurst*streamPeriod, 0)
}
