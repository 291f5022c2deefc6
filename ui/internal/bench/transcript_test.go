//go:build bench && linux

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/store"
)

type object = map[string]any

// A session writes a transcript that is shaped like real ones: most of it is the output of calls, of 100 bytes to 25 kB each.
type session struct {
	out     *bufio.Writer
	source  []byte
	random  *rand.Rand
	id      string
	entries int
	size    int
}

// A format writes the parts of a turn as one agent does.
type format interface {
	begin()
	prompt(text string)
	call(id, thinking, command, output string)
	answer(text string)
}

type (
	piFormat     struct{ *session }
	codexFormat  struct{ *session }
	claudeFormat struct{ *session }
)

// writeSession returns the path of a new one of some megabytes.
func writeSession(b *testing.B, agent string, source []byte, megabytes int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "session.jsonl"))
	testkit.Check(b, err)
	s := &session{out: bufio.NewWriter(file), source: source, id: store.NewID(), random: rand.New(rand.NewPCG(uint64(megabytes), 2))}
	f := map[string]format{"Pi": piFormat{s}, "Codex": codexFormat{s}, "Claude Code": claudeFormat{s}}[agent]
	f.begin()
	for s.size < megabytes*1e6 {
		f.prompt(s.prose(200))
		for range s.random.IntN(20) {
			f.call(fmt.Sprint("call", s.entries), s.prose(300), "grep -rn "+s.prose(30), s.passage(100<<s.random.IntN(9)))
		}
		f.answer("**Done.** " + s.prose(600) + "\n\n````go\n" + s.passage(400) + "\n````")
	}
	testkit.Check(b, s.out.Flush())
	testkit.Check(b, file.Close())
	return file.Name()
}

func (s *session) line(entry object) {
	s.entries++
	entry["timestamp"] = time.Unix(1772442000+5*int64(s.entries), 0).UTC()
	data, _ := json.Marshal(entry)
	size, _ := fmt.Fprintf(s.out, "%s\n", data)
	s.size += size
}

// child writes a line of a tree, under the line before it.
func (s *session) child(idField, parentField string, entry object) {
	entry[idField] = fmt.Sprint(s.entries)
	if s.entries > 1 {
		entry[parentField] = fmt.Sprint(s.entries - 1)
	}
	s.line(entry)
}

func (s *session) passage(size int) string {
	return strings.ToValidUTF8(string(s.source[s.random.IntN(len(s.source)-size):][:size]), "")
}

func (s *session) prose(size int) string { return strings.Join(strings.Fields(s.passage(size)), " ") }

func textPart(kind, text string) []object { return []object{{"type": kind, "text": text}} }

func (f piFormat) begin() {
	f.line(object{"type": "session", "version": 3, "id": f.id, "cwd": "/project"})
}

func (f piFormat) message(message object) {
	f.child("id", "parentId", object{"type": "message", "message": message})
}

func (f piFormat) reply(reason string, content ...object) {
	usage := object{"input": 1200, "output": 300, "cacheRead": 48000, "cacheWrite": 0, "totalTokens": 49500, "cost": object{"total": 0.02}}
	f.message(object{"role": "assistant", "content": content, "provider": "mock", "model": "m1", "usage": usage, "stopReason": reason})
}

func (f piFormat) prompt(text string) {
	f.message(object{"role": "user", "content": textPart("text", text)})
}
func (f piFormat) answer(text string) { f.reply("stop", textPart("text", text)...) }

func (f piFormat) call(id, thinking, command, output string) {
	f.reply("toolUse", object{"type": "thinking", "thinking": thinking}, object{"type": "toolCall", "id": id, "name": "bash", "arguments": object{"command": command}})
	f.message(object{"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": textPart("text", output)})
}

func (f codexFormat) begin() {
	f.line(object{"type": "session_meta", "payload": object{"id": f.id, "cwd": "/project"}})
}
func (f codexFormat) item(payload object) {
	f.line(object{"type": "response_item", "payload": payload})
}
func (f codexFormat) event(payload object) { f.line(object{"type": "event_msg", "payload": payload}) }

func (f codexFormat) prompt(text string) {
	f.event(object{"type": "task_started"})
	f.item(object{"type": "message", "role": "user", "content": textPart("input_text", text)})
	f.event(object{"type": "user_message", "message": text})
}

func (f codexFormat) call(id, thinking, command, output string) {
	arguments, _ := json.Marshal(object{"cmd": command})
	f.item(object{"type": "reasoning", "summary": textPart("summary_text", thinking)})
	f.item(object{"type": "function_call", "name": "exec_command", "call_id": id, "arguments": string(arguments)})
	f.item(object{"type": "function_call_output", "call_id": id, "output": "Wall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n" + output})
}

func (f codexFormat) answer(text string) {
	f.item(object{"type": "message", "role": "assistant", "content": textPart("output_text", text)})
	f.event(object{"type": "task_complete"})
}

func (f claudeFormat) begin() { f.line(object{"type": "permission-mode", "sessionId": f.id}) }

func (f claudeFormat) message(role string, message object, result any) {
	f.child("uuid", "parentUuid", object{"type": role, "sessionId": f.id, "cwd": "/project", "message": message, "toolUseResult": result})
}

func (f claudeFormat) prompt(text string) { f.message("user", object{"content": text}, nil) }

func (f claudeFormat) answer(text string) {
	f.message("assistant", object{"model": "m1", "content": textPart("text", text), "stop_reason": "end_turn"}, nil)
}

func (f claudeFormat) call(id, thinking, command, output string) {
	for _, part := range []object{{"type": "thinking", "thinking": thinking}, {"type": "tool_use", "id": id, "name": "Bash", "input": object{"command": command}}} {
		f.message("assistant", object{"model": "m1", "content": []object{part}, "stop_reason": "tool_use"}, nil)
	}
	f.message("user", object{"content": []object{{"type": "tool_result", "tool_use_id": id, "content": output}}}, object{"stdout": output})
}
