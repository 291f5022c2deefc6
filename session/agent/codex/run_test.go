package codex

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/keeper"
)

// These tests have constructed input, for what needs a real provider, a subscription or Windows.

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == keeper.Command {
		os.Exit(keeper.Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// eventsOf takes each notification as its method, a space, and the fields of its parameters.
func eventsOf(t *testing.T, notifications ...string) (events []agent.Event) {
	r := newTestRun(agent.Turn{Emit: func(event agent.Event) { events = append(events, event) }})
	r.sent = true
	for _, notification := range notifications {
		method, fields, _ := strings.Cut(notification, " ")
		testkit.Check(t, r.handle(t.Context(), jsonrpc.Message{Method: method, Params: []byte("{" + fields + "}")}))
	}
	return events
}

func TestEveryBucketIsKept(t *testing.T) {
	events := eventsOf(t,
		`account/rateLimits/updated "rateLimits":{"limitId":"codex","primary":{"usedPercent":97},"secondary":{"usedPercent":40}}`,
		`account/rateLimits/updated "rateLimits":{"limitId":"other","primary":{"usedPercent":0}}`,
		`account/rateLimits/updated "rateLimits":{"limitId":"codex","secondary":{"usedPercent":41}}`)
	if got := fmt.Sprint(events[2].Limits); got != "[{3 0 0} {59 0 0} {100 0 0}]" {
		t.Errorf("the limits are %s", got)
	}
}

func TestItemsAreShownForWhatTheyAre(t *testing.T) {
	for item, want := range map[string]string{
		`"type":"webSearch","query":"tides","results":[{"title":"Tables","url":"https://t.example"}]`:            "web search|tides|Tables https://t.example",
		`"type":"webSearch","query":"","action":{"type":"openPage","url":"https://t.example"}`:                   "web search|https://t.example|",
		`"type":"mcpToolCall","server":"s","tool":"t","arguments":{},"result":{"structuredContent":{"depth":4}}`: `s.t|{}|{"depth":4}`,
		`"type":"imageGeneration","revisedPrompt":"a boat","savedPath":"/b.png"`:                                 "make image|a boat|Saved as /b.png",
	} {
		kind, _, _ := strings.Cut(item, `,"query"`)
		events := eventsOf(t, `item/started "item":{"id":"i",`+kind+`}`, `item/completed "item":{"id":"i",`+item+`}`)
		if len(events) != 2 || events[0].Tool+"|"+events[0].Text+"|"+events[1].Text != want {
			t.Errorf("%s gives %+v", item, events)
		}
	}
}

func TestWhatIsUnknownIsOnlyLoggedAndOnlyOnce(t *testing.T) {
	events := eventsOf(t, `item/started "item":{"id":"a","type":"novelty"}`, `item/completed "item":{"id":"a","type":"novelty"}`, "thread/novelty ", "thread/novelty ")
	if len(events) != 2 || events[0].Kind != agent.Unknown || events[1].Kind != agent.Unknown {
		t.Errorf("events = %+v", events)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for info, want := range map[string]string{
		`"unauthorized"`: "refused Codex's sign-in", `"contextWindowExceeded"`: "compact it", `"serverOverloaded"`: "overloaded",
		`"projectSpendLimitExceeded"`: "spending limit", `{"responseTooManyFailedAttempts":{"httpStatusCode":429}}`: "rate limit", `null`: "the model failed",
	} {
		if err := newTestRun(agent.Turn{}).failure(turnError{Message: "m", CodexErrorInfo: []byte(info)}); !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", info, err)
		}
	}
}

func TestTheWindowsSandboxIsSetUpOnlyIfThePersonAgrees(t *testing.T) {
	testkit.Need(t, "sh")
	const codex = `read -r line; echo '{"id":1,"result":{"status":"notConfigured"}}'
		read -r line; echo '{"id":2,"result":{"started":true}}'; echo '{"method":"windowsSandbox/setupCompleted","params":{"success":true}}'; read -r line`
	for _, agrees := range []bool{false, true} {
		process, err := keeper.Start(keeper.Spec{Command: []string{"sh", "-c", codex}})
		testkit.Check(t, err)
		s := newSession(install.Program{}, agent.Options{})
		s.runtime = &jsonrpc.Peer{Runtime: process}
		replies := make(chan agent.Reply, 1)
		ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
		err = s.prepareWindowsSandbox(ctx, agent.Turn{Replies: replies, Emit: func(agent.Event) { replies <- agent.Reply{Yes: agrees} }})
		cancel()
		if process.Kill(); (err == nil) != agrees {
			t.Errorf("agreeing is %v, and the result %v", agrees, err)
		}
	}
}
