package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/engine"
	"turnview/session/internal/picture"
	"turnview/session/internal/runner"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// recordPeriod is how often the agent's record is looked at while its own UI runs.
const recordPeriod = time.Second

// OpenInOwnUI holds a conversation while the agent's own UI has it on our terminal, and stores the turns that are made there.
func OpenInOwnUI(ctx context.Context, s *store.Store, id string) error {
	c, err := s.Get(id)
	if err != nil {
		return err
	}
	plan, err := Resume(c.Choices)
	if err == nil {
		err = Obstacle(c)
	}
	provider, hasUI := plan.adapter.(agent.UIProvider)
	switch title := plan.Description.Title; {
	case err != nil:
		return store.Refusal(err.Error())
	case !hasUI:
		return store.Refusal(title + " has no UI of its own")
	case !c.Prompted:
		return store.Refusal(title + " has no session of this conversation yet; send a prompt first")
	}
	if err := errors.Join(workspace.RestoreWorktree(ctx, s, id), workspace.Recover(ctx, s, id, false)); err != nil {
		return err
	}
	runner.AskToYield(ctx, s, id)
	writer, err := s.Hold(ctx, id, plan.Description.Title+"'s own UI")
	if err != nil {
		return err
	}
	defer func() { _ = writer.Close() }() // the next reader finishes what cannot be written
	launch, native, err := engine.PrepareOwnUI(ctx, writer, rules{plan.Limits}, plan.Limits.Grace)
	if err != nil {
		return err
	}
	_ = writer.SetResident(true) // it only tells idle from dormant
	outside := outsideTurns{writer: writer, attach: func(images []store.Attachment) error { return s.Attach(id, images...) }, importer: provider, record: native.Record, since: time.Now()}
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

// outsideTurns follows a record that the agent's own UI adds to.
type outsideTurns struct {
	writer   *store.Writer
	attach   func([]store.Attachment) error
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
		if err = o.attach(picture.UnpackAll(&t)); err != nil {
			break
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
