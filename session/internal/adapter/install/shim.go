package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// On Windows, npm installs a program as a batch file. Running that would have cmd.exe read
// our arguments, folder names among them, as commands. So we run what it would run.

// shimCall is how npm's and pnpm's shims end: a path from their own folder, and then all arguments.
var shimCall = regexp.MustCompile(`"%(?:dp0%|~dp0)\\([^"%]+)"\s+%\*`)

func isShim(path string) bool {
	kind := strings.ToLower(filepath.Ext(path))
	return kind == ".cmd" || kind == ".bat"
}

// readShim returns no target for a batch file that is something else.
func readShim(path string) (target, interpreter string) {
	text, _ := os.ReadFile(path)
	call := shimCall.FindSubmatch(text)
	if call == nil {
		return "", ""
	}
	target = filepath.Join(filepath.Dir(path), strings.ReplaceAll(string(call[1]), `\`, "/"))
	if interpreter = interpreterOf(target); interpreter == "" && !strings.EqualFold(filepath.Ext(target), ".exe") {
		return "", ""
	}
	return target, interpreter
}
