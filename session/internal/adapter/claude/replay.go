package claude

import (
	"regexp"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/past"
)

const interrupted = "[Request interrupted by user"

// refusal starts the result of a call that the person has denied, in Claude Code's own UI or in ours.
var refusal = regexp.MustCompile(`^(The user doesn't want to proceed with this tool use|Denied by the user\.|Denied: )`)

// tagged returns what a text has between <name> and </name>.
func tagged(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inside, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(inside)
}

// remarks are the tags with which Claude Code itself speaks as the user.
var remarks = []string{"local-command-stdout", "local-command-stderr", "bash-stdout", "task-notification"}

// remark returns what Claude Code says in such a message, if it is one.
func remark(text string) (said string, isRemark bool) {
	i := slices.IndexFunc(remarks, func(tag string) bool { return strings.HasPrefix(text, "<"+tag+">") })
	switch {
	case i < 0:
		return "", false
	case remarks[i] == "task-notification":
		return tagged(text, "summary"), true
	default:
		return strings.TrimSpace(tagged(text, remarks[i]) + "\n" + tagged(text, "bash-stderr")), true
	}
}

// prompt returns what the person has typed, if the entry is that.
func (e entry) prompt() (typed string, isPrompt bool) {
	hasResult := slices.ContainsFunc(e.Message.Content, func(b block) bool { return b.Type == "tool_result" })
	if e.Type != "user" || e.IsMeta || e.IsCompactSummary || hasResult {
		return "", false
	}
	text := e.Message.Content.text()
	_, isRemark := remark(text)
	switch {
	case isRemark, strings.HasPrefix(text, interrupted):
		return "", false
	case strings.HasPrefix(text, "<command-name>"), strings.HasPrefix(text, "<command-message>"):
		return strings.TrimSpace(tagged(text, "command-name") + " " + tagged(text, "command-args")), true
	case strings.HasPrefix(text, "<bash-input>"):
		return "!" + tagged(text, "bash-input"), true
	case text == "" && len(e.Message.Content.images()) > 0:
		return "[image]", true
	default:
		return text, text != ""
	}
}

// A replayer makes turns of a transcript's entries.
type replayer struct {
	*agent.PastTurn
	folder string
	calls  map[string]*call
	// compaction is the boundary of one after which the model has not spoken, and beforeCompaction counts the events before it.
	compaction       *entry
	beforeCompaction int
}

// replay takes nodes that start with a prompt.
func replay(nodes []node, into *past.Session) {
	var r *replayer
	var e entry
	for _, n := range nodes {
		if e = n.entry(&into.Record); !n.isPrompt {
			r.take(e)
			continue
		}
		typed, _ := e.prompt()
		// The line of /compact comes after what that has done, which belongs to it and not to the turn before.
		if strings.HasPrefix(typed, "/compact") && r != nil && r.compaction != nil {
			e.before, e.line = r.compaction.before, r.compaction.line
			r.Events = r.Events[:r.beforeCompaction]
		}
		// A command may be over with no word from the model.
		isCommand := strings.HasPrefix(typed, "/") || strings.HasPrefix(typed, "!")
		into.Add(agent.PastTurn{Prompt: typed, Started: e.time(), Ended: e.time(), Before: e.before, BeforeInFile: e.line - 1, Unfinished: !isCommand})
		r = &replayer{PastTurn: into.Last(), folder: into.Project, calls: map[string]*call{}}
		for _, image := range e.Message.Content.images() {
			r.emit(agent.Event{Kind: agent.Attached, Images: []agent.Image{image}})
		}
	}
	// Only a transcript that marks the ends of turns, as old ones do not, shows that its last message had more to come.
	marksEnds := slices.ContainsFunc(nodes, func(n node) bool { return n.endsTurn })
	if marksEnds && e.Type == "assistant" && e.Message.StopReason == "" && !e.IsAPIErrorMessage {
		r.Unfinished = true
	}
}

func (r *replayer) emit(event agent.Event) { r.Events = append(r.Events, event) }

func (r *replayer) notify(text string) {
	if text != "" {
		r.emit(agent.Event{Kind: agent.Notice, Text: text})
	}
}

func (r *replayer) take(e entry) {
	switch {
	case e.Type == "assistant":
		r.takeMessage(e)
	case e.Type == "user" && !e.IsMeta && !e.IsCompactSummary:
		r.takeResults(e)
	case e.Subtype == "compact_boundary":
		r.compaction = &e
		r.beforeCompaction = len(r.Events)
		r.notify(agent.Compacted)
	case e.Subtype == "local_command":
		said, _ := remark(e.Content)
		r.notify(said)
	case e.Attachment.Type == "queued_command":
		r.takeQueued(e.Attachment.Prompt.text())
	}
}

func (r *replayer) takeQueued(text string) {
	if said, isRemark := remark(text); isRemark {
		r.notify(said)
	} else if text != "" {
		r.emit(agent.Event{Kind: agent.Steered, Text: text})
	}
}

func (r *replayer) noteTime(e entry) {
	if e.time().After(r.Ended) {
		r.Ended = e.time()
	}
}

func (r *replayer) takeMessage(e entry) {
	// Claude Code makes such messages up: for a failure, or to fill the gap after an unanswered prompt.
	if e.Message.Model == "<synthetic>" || e.IsAPIErrorMessage {
		if e.IsAPIErrorMessage {
			r.noteTime(e)
			r.Result = agent.ModelFailure(e.Message.Content.text())
			r.Unfinished = false
		}
		return
	}
	r.noteTime(e)
	r.Model = e.Message.Model
	r.Result = nil
	r.compaction = nil
	for _, part := range e.Message.Content {
		r.Unfinished = part.Type != "text" || e.Message.StopReason == "tool_use"
		switch part.Type {
		case "text":
			r.emit(agent.Event{Kind: agent.Answer, Item: e.UUID, Text: part.Text})
		case "thinking":
			r.emit(agent.Event{Kind: agent.Thinking, Item: e.UUID, Text: part.Thinking})
		case "tool_use":
			r.startCall(newCall(part, r.folder))
		}
	}
}

func (r *replayer) startCall(c *call) {
	switch {
	case c.tool == "TodoWrite":
		r.emit(c.checklist())
	case c.tool == "ExitPlanMode":
		r.emit(agent.Event{Kind: agent.Answer, Item: c.id, Text: c.Plan})
	case !c.isSilent():
		r.calls[c.id] = c
		r.emit(c.started(""))
	}
}

func (r *replayer) takeResults(e entry) {
	text := e.Message.Content.text()
	if said, isRemark := remark(text); isRemark {
		r.notify(said)
		return
	}
	r.noteTime(e)
	for _, result := range e.Message.Content {
		if c := r.calls[result.Call]; c != nil && result.Type == "tool_result" {
			delete(r.calls, c.id)
			c.denied = refusal.MatchString(result.Content.text())
			r.emit(c.ended(result, parseDetails(e.ToolUseResult)))
		}
	}
	if !strings.HasPrefix(text, interrupted) {
		return
	}
	if n := len(r.Events); n > 0 && r.Events[n-1].Kind == agent.Answer {
		r.emit(agent.KeptAnswer())
	}
	r.Result = agent.ErrCancelled
	r.Unfinished = false
}
