package acp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/jsonrpc"
	"turnview/session/internal/adapter/stamp"
	"turnview/session/internal/keeper"
)

const (
	signInRequired   = -32000
	notFound         = -32002
	requestCancelled = -32800

	// commandsTime is how long we wait for the commands, which come after the session.
	commandsTime = time.Second
	// replayPause ends a replay, which some agents send only after they have answered the request to load.
	replayPause = 300 * time.Millisecond
)

var errCannotResume = errors.New("it cannot resume a session")

type greeting struct {
	ProtocolVersion   int
	AgentCapabilities sdk.AgentCapabilities
	AgentInfo         struct{ Name, Version string }
	AuthMethods       []signInMethod
}

func (s *session) start(ctx context.Context, turn agent.Turn) error {
	err := s.connect(ctx, turn)
	if err == nil && s.recognise() && s.profile.Prepare != nil {
		s.Kill()
		err = s.connect(ctx, turn)
	}
	// The settings may name a version that is older than our flags, and that worked without them.
	if err != nil && !errors.Is(err, agent.ErrCancelled) && !s.isBuiltIn() && len(s.setup.Args) > 0 {
		s.Kill()
		s.withoutFlags = true
		if err = s.connect(ctx, turn); err == nil {
			turn.Emit(agent.Event{Kind: agent.Notice, Once: true, Text: "Take care: " + s.title + " does not start with Turnview's rules, so it decides by itself what to ask about."})
		}
	}
	if err != nil {
		return err
	}
	if err := s.open(ctx, turn); err != nil {
		return err
	}
	if s.setup.Check == nil {
		return nil
	}
	// A command of the person's may run the program where our files do not reach, as in a container.
	err = s.setup.Check()
	if err != nil && !s.isBuiltIn() {
		turn.Emit(agent.Event{Kind: agent.Notice, Once: true, Text: "Take care: " + err.Error() + "."})
		return nil
	}
	return err
}

// recognise reports whether the greeting has shown an unknown command to be a known program.
func (s *session) recognise() bool {
	i := slices.IndexFunc(s.known, func(p *Profile) bool { return slices.Contains(p.Names, s.greeting.AgentInfo.Name) })
	if s.profile != unknownProgram || i < 0 {
		return false
	}
	s.profile = s.known[i]
	return true
}

func (s *session) launchSpec() (spec keeper.Spec, err error) {
	if s.folder, err = stamp.WorkingFolder(s.options); err != nil {
		return spec, err
	}
	if s.profile.Prepare != nil {
		options := s.options
		if options.Home.Folder, err = stamp.Canonical(options.Home.Folder); err != nil {
			return spec, err
		}
		if s.setup, err = s.profile.Prepare(options); err != nil {
			return spec, err
		}
	}
	if s.withoutFlags {
		s.setup.Args = nil
	}
	args := s.profile.Args
	if !s.isBuiltIn() {
		args = s.settings.Command[1:]
	}
	env := slices.Concat(s.program.Environ(), s.setup.Env)
	for _, name := range slices.Sorted(maps.Keys(s.settings.Env)) {
		env = append(env, name+"="+s.settings.Env[name])
	}
	command := s.program.Command(slices.Concat(args, s.setup.Args)...)
	return keeper.Spec{Command: command, Dir: s.folder, Env: env, Lock: s.options.Home.Lock}, nil
}

func (s *session) connect(ctx context.Context, turn agent.Turn) error {
	spec, err := s.launchSpec()
	if err != nil {
		return err
	}
	process, err := s.Launch(spec)
	if err != nil {
		return err
	}
	s.runtime = &jsonrpc.Peer{Runtime: process, Name: s.title, Intercept: s.takeWhileOpening}
	s.greeting, s.account, s.id, s.commands = greeting{}, unknownAccount, "", nil
	hello := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "turnview", Version: "1"}}
	if err := s.runtime.Call(ctx, turn.Cancel, sdk.AgentMethodInitialize, hello, &s.greeting); err != nil {
		return err
	}
	if version := s.greeting.ProtocolVersion; version != sdk.ProtocolVersionNumber {
		return fmt.Errorf("%s speaks version %d of ACP, and Turnview only version %d", s.title, version, sdk.ProtocolVersionNumber)
	}
	return nil
}

// takeWhileOpening passes over the history that a load replays, since the store has that already.
func (s *session) takeWhileOpening(ctx context.Context, m jsonrpc.Message) {
	if n, isUpdate := notificationIn(m); isUpdate {
		if s.id == "" || n.SessionId == s.id {
			s.noteSettings(n.Update)
		}
	} else if m.Method != "" && m.ID != nil {
		s.runtime.Refuse(ctx, m)
	} else {
		s.account.note(m)
	}
}

// An opening is the answer to a request for a session.
type opening struct {
	SessionID     sdk.SessionId
	ConfigOptions []sdk.SessionConfigOption
	Modes         *sdk.SessionModeState
	// Models is the older way to offer them, which the SDK has dropped.
	Models *struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	}
}

func (s *session) open(ctx context.Context, turn agent.Turn) error {
	s.runtime.Intercept = s.takeWhileOpening
	s.readRecord()
	open := s.resume
	if s.profile.NeverResume || !s.hasRecord() && !s.prompted {
		open = s.begin
	}
	opened, err := open(ctx, turn)
	if isRefusal(err, signInRequired) && s.signIn(ctx, turn) {
		opened, err = open(ctx, turn)
	}
	if err != nil {
		return s.explain(err)
	}
	s.id = opened.SessionID
	s.choices = newChoices(opened)
	s.tokens = tokenCounter{perPrompt: s.profile.TokensPerPrompt}
	s.runtime.Intercept = s.takeBetweenTurns
	return nil
}

func isRefusal(err error, code int) bool {
	refusal, refused := errors.AsType[*jsonrpc.Failure](err)
	return refused && refusal.Code == code
}

// request calls a method that opens a session.
func (s *session) request(ctx context.Context, turn agent.Turn, method string, params map[string]any) (opened opening, err error) {
	params["cwd"] = s.folder
	params["mcpServers"] = []any{}
	if s.profile.SessionMeta != nil {
		params["_meta"] = s.profile.SessionMeta
	}
	err = s.runtime.Call(ctx, turn.Cancel, method, params, &opened)
	return opened, err
}

func (s *session) begin(ctx context.Context, turn agent.Turn) (opening, error) {
	opened, err := s.request(ctx, turn, sdk.AgentMethodSessionNew, map[string]any{})
	if err != nil {
		return opened, err
	}
	// A conversation that is retold keeps the id of its first session.
	if s.hasRecord() {
		s.forgotten = agent.AllTurns
		s.awaitCommands(ctx)
	} else {
		s.native = agent.Native{ID: string(opened.SessionID), Record: s.newRecordPath()}
	}
	return opened, nil
}

func (s *session) resume(ctx context.Context, turn agent.Turn) (opening, error) {
	if !s.hasRecord() || !s.canResume() {
		return opening{}, s.lost(errCannotResume)
	}
	method := sdk.AgentMethodSessionLoad
	if s.greeting.AgentCapabilities.SessionCapabilities.Resume != nil {
		method = sdk.AgentMethodSessionResume
	}
	opened, err := s.request(ctx, turn, method, map[string]any{"sessionId": s.native.ID})
	if err != nil {
		return opened, s.noteRefusal(err)
	}
	opened.SessionID = sdk.SessionId(s.native.ID)
	if method == sdk.AgentMethodSessionLoad {
		s.skipReplay(ctx)
	}
	if s.record.Refused {
		s.record.Refused = false
		return opened, s.writeRecord()
	}
	return opened, nil
}

// noteRefusal gives a session up if the agent does not know it, or refuses it twice in a row. Many agents have only one code for every error.
func (s *session) noteRefusal(err error) error {
	refusal, refused := errors.AsType[*jsonrpc.Failure](err)
	switch {
	case !refused || refusal.Code == signInRequired:
		return err
	case refusal.Code == notFound || s.record.Refused:
		return s.lost(refusal)
	}
	s.record.Refused = true
	return errors.Join(fmt.Errorf("%w; try again, and if that fails too, a fresh session is offered", err), s.writeRecord())
}

// lost removes the record, so that a fresh session is offered.
func (s *session) lost(why error) error {
	_ = os.Remove(s.native.Record) // if it stays, the next prompt fails in the same way
	return fmt.Errorf("%s no longer has this conversation: %w", s.title, why)
}

func (s *session) skipReplay(ctx context.Context) {
	for {
		m, err := s.read(ctx, time.After(replayPause))
		if err != nil {
			return
		}
		s.takeWhileOpening(ctx, m)
	}
}

func (s *session) awaitCommands(ctx context.Context) {
	for timeout := time.After(commandsTime); s.commands == nil; {
		m, err := s.read(ctx, timeout)
		if err != nil {
			s.commands = []agent.Command{} // so that nobody waits again
			return
		}
		s.runtime.Intercept(ctx, m)
	}
}
