package markdown

import (
	"regexp"
	"strings"

	"turnview/ptyhost/protocol"
)

// maxVerbatimLines ends a passage whose closer never comes, so that the rest of the answer is still Markdown.
const maxVerbatimLines = 400

// A passage is a block of maths or HTML, which is shown as typed. The zero passage is none.
type passage struct {
	open bool
	// closer ends it, in the line that has it. With none, it is HTML that goes on until a paragraph that is neither indented nor a tag.
	closer string
	// lines counts those so far, and blanks the ones that wait to see whether the passage goes on.
	lines, blanks int
}

// mathsAfterProse is a passage whose first line has been shown as prose.
var mathsAfterProse = passage{open: true, closer: "$$", lines: 1}

var (
	mathsOpener = regexp.MustCompile(`^(?:\$\$(?:$|[^ ]| *\\)|\\\[|\\begin\{([a-zA-Z*]+)\})`)
	rawElement  = regexp.MustCompile(`(?i)^<(pre|script|style|textarea)(?:[\s>]|$)`)
	htmlOpener  = regexp.MustCompile(`(?i)^<(?:[!?][a-z]|/?(?:html|head|body|main|header|footer|nav|section|article|aside|div|p|table|thead|tbody|tr|td|th|` +
		`ul|ol|li|dl|form|figure|details|summary|blockquote|h[1-6]|svg|template|center)(?:[\s/>]|$))`)
)

// passageFrom returns the passage that a line opens. Its text has no indentation.
func passageFrom(text string) passage {
	if text[0] != '<' && text[0] != '$' && text[0] != '\\' {
		return passage{}
	}
	if maths := mathsOpener.FindStringSubmatch(text); maths != nil {
		closer := map[string]string{"$$": "$$", `\[`: `\]`, `\b`: `\end{` + maths[1] + `}`}[text[:2]]
		return passage{open: !strings.Contains(text[2:], closer), closer: closer}
	}
	if element := rawElement.FindStringSubmatch(text); element != nil {
		return passage{open: true, closer: "</" + element[1] + ">"}
	}
	if strings.HasPrefix(text, "<!--") {
		return passage{open: true, closer: "-->"}
	}
	return passage{open: htmlOpener.MatchString(text)}
}

// endsInOpenMaths reports whether a line of prose leads into a block of maths.
func endsInOpenMaths(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, " "), " $$") && strings.Count(text, "$$") == 1
}

// addToPassage reports false if the line has ended the passage without being part of it.
func (s *Stream) addToPassage(line string, indent int, text string) bool {
	p := &s.passage
	if text == "" {
		p.blanks++
		return true
	}
	endsHTML := p.closer == "" && (p.blanks > 0 && indent <= s.contentIndent() && text[0] != '<' || parseFence(text) != nil && indent == 0)
	if endsHTML || p.lines >= maxVerbatimLines {
		s.gap = p.blanks > 0
		s.afterBlank = s.gap
		*p = passage{}
		return false
	}
	s.cut()
	s.separate()
	for ; p.blanks > 0; p.blanks-- {
		s.out.NewLine(codeLine)
	}
	s.out.NewLine(codeLine)
	s.out.Write(line, protocol.Style{})
	if p.lines == 0 && p.closer == "$$" {
		text = strings.TrimPrefix(text, "$$")
	}
	p.lines++
	if p.closer != "" && strings.Contains(text, p.closer) {
		*p = passage{}
	}
	return true
}
