package pi

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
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
	"turnview/session/internal/adapter/stamp"
	"turnview/session/internal/keeper"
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

// headless is the flags that Pi's own UI goes without.
var headless = []string{"--mode", "rpc", "--no-themes"}

// prepare writes our files, which last for the whole Session at least.
func (s *session) prepare() (err error) {
	if s.folder = s.options.Home.Folder; s.folder == "" {
		if s.folder, err = os.MkdirTemp("", "turnview-pi-"); err != nil {
			return err
		}
	}
	// Pi reports its folder with the links resolved.
	if s.folder, err = stamp.Canonical(s.folder); err != nil {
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

func (s *session) baseCommand() []string {
	trust := "--no-approve"
	if s.options.NoRetries || s.options.Trusted {
		trust = "--approve"
	}
	args := append(slices.Clone(headless), trust, "--extension", filepath.Join(s.folder, extensionFile))
	// Otherwise Pi needs the network for more than its model: it fetches rg and fd for its tools, and a project's packages.
	if s.options.Access == agent.Sample || s.examining {
		args = append(args, "--offline")
	}
	return s.program.Command(args...)
}

func (s *session) command() []string {
	command := append(s.baseCommand(), "--session", s.native.Record, "--session-dir", s.folder)
	switch {
	case s.options.Access == agent.Sample:
		command = append(command, "--tools", demo.Tool, "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files",
			// Without both of these, SYSTEM.md and APPEND_SYSTEM.md would still load.
			"--system-prompt", systemPrompt, "--append-system-prompt", "")
	case !s.options.Trusted:
		// Pi loads a project's instructions along with the person's, trusted or not, so only these are named.
		command = append(command, "--no-context-files")
		for _, path := range ownInstructions() {
			command = append(command, "--append-system-prompt", path)
		}
	}
	if s.options.Access == agent.Read {
		command = append(command, "--tools", readTools)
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
	env := s.program.Environ()
	if s.local != nil {
		// No keys, sign-in or proxy of the person's can be used by mistake.
		env = slices.DeleteFunc(env, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return !slices.Contains([]string{"PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT", "USERPROFILE", "TEMP", "TMP"}, strings.ToUpper(name))
		})
		env = append(env, agentDirVariable+"="+filepath.Join(s.folder, "agent"), "PI_TELEMETRY=0",
			fmt.Sprint("TURNVIEW_SAMPLE_DELAY_MS=", demo.ToolDelay.Milliseconds()))
	} else if os.Getenv(agentDirVariable) != "" {
		// Pi runs in another folder, where a relative path would lead elsewhere.
		env = append(env, agentDirVariable+"="+agentDir())
	}
	env = append(env, "TURNVIEW_ACCESS="+string(s.options.Access))
	if s.options.SampleReads > 0 {
		env = append(env, fmt.Sprint("TURNVIEW_SAMPLE_READS=", s.options.SampleReads-s.sampleReads))
	}
	if s.options.NoRetries {
		env = append(env, "TURNVIEW_NO_EXTRA_REQUESTS=1")
	}
	return env
}

func (s *session) launch(ctx context.Context, cancel <-chan struct{}) (err error) {
	if s.folder == "" {
		if err := s.prepare(); err != nil {
			return fmt.Errorf("preparing Pi's files: %w", err)
		}
	}
	if s.local == nil && !awaitSettings(ctx, cancel) {
		return agent.ErrCancelled
	}
	command := s.command()
	if len(s.options.Without) > 0 && s.options.Access != agent.Sample {
		others, err := s.otherExtensions(ctx, cancel)
		if err != nil {
			return err
		}
		command = append(command, others...)
	}
	s.launched = command
	process, err := s.Launch(s.spec(command))
	s.runtime = newRPC(process)
	return err
}

func (s *session) spec(command []string, env ...string) keeper.Spec {
	return keeper.Spec{
		Name: s.Title, Command: command, Dir: s.workingFolder(), Env: append(s.environment(), env...), Scratch: s.temporary(), Lock: s.options.Home.Lock,
	}
}

// otherExtensions returns flags that load all but those to go without. Pi cannot
// leave one out, so a Pi that has loaded none is asked which it would.
func (s *session) otherExtensions(ctx context.Context, cancel <-chan struct{}) ([]string, error) {
	command := append(s.baseCommand(), "--no-extensions", "--no-session")
	process, err := keeper.Start(s.spec(command, fmt.Sprint("TURNVIEW_LIST_EXTENSIONS=", s.options.Trusted)))
	if err != nil {
		return nil, err
	}
	lister := newRPC(process)
	defer lister.Kill()
	var rec record
	for rec.StatusKey != "turnview-extensions" {
		if rec, err = lister.next(ctx, agent.Turn{Cancel: cancel, Emit: func(agent.Event) {}}); err != nil {
			return nil, err
		} else if rec.Type == "extension_error" {
			return nil, errors.New(extensionFailure(rec))
		}
	}
	var paths []string
	err = json.Unmarshal([]byte(rec.StatusText), &paths)
	flags := []string{"--no-extensions"}
	for _, path := range paths {
		if !slices.Contains(s.options.Without, path) {
			flags = append(flags, "--extension", path)
		}
	}
	return flags, err
}
