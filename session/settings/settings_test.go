package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func fileWith(t *testing.T, text string) File {
	return File{Path: testkit.NewHome(t).Write("settings.toml", text), CheckFont: func(family string) error {
		if family == "Absent" {
			return errors.New("not installed")
		}
		return nil
	}}
}

func (f File) text(t *testing.T) string {
	data, err := os.ReadFile(f.Path)
	testkit.Check(t, err)
	return string(data)
}

func TestSaveAndLoad(t *testing.T) {
	t.Setenv("TURNVIEW_HOME", filepath.Join(t.TempDir(), "not there yet"))
	path, err := Path()
	testkit.Check(t, err)
	f := File{Path: path}
	if got, err := f.Load(); got != Default() || err != nil {
		t.Errorf("with no file: %+v, %v", got, err)
	}
	want := Settings{Theme: DarkTheme, Font: `Odd "語" $1`, FontSize: 15, Enter: EnterNewLine, Runtime: PerTurn, LoginShell: Never, TerminalClipboard: Write, CodexProgram: "~/my codex"}
	testkit.Check(t, f.Save(want))
	if got, err := f.Load(); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestHandEditedFileKeepsItsForm(t *testing.T) {
	f := fileWith(t, "\uFEFFtheme='light' # mine\r\n\r\n# big\r\n  \"font_size\" = 18")
	link := File{Path: f.Path + ".link"}
	testkit.Check(t, os.Symlink(f.Path, link.Path))
	s, err := link.Load()
	if err != nil || s.Theme != LightTheme || s.FontSize != 18 {
		t.Fatalf("got %+v, %v", s, err)
	}
	s.Theme, s.Enter = DarkTheme, EnterNewLine
	testkit.Check(t, link.Save(s))
	if got, want := f.text(t), "\uFEFFtheme=\"dark\" # mine\r\n\r\n# big\r\n  \"font_size\" = 18\r\nenter = \"newline\"\r\n"; got != want {
		t.Errorf("the file became %q", got)
	}
}

func TestWrongValueIsNamedAndNeverOverwritten(t *testing.T) {
	for line, want := range map[string]string{
		`theme = "blue"`:   `line 3: theme is "blue", but must be "system" or "light" or "dark"`,
		`theme = dark`:     `line 3: expected value`,
		`font_size = "14"`: `line 3: font_size is "14", but must be a number from 7.5 to 36`,
		`monospace = "on"`: `line 3: monospace is "on", but must be true or false`,
		`font_size = 400`:  `line 3: font_size is 400`,
		`font_size = nan`:  `line 3: font_size is NaN`,
		`font = 3`:         `line 3: font is 3, but must be a name`,
		`font = "Absent"`:  `line 3: font cannot be used: not installed`,
		`fontsize = 14`:    `line 3: fontsize is not a setting`,
		`window.x = 1`:     `line 3: window is not a setting`,
		"[view]\r\nx = 1":  `line 3: view is not a setting`,
	} {
		text := "# settings\r\nenter = \"newline\"\r\n" + line
		f := fileWith(t, text)
		got, err := f.Load()
		if err == nil || !strings.Contains(err.Error(), f.Path+", "+want) || got.Theme != SystemTheme || got.FontSize != Default().FontSize {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
		if strings.Contains(want, " is ") && got.Enter != EnterNewLine {
			t.Errorf("%s: the good value was dropped too", line)
		}
		if f.Save(Default()) == nil || f.text(t) != text {
			t.Errorf("%s: the file was overwritten", line)
		}
	}
}

func TestAgentsAreReadAndOutlastASave(t *testing.T) {
	const tables = "\n# Mine\n[agents.one]\ncommand = \"run 'two words' --acp\"\n[agents.two]\ncommand = ['C:\\bin', '']\nmodes = { ask = 'careful' }\n"
	f := fileWith(t, "theme = 'dark'\n"+tables)
	s, err := f.Load()
	s.Editor = "code --goto {file}:{line}"
	testkit.Check(t, errors.Join(err, f.Save(s)))
	if f.text(t) != "theme = 'dark'\neditor = \"code --goto {file}:{line}\"\n"+tables {
		t.Errorf("the file is %q", f.text(t))
	}
	if got := fmt.Sprintf("%q", f.Agents()); got != `map["one":{["run" "two words" "--acp"] map[] map[] map[] ""} "two":{["C:\\bin" ""] map["ask":"careful"] map[] map[] ""}]` {
		t.Errorf("agents = %s", got)
	}
	for bad, cause := range map[string]string{
		"[agents.Pi]\ncommand = 'x'": "needs another name", "[agents.x]": "needs a command", "[agents.x]\ncommand = [1]": "must be in quotes",
		"[agents.x]\ncommand = \"'\"": "left open", "[agents.x]\ncommand = 'x'\ntheme = 'dark'": "go above the first agent",
		"[agents.x]\ncommand = 'x'\nmodes = { read = 'y' }": "must have modes like",
	} {
		f := fileWith(t, tables+bad)
		if _, err := f.Load(); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "line 8") || len(f.Agents()) != 2 {
			t.Errorf("%q: %v, leaving %v", bad, err, f.Agents())
		}
	}
}
