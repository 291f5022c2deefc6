package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/runner"
	"turnview/session/store"
)

const (
	// maxTries bounds how often a request is made again because its holder was just leaving.
	maxTries = 5
	// stopWait is what a holder gets to end in good order before it is killed. It is well over what that gives its agent.
	stopWait = 8 * time.Second
)

// ErrNeedsFresh wraps the refusal of a prompt that a fresh session would take.
var ErrNeedsFresh = errors.New("the agent's session cannot be resumed")

type needsFresh struct{ store.Refusal }

func (n needsFresh) Unwrap() []error { return []error{n.Refusal, ErrNeedsFresh} }

// Send hands a prompt to the conversation's holder, and returns once it is stored. It starts
// a runner if there is no holder. During a turn the prompt is queued.
func (c *Client) Send(ctx context.Context, id string, prompt Prompt) error {
	// The operation id makes it safe to try again.
	request := engine.Request{
		Type: control.Prompt, Text: prompt.Text, Images: prompt.Images, Fresh: prompt.Fresh, Queue: true,
		Operation: cmp.Or(prompt.Operation, store.NewID()),
	}
	return c.askRunner(ctx, id, request)
}

// Park keeps a prompt that has been sent, and not yet accepted or refused, among the held ones.
// It is gone from there once it is accepted. The images are names of attachments.
func (c *Client) Park(id string, prompt Prompt, images []string) error {
	for _, name := range images {
		image, err := c.store.Attachment(id, name)
		if err != nil {
			return err
		}
		prompt.Images = append(prompt.Images, image)
	}
	return c.store.Park(id, prompt)
}

// SendQueue sends the queued prompts that are held, once each and in order.
func (c *Client) SendQueue(ctx context.Context, id string) error {
	return c.askRunner(ctx, id, engine.Request{Type: engine.RunQueue})
}

// askRunner makes a request that needs a holder, and so starts a runner if there is none.
func (c *Client) askRunner(ctx context.Context, id string, request engine.Request) (err error) {
	for range maxTries {
		var conn *runner.Conn
		if conn, err = c.launcher.Connect(ctx, c.store, id, engine.Role{RepliesOnly: true}); err != nil {
			return err
		}
		err = call(ctx, conn, request)
		conn.Close()
		if !errors.Is(err, runner.ErrGone) {
			break
		}
	}
	return err
}

// ask makes a request of the conversation's holder, if it has one.
func (c *Client) ask(ctx context.Context, id string, request engine.Request) error {
	conn, err := runner.Dial(ctx, c.store, id, engine.Role{RepliesOnly: true})
	if err != nil {
		return err
	}
	defer conn.Close()
	return call(ctx, conn, request)
}

// call returns a reply that refuses or declines as a [store.Refusal].
func call(ctx context.Context, conn *runner.Conn, request engine.Request) error {
	reply, err := conn.Call(ctx, request)
	switch {
	case err != nil || reply.Status == nil:
		return err
	case reply.NeedsFresh:
		return needsFresh{store.Refusal(reply.Status.Text)}
	case reply.Status.Type == control.Refused || reply.Status.Type == control.Declined:
		return store.Refusal(reply.Status.Text)
	default:
		return nil
	}
}

// Cancel stops the running turn, and returns when that has ended. Until the next prompt, the agent cannot begin one by itself.
func (c *Client) Cancel(ctx context.Context, id string) error {
	conn, err := runner.Dial(ctx, c.store, id, engine.Role{})
	if errors.Is(err, runner.ErrNoHolder) {
		return c.explainNoHolder(id)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	for {
		update, err := conn.Receive()
		switch {
		case err != nil:
			return context.Cause(ctx) // a holder that has gone has no turn
		case update.Start != nil:
			_ = conn.Send(engine.Request{Type: control.Cancel}) // the next Receive fails too
		case update.Status != nil && update.Status.Type == control.Ready:
			_ = conn.Send(engine.Request{Type: control.Cancel}) // a holder that has gone begins no turn
			return nil
		}
	}
}

// explainNoHolder refuses if the conversation is held by a process that takes no requests, such as the agent's own UI.
func (c *Client) explainNoHolder(id string) error {
	conversation, err := c.store.Get(id)
	if err != nil || conversation.Holder == "" || !conversation.Resident && conversation.Last != store.Running || InRunner(conversation) {
		return err
	}
	return store.Refusal(fmt.Sprintf("the conversation is held by %s, which cannot be reached from here", conversation.Holder))
}

// Stop cancels any running turn, and returns when the conversation's holder has let go. Queued prompts are held.
func (c *Client) Stop(ctx context.Context, id string) error {
	conn, err := runner.Dial(ctx, c.store, id, engine.Role{RepliesOnly: true})
	if errors.Is(err, runner.ErrNoHolder) {
		return c.explainNoHolder(id)
	}
	if errors.Is(err, runner.ErrNoAnswer) {
		return c.killRunner(id)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	wait, cancel := context.WithTimeout(ctx, stopWait)
	defer cancel()
	// A holder gives no reply to this, and hangs up when it has ended.
	if _, err := conn.Call(wait, engine.Request{Type: control.Quit}); errors.Is(err, runner.ErrGone) || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return runner.Kill(conn.Process)
}

// killRunner is for a holder that does not answer. Any other than a runner is the person's own to end.
func (c *Client) killRunner(id string) error {
	conversation, err := c.store.Get(id)
	switch {
	case err != nil || conversation.Holder == "":
		return err
	case InRunner(conversation):
		return runner.Kill(conversation.Runner)
	default:
		return fmt.Errorf("%w: it is %s", runner.ErrNoAnswer, conversation.Holder)
	}
}

const errNothingWaits = store.Refusal("no question is waiting in that conversation")

// Answer decides the oldest question that waits. The text is the reason for a denial, or the answer to a question that wants one.
func (c *Client) Answer(ctx context.Context, id string, decision control.Decision, text string) error {
	conn, err := runner.Dial(ctx, c.store, id, engine.Role{})
	if errors.Is(err, runner.ErrNoHolder) {
		return errNothingWaits
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	question, found := oldestQuestion(conn)
	if !found {
		return cmp.Or[error](context.Cause(ctx), errNothingWaits)
	}
	isChoice := agent.Form(question.Form) == agent.Select && !question.Other
	if isChoice && decision != control.Deny && !slices.Contains(question.Options, text) {
		return store.Refusal(fmt.Sprintf("%q wants one of %q as its answer", question.Headline(), question.Options))
	}
	return call(ctx, conn, engine.Request{Type: control.Answer, Question: question.ID, Decision: decision, Text: text})
}

// oldestQuestion reads a new connection's snapshot.
func oldestQuestion(conn *runner.Conn) (question engine.Question, found bool) {
	for {
		update, err := conn.Receive()
		switch {
		case err != nil, update.Status != nil && update.Status.Type == control.Ready:
			return question, false
		case update.Questions != nil && len(update.Questions.Open) == 0:
			return question, false
		case update.Questions != nil:
			return update.Questions.Open[0], true
		}
	}
}
