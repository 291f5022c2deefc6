package codex

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/stamp"
	"turnview/session/internal/keeper"
)

const (
	clientName = "turnview"
	// planTool is off unless somebody switches it on.
	planTool = "tools.update_plan.enabled"
	// summaries are off for every model unless somebody asks, and without them no thinking shows.
	summaries     = "model_reasoning_summary"
	missingSignIn = agent.SignedOut("Codex is not signed in. Run “codex login” in a terminal, and try again.")
)

// home is the person's own folder of Codex's. We only ever read there, and never the sign-in.
func home() string { return install.Absolute(cmp.Or(os.Getenv("CODEX_HOME"), "~/.codex")) }

func environment(program install.Program) []string {
	if os.Getenv("CODEX_HOME") == "" {
		return program.Environ()
	}
	return append(program.Environ(), "CODEX_HOME="+home()) // a relative one would lead elsewhere from the working folder
}

// loaded is what Codex reads in its own folder, and in a project's.
var loaded = []string{"AGENTS.override.md", "AGENTS.md", "config.toml", "hooks.json", "rules", "skills"}

// ProjectFiles implements [agent.ProjectLoader].
func (Adapter) ProjectFiles(project string) (paths []string) {
	for _, folder := range stamp.Upward(project) {
		paths = slices.Concat(paths, stamp.In(filepath.Join(folder, ".codex"), loaded...), stamp.In(folder, "AGENTS.override.md", "AGENTS.md", ".agents/skills"))
	}
	// The person's own files load in any case, though they may lie above the project.
	return slices.DeleteFunc(paths, func(path string) bool {
		return filepath.Dir(path) == home() || path == install.Absolute("~/.agents/skills")
	})
}

// resources changes when the instructions, skills or servers that Codex loads do, or the paths that its sandbox guards.
func (s *session) resources() string {
	paths := append(stamp.In(home(), loaded...), install.Absolute("~/.agents/skills"))
	for _, folder := range stamp.Upward(s.folder) {
		// An untrusted folder's skills count too, since each has to be switched off by name.
		paths = append(paths, stamp.In(folder, ".agents/skills", ".codex/skills")...)
	}
	if s.options.Trusted {
		paths = append(paths, Adapter{}.ProjectFiles(s.folder)...)
	}
	return stamp.Of(paths...) + fmt.Sprint(s.guardedPaths())
}

// trust is always stated. Left to itself, Codex trusts a folder that it may write to, and records that in the person's settings.
func (s *session) trust() string {
	folders, word := stamp.Upward(s.folder), "untrusted"
	if s.options.Trusted {
		folders, word = folders[:1], "trusted"
	}
	entries := object{}
	for _, folder := range folders {
		entries[folder] = object{"trust_level": word}
	}
	return "projects=" + asTOML(entries)
}

// connect starts a runtime, and finds out what it offers.
func (s *session) connect(ctx context.Context, turn agent.Turn) (err error) {
	if s.folder, err = stamp.WorkingFolder(s.options); err != nil {
		return err
	}
	process, err := s.Launch(keeper.Spec{
		Command: s.program.Command("app-server", "-c", s.trust()), Dir: s.folder, Env: environment(s.program), Lock: s.options.Home.Lock,
	})
	if err != nil {
		return err
	}
	s.runtime = &jsonrpc.Peer{Runtime: process, Name: "Codex"}
	// Ending a cancelled turn's commands is among the experimental calls.
	hello := object{"clientInfo": object{"name": clientName, "version": "1"}, "capabilities": object{"experimentalApi": true}}
	if err := s.runtime.Call(ctx, turn.Cancel, "initialize", hello, nil); err != nil {
		return err
	}
	s.runtime.Notify(ctx, "initialized", nil)
	var signIn struct {
		Account            *struct{}
		RequiresOpenaiAuth bool
	}
	if err := s.runtime.Call(ctx, turn.Cancel, "account/read", object{}, &signIn); err != nil {
		return err
	}
	if signIn.Account == nil && signIn.RequiresOpenaiAuth {
		return missingSignIn
	}
	s.catalogue, err = s.readCatalogue(ctx, turn.Cancel)
	return err
}

type listedModel struct {
	Model                     string
	IsDefault, Hidden         bool
	InputModalities           []string
	SupportedReasoningEfforts []struct{ ReasoningEffort, Description string }
}

func (m listedModel) offer() agent.Model {
	model := agent.Model{ID: m.Model, Hidden: m.Hidden, EffortNotes: map[string]string{}}
	model.TextOnly = m.InputModalities != nil && !slices.Contains(m.InputModalities, "image")
	for _, effort := range m.SupportedReasoningEfforts {
		model.Efforts = append(model.Efforts, effort.ReasoningEffort)
		model.EffortNotes[effort.ReasoningEffort] = effort.Description
	}
	return model
}

func (s *session) readCatalogue(ctx context.Context, cancel <-chan struct{}) (catalogue agent.Catalogue, err error) {
	for params := (object{"includeHidden": true}); ; {
		var page struct {
			Data       []listedModel
			NextCursor string
		}
		if err := s.runtime.Call(ctx, cancel, "model/list", params, &page); err != nil {
			return catalogue, err
		}
		for _, m := range page.Data {
			catalogue.Models = append(catalogue.Models, m.offer())
			if m.IsDefault {
				catalogue.Default = m.Model
			}
		}
		if page.NextCursor == "" {
			break
		}
		params["cursor"] = page.NextCursor
	}
	var settings struct {
		Config struct {
			Model   string
			Summary string `json:"model_reasoning_summary"`
		}
		Origins map[string]any
	}
	err = s.runtime.Call(ctx, cancel, "config/read", object{"cwd": s.folder}, &settings)
	catalogue.Default = cmp.Or(settings.Config.Model, catalogue.Default)
	s.planChosen = settings.Origins[planTool] != nil
	s.summary = settings.Config.Summary
	if _, listed := catalogue.Find(""); !listed {
		// Codex knows nothing of another provider's model, and these are the efforts that all take.
		catalogue.Models = slices.Insert(catalogue.Models, 0, agent.Model{ID: catalogue.Default, Efforts: []string{"low", "medium", "high"}})
	}
	return catalogue, err
}

// config is sent with every start and resume, since Codex forgets it in between.
func (s *session) config(ctx context.Context, turn agent.Turn) (object, error) {
	config := object{"features.default_mode_request_user_input": true, "suppress_unstable_features_warning": true}
	if !s.planChosen {
		config[planTool] = true
	}
	config[summaries] = cmp.Or(s.summary, "auto")
	if s.options.Effort != "" {
		config["model_reasoning_effort"] = s.options.Effort
	}
	for _, server := range s.options.Without {
		config["mcp_servers."+server+".enabled"] = false
	}
	disabled, err := s.listSkills(ctx, turn)
	if len(disabled) > 0 {
		config["skills.config"] = disabled
	}
	return config, err
}

type opened struct {
	Thread                                         struct{ ID, Path, Name string }
	Model, ReasoningEffort, Cwd, ApprovalsReviewer string
	ApprovalPolicy                                 any
	Sandbox                                        struct{ Type string }
	CollaborationMode                              struct{ Mode string }
}

var brokenServer = regexp.MustCompile(`required MCP servers failed to initialize: ([\w-]+): (.*)`)

func (s *session) start(ctx context.Context, turn agent.Turn) error {
	err := s.connect(ctx, turn)
	if err == nil && s.options.Model != "" {
		err = s.catalogue.Check(s.options.Model, s.options.Effort)
	}
	if err == nil && runtime.GOOS == "windows" && s.options.Access != agent.Full {
		err = s.prepareWindowsSandbox(ctx, turn)
	}
	if err != nil {
		return err
	}
	level := levels[s.options.Access]
	method, params := "thread/start", object{"cwd": s.folder, "sandbox": level.sandbox, "approvalPolicy": level.approvals, "approvalsReviewer": "user"}
	config, err := s.config(ctx, turn)
	if params["config"] = config; err == nil && s.options.Access == agent.Read {
		err = s.voidStandingApprovals(ctx, turn.Cancel, params, config)
	}
	if err == nil {
		err = s.guardFiles(ctx, turn.Cancel, params, config)
	}
	if err != nil {
		return err
	}
	if s.options.Model != "" {
		params["model"] = s.options.Model
	}
	copied := filepath.Dir(s.native.Record) == s.options.Home.Folder
	if s.native.Record != "" && !copied {
		method, params["threadId"], params["excludeTurns"] = "thread/resume", s.native.ID, true
		if err := s.prepareToResume(ctx, turn); err != nil {
			return err
		}
	}
	var thread opened
	if err := s.runtime.Call(ctx, turn.Cancel, method, params, &thread); err != nil {
		if found := brokenServer.FindStringSubmatch(err.Error()); found != nil {
			return agent.Broken{Name: found[1], Err: install.Advice(found[2])}
		}
		return err
	}
	if s.options.Effort != "" {
		err = s.catalogue.Check(thread.Model, s.options.Effort)
	}
	err = cmp.Or(err, agent.Differs("model", s.options.Model, thread.Model), agent.Differs("effort", s.options.Effort, thread.ReasoningEffort),
		stamp.SameFolder(s.folder, thread.Cwd), agent.Differs("sandbox", level.reported, thread.Sandbox.Type),
		agent.Differs("approval policy", level.approvals, fmt.Sprint(thread.ApprovalPolicy)), agent.Differs("approver", "user", thread.ApprovalsReviewer))
	if err == nil && copied {
		err = s.inject(ctx, turn.Cancel, thread.Thread.ID)
	}
	if err != nil {
		return err
	}
	s.native, s.name = agent.Native{ID: thread.Thread.ID, Record: thread.Thread.Path}, thread.Thread.Name
	s.model = thread.Model
	s.effort = thread.ReasoningEffort
	s.overrides = config
	if thread.CollaborationMode.Mode == "plan" { // as after a crash in the middle of one
		return s.setUsualMode(ctx)
	}
	return nil
}

// prepareToResume brings a thread back from Codex's archive, and keeps its goal from starting turns that nobody has asked for.
func (s *session) prepareToResume(ctx context.Context, turn agent.Turn) error {
	if archived(s.native.Record) != "" {
		if err := s.runtime.Call(ctx, turn.Cancel, "thread/unarchive", object{"threadId": s.native.ID}, nil); err != nil {
			return err
		}
	}
	return s.pauseStoredGoal(ctx, turn)
}

// inject gives a new thread what the model saw in a copy of ours. Codex resumes no file but its own.
func (s *session) inject(ctx context.Context, cancel <-chan struct{}, thread string) error {
	file, err := os.Open(s.native.Record)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	items, err := contextOf(file)
	if err != nil || len(items) == 0 {
		return err
	}
	return s.runtime.Call(ctx, cancel, "thread/inject_items", object{"threadId": thread, "items": items}, nil)
}
