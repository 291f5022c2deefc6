package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/viewer"
	"turnview/session/store"
)

// leaveTime is what an agent's UI gets to exit once the terminal has gone. A host kills us after 3 s.
const leaveTime = 1500 * time.Millisecond

// attend runs a program on our own terminal. The keys that interrupt it are not for us.
func attend(ctx context.Context, title string, launch agent.Launch) error {
	cmd := exec.CommandContext(ctx, launch.Command[0], launch.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = launch.Dir, launch.Env, leaveTime
	cmd.Stdin, cmd.Stdout, cmd.Stderr = viewer.OrConsole(os.Stdin, "CONIN$"), viewer.OrConsole(os.Stdout, "CONOUT$"), os.Stderr
	defer shareTerminal(cmd)()
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s stopped: %w", title, err)
	}
	return nil
}

// SignIn runs the agent's own sign-in on our terminal, until that or ctx ends.
func (p Plan) SignIn(ctx context.Context) error {
	if !p.CanSignIn() {
		return store.Refusal(p.Description.Title + " needs no sign-in")
	}
	scratch, err := os.MkdirTemp("", "turnview-sign-in-")
	if err != nil {
		return err
	}
	launch, err := p.adapter.(agent.Signer).SignIn(agent.Options{Program: p.program(), Home: agent.Home{Folder: scratch}})
	if err == nil {
		err = attend(ctx, p.Description.Title, launch)
	}
	return errors.Join(err, os.RemoveAll(scratch))
}
