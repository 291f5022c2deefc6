package pi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/keeper"
)

// rpc is a running Pi: one JSON object a line, each way.
type rpc struct {
	*keeper.Runtime
	lastID int
	// dialogs holds the Form of each request that waits for a reply, by its ID.
	dialogs map[string]agent.Form
	// folder is the working folder, as our extension has reported it.
	folder string
	// denials holds each reason that we have given for a denial. Pi makes it the call's whole output.
	denials map[string]bool
	// deadlines holds when Pi gives up each dialog that has a time limit.
	deadlines map[string]time.Time
	// backlog holds the lines of work that Pi has begun by itself, and any that came between turns.
	backlog [][]byte
	// pastStart is set once a run has ended. A dialog that opens during a command then waits for a turn, in which it can be answered.
	pastStart bool
	// strayed is whether a line that is no record has been told of.
	strayed bool
	// spoke is whether there has been a record. Until then, a line that is none starts noRecord, and is kept as firstStray.
	spoke      bool
	noRecord   <-chan time.Time
	firstStray []byte
}

func newRPC(process *keeper.Runtime) *rpc {
	return &rpc{Runtime: process, dialogs: map[string]agent.Form{}, denials: map[string]bool{}, deadlines: map[string]time.Time{}}
}

type command struct {
	ID      string  `json:"id"`
	Type    string  `json:"type"`
	Message string  `json:"message,omitempty"`
	Images  []image `json:"images,omitempty"`
	Name    string  `json:"name,omitempty"`
	// Behaviour says what becomes of a prompt that comes during a run.
	Behaviour string  `json:"streamingBehavior,omitempty"`
	Provider  string  `json:"provider,omitempty"`
	ModelID   string  `json:"modelId,omitempty"`
	Level     string  `json:"level,omitempty"`
	Value     *string `json:"value,omitempty"`
	Confirmed bool    `json:"confirmed,omitempty"`
	Cancelled bool    `json:"cancelled,omitempty"`
}

type image struct {
	Type      string `json:"type"`
	Data      []byte `json:"data"`
	MediaType string `json:"mimeType"`
}

// A record is any line from Pi. Fields whose shape depends on Type stay raw.
type record struct {
	Type, ID string

	Success bool
	Error   string
	Data    json.RawMessage

	Message               json.RawMessage
	AssistantMessageEvent struct {
		Type, Delta, ToolName string
		ContentIndex          int
	}

	ToolCallID, ToolName        string
	Args, PartialResult, Result json.RawMessage
	IsError                     bool

	Method, Title, Placeholder, Prefill string
	Options                             json.RawMessage
	StatusKey, StatusText               string
	ExtensionPath                       string

	// Timeout is in milliseconds.
	Timeout int

	Attempt, MaxAttempts int
	ErrorMessage, Reason string
	Aborted, WillRetry   bool

	// steer is set on a record that is not Pi's.
	steer string
}

// send returns the ID that the reply will carry.
func (r *rpc) send(ctx context.Context, c command) string {
	if c.ID == "" {
		r.lastID++
		c.ID = strconv.Itoa(r.lastID)
	}
	line, _ := json.Marshal(c) // strings and booleans cannot fail
	r.Send(ctx, line)
	return c.ID
}

// next returns Pi's next record or the turn's next steer, or [agent.ErrCancelled]
// if ctx ends or the turn is cancelled. It sees to dialogs on the way.
func (r *rpc) next(ctx context.Context, turn agent.Turn) (record, error) {
	if len(r.backlog) > 0 {
		line := r.backlog[0]
		r.backlog = r.backlog[1:]
		return r.decode(ctx, turn, line), nil
	}
	line, rec, err := r.receive(ctx, turn)
	if line != nil {
		rec = r.decode(ctx, turn, line)
	}
	return rec, err
}

// receive is next without the backlog. It returns a line of Pi's, or else a record of ours.
func (r *rpc) receive(ctx context.Context, turn agent.Turn) (line []byte, rec record, err error) {
	select {
	case line, open := <-r.Lines():
		if !open {
			return nil, rec, r.Err()
		}
		return r.sift(line), rec, nil
	case <-r.noRecord:
		err = fmt.Errorf("cannot read the line %.120q from Pi, and no record has followed it", r.firstStray)
	case reply := <-turn.Replies:
		r.answer(ctx, reply)
	case rec.steer = <-turn.Steers:
	case <-r.nextDeadline():
		r.withdrawOverdue(turn)
	case <-turn.Cancel:
		err = agent.ErrCancelled
	case <-ctx.Done():
		err = agent.ErrCancelled
	}
	return nil, rec, err
}

// recordWait is how long a program that has begun with other output gets to show that it is Pi.
const recordWait = 10 * time.Second

// sift saves a record that follows other output with no line end between them.
// It also notes that Pi has spoken and that our extension has loaded. After a cancel, those lines can come between turns.
func (r *rpc) sift(line []byte) []byte {
	if at := bytes.Index(line, []byte(`{"type":`)); at > 0 && line[0] != '{' && json.Valid(line[at:]) {
		line = line[at:]
	}
	switch {
	case r.spoke || len(bytes.TrimSpace(line)) == 0:
	case peek(line).Type != "":
		r.spoke = true
		r.noRecord = nil
	case r.noRecord == nil:
		r.firstStray = line
		r.noRecord = time.After(recordWait)
	}
	if r.folder == "" {
		if rec := peek(line); rec.StatusKey == readyMarker {
			r.folder = rec.StatusText
		}
	}
	return line
}

// decode passes over a line that is no record. A program that an extension runs can write to Pi's output.
func (r *rpc) decode(ctx context.Context, turn agent.Turn, line []byte) (rec record) {
	if len(bytes.TrimSpace(line)) == 0 {
		return rec
	}
	if jsonrpc.Loosely(line, &rec) != nil || rec.Type == "" {
		if !r.strayed {
			turn.Notify(fmt.Sprintf("Pi's output had a line that is none of its records. Such lines are left out: %.120q", line))
		}
		r.strayed = true
		return record{}
	}
	if rec.Type == "extension_ui_request" {
		r.openDialog(ctx, turn, rec)
	}
	return rec
}

// ask sends a command, and decodes its data into answer, if there is one. Work that Pi begins meanwhile goes to the backlog.
func (r *rpc) ask(ctx context.Context, turn agent.Turn, question command, answer any) error {
	turn.Steers = nil
	for id := r.send(ctx, question); ; {
		line, _, err := r.receive(ctx, turn)
		if err != nil {
			return err
		}
		rec := peek(line)
		switch {
		case line == nil:
		case rec.Type == "response" && rec.ID == id && !rec.Success:
			return fmt.Errorf("the command %s failed in Pi: %s", question.Type, rec.Error)
		case rec.Type == "response" && rec.ID == id && (answer == nil || rec.Data == nil):
			return nil
		case rec.Type == "response" && rec.ID == id:
			return json.Unmarshal(rec.Data, answer)
		case len(r.backlog) > 0 || rec.beginsRun() || r.pastStart && needsTurn(line) || turn.Emit == nil:
			r.keep(line)
		case r.decode(ctx, turn, line).Type == "extension_error":
			turn.Notify(extensionFailure(rec))
		}
	}
}

func extensionFailure(rec record) string {
	return fmt.Sprintf("The extension %s failed: %s", rec.ExtensionPath, rec.Error)
}
