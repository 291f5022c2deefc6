package acp

import (
	"context"
	"os"
	"slices"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/released"
	"turnview/session/internal/adapter/stamp"
)

// BuiltIn is the [agent.Adapter] of an agent that needs no settings. Its Profile enforces access and trust.
type BuiltIn struct{ adapter }

// NewBuiltIn returns the adapter for a Profile that has a Package.
func NewBuiltIn(profile *Profile) BuiltIn {
	return BuiltIn{adapter{title: profile.Package.Title, profile: profile}}
}

// Describe offers the levels that the Profile can enforce.
func (b BuiltIn) Describe(options agent.Options) (agent.Description, error) {
	levels := slices.DeleteFunc([]agent.Access{agent.Read, agent.Ask, agent.Edit, agent.Full}, func(level agent.Access) bool {
		return b.profile.Enforces[level] == ""
	})
	description := agent.Description{Title: b.title, Notice: b.Disclosure(), Access: levels, Enforces: b.profile.Enforces[options.Access]}
	return released.Describe(description, b, options), nil
}

// Examine sends no prompt.
func (b BuiltIn) Examine(ctx context.Context, options agent.Options) agent.Report {
	var signedIn bool
	report := b.profile.Package.Examine(ctx, options.Program, func(ctx context.Context, program install.Program, scratch string) (agent.Catalogue, error) {
		s, err := b.examine(ctx, program, scratch)
		signedIn = err == nil && s.isSignedIn()
		return s.catalogue(), err
	})
	report.SignedIn = signedIn
	return report
}

// Open says what to install if the program is missing.
func (b BuiltIn) Open(options agent.Options) (agent.Session, error) {
	program, err := b.profile.Package.Find(options.Program)
	if err != nil {
		return nil, err
	}
	return b.newSession(program, options), nil
}

// CheckModel implements [agent.ModelChooser].
func (b BuiltIn) CheckModel(ctx context.Context, options agent.Options) error {
	return b.Examine(ctx, options).CheckOptions(options)
}

// SignIn implements [agent.Signer].
func (b BuiltIn) SignIn(options agent.Options) (agent.Launch, error) {
	program, err := b.profile.Package.Find(options.Program)
	if err != nil {
		return agent.Launch{}, err
	}
	return agent.Launch{Command: program.Command(b.profile.SignInArgs...), Dir: options.Home.Folder, Env: program.Environ()}, nil
}

// ProjectFiles implements [agent.ProjectLoader]. What is in the home folder is the person's own.
func (b BuiltIn) ProjectFiles(project string) (paths []string) {
	home, _ := os.UserHomeDir()
	for _, folder := range stamp.Upward(project) {
		if folder != home {
			paths = append(paths, stamp.In(folder, b.profile.Instructions...)...)
		}
	}
	return paths
}
