package settings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"
)

// An Agent is a program that speaks the Agent Client Protocol.
type Agent struct {
	Command []string
	// Modes names the agent's own mode for an access level.
	Modes map[string]string
}

const agentsTable = "agents"

// Agents returns those that the file names without a mistake. Load reports the others.
func (f File) Agents() map[string]Agent {
	loaded, _ := f.read()
	return loaded.agents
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

var agentName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]{0,39}$`)

func readAgent(name string, value any) (a Agent, err error) {
	if !agentName.MatchString(name) || slices.Contains([]string{"demo", "pi", "codex"}, strings.ToLower(name)) {
		return a, errors.New("needs another name: up to 40 letters, digits, dots and dashes, and not demo, pi or codex")
	}
	table, _ := value.(map[string]any)
	for key := range table {
		if key != "command" && key != "modes" {
			return a, fmt.Errorf("has %q, where there are only command and modes; Turnview's own settings go above the first agent", key)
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
	modes, isTable := table["modes"].(map[string]any)
	a.Modes = map[string]string{}
	for level, mode := range modes {
		a.Modes[level], _ = mode.(string)
		isTable = isTable && a.Modes[level] != "" && slices.Contains([]string{"ask", "edit", "full"}, level)
	}
	if !isTable && table["modes"] != nil {
		return a, errors.New(`must have modes like { ask = "…", edit = "…", full = "…" }`)
	}
	return a, nil
}
