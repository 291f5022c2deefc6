package policy

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// maxLine keeps a deeply nested line from using up the parser's stack.
const maxLine = 16 << 10

// A command is one simple command of a line.
type command struct {
	// words are its leading words, up to the first that the shell could change, such as a pattern.
	words []string
	// whole is whether they are all that it has.
	whole bool
}

// stateful lists the builtins that can define something, assign to a variable or run their arguments, and so change what a later command means.
var stateful = strings.Fields(`. [ alias autoload bind builtin command compgen complete declare disable emulate enable eval exec export fc float
	functions getopts hash history integer jobs let local mapfile nocorrect noglob print printf read readarray readonly repeat set setopt shopt source test
	trap typeset unalias unset unsetopt wait zmodload -`)

// commandsIn returns a line's commands. It reports false unless the line is nothing but
// simple commands joined by &&, ||, ; and |, which mean the same to sh, bash and zsh.
func commandsIn(line string) (commands []command, plain bool) {
	// Shells differ on where a line goes on, and the parser drops a carriage return that they keep.
	if len(line) > maxLine || strings.Contains(line, "\\\n") || strings.ContainsFunc(line, isOddSpaceOrControl) {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) == 0 || len(file.Last) > 0 {
		return nil, false
	}
	return commandsOf(file.Stmts...)
}

func isOddSpaceOrControl(r rune) bool {
	return r != ' ' && r != '\t' && r != '\n' && (unicode.IsControl(r) || unicode.IsSpace(r))
}

func commandsOf(statements ...*syntax.Stmt) (commands []command, plain bool) {
	for _, statement := range statements {
		found, plain := commandsOfOne(statement)
		if !plain {
			return nil, false
		}
		commands = append(commands, found...)
	}
	return commands, true
}

func commandsOfOne(statement *syntax.Stmt) ([]command, bool) {
	if statement.Background || statement.Negated || len(statement.Comments) > 0 || slices.ContainsFunc(statement.Redirs, touchesFile) {
		return nil, false
	}
	// Shells differ on whether the 1 of >&1>/dev/null belongs to the first redirection or to the second.
	for i := 1; i < len(statement.Redirs); i++ {
		if statement.Redirs[i-1].End() == statement.Redirs[i].Pos() {
			return nil, false
		}
	}
	switch node := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if node.Op == syntax.PipeAll {
			return nil, false
		}
		return commandsOf(node.X, node.Y)
	case *syntax.CallExpr:
		found, plain := commandOf(node)
		return []command{found}, plain
	default:
		return nil, false
	}
}

func commandOf(call *syntax.CallExpr) (c command, plain bool) {
	if len(call.Assigns) > 0 {
		return command{}, false
	}
	c.whole = true
	for _, word := range call.Args {
		text, kind := spell(word)
		if kind == computed {
			return command{}, false
		}
		c.whole = c.whole && kind == literal
		if c.whole {
			c.words = append(c.words, text)
		}
	}
	return c, len(c.words) > 0 && !slices.Contains(stateful, c.words[0])
}

var descriptor = regexp.MustCompile(`^[012]$`)

// touchesFile is false only for the likes of 2>&1 and >/dev/null.
func touchesFile(redirect *syntax.Redirect) bool {
	if redirect.N != nil && !descriptor.MatchString(redirect.N.Value) {
		return true
	}
	target := redirect.Word.Lit()
	switch redirect.Op {
	case syntax.DplOut:
		return !descriptor.MatchString(target)
	case syntax.RdrOut, syntax.AppOut, syntax.RdrIn:
		return target != "/dev/null"
	default:
		return true
	}
}

// A wordKind says what a shell makes of a word.
type wordKind int

const (
	// literal: the command gets it as it stands, less its quotes.
	literal wordKind = iota
	// pattern: it may become other words, such as files' names, but runs nothing.
	pattern
	// computed: it has a substitution, or something that shells read differently.
	computed
)

// spell returns a word's text, which means something only if the word is literal.
func spell(word *syntax.Word) (text string, kind wordKind) {
	for i, part := range word.Parts {
		piece, pieceKind := spellPart(part)
		// Only at a word's end is a bare $ sure to be text: zsh expands $=name and $~name.
		if lit, bare := part.(*syntax.Lit); bare && hasDollarWithin(lit.Value, i == len(word.Parts)-1) {
			return "", computed
		}
		text += piece
		kind = max(kind, pieceKind)
	}
	return text, kind
}

func hasDollarWithin(text string, isLast bool) bool {
	if isLast {
		text = strings.TrimSuffix(text, "$")
	}
	return strings.Contains(text, "$")
}

func spellPart(part syntax.WordPart) (string, wordKind) {
	switch part := part.(type) {
	case *syntax.Lit:
		// In bash a range such as {Z..a} yields a backslash, which then takes the quotes off what follows.
		if strings.Contains(part.Value, "{") {
			return "", computed
		}
		if strings.ContainsAny(part.Value, `\*?[]}~^#!$`) || strings.HasPrefix(part.Value, "=") {
			return "", pattern
		}
		return part.Value, literal
	case *syntax.SglQuoted:
		if part.Dollar {
			return "", computed
		}
		return part.Value, literal
	case *syntax.DblQuoted:
		return spellQuoted(part)
	default:
		return "", computed
	}
}

func spellQuoted(quoted *syntax.DblQuoted) (text string, kind wordKind) {
	for _, part := range quoted.Parts {
		lit, isText := part.(*syntax.Lit)
		if !isText {
			return "", computed
		}
		text += lit.Value
	}
	switch {
	case quoted.Dollar, hasDollarWithin(text, true):
		return "", computed
	case strings.Contains(text, `\`):
		return "", pattern
	default:
		return text, literal
	}
}
