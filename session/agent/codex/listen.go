package codex

import (
	"context"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
)

// beginsWork reports whether a message shows that Codex is at work, or needs the person.
func beginsWork(m jsonrpc.Message) bool {
	return m.Method == "turn/started" || m.Method != "" && m.ID != nil
}

// Listen implements [agent.Initiator]. What is no work waits for the next turn, such as the end of a command.
func (s *session) Listen(ctx context.Context) bool {
	codex := s.runtime
	for !slices.ContainsFunc(codex.Backlog, beginsWork) {
		select {
		case line, open := <-codex.Lines():
			m, err := codex.Decode(line, open)
			if err != nil {
				s.runtime.Kill() // the next turn says that it had stopped
				return false
			}
			// A command's whole output comes with its end.
			if m.Method != "" && !strings.HasSuffix(m.Method, "/outputDelta") {
				codex.Keep(m)
			}
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// Follow implements [agent.Initiator].
func (s *session) Follow(ctx context.Context, turn agent.Turn) error {
	defer s.watchGuarded(turn)()
	r := newRun(s, turn)
	r.sent = true
	s.tellModel(turn)
	if s.goal.Status == goalActive {
		turn.Notify("Codex goes on towards its goal: " + s.goal.Objective)
	}
	for range slices.IndexFunc(s.runtime.Backlog, beginsWork) + 1 {
		if err := r.step(ctx); err != nil {
			s.Kill()
			return err
		}
	}
	return r.follow(ctx)
}
