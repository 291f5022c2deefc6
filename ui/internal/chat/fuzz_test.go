package chat

import (
	"strings"
	"testing"
)

// FuzzSlashCommand compares the pattern with a plain twin: a command is a first word that has a slash at its start and nowhere else.
func FuzzSlashCommand(f *testing.F) {
	for _, prompt := range []string{"/model gpt 5", "/compact", "/usr/bin is a path", "/ alone", "/skill:語\n\nmore\nlines", "no /command", "/\xff"} {
		f.Add(prompt)
	}
	f.Fuzz(func(t *testing.T, prompt string) {
		const spaces = " \t\n\f\r"
		prompt = strings.TrimSpace(prompt)
		word, argument := prompt, ""
		if end := strings.IndexAny(prompt, spaces); end >= 0 {
			word, argument = prompt[:end], strings.TrimLeft(prompt[end:], spaces)
		}
		isCommand := len(word) > 1 && strings.LastIndexByte(word, '/') == 0
		found := slashCommand.FindStringSubmatch(prompt)
		if isCommand != (found != nil) || isCommand && (found[1] != word[1:] || found[2] != argument) {
			t.Errorf("it is read as %q", found)
		}
	})
}
