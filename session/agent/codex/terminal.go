package codex

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"turnview/session/agent"
)

// SignIn implements [agent.Signer].
func (Adapter) SignIn(options agent.Options) (agent.Launch, error) {
	program, err := npmPackage.Find(options.Program)
	if err != nil {
		return agent.Launch{}, err
	}
	return agent.Launch{Command: program.Command("login"), Dir: options.Home.Folder, Env: environment(program)}, nil
}

// OwnUI keeps clear of the shared server, which would hold on to the thread afterwards.
func (s *session) OwnUI() agent.Launch {
	level := levels[s.options.Access]
	args := []string{"resume", s.native.ID, "--no-daemon", "--cd", s.folder, "--model", s.model, "--ask-for-approval", level.approvals, "-c", s.trust(), "-c", `approvals_reviewer="user"`}
	switch {
	case s.options.Access == agent.Read:
		args = append(args, "-c", "default_permissions="+asTOML(readProfile))
	case s.overrides["permissions."+editProfile] != nil:
		args = append(args, "-c", "default_permissions="+asTOML(editProfile))
	default:
		args = append(args, "--sandbox", level.sandbox)
	}
	for _, key := range slices.Sorted(maps.Keys(s.overrides)) {
		args = append(args, "-c", key+"="+asTOML(s.overrides[key]))
	}
	return agent.Launch{Command: s.program.Command(args...), Dir: s.folder, Env: environment(s.program)}
}

func asTOML(value any) string {
	var parts []string
	switch value := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, asTOML(key)+"="+asTOML(value[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []object:
		for _, table := range value {
			parts = append(parts, asTOML(table))
		}
		return "[" + strings.Join(parts, ",") + "]"
	default:
		text, _ := json.Marshal(value) // a JSON string or boolean is a TOML one too
		return string(text)
	}
}
