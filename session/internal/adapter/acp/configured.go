package acp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/adapter/released"
)

const examineTime = 30 * time.Second

var enforced = map[agent.Access]string{
	agent.Ask:  "Whatever %s asks about waits for you. It decides by itself what that is, and Turnview cannot stop the rest.",
	agent.Edit: "When %s asks about an edit inside the project, that is allowed; its other requests wait for you. Turnview cannot stop what it does unasked.",
	agent.Full: "All that %s asks for is allowed: it can do whatever you can.",
}

// Settings are what the person has said of an agent.
type Settings struct {
	Command []string
	// Modes names the agent's own mode for an access level, and Options gives values to its other options, by id.
	Modes, Options, Env map[string]string
	// SignIn is the id of the way of signing in to ask for.
	SignIn string
}

// Configured is the [agent.Adapter] of one agent in the person's settings.
type Configured struct{ adapter }

// NewConfigured returns an adapter that uses the Profile of the program, if that is among known.
func NewConfigured(name string, settings Settings, known []*Profile) Configured {
	a := adapter{title: name, settings: settings, known: known}
	if i := slices.IndexFunc(known, func(p *Profile) bool { return p.isRunBy(settings.Command) }); i >= 0 {
		a.profile = known[i]
	}
	return Configured{a}
}

// isRunBy reports whether a command begins with the program, or has its package as npx takes it.
func (p *Profile) isRunBy(command []string) bool {
	isPackage := func(word string) bool { return strings.HasPrefix(word+"@", p.Package.Name+"@") }
	return p.Package.Name != "" && (filepath.Base(command[0]) == p.Package.Command || slices.ContainsFunc(command, isPackage))
}

// Describe offers no read access, since an agent need not ask before it writes.
func (c Configured) Describe(options agent.Options) (agent.Description, error) {
	description := agent.Description{Title: c.title, Notice: c.Disclosure(), Access: []agent.Access{agent.Ask, agent.Edit, agent.Full}}
	if text, offered := enforced[options.Access]; offered {
		description.Enforces = fmt.Sprintf(text, c.title)
	}
	return released.Describe(description, c, options), nil
}

func (c Configured) find() (install.Program, error) {
	command, named := c.settings.Command[0], ""
	if strings.ContainsAny(command, `/\`) {
		named = command
	}
	program, err := install.Package{Title: c.title, Command: command}.Find(named)
	if err != nil && program.Path == "" {
		err = install.Advice(fmt.Sprintf("%s cannot be run: the program “%s” was not found. Install it, or correct its command in Turnview's settings.", c.title, command))
	}
	return program, err
}

// Examine takes the version from the greeting, since the program may know no flag for it.
func (c Configured) Examine(ctx context.Context, _ agent.Options) agent.Report {
	ctx, cancel := context.WithTimeout(ctx, examineTime)
	defer cancel()
	program, err := c.find()
	report := agent.Report{Program: program.Path, Tested: []string{}}
	var scratch string
	if err == nil {
		scratch, err = os.MkdirTemp("", "turnview-examine-")
	}
	if err != nil {
		report.Advice = err.Error()
		return report
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	s, err := c.examine(ctx, program, scratch)
	report.Version = s.greeting.AgentInfo.Version
	report.Catalogue = s.catalogue()
	report.Ready = err == nil
	report.SignedIn = report.Ready && s.isSignedIn()
	_, report.SignedOut = errors.AsType[agent.SignedOut](err)
	if errors.Is(err, agent.ErrCancelled) {
		report.Advice = fmt.Sprintf("%s gave no answer in %g s. Its command may lack the flag that makes it speak ACP.", c.title, examineTime.Seconds())
	} else if err != nil {
		report.Advice = err.Error()
	}
	return report
}

// Open runs nothing.
func (c Configured) Open(options agent.Options) (agent.Session, error) {
	program, err := c.find()
	if err != nil {
		return nil, err
	}
	return c.newSession(program, options), nil
}

// CheckModel implements [agent.ModelChooser].
func (c Configured) CheckModel(ctx context.Context, options agent.Options) error {
	return c.Examine(ctx, options).CheckOptions(options)
}

// CheckTrust implements [agent.TrustChecker].
func (c Configured) CheckTrust(options agent.Options) error {
	if options.Project != "" && !options.Trusted {
		return errors.New(c.title + " loads a project's own instructions and programs in any case, so trust the folder first")
	}
	return nil
}
