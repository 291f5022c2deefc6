package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"turnview/session/control"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

const (
	// NotAccepted starts the reason for which a prompt is refused.
	NotAccepted = "prompt not accepted: "
	busyNotice  = "busy: prompt not accepted; send again when ready"
)

// An accepted is a turn that is stored, and about to run.
type accepted struct {
	recorder *store.Recorder
	prompt   store.Prompt
	// conversation is as it was just before.
	conversation store.Conversation
	// byAgent and queued say where it came from, if not straight from a client.
	byAgent, queued bool
	// sender is the request that waits to be told so, if there is one.
	sender *request
}

// offer takes a client's prompt between turns. For one that starts no turn it returns nil, having said why.
func (e *Engine) offer(ctx context.Context, r request) (*accepted, error) {
	if r.Unreadable != "" {
		return nil, e.refuse(r, NotAccepted+r.Unreadable)
	}
	if repeated, err := e.answerRepeat(r); repeated || err != nil {
		return nil, err
	}
	next, needsFresh, refusal := e.accept(ctx, r.prompt(), false)
	if refusal == nil {
		next.sender = &r
		return next, nil
	}
	if e.rest == nil { // a runtime may have been started to check the images
		e.rest = time.After(e.config.Limits.Idle)
	}
	status := control.Status{Type: control.Refused, Text: NotAccepted + refusal.Error()}
	return nil, e.tell(r, Update{Status: &status, Reply: true, NeedsFresh: needsFresh})
}

// offerDuringTurn queues a prompt that asks for that, and refuses any other.
func (e *Engine) offerDuringTurn(r request) error {
	if r.Unreadable == "" {
		if repeated, err := e.answerRepeat(r); repeated || err != nil {
			return err
		}
	}
	if !r.Queue || e.config.Limits.InMemory {
		return e.refuse(r, busyNotice)
	}
	if r.Unreadable != "" {
		return e.refuse(r, NotAccepted+r.Unreadable)
	}
	prompt := r.prompt()
	err := e.config.Rules.CheckPrompt(prompt.Text)
	if err == nil {
		err = e.writer.Enqueue(prompt)
	}
	if err != nil {
		return e.refuse(r, NotAccepted+err.Error())
	}
	return e.reply(r, control.Status{Type: control.Queued, Conversation: e.id})
}

func (e *Engine) refuse(r request, reason string) error {
	return e.reply(r, control.Status{Type: control.Refused, Text: reason})
}

// answerRepeat replies to a prompt whose operation has started a turn before.
func (e *Engine) answerRepeat(r request) (repeated bool, err error) {
	s, id := e.config.Store, e.id
	if id == "" { // the first try made a conversation of its own
		id, _ = s.MadeBy(r.Operation)
	}
	number, err := s.Accepted(id, r.prompt())
	if err != nil {
		return true, e.refuse(r, NotAccepted+err.Error())
	}
	if number == 0 {
		return false, nil
	}
	first, err := s.Turn(id, number)
	if err != nil {
		return true, e.refuse(r, NotAccepted+err.Error())
	}
	status := control.Status{Type: control.Repeated, Turn: number, Conversation: id}
	if first.Status != store.Running {
		status.Outcome = control.Outcome(first.Status)
	}
	return true, e.reply(r, status)
}

// acceptQueued starts the oldest queued prompt that is not held, if there is one. If that cannot be sent, the whole queue is held.
func (e *Engine) acceptQueued(ctx context.Context) (*accepted, error) {
	for e.writer != nil {
		queue, err := e.config.Store.Queue(e.id)
		i := slices.IndexFunc(queue, func(q store.Queued) bool { return !q.Held })
		if i < 0 {
			return nil, err
		}
		var next *accepted
		prompt, err := e.promptOf(queue[i])
		if err == nil {
			next, _, err = e.accept(ctx, prompt, true)
		}
		if err == nil {
			return next, nil
		}
		if !errors.Is(err, store.ErrNotQueued) {
			notSent := control.Status{Type: control.Held, Text: "a queued prompt was not sent, and waits: " + err.Error()}
			return nil, errors.Join(e.config.Store.HoldQueue(e.id), e.announce(notSent))
		}
	}
	return nil, nil
}

func (e *Engine) promptOf(q store.Queued) (store.Prompt, error) {
	prompt := store.Prompt{Text: q.Text, Operation: q.Operation, Fresh: q.Fresh, Compact: q.Compact}
	for _, name := range q.Images {
		image, err := e.config.Store.Attachment(e.id, name)
		if err != nil {
			return prompt, err
		}
		prompt.Images = append(prompt.Images, image)
	}
	return prompt, nil
}

func (e *Engine) acceptFromAgent() (*accepted, error) {
	recorder, err := e.writer.AcceptFromAgent()
	if err != nil {
		return nil, fmt.Errorf("a turn that the agent began could not be saved: %w", err)
	}
	return &accepted{recorder: recorder, conversation: e.runtime.conversation, byAgent: true}, nil
}

// accept commits a prompt, and opens an agent for it. After an error the prompt is not stored.
func (e *Engine) accept(ctx context.Context, prompt store.Prompt, queued bool) (next *accepted, needsFresh bool, err error) {
	c, err := e.conversationFor(ctx, prompt)
	if err != nil {
		return nil, false, err
	}
	if !prompt.Fresh && !e.config.Limits.InMemory {
		if needsFresh, err := e.config.Rules.Obstacle(c); err != nil {
			return nil, needsFresh, err
		}
	} else if workspace.IsGone(c.Project) {
		c.Project, c.Access = "", ""
		if err := e.config.Store.Choose(c.ID, c.Choices); err != nil {
			return nil, false, err
		}
		if c, err = e.writer.Conversation(); err != nil {
			return nil, false, err
		}
	} else if err := workspace.CheckWorktree(ctx, c); err != nil {
		return nil, false, err
	}
	prompt.Fresh = prompt.Fresh || c.Retold && c.Prompted && c.Native.Record == ""
	if prompt, err = workspace.WithComments(e.config.Store, c, prompt, queued); err != nil {
		return nil, false, err
	}
	if err := e.runtime.open(ctx, e.config.Rules, c, prompt.Fresh); err != nil {
		return nil, false, err
	}
	commit := e.writer.Accept
	if queued {
		commit = e.writer.AcceptQueued
	}
	next = &accepted{prompt: prompt, conversation: c, queued: queued}
	if err = e.runtime.checkPrompt(ctx, c, prompt, e.config.Limits.InMemory); err == nil {
		next.recorder, err = commit(prompt)
	}
	if err == nil {
		return next, false, nil
	}
	if prompt.Fresh {
		err = errors.Join(err, e.runtime.close(ctx)) // the old session still stands
	}
	return nil, false, err
}

// conversationFor checks what needs no agent, and makes the conversation if this is its first prompt.
func (e *Engine) conversationFor(ctx context.Context, prompt store.Prompt) (store.Conversation, error) {
	s := e.config.Store
	if err := errors.Join(e.config.Rules.CheckPrompt(prompt.Text), s.CheckWritable()); err != nil {
		return store.Conversation{}, err
	}
	if e.writer == nil {
		// Tries of one operation at the same time must come to the same conversation.
		var creation string
		if prompt.Operation != "" {
			creation = fmt.Sprintf("for %x", sha256.Sum256([]byte(prompt.Operation)))
		}
		id, err := s.Create(creation, "", e.config.Choices)
		if err == nil {
			err = e.hold(ctx, id)
		}
		if err != nil {
			return store.Conversation{}, err
		}
	}
	return e.writer.Conversation()
}
