package runner

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"turnview/session/internal/engine"
	"turnview/session/internal/lines"
	"turnview/session/store"
)

const (
	// drainTime is what clients get to read an engine's last updates. One that needs longer reads the store.
	drainTime = time.Second
	// acceptPause keeps a lack of file handles from becoming a busy loop.
	acceptPause = 50 * time.Millisecond
)

// A Server lets other processes in as guests of one engine. The zero Server needs only its Store.
type Server struct {
	Store *store.Store
	// guests counts those that are still being written to.
	guests sync.WaitGroup
}

// Serve fits [engine.Config.Serve].
func (s *Server) Serve(e *engine.Engine, conversation string) (stop func(), err error) {
	path := address(s.Store, conversation)
	listener, err := listen(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the conversation's socket: %w", err)
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			conn, err := listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(acceptPause)
			default:
				s.guests.Go(func() { serveGuest(e, conn) })
			}
		}
	}()
	return func() {
		_ = os.Remove(path) // the next holder replaces one that stays
		_ = listener.Close()
		<-stopped
	}, nil
}

// ServeIfPossible is Serve for a holder that has its own client, and so can do without a socket.
func (s *Server) ServeIfPossible(e *engine.Engine, conversation string) (stop func(), err error) {
	if stop, err = s.Serve(e, conversation); err != nil {
		return func() {}, nil
	}
	return stop, nil
}

// Drain waits a moment for the guests of an engine that has ended to read its last updates.
func (s *Server) Drain() {
	drained := make(chan struct{})
	go func() {
		s.guests.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
}

// serveGuest hangs up on whatever is not the protocol. Until it has greeted, a client is no guest, and keeps no runner alive.
func serveGuest(e *engine.Engine, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	in := bufio.NewReader(conn)
	var hello greeting
	_ = conn.SetReadDeadline(time.Now().Add(greetingWait))
	if readLine(in, maxGreeting, &hello) != nil || hello.Version < 1 {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	guest, err := e.Join(hello.Role)
	if err != nil {
		return
	}
	defer guest.Leave()
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	go func() {
		readRequests(in, guest)
		hangUp()
		_ = conn.Close() // a write may be waiting for a client that no longer reads
	}()
	writeUpdates(ctx, conn, guest)
}

func readLine(in *bufio.Reader, limit int, into any) error {
	line, err := lines.Read(in, limit)
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}

func readRequests(in *bufio.Reader, guest *engine.Guest) {
	for {
		var request engine.Request
		if readLine(in, maxRequest, &request) != nil {
			return
		}
		_ = guest.Ask(request) // an engine that has ended tells the guest so
	}
}

func writeUpdates(ctx context.Context, conn net.Conn, guest *engine.Guest) {
	out := bufio.NewWriterSize(conn, 64<<10)
	encoder := newEncoder(out)
	_ = encoder.Encode(greeting{Version: version, Process: os.Getpid()}) // Flush has the error
	for out.Flush() == nil {
		updates, err := guest.Next(ctx)
		if err != nil {
			return
		}
		for _, update := range updates {
			_ = encoder.Encode(update) // Flush has the error
		}
	}
}
