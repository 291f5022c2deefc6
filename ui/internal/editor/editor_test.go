//go:build unix

package editor

import (
	"errors"
	"fmt"
	"testing"

	"turnview/fixtures/testkit"
)

func TestAWordNamesAFileAndALine(t *testing.T) {
	for word, want := range map[string]Place{
		"src/parser.go:42": {"src/parser.go", 42}, "./src/parser.go:42:7": {"./src/parser.go", 42}, "b/src/parser.go#L3-L9": {"b/src/parser.go", 3}, "@src/parser.go": {"src/parser.go", 0},
	} {
		if got := Parse(word); got != want {
			t.Errorf("%s is %+v", word, got)
		}
	}
}

func TestCommands(t *testing.T) {
	home := testkit.NewHome(t)
	for _, name := range []string{"code", "nvim", "my editor", "code.cmd"} {
		home.Write("bin/"+name, "")
	}
	home.Enter()
	const file = "/p/$(x) {line};'.go"
	if _, _, err := Command("", Place{file, 4}); !errors.Is(err, ErrNone) {
		t.Errorf("with no editor: %v", err)
	}
	t.Setenv("EDITOR", "nvim")
	for line, want := range map[string][]any{
		"": {true, "+4", file}, "code -r": {false, "-r", "--goto", file + ":4"}, "'my editor' --at={line} {file}": {false, "--at=4", file},
		"absent": nil, "code.cmd": nil, "code '": nil,
	} {
		command, terminal, err := Command(line, Place{file, 4})
		got := []any{terminal}
		for _, word := range command[min(1, len(command)):] {
			got = append(got, word)
		}
		if (err != nil) != (want == nil) || err == nil && fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
			t.Errorf("%q gives %q, %v, %v", line, command, terminal, err)
		}
	}
}
