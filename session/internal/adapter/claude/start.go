package claude

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/stamp"
	"turnview/session/internal/keeper"
)

const signedOut = agent.SignedOut("Claude Code is not signed in. Sign in with its own program, which “claude auth login” does in a terminal, and try again.")

// ourSettings brings every call to us, since a rule that asks wins over any that allows. So the
// access level holds whatever the person's settings, a skill or a sub-agent's definition allow.
// The hook refuses the worktree that a sub-agent's definition can have made with no call.
const ourSettings = `{"permissions":{"ask":["*"]},"sandbox":{"autoAllowBashIfSandboxed":false},` +
	`"hooks":{"WorktreeCreate":[{"hooks":[{"type":"command","command":"echo Turnview allows no worktree here >&2; exit 2"}]}]}}`

var environment = []string{
	// It says when all its work is over, and has written its transcript by then.
	"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1", "CLAUDE_CODE_EAGER_FLUSH=1",
	// Every command starts in the project, as its card says, whatever cd has come before.
	"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1",
}

// loaded lists what Claude Code reads of its own folder, and of a project's .claude.
var loaded = []string{"settings.json", "settings.local.json", "CLAUDE.md", "rules", "skills", "commands", "agents"}

// ProjectFiles implements [agent.ProjectLoader].
func (Adapter) ProjectFiles(project string) (paths []string) {
	for _, folder := range stamp.Upward(project) {
		paths = append(paths, stamp.In(folder, "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json")...)
		// The person's own files load in any case, though they may lie above the project.
		if own := filepath.Join(folder, ".claude"); own != configFolder() {
			paths = append(paths, stamp.In(own, loaded...)...)
		}
	}
	return paths
}

// resources changes when the instructions, skills or servers that Claude Code loads do.
func (s *session) resources() string {
	paths := stamp.In(configFolder(), loaded...)
	if s.trustsProject() {
		paths = append(paths, Adapter{}.ProjectFiles(s.folder)...)
	}
	return stamp.Of(paths...)
}

func (s *session) trustsProject() bool { return s.options.Trusted && s.options.Project != "" }

func (s *session) arguments() []string {
	args := strings.Fields("-p --input-format stream-json --output-format stream-json --verbose --include-partial-messages --forward-subagent-text " +
		"--permission-prompt-tool stdio --permission-mode default --thinking-display summarized")
	// Its worktrees would take it out of the folder whose changes are tracked.
	args = append(args, "--settings", ourSettings, "--disallowedTools", "EnterWorktree,ExitWorktree")
	if s.options.Access == agent.Read {
		args = append(args, "--tools", "Read,Grep,Glob")
	} else {
		// Naming these two switches them on. Without them it searches with commands, each of which would ask.
		args = append(args, "--allowedTools", "Grep,Glob")
	}
	if !s.trustsProject() {
		args = append(args, "--setting-sources", "user")
	}
	if s.options.Model != "" {
		args = append(args, "--model="+s.options.Model)
	}
	if s.options.Effort != "" {
		args = append(args, "--effort="+s.options.Effort)
	}
	if s.examining {
		args = append(args, "--no-session-persistence", "--strict-mcp-config")
	}
	return args
}

func (s *session) start(ctx context.Context, turn agent.Turn) (err error) {
	if s.folder, err = stamp.WorkingFolder(s.options); err != nil {
		return err
	}
	resume, err := s.prepareRecord()
	if err != nil {
		return err
	}
	env := append(s.program.Environ(), environment...)
	process, err := s.Launch(keeper.Spec{Command: s.program.Command(append(s.arguments(), resume...)...), Dir: s.folder, Env: env, Lock: s.options.Home.Lock})
	if err != nil {
		return err
	}
	s.wire = &wire{Runtime: process}
	s.name = ""
	s.planning = false
	var hello greeting
	if err := s.wire.call(ctx, turn.Cancel, "initialize", object{}, &hello); err != nil {
		return s.explainStart(ctx, err)
	}
	if err := hello.check(); err != nil {
		return err
	}
	s.catalogue = hello.catalogue()
	s.aliases = hello.aliases()
	return s.readChoices(ctx, turn.Cancel)
}

// explainStart blames an old version, which does not know some of our flags.
func (s *session) explainStart(ctx context.Context, err error) error {
	if !strings.Contains(err.Error(), "unknown option") {
		return err
	}
	return cmp.Or(checkVersion(s.program.Version(ctx)), err)
}

// checkVersion refuses what is older than the tested version, since a turn's end and the access levels rest on recent parts of the protocol.
func checkVersion(version string) error {
	if oldest := npmPackage.Tested[0]; version == "" || install.Older(version, oldest) {
		return install.Advice(fmt.Sprintf("Turnview needs Claude Code %s or newer, and this is %s. Run “claude update”, and try again.", oldest, cmp.Or(version, "older")))
	}
	return nil
}

// readChoices asks for the model and the effort, which may come from the person's settings.
func (s *session) readChoices(ctx context.Context, cancel <-chan struct{}) error {
	var settings struct {
		Applied   struct{ Model, Effort string }
		Effective struct{ Permissions struct{ Ask []string } }
	}
	if err := s.wire.call(ctx, cancel, "get_settings", object{}, &settings); err != nil {
		return err
	}
	if s.options.Access != agent.Full && !slices.Contains(settings.Effective.Permissions.Ask, "*") {
		return install.Advice("Claude Code has not taken the setting that makes it ask, so the access level would not hold.")
	}
	s.effort = settings.Applied.Effort
	s.useModel(settings.Applied.Model)
	return agent.Differs("effort", s.options.Effort, s.effort)
}

// useModel adds a model that only the person's settings name.
func (s *session) useModel(id string) {
	s.catalogue.Default = id
	if _, listed := s.catalogue.Find(id); !listed {
		s.catalogue.Models = append(s.catalogue.Models, agent.Model{ID: id, Efforts: efforts})
	}
}

// A greeting is the response to initialize.
type greeting struct {
	Version string `json:"claude_code_version"`
	Account struct{ TokenSource, APIKeySource, APIProvider string }
	Models  []struct {
		Value, ResolvedModel  string
		SupportedEffortLevels []string
	}
	Commands []agent.Command
}

func (g greeting) check() error {
	if err := checkVersion(g.Version); err != nil {
		return err
	}
	if g.Account.APIProvider == "firstParty" && g.Account.TokenSource == "none" && g.Account.APIKeySource == "" {
		return signedOut
	}
	return nil
}

// unlisted holds the commands that Turnview has its own form of, or that need a terminal of Claude Code's.
var unlisted = strings.Fields("clear compact model effort rename color focus heapdump workflow-launch-exec")

// catalogue lists the models by their full names, and takes an alias such as “opus” too.
func (g greeting) catalogue() (c agent.Catalogue) {
	add := func(model agent.Model) {
		if _, listed := c.Find(model.ID); !listed && model.ID != "" {
			c.Models = append(c.Models, model)
		}
	}
	for _, m := range g.Models {
		add(agent.Model{ID: cmp.Or(m.ResolvedModel, m.Value), Efforts: m.SupportedEffortLevels})
		add(agent.Model{ID: m.Value, Efforts: m.SupportedEffortLevels, Hidden: true})
	}
	c.Commands = []agent.Command{{Name: "plan", Description: "Work out a plan for what follows, to approve or send back"}}
	for _, command := range g.Commands {
		if !slices.Contains(unlisted, command.Name) && !strings.HasPrefix(command.Name, "_") {
			c.Commands = append(c.Commands, command)
		}
	}
	return c
}

// aliases returns the short name of each model by its full one.
func (g greeting) aliases() map[string]string {
	aliases := map[string]string{}
	for _, m := range g.Models {
		aliases[m.ResolvedModel] = m.Value
	}
	return aliases
}
