package pi

import (
	"cmp"
	"context"
	"crypto/rand"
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
	extensionFile = "extension.ts"
	readTools     = "read,grep,find,ls"
	systemPrompt  = "You are a helpful assistant in a desktop app called Turnview. " +
		"Your only tool, " + demo.Tool + ", returns a short sample text. You cannot read or change any other file."
	noRetries   = `{"retry":{"enabled":false,"provider":{"maxRetries":0}},"compaction":{"enabled":false}}`
	localModels = `{"providers":{"turnview":{"baseUrl":%q,"api":"openai-completions","apiKey":"unused",` +
		`"models":[{"id":"demo","contextWindow":10000000}]}}}`
)

// prepare writes our files, which last for the whole Session at least.
func (s *session) prepare() (err error) {
	if s.folder = s.options.Home.Folder; s.folder == "" {
		if s.folder, err = os.MkdirTemp("", "turnview-pi-"); err != nil {
			return err
		}
	}
	if s.folder, err = filepath.Abs(s.folder); err != nil {
		return err
	}
	files := map[string]string{"work/sample.txt": fixtures.Sample, extensionFile: string(assets.PiExtension)}
	if s.native.Record == "" {
		// Pi writes to a session file that exists already from its start on, in every version.
		name := "pi-" + strings.ToLower(rand.Text()[:8]) + ".jsonl"
		files[name], s.native = "", agent.Native{Record: filepath.Join(s.folder, name)}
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
		path := filepath.Join(s.folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return relocate(s.native.Record, s.workingFolder())
}

func (s *session) workingFolder() string {
	return cmp.Or(s.options.Project, filepath.Join(s.folder, "work"))
}

func (s *session) command() []string {
	trust := "--no-approve"
	if s.options.NoRetries {
		trust = "--approve"
	}
	command := []string{
		s.program, "--mode", "rpc", "--offline", trust, "--no-themes", "--no-context-files",
		"--extension", filepath.Join(s.folder, extensionFile), "--session", s.native.Record, "--session-dir", s.folder,
	}
	if s.options.Access == agent.Sample {
		command = append(command, "--tools", demo.Tool, "--no-extensions", "--no-skills", "--no-prompt-templates",
			// Without both of these, SYSTEM.md and APPEND_SYSTEM.md would still load.
			"--system-prompt", systemPrompt, "--append-system-prompt", "")
	} else {
		command = append(command, "--tools", readTools)
		// Pi loads a project's instructions along with the person's, trusted or not, so only these are named.
		for _, path := range ownInstructions() {
			command = append(command, "--append-system-prompt", path)
		}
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
		env = append(env, agentDirVariable+"="+filepath.Join(s.folder, "agent"), "PI_TELEMETRY=0",
			fmt.Sprint("TURNVIEW_SAMPLE_DELAY_MS=", demo.ToolDelay.Milliseconds()))
	} else if os.Getenv(agentDirVariable) != "" {
		// Pi runs in another folder, where a relative path would lead elsewhere.
		env = append(env, agentDirVariable+"="+agentDir())
	}
	if s.options.Access == agent.Read {
		env = append(env, "TURNVIEW_ONLY_TOOLS="+readTools)
	}
	if s.options.SampleReads > 0 {
		env = append(env, fmt.Sprint("TURNVIEW_SAMPLE_READS=", s.options.SampleReads-s.sampleReads))
	}
	if s.options.NoRetries {
		env = append(env, "TURNVIEW_NO_EXTRA_REQUESTS=1")
	}
	return env
}

func (s *session) launch(ctx context.Context, cancel <-chan struct{}) error {
	if s.folder == "" {
		if err := s.prepare(); err != nil {
			return fmt.Errorf("preparing Pi's files: %w", err)
		}
	}
	if s.local == nil && !awaitSettings(ctx, cancel) {
		return agent.ErrCancelled
	}
	s.loaded = s.resources()
	process, err := keeper.Start(keeper.Spec{
		Name: "Pi", Command: s.command(), Dir: s.workingFolder(), Env: s.environment(), Scratch: s.temporary(), Lock: s.options.Home.Lock,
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
		if err := s.launch(ctx, turn.Cancel); err != nil {
			return err
		}
	}
	var facts struct {
		SessionID, SessionName string
		Model                  model
		Models                 []model
		Levels                 []string
		Commands               []struct{ Name string }
	}
	for _, question := range []string{"get_state", "get_available_models", "get_available_thinking_levels", "get_commands"} {
		if err := s.runtime.ask(ctx, turn.Cancel, command{Type: question}, &facts); errors.Is(err, agent.ErrCancelled) {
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
	s.ready, s.commands, s.model = true, nil, facts.Model.String()
	s.native.ID, s.name = facts.SessionID, facts.SessionName
	s.runtime.Started()
	for _, command := range facts.Commands {
		s.commands = append(s.commands, "/"+command.Name)
	}
	return nil
}

type model struct{ Provider, ID string }

func (m model) String() string { return m.Provider + "/" + m.ID }
