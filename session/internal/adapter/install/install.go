// Package install finds an agent's program, and the interpreter that it needs.
package install

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Advice is an error that is meant for people as it stands, in whole sentences.
type Advice string

func (a Advice) Error() string { return string(a) }

// GetNode is the start of a sentence.
const GetNode = "Install Node.js 22.19 or newer from nodejs.org"

// A Package is an agent as npm has it.
type Package struct {
	Title, Command, Name string
	// Tested lists versions, oldest first.
	Tested []string
	// Folder is where its makers' own installer puts it, if that is none of the usual folders.
	Folder string
}

// A Program is an agent that can be run.
type Program struct {
	Path string
	// Interpreter is empty for a program that needs none.
	Interpreter string
	// target is what a Windows shim at Path would run.
	target string
	// folder is to go before PATH, if the Interpreter is not the one there.
	folder string
}

// usualFolders are where installers put programs that a desktop's PATH may lack.
var usualFolders = []string{
	"~/.local/bin", "~/bin", "~/.npm-global/bin", "~/.volta/bin", "~/.bun/bin", "~/.local/share/pnpm", "~/Library/pnpm",
	"~/.nvm/versions/node/*/bin", "~/.config/nvm/versions/node/*/bin", "~/.local/share/fnm/node-versions/*/installation/bin",
	"~/.local/share/mise/shims", "~/.asdf/shims", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin",
	"~/AppData/Roaming/npm", "~/AppData/Local/pnpm", "~/scoop/shims", "C:/Program Files/nodejs",
}

// Absolute expands a leading tilde too.
func Absolute(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		path = home + path[1:]
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func lookInUsualFolders(name string, more ...string) string {
	for _, pattern := range slices.Concat(usualFolders, more) {
		if !strings.HasPrefix(pattern, "~") && !filepath.IsAbs(pattern) {
			continue // another system's
		}
		folders := []string{Absolute(pattern)}
		if parent, rest, several := strings.Cut(pattern, "/*/"); several {
			entries, _ := os.ReadDir(Absolute(parent))
			slices.SortFunc(entries, func(a, b os.DirEntry) int { return compareVersions(b.Name(), a.Name()) })
			for _, entry := range entries {
				folders = append(folders, filepath.Join(Absolute(parent), entry.Name(), rest))
			}
		}
		for _, folder := range folders {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return path
			}
		}
	}
	return ""
}

// Find looks on PATH and then in the usual folders, unless the person has named the program.
func (p Package) Find(named string) (Program, error) {
	var program Program
	path, err := exec.LookPath(p.Command)
	onPath := err == nil && named == ""
	if named != "" {
		if path, err = exec.LookPath(Absolute(named)); err != nil {
			return program, Advice(fmt.Sprintf("%s cannot be run from %s, which Turnview's settings name. Correct or remove %s_program there.", p.Title, named, p.Command))
		}
	} else if !onPath {
		path = lookInUsualFolders(p.Command, p.Folder)
	}
	if program.Path = path; path == "" {
		return program, Advice(fmt.Sprintf("%s is not installed: there is no “%s” on PATH or in the usual folders. %s, run “npm install -g %s”, and try again.", p.Title, p.Command, GetNode, p.Name))
	}
	name := interpreterOf(path)
	if isShim(path) {
		if program.target, name = readShim(path); program.target == "" {
			return program, Advice(fmt.Sprintf("%s is a batch file that npm did not write, and Turnview runs nothing through cmd.exe. Run “npm install -g %s”, or name an .exe as %s_program in Turnview's settings.", path, p.Name, p.Command))
		}
	}
	if name == "" {
		return program, nil
	}
	program.Interpreter, err = exec.LookPath(name)
	// An agent from a version manager's folder was installed for the Node beside it.
	if beside, missing := exec.LookPath(filepath.Join(filepath.Dir(path), name)); missing == nil && (err != nil || !onPath || isShim(path)) {
		program.Interpreter, program.folder = beside, filepath.Dir(beside)
	} else if err != nil {
		program.Interpreter = lookInUsualFolders(name)
		program.folder = filepath.Dir(program.Interpreter)
	}
	if program.Interpreter == "" {
		return program, Advice(fmt.Sprintf("%s needs “%s”, and there is none on PATH or in the usual folders. %s, and try again.", p.Title, name, GetNode))
	}
	return program, nil
}

// interpreterOf returns what a script's first line has env look for.
func interpreterOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	first, _ := bufio.NewReader(file).ReadSlice('\n')
	rest, isScript := strings.CutPrefix(string(first), "#!/usr/bin/env ")
	for word := range strings.FieldsSeq(rest) {
		if isScript && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

// Command returns the program with arguments, which no shell will read.
func (p Program) Command(args ...string) []string {
	switch {
	case p.target == "":
		return append([]string{p.Path}, args...)
	case p.Interpreter == "":
		return append([]string{p.target}, args...)
	default:
		return append([]string{p.Interpreter, p.target}, args...)
	}
}

// Environ returns our environment, with a PATH on which the program finds its interpreter.
func (p Program) Environ() []string {
	if p.folder == "" {
		return os.Environ()
	}
	return append(os.Environ(), "PATH="+p.folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Version runs the program with --version, and returns "" if that gives none.
func (p Program) Version(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	command := p.Command("--version")
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.WaitDelay = p.Environ(), time.Second
	output, err := cmd.CombinedOutput()
	if found := versionPattern.FindAll(output, -1); err == nil && len(found) > 0 {
		return string(found[len(found)-1]) // any warning comes first
	}
	return ""
}

// Older reports whether a version, which may be unknown, comes before another.
func Older(version, than string) bool { return version != "" && compareVersions(version, than) < 0 }

func compareVersions(a, b string) int {
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(versionPattern.FindString(version), ".") {
			n, _ := strconv.Atoi(part)
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b))
}
