package settings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/shlex"
)

// An Agent is a program that speaks the Agent Client Protocol.
type Agent struct {
	Command []string
	// Modes names the agent's own mode for an access level, Options gives values to its other options, and Env adds to its environment.
	Modes, Options, Env map[string]string
	// SignIn is the id of the way of signing in that the agent is asked for, when it wants one.
	SignIn string
}

const agentsTable = "agents"

// Agents returns those that the file names without a mistake. Load reports the others.
func (f File) Agents() map[string]Agent {
	loaded, _ := f.read()
	return loaded.agents
}

// Programs returns, by agent, the paths that override the search for built-in ones.
func (f File) Programs() map[string]string {
	loaded, _ := f.read()
	return loaded.programs
}

func (c *contents) setProgram(agent string, value any) error {
	path, isText := value.(string)
	if !isText {
		return fmt.Errorf("is %v, but must be a path in quotes", value)
	}
	c.programs[agent] = path
	c.PiProgram = c.programs["pi"]
	c.CodexProgram = c.programs["codex"]
	return nil
}

// Words splits a command line as a shell would, and expands nothing.
func Words(line string) ([]string, error) {
	words, err := shlex.Split(line)
	if err != nil {
		return nil, errors.New("has a quote or a backslash that is left open")
	}
	return words, nil
}

func (f File) readAgents(text string, value any) (agents map[string]Agent, err error) {
	tables, isTable := value.(map[string]any)
	if !isTable {
		return nil, fmt.Errorf("%s, line %d: agents must be tables, such as [agents.gemini]", f.Path, lineOf(text, agentsTable))
	}
	agents = map[string]Agent{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if agent, problem := readAgent(name, tables[name]); problem != nil {
			line := max(lineOf(text, agentsTable+"."+name), lineOf(text, agentsTable))
			err = errors.Join(err, fmt.Errorf("%s, line %d: the agent %q %w", f.Path, line, name, problem))
		} else {
			agents[name] = agent
		}
	}
	return agents, err
}

// agentName leaves the length to maxAgentName, since a counted repeat of these classes takes megabytes to compile.
var agentName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

const maxAgentName = 40

func readAgent(name string, value any) (a Agent, err error) {
	if !agentName.MatchString(name) || utf8.RuneCountInString(name) > maxAgentName || slices.Contains([]string{"demo", "pi", "codex"}, strings.ToLower(name)) {
		return a, errors.New("needs another name: up to 40 letters, digits, dots and dashes, and not demo, pi or codex")
	}
	table, _ := value.(map[string]any)
	for key := range table {
		if !slices.Contains([]string{"command", "modes", "options", "env", "sign_in"}, key) {
			return a, fmt.Errorf("has %q, where there are only command, modes, options, env and sign_in; Turnview's own settings go above the first agent", key)
		}
	}
	line, _ := table["command"].(string)
	if a.Command, err = Words(line); err != nil {
		return a, fmt.Errorf("has a command that %w", err)
	}
	list, _ := table["command"].([]any)
	for _, item := range list {
		word, isText := item.(string)
		if a.Command = append(a.Command, word); !isText {
			return a, fmt.Errorf("has %v in its command, which must be in quotes", item)
		}
	}
	if len(a.Command) == 0 || a.Command[0] == "" {
		return a, errors.New(`needs a command, such as command = "gemini --acp"`)
	}
	var ok bool
	a.Modes, ok = textTable(table["modes"])
	for level, mode := range a.Modes {
		ok = ok && mode != "" && slices.Contains([]string{"ask", "edit", "full"}, level)
	}
	if !ok {
		return a, errors.New(`must have modes like { ask = "…", edit = "…", full = "…" }`)
	}
	if a.Options, ok = textTable(table["options"]); !ok {
		return a, errors.New(`must have options like { fast = "on" }, with each value in quotes`)
	}
	if a.Env, ok = textTable(table["env"]); !ok {
		return a, errors.New(`must have an env like { NAME = "value" }, with each value in quotes`)
	}
	if a.SignIn, ok = table["sign_in"].(string); !ok && table["sign_in"] != nil {
		return a, errors.New("must have its sign_in in quotes")
	}
	return a, nil
}

// textTable reads a table whose values are all text. One that is missing is empty.
func textTable(value any) (texts map[string]string, ok bool) {
	table, isTable := value.(map[string]any)
	texts = map[string]string{}
	for key, item := range table {
		if texts[key], ok = item.(string); !ok {
			return nil, false
		}
	}
	return texts, isTable || value == nil
}
