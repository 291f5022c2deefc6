package claude

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/keeper"
)

type object = map[string]any

// maxIdleLines bounds what is kept of an idle runtime's remarks.
const maxIdleLines = 256

// A line is anything that Claude Code prints. Each type uses a few of the fields.
type line struct {
	Type, Subtype, UUID string
	// Parent is the call of the sub-agent that the line is from, if it is from one.
	Parent  string `json:"parent_tool_use_id"`
	Message message
	Event   streamEvent
	// Details are what a tool has returned beside its text.
	Details json.RawMessage `json:"tool_use_result"`
	// Aborted marks the part of an answer that came before an interrupt, and Error names a failure that stands in for one.
	Aborted bool
	Error   string

	RequestID string `json:"request_id"`
	Request   request
	Response  struct {
		Subtype, Error string
		RequestID      string `json:"request_id"`
		Response       json.RawMessage
	}

	// State is that of the session, or of the message of ours that Command names.
	State   string
	Command string `json:"command_uuid"`

	Model, Status, Summary, Content string
	PermissionMode                  string
	TaskID                          string `json:"task_id"`
	Call                            string `json:"tool_use_id"`
	Backgrounded                    bool   `json:"is_backgrounded"`
	Tasks                           []json.RawMessage
	ErrorStatus                     int `json:"error_status"`

	result
}

// A result ends one run of the model's.
type result struct {
	IsError    bool `json:"is_error"`
	Result     string
	Errors     []string
	Ending     string  `json:"terminal_reason"`
	Cost       float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens, ContextWindow int
	}
}

type streamEvent struct {
	Type    string
	Index   int
	Message message
	Block   block `json:"content_block"`
	Delta   struct{ Text, Thinking string }
	Usage   usage
}

type usage struct {
	Input        int `json:"input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	Output       int `json:"output_tokens"`
}

// A message has the same shape in the stream and in a transcript.
type message struct {
	ID, Model  string
	Content    blocks
	StopReason string `json:"stop_reason"`
	Usage      usage
}

type block struct {
	Type, Text, Thinking string
	// ID, Name and Input are those of a call.
	ID, Name string
	Input    json.RawMessage
	// Call, Content and IsError are those of a call's result.
	Call    string `json:"tool_use_id"`
	Content blocks
	IsError bool `json:"is_error"`
	Source  struct{ Data string }
}

// blocks may come as a bare string, which stands for one block of text.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	var text string
	if data[0] == '"' && json.Unmarshal(data, &text) == nil {
		*b = blocks{{Type: "text", Text: text}}
		return nil
	}
	return jsonrpc.Loosely(data, (*[]block)(b))
}

func (b blocks) text() string {
	var parts []string
	for _, one := range b {
		if one.Type == "text" {
			parts = append(parts, one.Text)
		}
	}
	return strings.Join(parts, "\n")
}

func (b blocks) images() (images []agent.Image) {
	for _, one := range b {
		if one.Type == "image" {
			images = append(images, agent.ImageFromBase64(one.Source.Data))
		}
	}
	return images
}

// beginsWork reports whether a line shows that Claude Code is doing something that needs a turn.
func (l line) beginsWork() bool {
	return l.Type == "control_request" || l.Subtype == "session_state_changed" && l.State != "idle"
}

// A wire speaks to one runtime.
type wire struct {
	*keeper.Runtime
	// backlog holds what has come while no turn was reading.
	backlog  []line
	requests int
	// tasks counts the commands and sub-agents in the background.
	tasks int
}

func (w *wire) send(ctx context.Context, message object) {
	data, _ := json.Marshal(message) // it holds only text, and JSON that has been read
	w.Send(ctx, append(data, '\n'))
}

// request returns the id that the response will have.
func (w *wire) request(ctx context.Context, subtype string, fields object) string {
	w.requests++
	id := "turnview-" + strconv.Itoa(w.requests)
	fields["subtype"] = subtype
	w.send(ctx, object{"type": "control_request", "request_id": id, "request": fields})
	return id
}

func (w *wire) respond(ctx context.Context, id string, response object) {
	w.send(ctx, object{"type": "control_response", "response": object{"subtype": "success", "request_id": id, "response": response}})
}

// decode gives no Type to what is not JSON, such as a wrapper script's remark.
func (w *wire) decode(data []byte) (l line) {
	if jsonrpc.Loosely(data, &l) != nil {
		return line{}
	}
	if l.Subtype == "background_tasks_changed" {
		w.tasks = len(l.Tasks)
	}
	return l
}

// read waits for the runtime's next line, and passes over the backlog.
func (w *wire) read(ctx context.Context, cancel <-chan struct{}) (line, error) {
	select {
	case data, open := <-w.Lines():
		if !open {
			return line{}, w.Err()
		}
		return w.decode(data), nil
	case <-cancel:
		return line{}, agent.ErrCancelled
	case <-ctx.Done():
		return line{}, agent.ErrCancelled
	}
}

func (w *wire) hasWork() bool { return slices.ContainsFunc(w.backlog, line.beginsWork) }

func (w *wire) keep(l line) {
	if len(w.backlog) >= maxIdleLines && !w.hasWork() {
		w.backlog = w.backlog[1:]
	}
	w.backlog = append(w.backlog, l)
}

// call makes a request between turns, and waits for its response.
func (w *wire) call(ctx context.Context, cancel <-chan struct{}, subtype string, fields object, into any) error {
	id := w.request(ctx, subtype, fields)
	for {
		l, err := w.read(ctx, cancel)
		switch {
		case err != nil:
			return err
		case l.Type == "result" && l.IsError && w.requests == 1: // which is how it refuses to start
			return errors.New(title + " did not start: " + strings.Join(l.Errors, "; "))
		case l.Response.RequestID != id:
			w.keep(l)
		case l.Response.Subtype == "error":
			return errors.New(title + " refused: " + l.Response.Error)
		case into == nil:
			return nil
		default:
			return jsonrpc.Loosely(l.Response.Response, into)
		}
	}
}
