package registry

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"turnview/session/agent"
	"turnview/session/internal/adapter/acp"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/files"
)

var openCode = &acp.Profile{
	Names:      []string{"OpenCode"},
	Package:    install.Package{Title: "OpenCode", Command: "opencode", Name: "opencode-ai", Tested: []string{"1.18.33"}, Folder: "~/.opencode/bin"},
	Args:       []string{"acp"},
	SignInArgs: []string{"auth", "login"},
	Enforces: map[agent.Access]string{
		agent.Read: "OpenCode can read any file of yours, and has no tool that runs or changes anything.",
		agent.Ask:  "OpenCode reads freely. Every edit, command and other tool waits for you, whatever its own settings allow.",
		agent.Edit: "OpenCode edits inside the project freely. Commands and other tools wait for you, whatever its own settings allow.",
		agent.Full: "Nothing asks: OpenCode can do whatever you can, but for what its own settings deny.",
	},
	Instructions:    []string{"AGENTS.md", "CLAUDE.md", "opencode.json", "opencode.jsonc", ".opencode", ".claude/skills", ".agents/skills"},
	Prepare:         prepareOpenCode,
	Commands:        []agent.Command{{Name: "compact", Description: "Summarise the conversation, to free the model's context"}},
	AfterCancel:     acp.KeepsAnswer,
	DeniesTogether:  true,
	TokensPerPrompt: true,
	Mend:            mendOpenCodeCall,
}

//go:embed opencode-gate.ts
var openCodeGate []byte

// prepareOpenCode has it load our plugin, since a rule in its settings can outrank any that the environment gives.
func prepareOpenCode(options agent.Options) (acp.Setup, error) {
	gate := filepath.Join(options.Home.Folder, "opencode-gate.ts")
	proof := gate + ".loaded"
	if err := errors.Join(files.Replace(gate, openCodeGate), os.RemoveAll(proof)); err != nil {
		return acp.Setup{}, err
	}
	config, err := withPlugin(cmp.Or(os.Getenv("OPENCODE_CONFIG_CONTENT"), "{}"), gate)
	if err != nil {
		return acp.Setup{}, fmt.Errorf("OPENCODE_CONFIG_CONTENT has to be a plain JSON object, so that Turnview can add to it: %w", err)
	}
	env := []string{
		"OPENCODE_CONFIG_CONTENT=" + config,
		"TURNVIEW_ACCESS=" + string(options.Access),
		"TURNVIEW_GATE_PROOF=" + proof,
		// It also serves the conversation on a port, which every user of the machine can reach.
		"OPENCODE_SERVER_PASSWORD=" + rand.Text(),
	}
	if !options.Trusted {
		env = append(env, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	}
	check := func() error {
		if _, err := os.Stat(proof); err != nil && options.Access != agent.Full {
			return errors.New("OpenCode has not loaded Turnview's plugin, as happens with OPENCODE_PURE, so nothing would ask for approval")
		}
		return nil
	}
	return acp.Setup{Env: env, Check: check}, nil
}

func withPlugin(config, path string) (string, error) {
	var fields map[string]any
	if err := json.Unmarshal([]byte(config), &fields); err != nil || fields == nil {
		return "", cmp.Or(err, errors.New("it is null"))
	}
	plugins, _ := fields["plugin"].([]any)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	fields["plugin"] = append(plugins, address.String())
	data, err := json.Marshal(fields)
	return string(data), err
}
