package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"

	"turnview/session/internal/files"
)

const pipePrefix = `\\.\pipe\turnview-`

// listen opens a named pipe for this user alone. Its name is random, so that nobody can take it first, and is kept in the file at path.
func listen(path string) (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	name := rand.Text()
	listener, err := winio.ListenPipe(pipePrefix+name, &winio.PipeConfig{
		SecurityDescriptor: "D:P(A;;GA;;;" + user.User.Sid.String() + ")",
		InputBufferSize:    64 << 10,
		OutputBufferSize:   64 << 10,
	})
	if err != nil {
		return nil, err
	}
	if err := files.Replace(path, []byte(name)); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func dial(ctx context.Context, path string) (net.Conn, error) {
	name, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return winio.DialPipeContext(ctx, pipePrefix+string(name))
}

// detach gives a runner a console that has no window and is not ours, so that closing ours does not end it.
func detach(runner *exec.Cmd) {
	runner.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

func asHelper(helper *exec.Cmd) {
	helper.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
