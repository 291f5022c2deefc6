package install

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func TestShimsAreNeverRun(t *testing.T) {
	home := testkit.NewHome(t)
	node := home.Write("my npm/"+map[bool]string{true: "node.exe", false: "node"}[runtime.GOOS == "windows"], "")
	script := home.Write("my npm/node_modules/@a/b/cli.js", "#!/usr/bin/env node\n")
	native := filepath.Join(home.Dir, "my npm", "b.exe")
	for text, want := range map[string][]string{
		`IF EXIST "%dp0%\node.exe" (SET "_prog=x")` + "\r\n" + `title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\@a\b\cli.js" %*`: {node, script},
		`"%~dp0\node.exe"  "%~dp0\..\my npm\node_modules\@a\b\cli.js" %*`:                                                         {node, script},
		`"%dp0%\b.exe"   %*`:   {native},
		`"%dp0%\other.cmd" %*`: nil,
		`wsl b %*`:             nil,
	} {
		program, err := Package{Command: "b"}.Find(home.Write("my npm/b.cmd", text))
		if want == nil {
			if err == nil || !strings.Contains(err.Error(), "runs nothing through cmd.exe") {
				t.Errorf("%s: err = %v", text, err)
			}
		} else if got := program.Command("a & b"); err != nil || !slices.Equal(got, append(want, "a & b")) {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
}
