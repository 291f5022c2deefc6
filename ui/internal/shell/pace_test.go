package shell

import (
	"testing"
	"time"
)

func TestOnlyOutputThatKeepsComingWaitsToBeDrawn(t *testing.T) {
	var p pace
	now := time.Now()
	for range 2 {
		for draw := range 100 {
			wait := p.next(now)
			if draw < streamBurst && wait != 0 || draw >= streamBurst && wait != streamPeriod {
				t.Fatalf("draw %d waits for %v", draw, wait)
			}
			now = now.Add(wait)
		}
		now = now.Add(time.Second)
	}
}
