// Package settings reads and writes the person's settings file.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// The values of Theme, Enter, Runtime, LoginShell and TerminalClipboard, and the range of FontSize.
const (
	SystemTheme = "system"
	LightTheme  = "light"
	DarkTheme   = "dark"

	EnterSends   = "send"
	EnterNewLine = "newline"

	Resident = "resident"
	PerTurn  = "per-turn"

	Auto   = "auto"
	Always = "always"
	Never  = "never"

	Off   = "off"
	Write = "write"

	MinFontSize = 7.5
	MaxFontSize = 36.0
)

// Settings are the person's choices.
type Settings struct {
	Theme string
	// Font is the history's font family; empty for the system's monospace font.
	Font     string
	FontSize float64
	// Enter is what the Enter key does in the prompt.
	Enter string
	// Runtime is whether an agent's process stays between turns.
	Runtime string
	// LoginShell is when the window takes its environment from the login shell.
	LoginShell string
	// TerminalClipboard is whether a program in a terminal tab may set the clipboard.
	TerminalClipboard string
	// Editor is the command line that opens a file, in which {file} and {line} stand for the place.
	Editor string
	// PiProgram and CodexProgram are paths that override the search for these agents. [File.Programs] has every agent's.
	PiProgram, CodexProgram string
	// Monospace sets prose in Font too, which is otherwise for code and terminals.
	Monospace bool
}

// Program returns the path that is set for Pi or Codex, if any.
//
// Deprecated: use [File.Programs].
func (s Settings) Program(agent string) string {
	return map[string]string{"pi": s.PiProgram, "codex": s.CodexProgram}[agent]
}

// Default returns the settings of somebody who has chosen none.
func Default() Settings {
	return Settings{Theme: SystemTheme, FontSize: 13.5, Enter: EnterSends, Runtime: Resident, LoginShell: Auto, TerminalClipboard: Off}
}

// A File is a settings file.
type File struct {
	Path string
	// CheckFont, if set, says what is wrong with a font family.
	CheckFont func(family string) error
}

// Load always gives usable settings: a value that is missing or wrong has its
// default. The error names each wrong one with its line.
func (f File) Load() (Settings, error) {
	loaded, err := f.read()
	return loaded.Settings, err
}

type contents struct {
	Settings
	agents   map[string]Agent
	programs map[string]string
	text     string
}

func (f File) read() (c contents, err error) {
	c.Settings = Default()
	c.programs = map[string]string{}
	data, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	c.text = string(data)
	var values map[string]any
	meta, err := toml.Decode(c.text, &values)
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		return c, fmt.Errorf("%s, line %d: %s", f.Path, bad.Position.Line, bad.Message)
	}
	if tables, named := values[agentsTable]; named {
		c.agents, err = f.readAgents(c.text, tables)
		delete(values, agentsTable)
	}
	for _, key := range meta.Keys() {
		if len(key) > 1 || key[0] == agentsTable {
			continue
		}
		if problem := f.apply(&c, key[0], values[key[0]]); problem != nil {
			err = errors.Join(err, fmt.Errorf("%s, line %d: %s %w", f.Path, lineOf(c.text, key[0]), key[0], problem))
		}
		delete(values, key[0])
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		err = errors.Join(err, fmt.Errorf("%s, line %d: %s %w", f.Path, lineOf(c.text, name), name, errUnknown))
	}
	return c, err
}

var errUnknown = errors.New("is not a setting; there are theme, font, font_size, monospace, enter, runtime, login_shell, terminal_clipboard, editor, agents, and for each agent one like pi_program")

func (f File) apply(s *contents, name string, value any) error {
	text, isText := value.(string)
	choose := func(target *string, choices ...string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf(`is %#v, but must be "%s"`, value, strings.Join(choices, `" or "`))
		}
		*target = text
		return nil
	}
	if agent, isProgram := strings.CutSuffix(name, "_program"); isProgram {
		return s.setProgram(agent, value)
	}
	switch name {
	case "theme":
		return choose(&s.Theme, SystemTheme, LightTheme, DarkTheme)
	case "enter":
		return choose(&s.Enter, EnterSends, EnterNewLine)
	case "runtime":
		return choose(&s.Runtime, Resident, PerTurn)
	case "login_shell":
		return choose(&s.LoginShell, Auto, Always, Never)
	case "terminal_clipboard":
		return choose(&s.TerminalClipboard, Off, Write)
	case "editor":
		if !isText {
			return fmt.Errorf("is %v, but must be a command line in quotes", value)
		} else if _, err := Words(text); err != nil {
			return err
		}
		s.Editor = text
	case "font":
		if !isText {
			return fmt.Errorf("is %v, but must be a name in quotes", value)
		}
		if f.CheckFont != nil {
			if err := f.CheckFont(text); err != nil {
				return fmt.Errorf("cannot be used: %w", err)
			}
		}
		s.Font = text
	case "monospace":
		on, isBool := value.(bool)
		if !isBool {
			return fmt.Errorf("is %#v, but must be true or false", value)
		}
		s.Monospace = on
	case "font_size":
		size, _ := value.(float64)
		if whole, ok := value.(int64); ok {
			size = float64(whole)
		}
		if !(size >= MinFontSize && size <= MaxFontSize) {
			return fmt.Errorf("is %#v, but must be a number from %g to %g", value, MinFontSize, MaxFontSize)
		}
		s.FontSize = size
	default:
		return errUnknown
	}
	return nil
}

// keyPattern matches a key at the start of a line, up to what follows it.
func keyPattern(name string) string {
	return `(?m)^(\x{FEFF}?[ \t]*\[*["']?` + regexp.QuoteMeta(name) + `["']?[ \t]*`
}

func lineOf(text, name string) int {
	at := regexp.MustCompile(keyPattern(name) + `[=.\]])`).FindStringIndex(text)
	if at == nil {
		return 1
	}
	return strings.Count(text[:at[0]], "\n") + 1
}

// Save changes the values that differ, and keeps the file's comments and layout.
// It leaves a file that has anything wrong with it untouched, and returns that error.
func (f File) Save(s Settings) error {
	old, err := f.read()
	if err != nil {
		return err
	}
	// A key after a table's heading would belong to that table.
	text, tables := old.text, ""
	if at := firstTable.FindStringIndex(text); at != nil {
		text, tables = text[:at[0]], text[at[0]:]
	}
	for i, setting := range s.entries() {
		if setting != old.entries()[i] {
			text = withValue(text, setting[0], setting[1])
		}
	}
	return f.replace(text+tables, s)
}

// firstTable takes in the comments and blank lines above a heading.
var firstTable = regexp.MustCompile(`(?m)^([ \t]*\r?\n)*([ \t]*#.*\n)*[ \t]*\[`)

func (s Settings) entries() [][2]string {
	return [][2]string{
		{"theme", strconv.Quote(s.Theme)}, {"font", strconv.Quote(s.Font)},
		{"font_size", strconv.FormatFloat(s.FontSize, 'f', -1, 64)}, {"enter", strconv.Quote(s.Enter)},
		{"runtime", strconv.Quote(s.Runtime)}, {"login_shell", strconv.Quote(s.LoginShell)}, {"terminal_clipboard", strconv.Quote(s.TerminalClipboard)},
		{"editor", strconv.Quote(s.Editor)}, {"pi_program", strconv.Quote(s.PiProgram)}, {"codex_program", strconv.Quote(s.CodexProgram)},
		{"monospace", strconv.FormatBool(s.Monospace)},
	}
}

func withValue(text, name, value string) string {
	assignment := regexp.MustCompile(keyPattern(name) + `=[ \t]*)("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s#]+)`)
	if at := assignment.FindStringSubmatchIndex(text); at != nil {
		return text[:at[4]] + value + text[at[5]:]
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	return text + name + " = " + value + newline
}

// replace puts text in the file's place in one step, provided that it loads as want.
func (f File) replace(text string, want Settings) error {
	path := f.Path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // people keep settings in a repository, behind a link
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".settings-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(text)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if got, err := (File{draft.Name(), f.CheckFont}).Load(); err != nil || got != want {
		return fmt.Errorf("%s cannot be changed to these settings; edit it by hand", f.Path)
	}
	return os.Rename(draft.Name(), path)
}
