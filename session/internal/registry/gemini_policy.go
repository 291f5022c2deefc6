package registry

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"turnview/session/agent"
)

// A geminiRule is one of a policy file's. The one with the highest priority wins.
type geminiRule = map[string]any

// The priorities of our own rules. The person's lie between these.
const (
	lowestOwnRule, highestOwnRule = 10, 990
	planRule                      = 995
)

var (
	geminiReadingTools = []string{
		"read_file", "list_directory", "glob", "grep_search", "write_todos", "update_topic", "get_internal_docs",
		"list_background_processes", "read_background_output", "codebase_investigator", "cli_help", "complete_task",
	}
	workingModes, planMode = []string{"default", "autoEdit", "yolo"}, []string{"plan"}
)

func geminiHome() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
}

// geminiRules returns those that make a level below full true.
func geminiRules(level agent.Access) []geminiRule {
	rules := []geminiRule{{"toolName": geminiReadingTools, "decision": "allow", "priority": 3}}
	if level == agent.Read {
		rules = append(rules, geminiRule{"toolName": "*", "decision": "deny", "priority": 1})
	} else {
		rules = append(rules,
			geminiRule{"toolName": "*", "decision": "ask_user", "priority": 1, "modes": workingModes},
			// Without a pattern, it would let through the commands that it takes for harmless, such as "uniq in out".
			geminiRule{"toolName": "run_shell_command", "argsPattern": ".", "decision": "ask_user", "priority": 2, "modes": workingModes},
			// Its plan mode has these limits too, but the person's settings outrank those.
			geminiRule{
				"toolName": []string{"run_shell_command", "write_file", "replace"}, "decision": "deny", "priority": planRule, "modes": planMode,
				"denyMessage": "In plan mode you can only read, and write the plan.",
			},
			geminiRule{
				"toolName": []string{"write_file", "replace"}, "argsPattern": `"file_path":"[^"]*\.md"`, "decision": "ask_user", "priority": planRule + 1, "modes": planMode,
			})
	}
	return rules
}

// ownGeminiRules returns what is to stay of the person's, which our file outranks: those that deny, and the
// exceptions to those, which now ask. A file that cannot be read counts for nothing in Gemini CLI either.
func ownGeminiRules(level agent.Access) (kept []geminiRule) {
	paths, _ := filepath.Glob(filepath.Join(geminiHome(), "policies", "*.toml"))
	for _, path := range paths {
		var file struct{ Rule []geminiRule }
		_, _ = toml.DecodeFile(path, &file)
		for _, rule := range file.Rule {
			priority, _ := rule["priority"].(int64)
			isException := rule["commandPrefix"] != nil || rule["commandRegex"] != nil || rule["argsPattern"] != nil
			if rule["decision"] != "deny" && (!isException || level == agent.Read) {
				continue
			}
			if rule["decision"] != "deny" {
				rule["decision"] = "ask_user"
			}
			rule["priority"] = min(priority+lowestOwnRule, highestOwnRule)
			kept = append(kept, rule)
		}
	}
	return kept
}
