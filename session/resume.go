package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"turnview/session/agent"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// A Lost says why an agent's session cannot be resumed. A fresh one can take its place.
type Lost struct {
	why string
	// Folder is whether it is the project that is missing, and not the agent's record.
	Folder bool
}

func (l Lost) Error() string { return l.why }

// Obstacle returns a [Lost], another error if no prompt could be sent at all, or nil.
func Obstacle(c store.Conversation) error {
	plan, err := Resume(c.Choices)
	switch {
	case err != nil:
		return err
	case workspace.IsGone(c.Project):
		if _, err := CanonicalFolder(c.Project); err == nil {
			return Lost{why: "the project folder " + c.Project + " has become a link to another", Folder: true}
		}
		return Lost{why: "the project folder " + c.Project + " is gone", Folder: true}
	}
	if err := workspace.CheckWorktree(context.Background(), c); err != nil {
		return err
	}
	switch {
	case !c.Prompted, c.Native.Record == "" && c.Retold:
		return nil
	case c.Native.Record == "":
		if explainer, ok := plan.adapter.(agent.ForkExplainer); ok {
			return Lost{why: explainer.ExplainFork()}
		}
		return Lost{why: "this conversation came without the agent's own record, so the model does not know it"}
	}
	if err := plan.adapter.CheckRecord(c.Native.Record); errors.Is(err, fs.ErrNotExist) {
		return Lost{why: "the agent's own record of this conversation is gone, so the model has lost it"}
	} else if err != nil {
		return Lost{why: fmt.Sprintf("the agent's own record of this conversation cannot be read (%v), so the model has lost it", err)}
	}
	return nil
}
