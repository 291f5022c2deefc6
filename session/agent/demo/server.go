package demo

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"
)

// A Server offers the demo's model to a real agent on loopback, as OpenAI-style
// streamed chat completions. All it knows of a conversation is in each request.
type Server struct {
	// URL is the API's base. Its path is random, which keeps other local programs out.
	URL    string
	server *http.Server
}

// Serve starts a Server.
func Serve() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("serving the local model: %w", err)
	}
	base := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+base+"/chat/completions", complete)
	s := &Server{
		URL:    "http://" + listener.Addr().String() + base,
		server: &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second},
	}
	go func() { _ = s.server.Serve(listener) }() // a failure shows as the agent's own
	return s, nil
}

// Close stops the Server.
func (s *Server) Close() error { return s.server.Close() }

// messageText is a message's content, which comes as a string or as parts.
type messageText string

func (t *messageText) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, part := range parts {
		*t += messageText(part.Text)
	}
	return nil
}

type object = map[string]any

func complete(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct {
			Role    string
			Content messageText
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) == 0 {
		http.Error(w, "the request holds no messages", http.StatusBadRequest)
		return
	}
	var prompt, previous string
	for _, message := range request.Messages {
		if message.Role == "user" {
			prompt, previous = string(message.Content), prompt
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choice object) {
		chunk, _ := json.Marshal(object{"choices": []object{choice}})
		// A client that has gone cancels the request's context.
		_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk)
		_ = http.NewResponseController(w).Flush()
	}
	finish := "stop"
	if last := request.Messages[len(request.Messages)-1]; last.Role == "tool" {
		for piece := range answer(prompt, previous, string(last.Content)) {
			if !pause(r.Context(), nil, pieceDelay) {
				return
			}
			send(object{"delta": object{"content": piece}})
		}
	} else {
		finish = "tool_calls"
		send(object{"delta": object{"tool_calls": []object{{
			"index": 0, "id": fmt.Sprint("call", len(request.Messages)), "type": "function",
			"function": object{"name": Tool, "arguments": "{}"},
		}}}})
	}
	send(object{"delta": object{}, "finish_reason": finish})
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}
