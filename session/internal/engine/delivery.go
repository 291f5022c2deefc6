package engine

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/picture"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// runAgent takes the turn to the agent, in the agent's goroutine.
func (t *turn) runAgent(ctx context.Context, turn agent.Turn) error {
	session := t.runtime.session
	if t.byAgent {
		t.snapshotFiles(ctx, turn)
		if err := t.recorder.SetMark(MarkOf(session.Native())); err != nil {
			return err
		}
		return session.(agent.Initiator).Follow(ctx, turn)
	}
	if err := workspace.PrepareWorktree(ctx, t.config.Store, t.conversation, turn); err != nil {
		return err
	}
	c, err := t.runtime.start(ctx, turn)
	if err != nil {
		return err
	}
	if err := t.tellNews(&turn); err != nil {
		return err
	}
	if err := t.retell(&turn, c); err != nil {
		return err
	}
	t.snapshotFiles(ctx, turn)
	if turn.Cancelled() {
		return agent.ErrCancelled
	}
	if err := t.recorder.Hand(MarkOf(session.Native())); err != nil {
		return err
	}
	var result error
	if compactor, ok := t.runtime.agent.Adapter.(agent.Compactor); ok && t.prompt.Compact {
		result = compactor.Compact(ctx, session, turn)
	} else {
		result = session.Run(ctx, turn)
	}
	// Some agents make their session only when they get the first prompt.
	return cmp.Or(t.runtime.saveNative(&c), result)
}

// tellNews puts the undos and the asides before the prompt. A command of the agent's has to start its prompt, so then they wait for the next.
func (t *turn) tellNews(turn *agent.Turn) (err error) {
	if t.prompt.Compact || strings.HasPrefix(turn.Prompt, "/") {
		return nil
	}
	if t.untold, err = t.writer.Untold(); err != nil {
		return err
	}
	t.asides, err = t.writer.Asides()
	var news []string
	if len(t.untold) > 0 {
		news = append(news, workspace.TellOfUndos(t.untold))
	}
	for _, aside := range t.asides {
		news = append(news, aside.Text)
		if aside.Notice != "" {
			turn.Notify(aside.Notice)
		}
	}
	if len(news) > 0 {
		turn.Prompt = "<turnview>\n" + strings.Join(news, "\n") + "\n</turnview>\n\n" + turn.Prompt
	}
	return err
}

// snapshotFiles is spared for a turn that cannot change a file.
func (t *turn) snapshotFiles(ctx context.Context, turn agent.Turn) {
	if t.runtime.agent.Options.Access != agent.Read && !t.prompt.Compact {
		t.files.Begin(ctx, turn.Cancel)
	}
}

func (t *turn) images() (images []agent.Image) {
	for _, a := range t.prompt.Images {
		images = append(images, agent.Image{Path: t.config.Store.AttachmentPath(t.id, a.Name), MediaType: picture.MediaTypes[path.Ext(a.Name)], Data: a.Data})
	}
	return images
}

// MarkOf returns where an agent's record stands now.
func MarkOf(native agent.Native) store.Mark {
	file, err := os.Open(native.Record)
	if err != nil {
		return store.Mark{}
	}
	defer func() { _ = file.Close() }()
	mark := store.Mark{Record: native.Record}
	buffer := make([]byte, 64<<10)
	for {
		n, err := file.Read(buffer)
		mark.Lines += bytes.Count(buffer[:n], []byte{'\n'})
		if err != nil {
			return mark
		}
	}
}
