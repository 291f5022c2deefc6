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

// A session writes a transcript of Pi's that is shaped like real ones: most of it is the output of calls, of 100 bytes to 25 kB each.
type session struct {
	out     *bufio.Writer
	source  []byte
	random  *rand.Rand
	entries int
	size    int
}

// writeSession returns the path of a new one of some megabytes.
func writeSession(b *testing.B, source []byte, megabytes int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "session.jsonl"))
	testkit.Check(b, err)
	s := session{out: bufio.NewWriter(file), source: source, random: rand.New(rand.NewPCG(uint64(megabytes), 2))}
	s.line(object{"type": "session", "version": 3, "id": store.NewID(), "cwd": "/project"})
	for s.size < megabytes*1e6 {
		s.turn()
	}
	testkit.Check(b, s.out.Flush())
	testkit.Check(b, file.Close())
	return file.Name()
}

func (s *session) line(entry object) {
	data, _ := json.Marshal(entry)
	size, _ := fmt.Fprintf(s.out, "%s\n", data)
	s.size += size
}

func (s *session) message(message object) {
	s.entries++
	entry := object{"type": "message", "id": fmt.Sprint(s.entries), "timestamp": time.Unix(1772442000+5*int64(s.entries), 0).UTC(), "message": message}
	if s.entries > 1 {
		entry["parentId"] = fmt.Sprint(s.entries - 1)
	}
	s.line(entry)
}

func (s *session) passage(size int) string {
	return strings.ToValidUTF8(string(s.source[s.random.IntN(len(s.source)-size):][:size]), "")
}

func (s *session) prose(size int) string { return strings.Join(strings.Fields(s.passage(size)), " ") }

func (s *session) turn() {
	text := func(text string) []object { return []object{{"type": "text", "text": text}} }
	usage := object{"input": 1200, "output": 300, "cacheRead": 48000, "cacheWrite": 0, "totalTokens": 49500, "cost": object{"total": 0.02}}
	reply := func(reason string, content ...object) {
		s.message(object{"role": "assistant", "content": content, "provider": "mock", "model": "m1", "usage": usage, "stopReason": reason})
	}
	s.message(object{"role": "user", "content": text(s.prose(200))})
	for range s.random.IntN(20) {
		id := fmt.Sprint("call", s.entries)
		call := object{"type": "toolCall", "id": id, "name": "bash", "arguments": object{"command": "grep -rn " + s.prose(30)}}
		reply("toolUse", object{"type": "thinking", "thinking": s.prose(300)}, call)
		s.message(object{"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": text(s.passage(100 << s.random.IntN(9)))})
	}
	reply("stop", text("**Done.** "+s.prose(600)+"\n\n````go\n"+s.passage(400)+"\n````")...)
}
