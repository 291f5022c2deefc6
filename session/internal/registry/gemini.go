package registry

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"turnview/session/agent"
	"turnview/session/internal/adapter/acp"
	"turnview/session/internal/adapter/install"
	"turnview/session/internal/files"
)

var gemini = &acp.Profile{
	Names:   []string{"gemini-cli"},
	Package: install.Package{Title: "Gemini CLI", Command: "gemini", Name: "@google/gemini-cli", Tested: []string{"0.61.0"}},
	Args:    []string{"--acp"},
	Enforces: map[agent.Access]string{
		agent.Read: "Gemini CLI can read the project, and has no tool that runs or changes anything.",
		agent.Ask:  "Gemini CLI reads the project freely. Every edit, command and other tool waits for you, whatever its own settings allow.",
		agent.Edit: "Gemini CLI edits inside the project freely. Commands and other tools wait for you, whatever its own settings allow.",
		agent.Full: "Nothing asks: Gemini CLI can run any command that its own settings do not deny. Its file tools stay in the project.",
	},
	Instructions: []string{"GEMINI.md", ".gemini", ".agents/skills"},
	Prepare:      prepareGemini,
	// Turnview allows the edits of "edit" itself, since autoEdit would let the guarded files through.
	Modes:            map[agent.Access]string{agent.Read: "default", agent.Ask: "default", agent.Edit: "default", agent.Full: "default"},
	Unasking:         []string{"autoEdit", "yolo"},
	RefusesSignedOut: true,
	// To load a session it starts a new record under the same id, and later deletes the real one with that.
	NeverResume:     true,
	AfterCancel:     acp.LosesTurn,
	TokensPerPrompt: true,
	ModePrefix:      "[MODE_UPDATE] ",
	Mend:            mendGeminiCall,
}

func prepareGemini(options agent.Options) (acp.Setup, error) {
	setup := acp.Setup{Env: []string{
		"GEMINI_CLI_TRUST_WORKSPACE=" + strconv.FormatBool(options.Trusted),
		// Otherwise it starts a second copy of itself, and reports no command's output.
		"GEMINI_CLI_NO_RELAUNCH=true",
		"GEMINI_PTY_INFO=child_process",
	}}
	if options.Access == agent.Full {
		if options.Trusted {
			setup.Mode = "yolo" // which it refuses elsewhere, and in which alone a sub-agent may write
		}
		return setup, nil
	}
	// One faulty rule voids its file. So the person's rules have a file of their own.
	var paths []string
	for name, rules := range map[string][]geminiRule{"gemini-level.toml": geminiRules(options.Access), "gemini-own.toml": ownGeminiRules(options.Access)} {
		path := filepath.Join(options.Home.Folder, name)
		if strings.Contains(path, ",") {
			return setup, fmt.Errorf("the rules for Gemini CLI cannot be kept in %s, since it splits a path at a comma", path)
		}
		if len(rules) == 0 {
			continue
		}
		policy, err := toml.Marshal(map[string]any{"rule": rules})
		if err = cmp.Or(err, files.Replace(path, policy)); err != nil {
			return setup, err
		}
		paths = append(paths, path)
	}
	// Where the system has policies of its own, it ignores the first flag.
	list := strings.Join(paths, ",")
	setup.Args = []string{"--admin-policy", list, "--policy", list}
	return setup, nil
}
