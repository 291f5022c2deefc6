package claude

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"

	"turnview/session/agent"
)

// A run follows one turn, which lasts until Claude Code is idle and has dealt with all that we have sent. It may take several of its results.
type run struct {
	*session
	turn agent.Turn
	// outstanding holds our messages that Claude Code has not finished with, in order.
	outstanding []*sent
	idle        bool
	cancelling  bool
	owesReceipt bool
	// leftSession is set if a command has got through, as after /plan, that begins another session.
	leftSession bool

	// streamed is the id of the message whose text has come in pieces.
	streamed string
	calls    map[string]*call
	// tasks holds, by id, the calls of this turn that are at work as tasks.
	tasks   map[string]*call
	waiting map[string]asking

	// problem is the kind of failure that the model's last message stood in for.
	problem string
	failure error
}

// A sent is a prompt or a steer.
type sent struct {
	id, text          string
	isSteer, received bool
}

func newRun(s *session, turn agent.Turn) *run {
	return &run{session: s, turn: turn, calls: map[string]*call{}, tasks: map[string]*call{}, waiting: map[string]asking{}}
}

// leavesSession lists the commands after which Claude Code is in another session than the stored one.
var leavesSession = []string{"/clear", "/reset", "/new"}

var errLeavesSession = errors.New("that command would clear the model's context; begin a new conversation in its place")

func (r *run) sendPrompt(ctx context.Context) error {
	typed := cmp.Or(r.turn.Typed, r.turn.Prompt)
	command := firstWord(typed)
	if slices.Contains(leavesSession, command) {
		return agent.Refused{Err: errLeavesSession}
	}
	text, mode := r.turn.Prompt, "default"
	if command == "/plan" {
		request := strings.TrimSpace(strings.Replace(typed, command, "", 1))
		text = strings.TrimSuffix(text, typed) + cmp.Or(request, "Make a plan for what we have discussed.")
		mode = "plan"
	}
	// Plan mode would otherwise hold for every later prompt.
	if mode == "plan" || r.planning {
		r.wire.request(ctx, "set_permission_mode", object{"mode": mode})
		r.planning = mode == "plan"
	}
	var content []object
	for _, image := range r.turn.Images {
		source := object{"type": "base64", "media_type": image.MediaType, "data": base64.StdEncoding.EncodeToString(image.Data)}
		content = append(content, object{"type": "image", "source": source})
	}
	r.say(ctx, &sent{text: text}, content...)
	return nil
}

func firstWord(text string) string {
	for word := range strings.FieldsSeq(text) {
		return word
	}
	return ""
}

func (r *run) steer(ctx context.Context, text string) {
	if slices.Contains(leavesSession, firstWord(text)) {
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: text})
		return
	}
	r.say(ctx, &sent{text: text, isSteer: true})
}

// say puts the text last, since Claude Code looks for a command only there.
func (r *run) say(ctx context.Context, message *sent, content ...object) {
	message.id = uuid.NewString()
	r.outstanding = append(r.outstanding, message)
	content = append(content, object{"type": "text", "text": message.text})
	r.wire.send(ctx, object{"type": "user", "uuid": message.id, "message": object{"role": "user", "content": content}})
}

func (r *run) follow(ctx context.Context) error {
	known := r.wire.Processes()
	var err error
	for err == nil && (!r.idle || len(r.outstanding) > 0) {
		err = r.step(ctx)
		if r.leftSession {
			err = errLeavesSession // the next runtime goes back to the stored session
		}
	}
	for _, message := range slices.Clone(r.outstanding) {
		r.settle(message)
	}
	if err != nil {
		r.Kill()
		return cmp.Or(r.failure, err)
	}
	r.closeCalls()
	if !r.cancelling {
		return r.failure
	}
	r.wire.EndCommands(known)
	return cmp.Or(r.failure, agent.ErrCancelled)
}

func (r *run) step(ctx context.Context) error {
	if len(r.wire.backlog) > 0 {
		next := r.wire.backlog[0]
		r.wire.backlog = r.wire.backlog[1:]
		r.handle(ctx, next)
		return nil
	}
	cancel, steers := r.turn.Cancel, r.turn.Steers
	if r.cancelling {
		cancel, steers = nil, nil
	}
	select {
	case data, open := <-r.wire.Lines():
		if !open {
			return r.wire.Err()
		}
		r.handle(ctx, r.wire.decode(data))
	case reply := <-r.turn.Replies:
		r.answer(ctx, reply)
	case text := <-steers:
		r.steer(ctx, text)
	case <-cancel:
		r.cancel(ctx)
	case <-ctx.Done():
		return agent.ErrCancelled
	}
	return nil
}

// cancel also stops the commands that the turn has left in the background, which an interrupt does not.
// Sub-agents are left to the interrupt: one that is stopped by name has the model called to hear of that.
func (r *run) cancel(ctx context.Context) {
	r.cancelling = true
	r.interrupt(ctx)
	for id, c := range r.tasks {
		if !c.isSubAgent() {
			r.stopTask(ctx, id)
		}
	}
}

func (r *run) interrupt(ctx context.Context) {
	r.wire.request(ctx, "interrupt", object{"cancel_queued": true})
}

func (r *run) stopTask(ctx context.Context, id string) {
	r.wire.request(ctx, "stop_task", object{"task_id": id})
}

// noteProgress takes the receipts of our messages.
func (r *run) noteProgress(id, state string) {
	i := slices.IndexFunc(r.outstanding, func(message *sent) bool { return message.id == id })
	if i < 0 || state == "queued" {
		return
	}
	if state == "started" {
		r.outstanding[i].received = true
		r.owesReceipt = r.owesReceipt || !r.outstanding[i].isSteer
		return
	}
	r.settle(r.outstanding[i])
}

// passReceipt is called once the prompt is in the transcript too, so that a session can be resumed for every prompt that counts as sent.
func (r *run) passReceipt() {
	if r.owesReceipt {
		r.owesReceipt = false
		r.turn.Emit(agent.Event{Kind: agent.Sent})
	}
}

func (r *run) settle(message *sent) {
	r.passReceipt()
	r.outstanding = slices.DeleteFunc(r.outstanding, func(other *sent) bool { return other == message })
	if message.isSteer && !message.received {
		r.turn.Emit(agent.Event{Kind: agent.Unsteered, Text: message.text})
	}
}
