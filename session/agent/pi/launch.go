package pi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnview/assets"
	"turnview/fixtures"
	"turnview/session/agent"
	"turnview/session/agent/demo"
	"turnview/session/agent/internal/keeper"
)

const (
	agentDirVariable = "PI_CODING_AGENT_DIR"
	systemPrompt     = "You are a helpful assistant in a desktop app called Turnview. " +
		"Your only tool, " + demo.Tool + ", returns a short sample text. You cannot read or change any other file."
	noRetries   = `{"retry":{"enabled":false,"provider":{"maxRetries":0}},"compaction":{"enabled":false}}`
	localModels = `{"providers":{"turnview":{"baseUrl":%q,"api":"openai-completions","apiKey":"unused",` +
		`"models":[{"id":"demo","contextWindow":10000000}]}}}`
)

// prepare makes the scratch folder, which lasts for the whole Session.
func (s *session) prepare() (err error) {
	if s.scratch, err = os.MkdirTemp("", "turnview-pi-"); err != nil {
		return err
	}
	if s.scratch, err = filepath.Abs(s.scratch); err != nil {
		return err
	}
	files := map[string]string{
		"work/sample.txt": fixtures.Sample,
		"extension.ts":    string(assets.PiExtension),
		// Pi writes to a session file that exists already from the first message on, in every version.
		"session.jsonl": "",
	}
	if s.options.NoRetries {
		// Project settings, because the RPC for this would rewrite the person's own.
		files["work/.pi/settings.json"] = noRetries
	}
	if s.options.Model == LocalModel {
		if s.local, err = demo.Serve(); err != nil {
			return err
		}
		files["agent/models.json"] = fmt.Sprintf(localModels, s.local.URL)
	}
	for name, content := range files {
		path := filepath.Join(s.scratch, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) command() []string {
	trust := "--no-approve"
	if s.options.NoRetries {
		trust = "--approve"
	}
	command := []string{
		s.program, "--mode", "rpc", "--offline", trust,
		"--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files",
		// Without both of these, SYSTEM.md and APPEND_SYSTEM.md would still load.
		"--system-prompt", systemPrompt, "--append-system-prompt", "",
		"--extension", filepath.Join(s.scratch, "extension.ts"), "--tools", demo.Tool,
		"--session", filepath.Join(s.scratch, "session.jsonl"), "--session-dir", s.scratch,
	}
	if s.local != nil {
		command = append(command, "--model", "turnview/demo")
	} else if s.options.Model != "" {
		command = append(command, "--model", s.options.Model)
	}
	if s.options.Effort != "" {
		command = append(command, "--thinking", s.options.Effort)
	}
	return command
}

func (s *session) environment() []string {
	env := os.Environ()
	if s.local != nil {
		// No keys, sign-in or proxy of the person's can be used by mistake.
		env = slices.DeleteFunc(env, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return !slices.Contains([]string{"PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH"}, name)
		})
		env = append(env, agentDirVariable+"="+filepath.Join(s.scratch, "agent"), "PI_TELEMETRY=0",
			fmt.Sprint("TURNVIEW_SAMPLE_DELAY_MS=", demo.ToolDelay.Milliseconds()))
	} else if dir := os.Getenv(agentDirVariable); dir != "" && !strings.HasPrefix(dir, "~") {
		// Pi runs in another folder, where a relative path would lead elsewhere.
		if dir, err := filepath.Abs(dir); err == nil {
			env = append(env, agentDirVariable+"="+dir)
		}
	}
	if s.options.SampleReads > 0 {
		env = append(env, fmt.Sprint("TURNVIEW_SAMPLE_READS=", s.options.SampleReads-s.sampleReads))
	}
	if s.options.NoRetries {
		env = append(env, "TURNVIEW_NO_EXTRA_REQUESTS=1")
	}
	return env
}

func (s *session) launch() error {
	if s.scratch == "" {
		if err := s.prepare(); err != nil {
			return fmt.Errorf("preparing Pi's scratch folder: %w", err)
		}
	}
	process, err := keeper.Start(keeper.Spec{
		Name: "Pi", Command: s.command(), Dir: filepath.Join(s.scratch, "work"), Env: s.environment(), Scratch: s.scratch,
	})
	if err != nil {
		return err
	}
	s.runtime = &rpc{Runtime: process}
	return nil
}

// start waits for Pi and checks its choices, since Pi lets bad ones pass.
func (s *session) start(ctx context.Context, turn agent.Turn) error {
	if s.runtime == nil {
		if err := s.launch(); err != nil {
			return err
		}
	}
	var facts struct {
		Model    model
		Models   []model
		Levels   []string
		Commands []struct{ Name string }
	}
	for _, question := range []string{"get_state", "get_available_models", "get_available_thinking_levels", "get_commands"} {
		if err := s.runtime.ask(ctx, turn.Cancel, question, &facts); errors.Is(err, agent.ErrCancelled) {
			return err
		} else if err != nil {
			return explainStop(ctx, s.program, err)
		}
	}
	switch {
	case len(facts.Models) == 0:
		return missingSignIn
	case !slices.Contains(facts.Models, facts.Model):
		return advice(fmt.Sprintf("Pi does not offer the model %s, or is not signed in for it. "+
			"Pick one from “pi --list-models”, or sign in. %s", facts.Model, signInSteps))
	case s.options.Effort != "" && !slices.Contains(facts.Levels, s.options.Effort):
		return fmt.Errorf("the model %s has no effort %q; choose one of: %s", facts.Model, s.options.Effort, strings.Join(facts.Levels, ", "))
	}
	s.ready, s.commands = true, nil
	for _, command := range facts.Commands {
		s.commands = append(s.commands, "/"+command.Name)
	}
	turn.Emit(agent.Event{Kind: agent.ModelChosen, Text: facts.Model.String()})
	return nil
}

type model struct{ Provider, ID string }

func (m model) String() string { return m.Provider + "/" + m.ID }
