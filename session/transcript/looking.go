package transcript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"turnview/session/agent"
)

// Some agents read and search by running commands. This file tells those from the rest, for the wording of a summary and nothing else.

var (
	readers   = []string{"cat", "head", "tail", "nl", "sed"}
	searchers = []string{"rg", "grep", "find", "fd", "ls", "tree"}
	// filters do neither, and change nothing.
	filters = []string{"cd", "pwd", "wc", "cut", "tr", "true"}
	// acting matches an argument with which one of these changes a file, or runs a program.
	acting = regexp.MustCompile(`^(?:-exec|-ok|-delete|-fprint|-fls|--pre|--exec|-[xX]$)`)
	// printing is the only kind of script under which sed counts as reading.
	printing = regexp.MustCompile(`^['"]?(?:[\d$,]+p;?)+['"]?$`)
)

// maxLookingCommand spares the parsing of a long script, which is hardly ever a mere look.
const maxLookingCommand = 2 << 10

// whatCommandDoes returns Reading with the files that are read, Searching, or else Commanding.
func whatCommandDoes(command string) (action agent.Action, files []string) {
	if len(command) > maxLookingCommand {
		return agent.Commanding, nil
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return agent.Commanding, nil
	}
	onlyLooks, searches := true, false
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			onlyLooks = onlyLooks && (node.Op == syntax.DplOut || node.Word.Lit() == "/dev/null")
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, command[word.Pos().Offset():word.End().Offset()])
			}
			read, search, looks := whatProgramDoes(words)
			files = append(files, read...)
			searches = searches || search
			onlyLooks = onlyLooks && looks
		}
		return onlyLooks
	})
	switch {
	case onlyLooks && searches:
		return agent.Searching, nil
	case onlyLooks && len(files) > 0:
		return agent.Reading, files
	default:
		return agent.Commanding, nil
	}
}

func whatProgramDoes(words []string) (files []string, searches, onlyLooks bool) {
	if len(words) == 0 {
		return nil, false, false
	}
	program, arguments := path.Base(words[0]), words[1:]
	if slices.Contains(searchers, program) {
		return nil, true, !slices.ContainsFunc(arguments, acting.MatchString)
	}
	if program == "sed" {
		if len(arguments) < 2 || arguments[0] != "-n" || !printing.MatchString(arguments[1]) || slices.Contains(arguments, "-i") {
			return nil, false, false
		}
		arguments = arguments[2:]
	}
	if !slices.Contains(readers, program) {
		return nil, false, slices.Contains(filters, program)
	}
	for _, argument := range arguments {
		if !strings.HasPrefix(argument, "-") && strings.Trim(argument, "+0123456789") != "" {
			files = append(files, strings.Trim(argument, `'"`))
		}
	}
	return files, false, true
}
