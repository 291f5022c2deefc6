package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"turnview/session/internal/engine"
	"turnview/session/store"
)

// Command is the subcommand that is a runner. Its one argument is the conversation's id.
const Command = "runner"

const (
	startLockPoll = 10 * time.Millisecond
	// maxLogBytes is the size past which the next runner starts the log anew.
	maxLogBytes = 1 << 20
)

// A startReport is the one line that a runner writes to its stdout. It is empty once the runner serves its socket.
type startReport struct {
	Error   string `json:"error,omitzero"`
	Refused bool   `json:"refused,omitzero"`
}

// ReportStart tells whoever has started this runner that it serves its socket, or why it does not.
func ReportStart(stdout io.Writer, err error) {
	var report startReport
	if err != nil {
		report.Error = err.Error()
		_, report.Refused = errors.AsType[store.Refusal](err)
	}
	_ = newEncoder(stdout).Encode(report) // the starter may have gone
}

// A Launcher says how to run Turnview. The zero Launcher runs this program, with our environment.
type Launcher struct {
	Program string
	Env     []string
}

func (l Launcher) command(ctx context.Context, args ...string) (cmd *exec.Cmd, err error) {
	if l.Program == "" {
		if l.Program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	cmd = exec.CommandContext(ctx, l.Program, args...)
	cmd.Env = l.Env
	return cmd, nil
}

// Helper returns a short-lived subcommand that shows no window, and that is asked to tidy up when ctx ends.
func (l Launcher) Helper(ctx context.Context, args ...string) (*exec.Cmd, error) {
	cmd, err := l.command(ctx, args...)
	if err == nil {
		asHelper(cmd)
	}
	return cmd, err
}

// Connect is [Dial], but starts a runner if nobody holds the conversation.
func (l Launcher) Connect(ctx context.Context, s *store.Store, conversation string, role engine.Role) (*Conn, error) {
	conn, err := Dial(ctx, s, conversation, role)
	if !errors.Is(err, ErrNoHolder) {
		return conn, err
	}
	if err := s.CheckWritable(); err != nil {
		return nil, err
	}
	// Of two clients that come at once, the second finds the runner of the first.
	starting := flock.New(s.StartLock(conversation))
	if _, err := starting.TryLockContext(ctx, startLockPoll); err != nil {
		return nil, err
	}
	defer func() { _ = starting.Unlock() }()
	if conn, err = Dial(ctx, s, conversation, role); !errors.Is(err, ErrNoHolder) {
		return conn, err
	}
	startErr := l.start(ctx, s, conversation)
	// A runner that was refused may have lost to a `send`, which serves the socket too.
	conn, err = Dial(ctx, s, conversation, role)
	if err != nil && startErr != nil {
		return nil, startErr
	}
	return conn, err
}

// start returns once the runner serves its socket.
func (l Launcher) start(ctx context.Context, s *store.Store, conversation string) error {
	runner, err := l.command(context.WithoutCancel(ctx), Command, conversation)
	if err != nil {
		return err
	}
	log, err := openLog(s)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	reports, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = reports.Close() }()
	runner.Stdout = stdout
	runner.Stderr = log
	detach(runner)
	if err := errors.Join(runner.Start(), stdout.Close()); err != nil {
		return fmt.Errorf("cannot start a runner: %w", err)
	}
	go func() { _ = runner.Wait() }() // or it would stay as a zombie for as long as we run

	defer context.AfterFunc(ctx, func() { _ = reports.Close() })()
	var report startReport
	switch err := json.NewDecoder(reports).Decode(&report); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("the runner stopped as it started; %s may say why", log.Name())
	case report.Refused:
		return store.Refusal(report.Error)
	case report.Error != "":
		return errors.New(report.Error)
	default:
		return nil
	}
}

// Log adds a line to the runners' log, if that can be written. A store in memory has none.
func Log(s *store.Store, line string) {
	if !filepath.IsAbs(s.Path()) {
		return
	}
	if log, err := openLog(s); err == nil {
		_, _ = fmt.Fprintln(log, time.Now().Format(time.DateTime), line)
		_ = log.Close()
	}
}

// openLog returns the file that takes what a runner writes when it crashes.
func openLog(s *store.Store) (*os.File, error) {
	path := filepath.Join(filepath.Dir(s.Path()), "runners.log")
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		flags |= os.O_TRUNC
	}
	return os.OpenFile(path, flags, 0o600)
}
