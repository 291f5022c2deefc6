package composer

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"turnview/session/agent"
)

// FuzzSuggestions wants only what is on offer suggested, nothing twice, and something whenever a name has the typed text in it.
func FuzzSuggestions(f *testing.F) {
	f.Add("src/\nsrc/Parser.go\nsrc/main file.go\nREADME", "PARS")
	f.Add("model\ncompact\nskill:語İ", "語")
	f.Add("a/\na/b", "a/")
	f.Add("a\x00b\nab", "b")
	f.Fuzz(func(t *testing.T, listing, typed string) {
		if !utf8.ValidString(typed) {
			return // no key types that
		}
		names := slices.Compact(slices.Sorted(slices.Values(strings.Split(listing, "\n"))))
		var paths []listedPath
		var commands []agent.Command
		for _, name := range names {
			paths = append(paths, listedPath{name, strings.ToLower(name)})
			commands = append(commands, agent.Command{Name: name})
		}
		check := func(mark string, found []suggestion, wantSome bool) {
			unused := slices.Clone(names)
			for _, s := range found {
				i := slices.Index(unused, strings.TrimPrefix(s.text, mark))
				if i < 0 {
					t.Fatalf("%q is suggested twice, or is not on offer", s.text)
				}
				unused = slices.Delete(unused, i, i+1)
			}
			if wantSome && len(found) == 0 {
				t.Errorf("nothing is suggested after %s", mark)
			}
		}
		lower := strings.ToLower(typed)
		check("@", pathsLike(paths, typed), slices.ContainsFunc(paths, func(p listedPath) bool { return p.lower != lower && strings.Contains(p.lower, lower) }))
		check("/", commandsLike(commands, typed), slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, typed) }))
	})
}
