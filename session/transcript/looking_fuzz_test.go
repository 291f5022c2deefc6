package transcript

import (
	"strings"
	"testing"

	"turnview/session/agent"
)

// FuzzLooking wants the files of a reading to be in its command, and no command to count as a mere look once a removal comes before it.
func FuzzLooking(f *testing.F) {
	for _, command := range []string{"cat a 'b c' | head -n 3", "sed -n '1,5p' a 2>/dev/null", "cd x && rg -n y; find . -delete", "cat <<E\n$(ls)\nE", "cat `ls \\`a\\``"} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		action, files := whatCommandDoes(command)
		if (action == agent.Reading) != (len(files) > 0) {
			t.Errorf("it is %q, of %q", action, files)
		}
		for _, file := range files {
			if !strings.Contains(command, file) {
				t.Errorf("it is said to read %q", file)
			}
		}
		if action, _ := whatCommandDoes("rm a; " + command); action != agent.Commanding {
			t.Errorf("after a removal it is %q", action)
		}
	})
}
