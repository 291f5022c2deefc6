package jsonrpc

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"turnview/fixtures/testkit"
)

// FuzzDecode wants an error that names the agent for a line that is no JSON, and any text to arrive whole inside a message.
func FuzzDecode(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":"r","method":"ask","params":{"a":[1]}}`)
	f.Add(`{"id":1,"error":{"code":-1,"message":"no","data":{"details":"why"}}}`)
	f.Add(`{"id":1,"result":null}` + "\r")
	f.Add("npm warn: \u2028\n")
	f.Add(" ")
	f.Fuzz(func(t *testing.T, line string) {
		peer := &Peer{Name: "The agent"}
		m, err := peer.Decode([]byte(line), true)
		switch {
		case err != nil && !strings.Contains(err.Error(), peer.Name):
			t.Errorf("the error is %q", err)
		case err == nil && strings.TrimSpace(line) != "" && !json.Valid([]byte(line)):
			t.Errorf("it is read as %+v", m)
		case err == nil && m.Error != nil && !strings.HasPrefix(m.Error.Error(), m.Error.Message):
			t.Errorf("the failure %+v reads %q", *m.Error, m.Error)
		}
		if !utf8.ValidString(line) {
			return
		}

		wrapped, err := json.Marshal(map[string]any{
			"id": line, "method": line, "params": map[string]any{"misfit": line, "text": line}, "error": map[string]any{"message": "no", "data": line},
		})
		testkit.Check(t, err)
		m, err = peer.Decode(wrapped, true)
		testkit.Check(t, err)
		var id string
		var params struct {
			Misfit int
			Text   string
		}
		testkit.Check(t, json.Unmarshal(m.ID, &id))
		testkit.Check(t, Loosely(m.Params, &params))
		if id != line || m.Method != line || params.Text != line || !strings.HasSuffix(m.Error.Error(), line) {
			t.Errorf("%s is read as %+v", wrapped, m)
		}
	})
}
