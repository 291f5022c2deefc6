package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/internal/adapter/acp"
	"turnview/session/internal/adapter/edits"
	"turnview/session/internal/adapter/jsonrpc"
)

// Gemini CLI reports neither a call's input nor a command's exit status. Its own transcript has both, a moment after the call has ended.
const (
	transcriptWait, transcriptPoll = 300 * time.Millisecond, 5 * time.Millisecond
	transcriptTail                 = 4 << 20
)

var exitCode = regexp.MustCompile(`\nExit Code: (\d+)(\n(Signal|Background PIDs|Process Group PGID): .*)*(\n</untrusted_context>)?$`)

func mendGeminiCall(ctx context.Context, c *acp.Call) {
	tool, _, _ := strings.Cut(string(c.ToolCallId), "__")
	switch {
	case c.Title == "" && c.IsOver(): // it was refused before it started
		var args struct {
			Command string
			File    string `json:"file_path"`
			Folder  string `json:"dir_path"`
			Agent   string `json:"agent_name"`
		}
		c.RawInput = findGeminiCall(ctx, c).Args
		_ = jsonrpc.Loosely(c.RawInput, &args)
		c.Title = cmp.Or(args.Command, args.File, args.Folder, args.Agent, tool)
	case c.Kind == sdk.ToolKindExecute:
		mendGeminiCommand(ctx, c)
	case tool == "invoke_agent":
		c.RawInput = jsonObject("prompt", c.Title)
	case tool == "write_todos" && c.IsOver():
		c.RawInput = findGeminiCall(ctx, c).Args
	case tool == "write_todos":
		c.RawInput = json.RawMessage(`{"todos":[]}`)
	case tool == "exit_plan_mode":
		path, _ := strings.CutPrefix(c.Title, "Requesting plan approval for: ")
		if plan, _ := edits.ContentOf(path); plan != "" {
			c.Kind = sdk.ToolKindSwitchMode
			c.RawInput = jsonObject("plan", plan)
		}
	}
}

func mendGeminiCommand(ctx context.Context, c *acp.Call) {
	if c.IsOver() {
		if strings.HasPrefix(c.ContentText(), "Blocked: command substitution") {
			c.Status = sdk.ToolCallStatusFailed
		}
		for _, result := range findGeminiCall(ctx, c).Result {
			if code := exitCode.FindStringSubmatch(result.FunctionResponse.Response.Output); code != nil {
				c.ExitStatus, _ = strconv.Atoi(code[1])
			}
		}
		return
	}
	// The title is the command. The text names its folder, and then has the model's description in brackets.
	text := c.ContentText()
	c.Content = nil
	if strings.HasPrefix(text, "[current working directory ") {
		c.RawInput = jsonObject("command", c.Title)
	} else {
		c.RawInput = jsonObject("command", c.Title, "folder", text)
	}
}

func jsonObject(namesAndValues ...string) json.RawMessage {
	fields := map[string]string{}
	for i := 0; i < len(namesAndValues); i += 2 {
		fields[namesAndValues[i]] = namesAndValues[i+1]
	}
	data, _ := json.Marshal(fields) // it is plain text
	return data
}

type geminiCall struct {
	ID     string
	Args   json.RawMessage
	Result []struct {
		FunctionResponse struct{ Response struct{ Output string } }
	}
}

// findGeminiCall returns the zero geminiCall if the transcript does not have it in time.
func findGeminiCall(ctx context.Context, c *acp.Call) geminiCall {
	ctx, cancel := context.WithTimeout(ctx, transcriptWait)
	defer cancel()
	root := filepath.Join(geminiHome(), "tmp")
	id, _, _ := strings.Cut(c.Session, "-")
	for {
		paths, _ := filepath.Glob(filepath.Join(root, "*", "chats", "session-*-"+id+".jsonl"))
		for _, path := range paths {
			if call, found := geminiCallIn(tailOf(path), string(c.ToolCallId)); found {
				return call
			}
		}
		select {
		case <-ctx.Done():
			return geminiCall{}
		case <-time.After(transcriptPoll):
		}
	}
}

func tailOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	_, _ = file.Seek(-transcriptTail, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(file)
	return tail
}

func geminiCallIn(lines []byte, id string) (geminiCall, bool) {
	for line := range bytes.Lines(lines) {
		var message struct{ ToolCalls []geminiCall }
		if !bytes.Contains(line, []byte(id)) || jsonrpc.Loosely(line, &message) != nil {
			continue
		}
		for _, call := range message.ToolCalls {
			if call.ID == id {
				return call, true
			}
		}
	}
	return geminiCall{}, false
}
