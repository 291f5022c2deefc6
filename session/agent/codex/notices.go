package codex

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// notice is the parameters of any notification.
type notice struct {
	ThreadID, TurnID, ItemID string
	Delta, Message, Stdin    string
	Summary, Details         string
	SummaryIndex             int
	Item                     *item
	Turn                     endedTurn
	// Error is a turnError, or for an MCP server a string.
	Error        any
	WillRetry    bool
	Name, Status string
	RequestID    any
	TokenUsage   struct {
		Total, Last        struct{ TotalTokens int }
		ModelContextWindow int
	}
	FromModel, ToModel string
	Verifications      []string
	plan
	RateLimits rateLimits
	Goal       goal
	Run        hookRun
}

type endedTurn struct {
	ID, Status string
	Error      turnError
}

type hookRun struct {
	EventName, Status, SourcePath string
	Entries                       []struct{ Kind, Text string }
}

// unshown lists the notifications that we know, and that have nothing to show.
var unshown = []string{
	"thread/started", "thread/status/changed", "thread/readState/changed", "thread/name/updated", "thread/settings/updated", "thread/unarchived",
	"thread/closed", "thread/compacted", "turn/diff/updated", "hook/started", "item/fileChange/outputDelta", "item/fileChange/patchUpdated",
	"item/mcpToolCall/progress", "skills/changed", "account/updated", "app/list/updated", "remoteControl/status/changed",
}

func (r *run) handle(ctx context.Context, m jsonrpc.Message) error {
	if m.Method == "" {
		return r.takeReply(m)
	}
	if m.ID != nil {
		r.serve(ctx, m)
		return nil
	}
	var n notice
	if err := jsonrpc.Loosely(m.Params, &n); err != nil {
		return fmt.Errorf("cannot read %s from Codex: %w", m.Method, err)
	}
	if !r.takeWork(ctx, m.Method, n) && !r.takeNews(m, n) && !slices.Contains(unshown, m.Method) {
		r.noteUnknown("the notification " + m.Method)
	}
	return nil
}

func (r *run) takeReply(m jsonrpc.Message) error {
	if string(m.ID) == r.limitsRequest {
		r.meterAll(m.Result)
	}
	take := r.awaited[string(m.ID)]
	if take == nil {
		return nil
	}
	delete(r.awaited, string(m.ID))
	return take(m)
}

// takeWork reports whether the notification is about a turn or an item.
func (r *run) takeWork(ctx context.Context, method string, n notice) bool {
	ours := n.ThreadID == r.native.ID
	switch method {
	case "turn/started":
		if ours {
			r.turnStarted(n.Turn.ID)
		} else {
			r.helperStarted(n.ThreadID, n.Turn.ID)
		}
	case "turn/completed":
		if ours {
			r.turnCompleted(n.Turn)
		} else {
			r.helperEnded(n.ThreadID, n.Turn)
		}
	case "item/started":
		r.startItem(n)
	case "item/completed":
		r.completeItem(ctx, n)
	case "item/agentMessage/delta", "item/plan/delta", "item/reasoning/summaryTextDelta", "item/reasoning/textDelta", "item/commandExecution/outputDelta":
		r.continueItem(n.ItemID, n.Delta)
	case "item/reasoning/summaryPartAdded":
		if n.SummaryIndex > 0 {
			r.continueItem(n.ItemID, "\n\n")
		}
	case "item/commandExecution/terminalInteraction":
		r.showTyping(n)
	case "turn/plan/updated":
		if ours {
			r.turn.Emit(n.event())
		}
	case "serverRequest/resolved":
		r.withdraw(fmt.Sprint(n.RequestID))
	default:
		return false
	}
	return true
}

// takeNews reports whether the notification is any other that we have a use for.
func (r *run) takeNews(m jsonrpc.Message, n notice) bool {
	ours := n.ThreadID == r.native.ID
	switch m.Method {
	case "thread/tokenUsage/updated":
		if usage := n.TokenUsage; ours {
			r.turn.Emit(agent.Event{Kind: agent.Used, Usage: &agent.Usage{Tokens: usage.Total.TotalTokens, Context: usage.Last.TotalTokens, Window: usage.ModelContextWindow}})
		}
	case "thread/goal/updated", "thread/goal/cleared":
		if ours {
			r.setGoal(r.turn, n.Goal)
		}
	case "account/rateLimits/updated":
		r.meter(n.RateLimits)
	case "error":
		if ours {
			r.takeError(m, n)
		}
	case "hook/completed":
		r.hookCompleted(n.Run, ours)
	case "warning", "guardianWarning":
		r.warn(agent.Event{Text: n.Message})
	case "configWarning", "deprecationNotice":
		r.warn(agent.Event{Text: strings.TrimSpace(n.Summary + "\n" + n.Details), Once: true})
	case "mcpServer/startupStatus/updated":
		if n.Status == "failed" {
			r.warn(agent.Event{Text: fmt.Sprintf("The MCP server %s failed to start, and Codex goes on without it: %v", n.Name, n.Error)})
		}
	case "model/verification":
		r.warn(agent.Event{Text: "The provider asks that your account be verified for this work: " + strings.Join(n.Verifications, ", ")})
	case "model/rerouted":
		r.turn.Notify(fmt.Sprintf("Codex has sent this turn to %s in place of %s.", n.ToModel, n.FromModel))
	default:
		return false
	}
	return true
}

// takeError leaves a final error to its turn's end, unless that turn has not started. Then it has no end, as for a review of a branch that is not there.
func (r *run) takeError(m jsonrpc.Message, n notice) {
	var report struct{ Error turnError }
	_ = jsonrpc.Loosely(m.Params, &report) // it has been read once already
	switch {
	case n.WillRetry:
		r.turn.Emit(agent.FailedAttempt(report.Error.String() + "\nCodex is trying again."))
	case r.running == "":
		r.turns[n.TurnID] = false
		delete(r.owed, n.TurnID)
		r.result = cmp.Or(r.result, r.refusal("Codex could not begin: "+report.Error.String()))
	}
}

// warn says a thing once, where Codex would in every turn.
func (r *run) warn(warning agent.Event) {
	if !r.told[warning.Text] {
		r.told[warning.Text] = true
		warning.Kind = agent.Notice
		r.turn.Emit(warning)
	}
}

func (r *run) noteUnknown(what string) {
	if !r.told[what] {
		r.told[what] = true
		r.turn.Emit(agent.Event{Kind: agent.Unknown, Text: what})
	}
}

// hookCompleted tells of a hook that has had something to say, or has got in the way. Codex calls a turn whose prompt was blocked completed.
func (r *run) hookCompleted(hook hookRun, ours bool) {
	var said []string
	for _, entry := range hook.Entries {
		if entry.Kind != "context" { // that is for the model alone
			said = append(said, entry.Text)
		}
	}
	reason := cmp.Or(strings.Join(said, "\n"), "it gave no reason")
	stops := hook.Status == "blocked" || hook.Status == "stopped"
	switch {
	case stops && ours && !r.sent && hook.EventName == "userPromptSubmit":
		r.result = r.refusal("a hook in " + hook.SourcePath + " has blocked the prompt: " + reason)
	case stops:
		r.turn.Notify("A hook in " + hook.SourcePath + " has stepped in: " + reason)
	case hook.Status == "failed":
		r.turn.Notify("A hook in " + hook.SourcePath + " has failed: " + reason)
	case len(said) > 0:
		r.turn.Notify("A hook says: " + reason)
	}
}
