package composer

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"turnview/session/agent"
	"turnview/ui/internal/words"
)

// maxScored bounds the paths whose letters are weighed, which costs some fifty times as much as finding that they have them.
const maxScored = 2000

type listedPath struct{ path, lower string }

// commandsLike puts those that start with the text first, in their own order.
func commandsLike(commands []agent.Command, text string) (found []suggestion) {
	var others []suggestion
	var otherNames []string
	for _, command := range commands {
		s := suggestion{"/" + command.Name, words.FirstLine(command.Description)}
		if strings.HasPrefix(command.Name, text) {
			found = append(found, s)
		} else {
			others = append(others, s)
			otherNames = append(otherNames, command.Name)
		}
	}
	for _, match := range fuzzy.Find(text, otherNames) {
		found = append(found, others[match.Index])
	}
	return found
}

// pathsLike has first the paths whose own name starts with the text, then those that contain it, and then those that have its letters in order.
func pathsLike(paths []listedPath, text string) []suggestion {
	text = strings.ToLower(text)
	var starting, containing, scattered, distant []string
	for _, p := range paths {
		if len(starting) == maxSuggestions {
			break
		}
		name := p.lower[strings.LastIndexByte(strings.TrimSuffix(p.lower, "/"), '/')+1:]
		isTypedFolder := p.lower == text && strings.HasSuffix(text, "/")
		switch {
		case isTypedFolder || !hasLetters(p.lower, text):
		case strings.HasPrefix(name, text) || strings.HasPrefix(p.lower, text):
			starting = append(starting, p.path)
		case strings.Contains(p.lower, text):
			containing = append(containing, p.path)
		case hasLetters(name, text):
			scattered = append(scattered, p.path)
		default:
			distant = append(distant, p.path)
		}
	}
	best := slices.Concat(starting, containing[:min(len(containing), maxSuggestions)])
	if len(best) < maxSuggestions {
		scored := slices.Concat(scattered, distant)
		for _, match := range fuzzy.Find(text, scored[:min(len(scored), maxScored)]) {
			best = append(best, match.Str)
		}
	}
	var found []suggestion
	for _, path := range best[:min(len(best), maxSuggestions)] {
		found = append(found, suggestion{text: "@" + path})
	}
	return found
}

func hasLetters(text, letters string) bool {
	for _, r := range letters {
		at := strings.IndexRune(text, r)
		if at < 0 {
			return false
		}
		text = text[at+1:]
	}
	return true
}
