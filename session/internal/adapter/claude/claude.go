// Package claude drives the person's own Claude Code through its stream-json.
package claude

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/released"
)

const title = "Claude Code"

var (
	npmPackage = install.Package{Title: title, Command: "claude", Name: "@anthropic-ai/claude-code", Tested: []string{"2.1.328"}}
	efforts    = []string{"low", "medium", "high", "xhigh", "max"}
	enforced   = map[agent.Access]string{
		agent.Read: "Claude Code can read any file of yours, and has no tool that runs or changes anything.",
		agent.Ask:  "Claude Code reads freely. Every edit, command and other tool waits for you, whatever its own settings allow.",
		agent.Edit: "Claude Code edits inside the project freely. Commands and other tools wait for you, whatever its own settings allow.",
		agent.Full: "Nothing asks: Claude Code can do whatever you can, but for what its own settings deny.",
	}
)

// Adapter is the [agent.Adapter] of Claude Code. It leaves the sign-in to that program, and never sees a token.
type Adapter struct{}

// Describe refuses an effort that no model has.
func (a Adapter) Describe(options agent.Options) (agent.Description, error) {
	if options.Effort != "" && !slices.Contains(efforts, options.Effort) {
		return agent.Description{}, fmt.Errorf("unknown effort %q; choose one of: %s", options.Effort, strings.Join(efforts, ", "))
	}
	description := agent.Description{
		Title:    title,
		Notice:   a.Disclosure(),
		Access:   []agent.Access{agent.Read, agent.Ask, agent.Edit, agent.Full},
		Enforces: enforced[options.Access],
	}
	return released.Describe(description, a, options), nil
}

// Examine sends no prompt, so it leaves no transcript.
func (Adapter) Examine(ctx context.Context, options agent.Options) agent.Report {
	return npmPackage.Examine(ctx, options.Program, func(ctx context.Context, program install.Program, scratch string) (agent.Catalogue, error) {
		s := newSession(program, agent.Options{Access: agent.Ask, Home: agent.Home{Folder: scratch}})
		s.examining = true
		defer s.Stop(ctx)
		err := s.Start(ctx, agent.Turn{Emit: func(agent.Event) {}})
		return s.catalogue, err
	})
}

// Open says what to install if Claude Code is missing.
func (Adapter) Open(options agent.Options) (agent.Session, error) {
	program, err := npmPackage.Find(options.Program)
	if err != nil {
		return nil, err
	}
	return newSession(program, options), nil
}

// SignIn implements [agent.Signer].
func (Adapter) SignIn(options agent.Options) (agent.Launch, error) {
	program, err := npmPackage.Find(options.Program)
	if err != nil {
		return agent.Launch{}, err
	}
	return agent.Launch{Command: program.Command("auth", "login"), Dir: options.Home.Folder, Env: program.Environ()}, nil
}

// CheckModel implements [agent.ModelChooser].
func (a Adapter) CheckModel(ctx context.Context, options agent.Options) error {
	return a.Examine(ctx, options).CheckOptions(options)
}

// MaxSteers implements [agent.Steerer].
func (Adapter) MaxSteers() int { return agent.DefaultMaxSteers }

// ModelTakesImages implements [agent.ImageTaker].
func (Adapter) ModelTakesImages(s agent.Session) bool { return s.TakesImages() }

// Disclosure implements [agent.Remote].
func (Adapter) Disclosure() string {
	return "Your prompts, this conversation and whatever Claude Code reads are sent to the provider that it is signed in to. " +
		"That uses your allowance. Do not enter secrets."
}

// Compact implements [agent.Compactor].
func (Adapter) Compact(ctx context.Context, s agent.Session, turn agent.Turn) error {
	turn.Prompt = "/compact"
	turn.Typed = ""
	return s.Run(ctx, turn)
}
