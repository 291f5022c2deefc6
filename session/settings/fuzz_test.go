package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

// FuzzFile wants any file to give usable settings, and each mistake its line. Saving must change just the one value, or else nothing.
func FuzzFile(f *testing.F) {
	f.Add("\uFEFF# mine\r\ntheme = 'dark' # at night\r\nfont_size = 12\r\neditor = \"vim\"\r\nclaude_program = \"/c\"\r\n", `code --goto "{file}"`)
	f.Add("monospace = true\n\n# theirs\n[agents.a]\ncommand = [\"a\", \"--acp\"]\nmodes = { ask = \"m\" }\nenv = { editor = \"e\" }\nsign_in = \"s\"\n", `C:\語`)
	f.Add("agents.b.command = \"b 'c d'\"\nfont = \"\"\"\neditor = \"x\"\n\"\"\"\n", "\x7f")
	f.Add("font_size = nan\ntheme = 1\n[other]\n[[agents]]\n", "'")
	f.Fuzz(func(t *testing.T, text, editor string) {
		file := File{Path: filepath.Join(t.TempDir(), "settings.toml")}
		testkit.Check(t, os.WriteFile(file.Path, []byte(text), 0o600))
		loaded, mistake := file.Load()
		if mistake != nil && !strings.HasPrefix(mistake.Error(), file.Path+", line ") {
			t.Errorf("the mistake is told as %q", mistake)
		}
		fresh := File{Path: filepath.Join(t.TempDir(), "settings.toml")}
		if err := fresh.Save(loaded); err != nil {
			t.Errorf("%+v is loaded, and cannot be saved: %v", loaded, err)
		}

		agents, programs := file.Agents(), file.Programs()
		changed := loaded
		changed.Editor = editor
		if file.Save(changed) != nil {
			if now, err := os.ReadFile(file.Path); err != nil || string(now) != text {
				t.Errorf("a save that failed has left %q, %v", now, err)
			}
			return
		}
		got, err := file.Load()
		if mistake != nil || err != nil || got != changed || !reflect.DeepEqual(file.Agents(), agents) || !reflect.DeepEqual(file.Programs(), programs) {
			t.Errorf("after a save it has %+v, %v and the agents %+v; before, the mistake %v and the agents %+v", got, err, file.Agents(), mistake, agents)
		}
	})
}
