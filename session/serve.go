package session

import (
	"context"
	"io"

	"turnview/session/internal/engine"
	"turnview/session/internal/notify"
	"turnview/session/internal/runner"
)

// RunnerCommand is the first argument with which a program that attaches to conversations
// is run again. The second is a conversation's id, which it must pass to [Serve].
const RunnerCommand = runner.Command

// Serve is a runner: it holds a conversation and serves its socket, until it has no turn, queue,
// job or client. It tells its starter how the start went through stdout, and returns an exit status.
func Serve(ctx context.Context, conversation string, limits Limits, stdout io.Writer) int {
	s, err := OpenStore()
	if err != nil {
		runner.ReportStart(stdout, err)
		return ExitFailed
	}
	defer func() { _ = s.Close() }() // everything has been committed
	server := &runner.Server{Store: s}
	defer server.Drain()
	e, err := openRunner(ctx, server, conversation, limits)
	runner.ReportStart(stdout, err)
	if err != nil || e.Run(ctx) != nil { // the clients have been told why
		return ExitFailed
	}
	return ExitDone
}

func openRunner(ctx context.Context, server *runner.Server, conversation string, limits Limits) (*engine.Engine, error) {
	s := server.Store
	plan, err := storedPlan(s, conversation)
	if err != nil {
		return nil, err
	}
	if err := plan.checkInstalled(ctx); err != nil {
		return nil, err
	}
	config := engineConfig(s, limits, "", conversation)
	config.Serve = server.Serve
	config.Alert = func() { go alert(plan.Description.Title) }
	return engine.Open(ctx, config)
}

// alert tells the person that a question waits. It quotes nothing, since
// notifications show on a locked screen. Where there is no desktop, `list` still tells.
func alert(agentTitle string) {
	_ = notify.Send("Turnview · "+agentTitle, "The agent needs your answer. Open Turnview, or run “turnview list”.")
}
