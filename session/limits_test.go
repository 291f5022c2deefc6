package session

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The slow limits are tested with shorter values, so their real ones are pinned here.
func TestProfilesKeepTheDocumentedLimits(t *testing.T) {
	for profile, want := range map[string]Limits{
		"": {PromptBytes: 1_048_576, CommandBytes: 8_388_608, TurnBytes: 67_108_864},
		"trial": {
			Turns: 5, PromptUnits: 2000, CommandBytes: 12_100, SampleReads: 10, TurnBytes: 1_048_576,
			TurnTime: 60 * time.Second, ConnectionTime: 600 * time.Second, NoRetries: true, InMemory: true,
		},
	} {
		want.Grace, want.Negotiation, want.Stall, want.Idle = 3*time.Second, 2*time.Second, 30*time.Second, 600*time.Second
		plan, err := Options{Profile: profile}.Plan()
		if diff := cmp.Diff(want, plan.Limits); err != nil || diff != "" {
			t.Errorf("profile %q: %v\n%s", profile, err, diff)
		}
	}
}
