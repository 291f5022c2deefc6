package agent

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"
)

// A Kind says what an [Event] reports.
type Kind int

// The kinds of event.
const (
	// Sent: the prompt is now in the agent's hands.
	Sent Kind = iota + 1
	// ModelChosen: Text names the model in use, Item the effort and Mode the agent's own. Commands are the runtime's.
	ModelChosen
	// Answer and Thinking: Text continues Item.
	Answer
	Thinking
	// ToolStarted: Item calls Tool. Text is its command or path, or else its arguments.
	ToolStarted
	// ToolOutput: Text is more of Item's output, or with Replace all of it so far.
	ToolOutput
	// ToolEnded: Text is Item's whole output, with Failed its error, or with Diff a unified diff.
	ToolEnded
	// Notice: Text tells of something that the agent did, such as a retry. With
	// Failed it tells of an attempt that failed, whose text the model will not see again.
	Notice
	// Asked: the agent has a Question, and waits for the Reply to Item. Withdrawn: it no longer does.
	Asked
	Withdrawn
	// Steered: the person said Text during the turn. Unsteered: the model never got that.
	Steered
	Unsteered
	// Used: Usage is the session's so far.
	Used
	// Planned: Text is the whole plan as it now stands, in the form that [Checklist] gives.
	Planned
	// Metered: Limits are those of the account.
	Metered
	// Attached: the prompt has the image that is stored as Item, or with a Parent that call has returned it.
	Attached
	// Changed: Text sums up what the turn did to the project's files. Item, if any, is the stored record of that.
	Changed
	// GoalChanged: the agent's goal is Text, and Item its [GoalState]. With no Text it has none.
	GoalChanged
	// Occupied: Text says what the agent is doing that shows as nothing else. With no Text that is over.
	Occupied
	// Unknown: the agent has sent something that the adapter does not know. Text names it, for the log.
	Unknown
	// ModeTaken: Mode is the conversation's choice from now on, since the agent has gone into it or cannot.
	ModeTaken
)

// A GoalState says whether an agent begins turns to reach its goal, and if not, why.
type GoalState string

// The states of a goal.
const (
	GoalActive   GoalState = "active"
	GoalPaused   GoalState = "paused"
	GoalBlocked  GoalState = "blocked"
	GoalLimited  GoalState = "limited"
	GoalComplete GoalState = "complete"
)

// The prompts that every agent with goals takes.
const (
	ResumeGoal = "/goal resume"
	ClearGoal  = "/goal clear"
)

// An Event is a step of a turn.
type Event struct {
	Kind                  Kind
	Item                  string
	Tool                  string
	Text                  string
	Failed, Replace, Diff bool

	Question *Question
	Usage    *Usage
	Commands []Command
	Limits   []Limit

	// Action is what a call does, and Parent the Item of the call that it is a part of. Both come with ToolStarted.
	Action Action
	Parent string
	// Cause says why a call Failed, unless the tool itself failed. It also marks the Notice of a late steer, a kept answer or a rule.
	Cause Cause
	// ExitStatus is that of a command that Failed, or 0 if the agent does not report it.
	ExitStatus int
	// Once marks a Notice that a conversation needs only one time, such as a warning about settings.
	Once bool
	// Images are what a call has returned, with ToolEnded. One with a Path is read from there. In a [PastTurn], Attached has the prompt's.
	Images []Image
	Mode   string
}

// An Action is what a tool call does, in words that mean the same for every agent.
type Action string

// The actions. A call that is none of these has the empty Action.
const (
	Reading    Action = "read"
	Searching  Action = "search"
	Editing    Action = "edit"
	Commanding Action = "command"
	Browsing   Action = "web"
	Delegating Action = "sub-agent"
)

// A Cause says why something did not happen.
type Cause string

// The causes.
const (
	// Denied: the person or the access level did not allow the call.
	Denied Cause = "denied"
	// Cancelled: the turn was cancelled during the call.
	Cancelled Cause = "cancelled"
	// Undelivered: the turn ended before the model got a steer.
	Undelivered Cause = "undelivered"
	// Kept: the model has not lost the answer that was cut short.
	Kept Cause = "kept"
	// Ruled: nobody was asked about a call, since a rule allowed it.
	Ruled Cause = "rule"
)

// Compacted is the notice of a compaction.
const Compacted = "Compacted. From here on the model sees only a summary of the older turns."

// FailedAttempt is the notice of a try that the agent follows with another.
func FailedAttempt(cause string) Event {
	return Event{Kind: Notice, Failed: true, Text: "That attempt failed: " + cause}
}

// KeptAnswer is the notice of an agent that sends its model the part of an answer that came before a cancel.
func KeptAnswer() Event {
	return Event{Kind: Notice, Cause: Kept, Text: "The model keeps the unfinished answer."}
}

// Usage is what a session has taken. A field is 0 where it is not known.
type Usage struct {
	Tokens int
	// Cost is in US dollars.
	Cost float64
	// Context is the tokens that the next request would hold, out of Window.
	Context, Window int
}

// A Limit is an allowance for a period. Minutes and Resets are 0 where they are not known.
type Limit struct {
	// Left is in percent.
	Left, Minutes int
	// Resets is in Unix seconds.
	Resets int64
}

// Limited is the failure of a turn that has hit a rate limit.
type Limited struct {
	Reason string
	// Resets may be zero.
	Resets time.Time
}

func (l Limited) Error() string {
	if l.Resets.IsZero() {
		return "a rate limit was hit: " + l.Reason
	}
	return "a rate limit was hit, which resets on " + l.Resets.Format("2 Jan at 15:04") + ": " + l.Reason
}

// rateLimit is for agents that tell of one only in words. It only ever changes the message.
var rateLimit = regexp.MustCompile(`(?i)^429\b|(rate|usage)[ _]limit`)

// ModelFailure is the error of a turn that the model has failed.
func ModelFailure(reason string) error {
	if rateLimit.MatchString(reason) {
		return Limited{Reason: reason}
	}
	return errors.New("the model failed: " + cmp.Or(reason, "no reason was given"))
}

// A Step is a part of a plan.
type Step struct {
	Text         string
	Active, Done bool
}

// These start the lines of a [Checklist].
const (
	StepToDo   = "- [ ] "
	StepActive = "- [>] "
	StepDone   = "- [x] "
)

// Checklist reports a plan: a line for its explanation, if any, and one for each step.
func Checklist(explanation string, steps []Step) Event {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var lines []string
	if explanation = strings.TrimLeft(oneLine(explanation), "- "); explanation != "" {
		lines = append(lines, explanation)
	}
	for _, step := range steps {
		mark := StepToDo
		if step.Done {
			mark = StepDone
		} else if step.Active {
			mark = StepActive
		}
		lines = append(lines, mark+oneLine(step.Text))
	}
	return Event{Kind: Planned, Text: strings.Join(lines, "\n")}
}

// A Form is the kind of a [Question].
type Form string

// The first three ask for approval. Tell takes no reply.
const (
	RunCommand  Form = "command"
	ChangeFiles Form = "change"
	UseTool     Form = "tool"

	Confirm Form = "confirm"
	Select  Form = "select"
	Input   Form = "input"
	Tell    Form = "tell"
	// Proceed asks about the plan that the turn has just shown. A no with a Text sends that back to be changed.
	Proceed Form = "plan"
)

// IsApproval reports whether the access level decides a Question of this Form.
func (f Form) IsApproval() bool { return f == RunCommand || f == ChangeFiles || f == UseTool }

// A Question is something that an agent needs from the person.
type Question struct {
	Form Form
	// Title is the question, or the tool that wants approval.
	Title string
	// Detail is all that is to be approved: the command, the diff or the arguments. Otherwise it is more of the question.
	Detail string
	// Command is the line of a RunCommand if a POSIX shell runs it in the working folder, and nothing more is asked for. Only then can a rule allow it.
	Command string
	// Why is the agent's own account, which is no part of what is approved.
	Why string
	// Paths are the files of ChangeFiles: absolute, or empty where we cannot be sure which is meant.
	Paths []string
	// Options are those of Select, and with Other any text will do too. Default is the text that an Input starts with.
	Options       []string
	Default       string
	Other, Secret bool
	// Asker names the sub-agent that asks, if it is one.
	Asker string
}

// A Reply answers a [Question].
type Reply struct {
	Item string
	// Yes is false for a denial, and for a question that was dismissed.
	Yes bool
	// Text is the answer, or the reason for a denial.
	Text string
	// Unattended is whether it was denied because nobody was there.
	Unattended bool
}

// Denial is what the model is told of a denied request.
func (r Reply) Denial() string {
	if r.Text == "" {
		return "Denied by the user."
	}
	return "Denied: " + r.Text
}
