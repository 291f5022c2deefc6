// Package editor reads the place in a file that a word names, and finds the command that opens it.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"turnview/session/settings"
)

// A Place is a file, and a line from 1 or else 0.
type Place struct {
	File string
	Line int
}

var withLine = regexp.MustCompile(`^(.*?\pL.*?)(?::|#L)(\d{1,9})(?:[:#-].*)?$`)

// Parse reads a word such as parser.go:42, parser.go:42:7 or parser.go#L42.
func Parse(word string) Place {
	word = strings.TrimPrefix(word, "@")
	if found := withLine.FindStringSubmatch(word); found != nil {
		line, _ := strconv.Atoi(found[2])
		return Place{found[1], line}
	}
	return Place{File: word}
}

// arguments are those of the editors that do not take +LINE before the file.
var arguments = map[string][]string{
	"code codium code-insiders cursor windsurf":           {"--goto", "{file}:{line}"},
	"subl sublime_text zed zeditor hx helix":              {"{file}:{line}"},
	"idea goland pycharm webstorm clion kate kwrite mate": {"--line", "{line}", "{file}"},
}

var inTerminal = strings.Fields("vi vim nvim view nano pico micro hx helix kak joe mcedit ne mg editor sensible-editor")

// ErrNone is the result of Command when no editor has been chosen.
var ErrNone = errors.New("no editor has been chosen")

// Command returns the program and its arguments, which no shell will read, and whether it needs a terminal.
// The line is that of the settings. Without one, VISUAL and then EDITOR count.
func Command(line string, p Place) (command []string, terminal bool, err error) {
	line = cmp.Or(line, os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if command, err = settings.Words(line); err != nil {
		return nil, false, fmt.Errorf("the editor's command %w", err)
	} else if len(command) == 0 {
		return nil, false, ErrNone
	}
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(command[0])), ".exe")
	terminal = slices.Contains(inTerminal, name) || strings.HasPrefix(name, "emacs") && (slices.Contains(command, "-nw") || slices.Contains(command, "-t"))
	if command[0], err = exec.LookPath(command[0]); err != nil {
		return nil, false, fmt.Errorf("the editor cannot be run: %w", err)
	} else if extension := strings.ToLower(filepath.Ext(command[0])); extension == ".cmd" || extension == ".bat" {
		return nil, false, fmt.Errorf("%s is a batch file, which a shell would read; name the editor's .exe in the settings", command[0])
	}
	if !strings.Contains(line, "{file}") {
		more := []string{"+{line}", "{file}"}
		for names, special := range arguments {
			if slices.Contains(strings.Fields(names), name) {
				more = special
			}
		}
		command = append(command, more...)
	}
	fill := strings.NewReplacer("{file}", p.File, "{line}", strconv.Itoa(max(p.Line, 1)))
	for i := range command[1:] {
		command[i+1] = fill.Replace(command[i+1])
	}
	return command, terminal, nil
}
