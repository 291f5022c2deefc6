package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"

	"turnview/session/agent"
	"turnview/session/store"
)

// A holder is a conversation's one writer, and has its agent.
type holder struct {
	store  *store.Store
	limits Limits
	// who is how others are told of us.
	who string
	// id and writer are empty for a new conversation, until its first prompt.
	id     string
	writer *store.Writer

	// plan is what agent was opened with. agent is nil while there is none.
	plan     Plan
	agent    agent.Session
	resident bool
	// early holds the notices of a start that came before its turn.
	early []agent.Event
	// setting is what else agent was opened with.
	setting struct {
		trusted bool
		program string
	}
}

func (h *holder) hold(ctx context.Context, id string) (err error) {
	if h.writer, err = h.store.Hold(ctx, id, h.who); err == nil {
		h.id = id
	}
	return err
}

// nextTurn returns the number that the next turn will have.
func (h *holder) nextTurn() (int, error) {
	if h.writer == nil {
		return 1, nil
	}
	c, err := h.writer.Conversation()
	return c.Turns + 1, err
}

// accept commits a prompt, and readies an agent for it. After an error the prompt is not stored.
func (h *holder) accept(ctx context.Context, prompt store.Prompt) (*store.Recorder, error) {
	if h.writer == nil {
		// Tries of one operation at the same time must come to the same conversation.
		var creation string
		if prompt.Operation != "" {
			creation = fmt.Sprintf("for %x", sha256.Sum256([]byte(prompt.Operation)))
		}
		id, err := h.store.Create(creation, "", h.plan.Choices())
		if err == nil {
			err = h.hold(ctx, id)
		}
		if err != nil {
			return nil, err
		}
	}
	c, err := h.writer.Conversation()
	if err != nil {
		return nil, err
	}
	if !prompt.Fresh && !h.limits.InMemory {
		if err := Obstacle(c); err != nil {
			return nil, err
		}
	} else if projectIsGone(c) {
		c.Project, c.Access, c.Trusted = "", "", false
		if err := h.store.Choose(c.ID, c.Choices); err != nil {
			return nil, err
		}
	}
	if err := h.openAgent(ctx, c, prompt.Fresh); err != nil {
		return nil, err
	}
	if h.plan.Description.NeedsTrust && c.Project != "" && !c.Trusted {
		err = store.Refusal(h.plan.Description.Title + " loads a project's own instructions and programs in any case, so trust the folder first")
	} else if len(prompt.Images) > 0 {
		err = h.checkImages(ctx)
	}
	if prompt.Compact && (!h.plan.Description.Compact || !c.Prompted) {
		return nil, store.Refusal(h.plan.Description.Title + " has nothing here that it can compact")
	}
	var recorder *store.Recorder
	if err == nil {
		recorder, err = h.writer.Accept(prompt)
	}
	if err != nil && prompt.Fresh {
		err = errors.Join(err, h.closeAgent(ctx)) // the old session still stands
	}
	return recorder, err
}

// openAgent keeps the agent that it has, unless the session or the choices have changed.
func (h *holder) openAgent(ctx context.Context, c store.Conversation, fresh bool) error {
	plan, err := Resume(c.Choices)
	if err != nil {
		return err
	}
	if fresh = fresh || c.Native.Record != "" && plan.adapter.CheckRecord(c.Native.Record) != nil; fresh {
		c.Native = agent.Native{}
	}
	setting := h.setting
	setting.trusted, setting.program = c.Trusted, currentSettings().Program(plan.Options.Agent)
	if h.agent != nil && !fresh && plan.Choices() == h.plan.Choices() && setting == h.setting && reflect.DeepEqual(plan.adapter, h.plan.adapter) {
		return nil
	}
	if err := h.closeAgent(ctx); err != nil {
		return err
	}
	if c.Native.Record == "" && plan.Description.CallerChoosesID {
		c.Native.ID = store.NewID()
	}
	plan.Limits = h.limits
	options := plan.agentOptions()
	options.Home, options.Resume, options.Trusted, options.Program = h.writer.Home(), c.Native, setting.trusted, setting.program
	if plan.Description, err = plan.adapter.Describe(options); err != nil {
		return err
	}
	session, err := plan.adapter.Open(options)
	if err == nil {
		h.plan, h.agent, h.setting = plan, session, setting
	}
	return err
}

// run takes a turn to the agent. Its session is committed before it sees the
// prompt, so that any process can resume it after a crash.
func (h *holder) run(ctx context.Context, recorder *store.Recorder, files *tracker, turn agent.Turn) error {
	for ; len(h.early) > 0; h.early = h.early[1:] {
		turn.Emit(h.early[0])
	}
	if err := h.agent.Start(ctx, turn); err != nil {
		return err
	} else if len(turn.Images) > 0 && !h.agent.TakesImages() {
		return errors.New("the model takes no images")
	}
	c, err := h.writer.Conversation()
	if err == nil {
		err = h.agent.SetName(ctx, c.Name) // which is also how some agents come to write an empty session
	}
	if err == nil && h.plan.Description.StartsWithoutInput {
		err = h.noteSession(c)
	}
	if err == nil && c.SessionStart > 1 && !c.Prompted {
		turn.Emit(agent.Event{Kind: agent.Notice, Text: freshNotice})
		turn.Prompt, err = handover(h.store, c.ID, recorder.Number-1, turn.Prompt)
	}
	if err == nil {
		files.begin(ctx, turn)
	}
	if err == nil && turn.Cancelled() {
		err = agent.ErrCancelled
	}
	if err == nil {
		err = recorder.Hand(markOf(h.agent.Native()))
	}
	if err != nil {
		return err
	}
	result := h.agent.Run(ctx, turn)
	if !h.plan.Description.StartsWithoutInput {
		err = h.noteSession(c)
	}
	if err != nil {
		return err
	}
	return result
}

func (h *holder) noteSession(c store.Conversation) error {
	native := h.agent.Native()
	if c.Prompted && c.Native.ID != "" && native.Record == c.Native.Record && native.ID != c.Native.ID {
		return fmt.Errorf("%s came back with the session %q in place of %q", h.plan.Description.Title, native.ID, c.Native.ID)
	} else if native == c.Native {
		return nil
	}
	return h.writer.SetNative(native)
}

// passName gives a live runtime the stored name. Any other gets it when it starts.
func (h *holder) passName(ctx context.Context) {
	if h.agent == nil || !h.agent.Live() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, h.limits.Grace)
	defer cancel()
	if c, err := h.writer.Conversation(); err == nil && h.agent.SetName(ctx, c.Name) != nil {
		h.agent.Stop(ctx)
	}
}

func (h *holder) stopRuntime(ctx context.Context) {
	if h.agent != nil {
		ctx, cancel := context.WithTimeout(ctx, h.limits.Grace)
		defer cancel()
		h.agent.Stop(ctx)
	}
}

// noteRuntime reports whether a runtime has come or gone since the last call.
func (h *holder) noteRuntime() (changed bool) {
	live := h.agent != nil && h.agent.Live()
	if changed, h.resident = live != h.resident, live; changed {
		_ = h.writer.SetResident(live) // it only tells idle from dormant
	}
	return changed
}

func (h *holder) closeAgent(ctx context.Context) error {
	if h.agent == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, h.limits.Grace)
	defer cancel()
	session := h.agent
	h.agent = nil
	return session.Close(ctx)
}

// close lets go only when no runtime is left.
func (h *holder) close(ctx context.Context) error {
	err := h.closeAgent(ctx)
	if h.writer != nil {
		_ = h.writer.Close() // the next reader finishes what could not be written
	}
	return err
}
