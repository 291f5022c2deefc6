package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"turnview/session/agent"
)

// maxLiveOutput bounds what is kept of a running command. Its whole output comes when it ends.
const maxLiveOutput = 4 << 20

// lateCalls are the items that a script can still make once its turn is over.
var lateCalls = []string{"commandExecution", "fileChange", "mcpToolCall"}

// startItem passes over any other item of a turn that was over before ours began, and all those of a cancelled one.
func (r *run) startItem(n notice) {
	it := n.Item
	if it == nil || r.items[it.ID] != nil {
		return
	}
	if _, inOurTurn := r.turns[n.TurnID]; !inOurTurn && (r.stoppedTurns[n.TurnID] || !slices.Contains(lateCalls, it.Type)) {
		return
	}
	it.thread = n.ThreadID
	r.items[it.ID] = it
	ours := it.thread == r.native.ID
	switch it.Type {
	case "userMessage", "hookPrompt", "functionCallOutput", "exitedReviewMode":
	case "agentMessage", "reasoning", "plan":
		r.noteWork()
	case "collabAgentToolCall": // waiting for a sub-agent, or writing to one. Its own item shows what came of that
	case "webSearch", "imageGeneration": // what these are about comes only with their ends
	case "subAgentActivity":
		r.noteHelper(it)
	case "enteredReviewMode":
		r.markSent()
	case "contextCompaction":
		if ours {
			r.startCompaction()
		}
	default:
		r.showCall(it)
	}
}

func (r *run) startCompaction() {
	r.compacting = true
	if r.turn.Compact {
		r.markSent()
	}
	r.turn.Notify("Codex is compacting the conversation.")
}

func (r *run) showCall(it *item) {
	call, isCall := it.call(r.folder)
	if !isCall {
		r.noteUnknown("an item of the type " + it.Type)
		return
	}
	r.noteWork()
	call.Parent = r.callOfHelper(it.thread)
	it.open = true
	if it.Type == "commandExecution" {
		r.reportWait = nil
	}
	r.turn.Emit(call)
}

var streamKinds = map[string]agent.Kind{"agentMessage": agent.Answer, "plan": agent.Answer, "reasoning": agent.Thinking}

func (r *run) continueItem(id, text string) {
	it := r.items[id]
	if it == nil || text == "" {
		return
	}
	kind := streamKinds[it.Type]
	if it.open && it.shown.Len() <= maxLiveOutput {
		kind = agent.ToolOutput
	} else if kind == 0 || it.thread != r.native.ID {
		return
	}
	it.shown.WriteString(text)
	r.turn.Emit(agent.Event{Kind: kind, Item: id, Text: text})
}

func (r *run) completeItem(ctx context.Context, n notice) {
	done := n.Item
	if done == nil {
		return
	}
	if r.background[done.ID] != nil {
		r.showLateEnd(done)
		return
	}
	r.startItem(n)
	it := r.items[done.ID]
	if it == nil {
		return
	}
	done.thread = it.thread
	done.denial = it.denial
	if it.Type == "webSearch" || it.Type == "imageGeneration" {
		r.showCall(done)
		it.open = done.open
	}
	switch {
	case it.open:
		it.open = false
		r.turn.Emit(r.endingWithFile(done))
		if it.afterEnd != nil {
			it.afterEnd(ctx)
		}
	case it.thread != r.native.ID:
		r.noteReport(done)
	default:
		r.completeOwnItem(it, done)
	}
}

// endingWithFile adds the image that a call has looked at or made, of which Codex gives only the path.
func (r *run) endingWithFile(done *item) agent.Event {
	ending := done.ending(r.folder)
	if file := cmp.Or(done.SavedPath, done.Path); file != "" && !ending.Failed {
		ending.Images = append(ending.Images, agent.Image{Path: file})
	}
	return ending
}

// completeOwnItem takes the end of an item of our thread's that is no call.
func (r *run) completeOwnItem(it, done *item) {
	switch it.Type {
	case "userMessage":
		r.takeUp(done)
	case "agentMessage", "plan", "reasoning":
		// A model may send an item whole, with no deltas.
		if rest, continues := strings.CutPrefix(done.Text+strings.Join(done.Summary, "\n\n"), it.shown.String()); continues {
			r.continueItem(it.ID, rest)
		}
		r.proposed = r.proposed || it.Type == "plan"
		r.offerChoices(done)
	case "contextCompaction":
		r.compacting = false
		r.turn.Notify(agent.Compacted)
	}
}

// showLateEnd tells of a command that an earlier turn has left running.
func (r *run) showLateEnd(command *item) {
	delete(r.background, command.ID)
	call, _ := command.call(r.folder)
	call.Tool = "shell, from an earlier turn"
	r.turn.Emit(call)
	r.turn.Emit(command.ending(r.folder))
}

// showTyping shows what the model has typed into a running program, which may not echo it. With no text it has only looked.
func (r *run) showTyping(n notice) {
	command := r.items[n.ItemID]
	if command == nil {
		command = r.background[n.ItemID]
	}
	if command == nil || n.Stdin == "" {
		return
	}
	id := rand.Text()
	r.turn.Emit(agent.Event{Kind: agent.ToolStarted, Item: id, Tool: "type into", Text: unwrap(command.Command), Action: agent.Commanding, Parent: r.callOfHelper(n.ThreadID)})
	r.turn.Emit(agent.Event{Kind: agent.ToolEnded, Item: id, Text: n.Stdin})
}
