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

var (
	mathsOpener = regexp.MustCompile(`^(?:\$\$|\\\[|\\begin\{([a-zA-Z*]+)\})`)
	rawElement  = regexp.MustCompile(`(?i)^<(pre|script|style|textarea)(?:\s[^>]*)?(?:$|>(?:$|\S))`)
	// onlyTags is a line of XML, or of HTML with any tag.
	onlyTags   = regexp.MustCompile(`^</?[A-Za-z][\w.-]*(?::[A-Za-z][\w.-]*)?(?:[\s/].*|>.*)?>\s*$`)
	htmlOpener = regexp.MustCompile(`(?i)^<(?:[!?][a-z]|/?(?:html|head|body|main|header|footer|nav|section|article|aside|div|p|table|thead|tbody|tr|td|th|` +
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
	return passage{open: htmlOpener.MatchString(text) || onlyTags.MatchString(text)}
}

// mathsAfter returns the passage of maths that a line of prose leads into, if it does.
func mathsAfter(text string) passage {
	switch text = strings.TrimRight(text, " "); {
	case strings.HasSuffix(text, " $$") && strings.Count(text, "$$") == 1:
		return passage{open: true, closer: "$$", lines: 1}
	case strings.HasSuffix(text, ` \[`):
		return passage{open: true, closer: `\]`, lines: 1}
	default:
		return passage{}
	}
}

// addToPassage reports false if the line has ended the passage without being part of it.
func (s *Stream) addToPassage(line string, indent int, text string) bool {
	p := &s.passage
	if text == "" {
		p.blanks++
		return true
	}
	endsHTML := p.closer == "" && (p.blanks > 0 && indent <= s.contentIndent() && text[0] != '<' || parseFence(text) != nil && indent == 0)
	// A formula has no blank line and no fence, so what opened this one was something else, such as the shell's $$.
	endsMaths := (p.closer == "$$" || p.closer == `\]`) && (p.blanks > 0 || parseFence(text) != nil)
	if endsHTML || endsMaths || p.lines >= maxVerbatimLines {
		s.cut()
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
	if p.closer != "" && strings.Contains(strings.ToLower(text), strings.ToLower(p.closer)) {
		*p = passage{}
	}
	return true
}
