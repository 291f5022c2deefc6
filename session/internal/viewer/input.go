package viewer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/lines"
	"turnview/session/store"
)

var errEOF = errors.New("the terminal disconnected (end of input)")

// An ImageReader reads and checks the files of a prompt's images.
type ImageReader func(paths []string) ([]store.Attachment, error)

// PassRequests starts to turn the terminal's commands into calls of ask. When the terminal
// fails, or sends what is no command, ask gets a Request with that Failure.
func (v *Viewer) PassRequests(readImages ImageReader, ask func(engine.Request) error) {
	go v.readCommands(readImages, ask)
	go func() {
		select {
		case err := <-v.failed:
			_ = ask(engine.Request{Failure: err}) // an engine that has ended has no use for it
		case <-v.ctx.Done():
		}
	}()
}

func (v *Viewer) readCommands(readImages ImageReader, ask func(engine.Request) error) {
	reader := bufio.NewReaderSize(untilCtrlC{v.client.Input()}, 64<<10)
	for {
		var request engine.Request
		if command, err := readCommand(reader, v.config.CommandBytes); err != nil {
			request.Failure = err
		} else {
			request = requestOf(command, readImages)
		}
		if ask(request) != nil || request.Failure != nil || request.Type == control.Quit {
			return
		}
	}
}

func readCommand(reader *bufio.Reader, limit int) (control.Command, error) {
	line, err := lines.Read(reader, limit)
	switch {
	case errors.Is(err, lines.ErrTooLong):
		return control.Command{}, fmt.Errorf("oversized command: the limit is %d bytes", limit)
	case errors.Is(err, io.EOF):
		return control.Command{}, engine.Interruption{Err: errEOF}
	case err != nil:
		return control.Command{}, engine.Interruption{Err: fmt.Errorf("%w: %w", errEOF, err)}
	}
	command, err := control.ParseCommand(line)
	if err != nil {
		return command, fmt.Errorf("malformed command: %w", err)
	}
	return command, nil
}

// requestOf reads a prompt's images here, since their paths may be relative to our folder.
func requestOf(c control.Command, readImages ImageReader) engine.Request {
	request := engine.Request{Type: c.Type, Text: c.Text, Operation: c.OperationID, Fresh: c.Fresh, Queue: c.Queue, Question: c.ID, Decision: c.Decision}
	var err error
	if request.Images, err = readImages(c.Images); err != nil {
		request.Unreadable = err.Error()
	}
	return request
}

// untilCtrlC lets a person who has started us in a terminal leave. In raw mode the key is only a byte, which no command has.
type untilCtrlC struct{ io.Reader }

func (r untilCtrlC) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if at := bytes.IndexByte(p[:n], 0x03); at >= 0 {
		return at, errors.New("Ctrl+C was pressed")
	}
	return n, err
}
