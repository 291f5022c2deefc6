package runner

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/control"
	"turnview/session/internal/engine"
	"turnview/session/internal/item"
	"turnview/session/store"
)

// refusing is the rules of an engine that takes no prompt, and so needs no agent.
type refusing struct{ engine.Rules }

func (refusing) CheckPrompt(string) error { return errors.New("no prompt is taken here") }

// emptyConversation returns a store in memory, and the id of its one conversation.
func emptyConversation(f *testing.F) (*store.Store, string) {
	s, err := store.InMemory()
	testkit.Check(f, err)
	f.Cleanup(func() { testkit.Check(f, s.Close()) })
	id, err := s.Create("", "", store.Choices{})
	testkit.Check(f, err)
	return s, id
}

// plainRequests is the plain twin of the server's reading. It counts the requests up to the first line that is none, and reports whether one ends the engine.
func plainRequests(input string) (greets bool, count int, ends bool) {
	lines := strings.Split(input, "\n")
	var hello greeting
	if len(lines[0]) > maxGreeting || json.Unmarshal([]byte(lines[0]), &hello) != nil || hello.Version < 1 {
		return false, 0, false
	}
	for _, line := range lines[1:] {
		var request engine.Request
		if json.Unmarshal([]byte(line), &request) != nil {
			break
		}
		count++
		ends = ends || request.Type == control.Quit || request.Type == engine.Interrupt || request.Type == engine.Yield
	}
	return true, count, ends
}

// FuzzRequests wants a reply to each request, a hang-up at the first line that is none, and an engine that still serves its other guest.
func FuzzRequests(f *testing.F) {
	const hello = `{"turnview":1}` + "\n"
	f.Add(hello + `{"type":"prompt","text":"a","operation":"o","queue":true,"images":[{"Name":"a","Data":"YQ=="}]}` + "\n" + `{"type":"cancel"}`)
	f.Add(hello + `{"type":"answer","question":"1","decision":"allow"}` + "\n" + `{"type":"steer","text":"a"}` + "\n" + `{"type":"rename","text":"a"}`)
	f.Add(`{"turnview":2,"window":true,"replies_only":true}` + "\n" + `{"type":"run_queue"}` + "\n" + `{"type":"novel"}` + "\nnull\n[]\n{}")
	f.Add(hello + `{"type":"compact"}` + "\n" + `{"type":"reload"}` + "\n" + `{"type":"detach"}` + "\n" + `{"type":"leave"}` + "\n" + `{"type":"quit"}`)
	f.Add("GET / HTTP/1.1\r\n")
	s, id := emptyConversation(f)
	f.Fuzz(func(t *testing.T, input string) {
		ctx, stop := context.WithTimeout(t.Context(), testkit.Patience)
		defer stop()
		e, err := engine.Open(ctx, engine.Config{Store: s, Rules: refusing{}, Conversation: id, Limits: engine.Limits{Idle: time.Hour}})
		testkit.Check(t, err)
		other, err := e.Join(engine.Role{RepliesOnly: true})
		testkit.Check(t, err)
		ended := make(chan struct{})
		go func() {
			_ = e.Run(ctx) // a request or the test ends it
			close(ended)
		}()
		defer func() {
			stop()
			<-ended
		}()

		client, server := net.Pipe()
		defer func() { _ = client.Close() }()
		testkit.Check(t, client.SetDeadline(time.Now().Add(testkit.Patience)))
		go serveGuest(e, server)
		greets, requests, ends := plainRequests(input)
		lines := strings.SplitAfter(input+"\n", "\n")
		if !greets {
			go write(client, input+"\n")
			wantHangUp(t, client, "")
			return
		}
		go write(client, strings.Join(lines[:1+requests], ""))
		conn := &Conn{conn: client, decoder: json.NewDecoder(client)}
		testkit.Check(t, conn.decoder.Decode(&greeting{}))
		for replies := 0; replies < requests; {
			update, err := conn.Receive()
			if err != nil && ends {
				return
			}
			testkit.Check(t, err)
			if update.Reply {
				replies++
			}
		}
		go write(client, strings.Join(lines[1+requests:], "")+"no request\n")
		wantHangUp(t, io.MultiReader(conn.decoder.Buffered(), client), `"reply":true`)
		testkit.Check(t, other.Ask(engine.Request{Type: control.Cancel}))
		if updates, err := other.Next(ctx); err != nil || !updates[0].Reply {
			t.Errorf("the other guest gets %+v, %v", updates, err)
		}
	})
}

func write(conn net.Conn, text string) { _, _ = io.WriteString(conn, text) } // the server may hang up first

// wantHangUp reads to the end, and wants no line that has a text. Every line has the empty text.
func wantHangUp(t *testing.T, from io.Reader, unwanted string) {
	t.Helper()
	lines := bufio.NewScanner(from)
	for lines.Scan() {
		if strings.Contains(lines.Text(), unwanted) {
			t.Errorf("the server has sent %q", lines.Text())
		}
	}
	testkit.Check(t, lines.Err())
}

// FuzzUpdates wants each update to survive the wire, and a Follower to show no change that has no place in its turn.
func FuzzUpdates(f *testing.F) {
	const start = `{"start":{"turn":1,"prompt":"p","time":"2026-03-02T09:00:00Z","items":[{"kind":"answer","text":"a"}]}}` + "\n"
	f.Add(start + `{"change":{"position":1,"item":{"kind":"answer","text":"b"}}}` + "\n" + start + `{"end":{"turn":1,"outcome":"completed","duration":5}}`)
	f.Add(start + `{"change":{"position":2,"item":{"kind":"tool","tool":"bash","parent":1},"replace":true}}` + "\n" + `{"questions":{"open":[{"id":"1","detail":"d"}]}}`)
	f.Add(`{"status":{"type":"ready","turn":1},"reply":true,"novel":1}` + "\n" + `{"status":{"type":"ended"}}`)
	f.Add(start + `{"change":{"position":0}}`)
	f.Add(start + `{"change":{"position":3}}`)
	f.Add(`{"change":{"position":1}}`)
	f.Add(`{"start":{"turn":0,"items":[{}]}}`)
	s, id := emptyConversation(f)
	f.Fuzz(func(t *testing.T, input string) {
		var shown *item.List
		follower := Follower{Store: s, Conversation: id, Show: func(u engine.Update) error {
			switch {
			case u.Start != nil:
				shown = &item.List{}
				for i, it := range u.Start.Items {
					shown.Apply(item.Change{Position: i + 1, Item: it})
				}
			case u.Change != nil:
				if shown == nil || u.Change.Position < 1 || u.Change.Position > len(shown.Items())+1 {
					t.Fatalf("%+v is shown, and has no place", u.Change)
				}
				shown.Apply(*u.Change)
			case u.End != nil:
				shown = nil
			}
			return nil
		}}
		conn := &Conn{decoder: json.NewDecoder(strings.NewReader(input))}
		for {
			update, err := conn.Receive()
			if err != nil {
				if !errors.Is(err, ErrGone) {
					t.Errorf("the end is %v", err)
				}
				return
			}
			wantSurvivesTheWire(t, update)
			if follower.Take(update) != nil {
				return
			}
		}
	})
}

func wantSurvivesTheWire(t *testing.T, update engine.Update) {
	var first, second bytes.Buffer
	if newEncoder(&first).Encode(update) != nil {
		return // Go reads some times that it will not write
	}
	line := first.String()
	again, err := (&Conn{decoder: json.NewDecoder(&first)}).Receive()
	testkit.Check(t, err)
	testkit.Check(t, newEncoder(&second).Encode(again))
	if second.String() != line || strings.Count(line, "\n") != 1 {
		t.Errorf("%q comes back as %q", line, &second)
	}
}
