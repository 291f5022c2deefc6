package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"turnview/session/agent"
	"turnview/session/store"
)

// recordPeriod is how often the agent's record is looked at while its own UI runs.
const recordPeriod = time.Second

// OpenInOwnUI holds a conversation while the agent's own UI has it on our terminal, and stores the turns that are made there.
func OpenInOwnUI(ctx context.Context, s *store.Store, id string) (err error) {
	c, err := s.Get(id)
	if err != nil {
		return err
	}
	plan, err := Resume(c.Choices)
	if err == nil {
		err = Obstacle(c)
	}
	switch title := plan.Description.Title; {
	case err != nil:
		return store.Refusal(err.Error())
	case !plan.Description.OwnUI:
		return store.Refusal(title + " has no UI of its own")
	case !c.Prompted:
		return store.Refusal(title + " has no session of this conversation yet; send a prompt first")
	}
	h := &holder{store: s, limits: plan.Limits, who: plan.Description.Title + "'s own UI"}
	if err := h.hold(ctx, id); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.close(context.WithoutCancel(ctx))) }()
	launch, native, err := h.prepareOwnUI(ctx)
	if err != nil {
		return err
	}
	_ = h.writer.SetResident(true) // it only tells idle from dormant
	outside := outsideTurns{writer: h.writer, importer: plan.adapter.(agent.Importer), record: native.Record, since: time.Now()}
	others, _ := outside.importer.Sessions() // they are only counted
	left := make(chan error)
	go func() { left <- attend(ctx, plan.Description.Title, launch) }()
	for ticks := time.Tick(recordPeriod); ; {
		select {
		case <-ticks:
			_ = outside.store(false) // the last try reports it, when the terminal is ours again
		case err := <-left:
			err = errors.Join(err, outside.store(true))
			if now, _ := outside.importer.Sessions(); len(now) > len(others) {
				fmt.Println("Another session was begun meanwhile. It is no part of this conversation; Import offers it.")
			}
			_ = s.Index(ctx) // it only makes search quicker
			return err
		}
	}
}

// prepareOwnUI starts a runtime for a moment. That checks the choices, and makes a session of a record that is only a copy.
func (h *holder) prepareOwnUI(ctx context.Context) (launch agent.Launch, native agent.Native, err error) {
	c, err := h.writer.Conversation()
	if err == nil {
		err = h.openAgent(ctx, c, false)
	}
	if err == nil {
		err = h.agent.Start(ctx, agent.Turn{Emit: func(agent.Event) {}})
	}
	if err == nil {
		err = h.agent.SetName(ctx, c.Name)
	}
	if err == nil {
		err = h.noteSession(c)
	}
	if err != nil {
		return launch, native, err
	}
	return h.agent.(agent.Opener).OwnUI(), h.agent.Native(), h.closeAgent(ctx)
}

// outsideTurns follows a record that the agent's own UI adds to.
type outsideTurns struct {
	writer   *store.Writer
	importer agent.Importer
	record   string
	// since is when the last turn that is stored began.
	since time.Time
	// seen is the record's size at the last look, and read that at which it was last read.
	seen, read int64
}

// store waits until the record has come to rest, and leaves a last turn that may yet go on.
func (o *outsideTurns) store(final bool) error {
	file, err := os.Open(o.record)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	growing := info.Size() != o.seen
	if o.seen = info.Size(); !final && (growing || o.seen == o.read) {
		return nil
	}
	past, err := o.importer.Import(file)
	for i, t := range past.Turns {
		if err != nil || !t.Started.After(o.since) || i == len(past.Turns)-1 && !final && (t.Unfinished || t.Result != nil) {
			continue
		}
		turn := Stored(t)
		turn.Mark = store.Mark{Record: o.record, Lines: t.BeforeInFile}
		if err = o.writer.Add(turn); err == nil {
			o.since = t.Started
		}
	}
	if err != nil {
		return fmt.Errorf("the turns that were made in the agent's own UI are not all in the history, though the model knows them: %w", err)
	}
	o.read = o.seen
	return nil
}
