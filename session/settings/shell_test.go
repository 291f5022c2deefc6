package settings

import (
	"os"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
)

func TestLoginShellEnvironment(t *testing.T) {
	for name, c := range map[string]struct {
		setting, term, profile string
		adopted                bool
		problem                string
	}{
		"from an icon":           {Auto, "", "", true, ""},
		"from a terminal":        {Auto, "xterm", "", false, ""},
		"always":                 {Always, "xterm", "", true, ""},
		"never":                  {Never, "", "", false, ""},
		"with a daemon and chat": {Auto, "", "echo hello; sleep 2 & read answer", true, ""},
		"that hangs":             {Auto, "", "sleep 300", false, "no answer in 3 s"},
		"that exits":             {Auto, "", "exit 4", false, "exit status 4"},
	} {
		t.Run(name, func(t *testing.T) {
			home := testkit.NewHome(t)
			home.Write(".bash_profile", c.profile+"\n. ~/.bashrc")
			home.Write(".bashrc", `[[ $- == *i* ]] && export KEY=$'two\nlines=語' PATH=~/nvm/bin:$PATH`)
			home.Setenv("SHELL", "/bin/bash")
			home.Setenv("TERM", c.term)
			home.Setenv("KEY", "old")
			home.Enter()
			err := Settings{LoginShell: c.setting}.AdoptLoginShell(3 * time.Second)
			path := os.Getenv("PATH")
			if adopted := os.Getenv("KEY") == "two\nlines=語" && strings.HasPrefix(path, home.Dir+"/nvm/bin:"); adopted != c.adopted || !strings.Contains(path, home.Dir+"/bin") {
				t.Errorf("KEY is %q, and PATH %q", os.Getenv("KEY"), path)
			}
			if (err != nil) != (c.problem != "") || err != nil && !strings.Contains(err.Error(), c.problem) {
				t.Errorf("err = %v", err)
			}
			testkit.Eventually(t, "the shell's processes to end", func() bool { return len(home.Processes()) == 0 })
		})
	}
}
