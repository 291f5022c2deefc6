package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// rateLimits is one of an account's buckets.
type rateLimits struct {
	LimitID            string
	Primary, Secondary *limitWindow
}

type limitWindow struct {
	UsedPercent        float64
	WindowDurationMins int
	ResetsAt           int64
}

// meter takes reports that may each have only a part of a bucket, or nothing, as another provider's answers cause.
func (r *run) meter(reports ...rateLimits) {
	changed := false
	for _, reported := range reports {
		id := cmp.Or(reported.LimitID, "codex")
		known := r.limits[id]
		r.limits[id] = rateLimits{id, cmp.Or(reported.Primary, known.Primary), cmp.Or(reported.Secondary, known.Secondary)}
		changed = changed || reported.Primary != nil || reported.Secondary != nil
	}
	if changed {
		r.turn.Emit(agent.Event{Kind: agent.Metered, Limits: r.allLimits()})
	}
}

// meterAll takes the reply that has every bucket. Without a subscription there is none.
func (r *run) meterAll(result json.RawMessage) {
	var all struct {
		RateLimits          rateLimits
		RateLimitsByLimitID map[string]rateLimits
	}
	_ = jsonrpc.Loosely(result, &all) // the line has been read as JSON already
	reports := []rateLimits{all.RateLimits}
	for id, bucket := range all.RateLimitsByLimitID {
		bucket.LimitID = id
		reports = append(reports, bucket)
	}
	r.meter(reports...)
}

func (s *session) allLimits() (limits []agent.Limit) {
	for _, id := range slices.Sorted(maps.Keys(s.limits)) {
		for _, w := range []*limitWindow{s.limits[id].Primary, s.limits[id].Secondary} {
			if w != nil {
				limits = append(limits, agent.Limit{Left: int(min(max(math.Round(100-w.UsedPercent), 0), 100)), Minutes: w.WindowDurationMins, Resets: w.ResetsAt})
			}
		}
	}
	return limits
}

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a string, or an object with one field that may have an HTTP status.
	CodexErrorInfo json.RawMessage
}

func (e turnError) String() string {
	if e.AdditionalDetails != "" {
		return e.Message + " (" + e.AdditionalDetails + ")"
	}
	return cmp.Or(e.Message, "no reason was given")
}

func (e turnError) kind() (name string, status int) {
	var withStatus map[string]struct{ HTTPStatusCode int }
	if json.Unmarshal(e.CodexErrorInfo, &withStatus) != nil {
		_ = json.Unmarshal(e.CodexErrorInfo, &name) // any other shape is no kind that we know
	}
	for _, detail := range withStatus {
		status = detail.HTTPStatusCode
	}
	return name, status
}

var failureLeads = map[string]string{
	"contextWindowExceeded":          "the conversation is too long for the model; compact it, or start another",
	"serverOverloaded":               "the provider is overloaded; try again in a while",
	"apiKeySpendLimitExceeded":       "the spending limit of the API key has been reached",
	"projectSpendLimitExceeded":      "the spending limit of the provider's project has been reached",
	"organizationSpendLimitExceeded": "the spending limit of the organisation has been reached",
}

func (r *run) failure(e turnError) error {
	switch name, status := e.kind(); {
	case name == "unauthorized" || status == 401:
		return agent.SignedOut("The provider has refused Codex's sign-in: " + e.String())
	case name == "usageLimitExceeded" || name == "rateLimitExceeded" || status == 429:
		return agent.Limited{Reason: e.String(), Resets: r.nextReset()}
	default:
		return errors.New(cmp.Or(failureLeads[name], "the model failed") + ": " + e.String())
	}
}

// nextReset returns when the last of the limits that are used up is reset, or the zero time.
func (s *session) nextReset() (last time.Time) {
	for _, limit := range s.allLimits() {
		if resets := time.Unix(limit.Resets, 0); limit.Left == 0 && resets.After(time.Now()) && resets.After(last) {
			last = resets
		}
	}
	return last
}
