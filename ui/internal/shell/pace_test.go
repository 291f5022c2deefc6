package shell

import (
	"testing"
	"time"
)

func TestOnlyOutputThatKeepsComingWaitsToBeDrawn(t *testing.T) {
	var p pace
	now := time.Now()
	for range 2 {
		const gap = 10 * time.Millisecond
		for draw := range 100 {
			wait := p.next(now)
			if draw < streamBurst && wait != 0 || draw > 2*streamBurst && wait != streamPeriod-gap {
				t.Fatalf("draw %d waits for %v", draw, wait)
			}
			if wait == 0 && p.next(now.Add(sameMoment/2)) != 0 {
				t.Fatalf("the second message of draw %d waits", draw)
			}
			now = now.Add(wait + gap)
		}
		now = now.Add(2 * time.Second)
	}
}
