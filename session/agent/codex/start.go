package codex

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"turnview/session/agent"
	"turnview/session/agent/internal/install"
	"turnview/session/agent/internal/jsonrpc"
	"turnview/session/agent/internal/keeper"
	"turnview/session/agent/internal/stamp"
)

const (
	clientName = "turnview"
	// planTool is off unless somebody switches it on.
	planTool      = "tools.update_plan.enabled"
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

// resources changes when the instructions, skills or servers that Codex loads do.
func (s *session) resources() string {
	loaded := []string{"AGENTS.override.md", "AGENTS.md", "config.toml", "hooks.json", "rules", "skills"}
	paths := append(stamp.In(home(), loaded...), install.Absolute("~/.agents/skills"))
	for _, folder := range stamp.Upward(s.folder) {
		// An untrusted folder's skills count too, since each has to be switched off by name.
		if paths = append(paths, stamp.In(folder, ".agents/skills", ".codex/skills")...); s.options.Trusted {
			paths = slices.Concat(paths, stamp.In(filepath.Join(folder, ".codex"), loaded...), stamp.In(folder, "AGENTS.override.md", "AGENTS.md"))
		}
	}
	return stamp.Of(paths...)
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

// connect starts a runtime, and returns what it offers.
func (s *session) connect(ctx context.Context, turn agent.Turn) (catalogue agent.Catalogue, err error) {
	if s.folder = s.options.Project; s.folder == "" {
		if s.folder, err = stamp.Canonical(filepath.Join(s.options.Home.Folder, "work")); err != nil {
			return catalogue, err
		}
	}
	process, err := s.Launch(keeper.Spec{
		Command: s.program.Command("app-server", "-c", s.trust()), Dir: s.folder, Env: environment(s.program), Lock: s.options.Home.Lock,
	})
	if err != nil {
		return catalogue, err
	}
	s.runtime = &jsonrpc.Peer{Runtime: process, Name: "Codex"}
	// Ending a cancelled turn's commands is among the experimental calls.
	hello := object{"clientInfo": object{"name": clientName, "version": "1"}, "capabilities": object{"experimentalApi": true}}
	if err := s.runtime.Call(ctx, turn.Cancel, "initialize", hello, nil); err != nil {
		return catalogue, err
	}
	s.runtime.Notify(ctx, "initialized", nil)
	var signIn struct {
		Account            *struct{}
		RequiresOpenaiAuth bool
	}
	if err := s.runtime.Call(ctx, turn.Cancel, "account/read", object{}, &signIn); err != nil {
		return catalogue, err
	} else if signIn.Account == nil && signIn.RequiresOpenaiAuth {
		return catalogue, missingSignIn
	}
	return s.catalogue(ctx, turn.Cancel)
}

func (s *session) catalogue(ctx context.Context, cancel <-chan struct{}) (catalogue agent.Catalogue, err error) {
	for params := (object{}); params != nil; {
		var page struct {
			Data []struct {
				Model                     string
				IsDefault                 bool
				InputModalities           []string
				SupportedReasoningEfforts []struct{ ReasoningEffort string }
			}
			NextCursor string
		}
		if err := s.runtime.Call(ctx, cancel, "model/list", params, &page); err != nil {
			return catalogue, err
		}
		for _, m := range page.Data {
			model := agent.Model{ID: m.Model, TextOnly: m.InputModalities != nil && !slices.Contains(m.InputModalities, "image")}
			for _, effort := range m.SupportedReasoningEfforts {
				model.Efforts = append(model.Efforts, effort.ReasoningEffort)
			}
			if catalogue.Models = append(catalogue.Models, model); m.IsDefault {
				catalogue.Default = m.Model
			}
		}
		if params = nil; page.NextCursor != "" {
			params = object{"cursor": page.NextCursor}
		}
	}
	var settings struct {
		Config  struct{ Model string }
		Origins map[string]any
	}
	err = s.runtime.Call(ctx, cancel, "config/read", object{"cwd": s.folder}, &settings)
	catalogue.Default, s.planChosen = cmp.Or(settings.Config.Model, catalogue.Default), settings.Origins[planTool] != nil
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
	if s.options.Effort != "" {
		config["model_reasoning_effort"] = s.options.Effort
	}
	for _, server := range s.options.Without {
		config["mcp_servers."+server+".enabled"] = false
	}
	var found struct {
		Data []struct {
			Skills []struct{ Path, Scope string }
			Errors []struct{ Path, Message string }
		}
	}
	if err := s.runtime.Call(ctx, turn.Cancel, "skills/list", object{"cwds": []string{s.folder}}, &found); err != nil {
		return nil, err
	}
	// Codex loads a project's skills whether it is trusted or not.
	disabled := []object{}
	for _, entry := range found.Data {
		for _, skill := range entry.Skills {
			if skill.Scope == "repo" && !s.options.Trusted {
				disabled = append(disabled, object{"path": skill.Path, "enabled": false})
			}
		}
		for _, bad := range entry.Errors {
			turn.Notify(fmt.Sprintf("The skill %s failed to load, and Codex goes on without it: %s", bad.Path, bad.Message))
		}
	}
	if len(disabled) > 0 {
		config["skills.config"] = disabled
	}
	return config, nil
}

type opened struct {
	Thread                                         struct{ ID, Path, Name string }
	Model, ReasoningEffort, Cwd, ApprovalsReviewer string
	ApprovalPolicy                                 any
	Sandbox                                        struct{ Type string }
}

var brokenServer = regexp.MustCompile(`required MCP servers failed to initialize: ([\w-]+): (.*)`)

func (s *session) start(ctx context.Context, turn agent.Turn) error {
	catalogue, err := s.connect(ctx, turn)
	if err == nil && s.options.Model != "" {
		err = catalogue.Check(s.options.Model, s.options.Effort)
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
	if err != nil {
		return err
	}
	if s.options.Model != "" {
		params["model"] = s.options.Model
	}
	copied := filepath.Dir(s.native.Record) == s.options.Home.Folder
	if s.native.Record != "" && !copied {
		method, params["threadId"], params["excludeTurns"] = "thread/resume", s.native.ID, true
	}
	var thread opened
	if err := s.runtime.Call(ctx, turn.Cancel, method, params, &thread); err != nil {
		if found := brokenServer.FindStringSubmatch(err.Error()); found != nil {
			return agent.Broken{Name: found[1], Err: install.Advice(found[2])}
		}
		return err
	}
	if s.options.Effort != "" {
		err = catalogue.Check(thread.Model, s.options.Effort)
	}
	err = cmp.Or(err, agent.Differs("model", s.options.Model, thread.Model), agent.Differs("effort", s.options.Effort, thread.ReasoningEffort),
		agent.Differs("folder", s.folder, thread.Cwd), agent.Differs("sandbox", level.reported, thread.Sandbox.Type),
		agent.Differs("approval policy", level.approvals, fmt.Sprint(thread.ApprovalPolicy)), agent.Differs("approver", "user", thread.ApprovalsReviewer))
	if err == nil && copied {
		err = s.inject(ctx, turn.Cancel, thread.Thread.ID)
	}
	if err != nil {
		return err
	}
	s.native, s.name = agent.Native{ID: thread.Thread.ID, Record: thread.Thread.Path}, thread.Thread.Name
	model, _ := catalogue.Find(thread.Model)
	s.model, s.effort, s.overrides, s.textOnly = thread.Model, thread.ReasoningEffort, config, model.TextOnly
	return nil
}

// inject gives a new thread what the model saw in a copy of ours. Codex resumes no file but its own.
func (s *session) inject(ctx context.Context, cancel <-chan struct{}, thread string) error {
	file, err := os.Open(s.native.Record)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	past, err := readRollout(file)
	if err != nil || len(past.context) == 0 {
		return err
	}
	return s.runtime.Call(ctx, cancel, "thread/inject_items", object{"threadId": thread, "items": past.context}, nil)
}
