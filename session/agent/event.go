package agent

// A Kind says what an [Event] reports.
type Kind int

// The kinds of event.
const (
	// Sent: the prompt is now in the agent's hands.
	Sent Kind = iota + 1
	// ModelChosen: Text names the model in use, and Item the effort. Commands are the runtime's.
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
}

// Compacted is the notice of a compaction.
const Compacted = "Compacted. From here on the model sees only a summary of the older turns."

// FailedAttempt is the notice of a try that the agent follows with another.
func FailedAttempt(cause string) Event {
	return Event{Kind: Notice, Failed: true, Text: "That attempt failed: " + cause}
}

// Usage is what a session has taken. A field is 0 where it is not known.
type Usage struct {
	Tokens int
	// Cost is in US dollars.
	Cost float64
	// Context is the tokens that the next request would hold, out of Window.
	Context, Window int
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
	// Why is the agent's own account, which is no part of what is approved.
	Why string
	// Paths are the files of ChangeFiles: absolute, or empty where we cannot be sure which is meant.
	Paths []string
	// Options are those of Select, and with Other any text will do too. Default is the text that an Input starts with.
	Options       []string
	Default       string
	Other, Secret bool
}

// A Reply answers a [Question].
type Reply struct {
	Item string
	// Yes is false for a denial, and for a question that was dismissed.
	Yes bool
	// Text is the answer, or the reason for a denial.
	Text string
}

// Denial is what the model is told of a denied request.
func (r Reply) Denial() string {
	if r.Text == "" {
		return "Denied by the user."
	}
	return "Denied: " + r.Text
}
