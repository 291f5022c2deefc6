package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"turnview/session/store"
)

// maxRules is the most text that one card's rules may have.
const maxRules = 500

// A Rule allows every command that begins with its words.
type Rule []string

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN_./:@%+,-]+$`)

// String is the form that is shown and stored, and that [ParseRules] reads.
func (r Rule) String() string {
	var words []string
	for _, word := range r {
		if !needsNoQuotes.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (r Rule) covers(c command) bool {
	return len(c.words) >= len(r) && slices.Equal(c.words[:len(r)], r)
}

// ParseRules reads what a person has typed: the words of one rule, or of several with ; between them.
func ParseRules(text string) ([]Rule, error) {
	refuse := func(format string, values ...any) ([]Rule, error) {
		return nil, store.Refusal(fmt.Sprintf(format, values...))
	}
	switch {
	case strings.TrimSpace(text) == "":
		return refuse("a rule needs the first words of a command, such as “go test”")
	case len(text) > maxRules:
		return refuse("a rule may have %d bytes at most", maxRules)
	}
	commands, plain := commandsIn(text)
	if !plain || strings.ContainsAny(text, "<>&|\n") || slices.ContainsFunc(commands, func(c command) bool { return !c.whole }) {
		return refuse("a rule is a command's first words, with no pattern, variable, redirection or shell builtin")
	}
	var rules []Rule
	for _, c := range commands {
		rule := Rule(c.words)
		if isSweeping(rule[0]) && !slices.ContainsFunc(rule[1:], narrows) {
			return refuse("“%s” would allow nearly anything; add the words that follow it", rule)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// narrows reports whether a word after a sweeping program says what that is to do.
func narrows(word string) bool { return isOperand(word) && !isSweeping(word) }

func isOperand(word string) bool { return !strings.HasPrefix(word, "-") }

// covering returns the rules that together cover every command of a line, or none if some command is not covered.
func covering(rules []Rule, line string) (used []Rule) {
	commands, _ := commandsIn(line)
	for _, c := range commands {
		i := slices.IndexFunc(rules, func(r Rule) bool { return r.covers(c) })
		if i < 0 {
			return nil
		}
		if !slices.ContainsFunc(used, func(r Rule) bool { return slices.Equal(r, rules[i]) }) {
			used = append(used, rules[i])
		}
	}
	return used
}

func join(rules []Rule) string {
	var texts []string
	for _, rule := range rules {
		texts = append(texts, rule.String())
	}
	return strings.Join(texts, "; ")
}

// RulesToStore reads typed rules, and gives each the owner's project or conversation.
func RulesToStore(text string, owner store.Rule) (stored []store.Rule, err error) {
	rules, err := ParseRules(text)
	for _, rule := range rules {
		owner.Words = rule.String()
		stored = append(stored, owner)
	}
	return stored, err
}

// describe tells the history which rules have let a call through.
func describe(used []Rule) string {
	var quoted []string
	for _, rule := range used {
		quoted = append(quoted, "“"+rule.String()+"”")
	}
	last := len(quoted) - 1
	if last == 0 {
		return "Allowed by your rule " + quoted[0] + "."
	}
	return "Allowed by your rules " + strings.Join(quoted[:last], ", ") + " and " + quoted[last] + "."
}
