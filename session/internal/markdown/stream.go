// Package markdown renders Markdown as it streams.
//
// The text is cut into segments of bounded size, by rules that look only at
// whole lines. A finished segment is rendered once, and only the open one again
// as text arrives. So the cost is linear, and the result cannot depend on the
// pieces in which the text came.
package markdown

import (
	"regexp"
	"slices"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

const (
	// maxLine is the length beyond which a line is shown as typed.
	maxLine = 8 << 10
	// A segment ends at a good place after softSegment bytes, and anywhere after its limit.
	softSegment = 1 << 10
	maxProse    = 16 << 10
	maxCode     = 4 << 10
	// maxColumns guards against tables, whose cells multiply.
	maxColumns = 64
)

var (
	itemMarker = regexp.MustCompile(`^[ \t]*(?:[-+*]|\d{1,9}[.)]) {1,4}`)
	tableRule  = regexp.MustCompile(`^[ >|:-]*-[ |:-]*$`)
)

// A Stream renders one document. The zero value is ready.
type Stream struct {
	// SpellLinks writes each link's target after it, for a terminal that gets no annotations.
	SpellLinks bool
	// colourless spares the work of colouring code.
	colourless bool

	breaker rich.Breaker
	partial string // the line that has not ended yet
	// spilling is whether that line is too long, and is being passed on as it comes.
	spilling bool
	out      rich.Piece

	segment []string
	size    int
	// context reopens, for the segment, the list items or table that it starts in.
	context context
	items   []item
	table   []string // the heading and rule of the open table
	fence   *fence
	passage passage
	// repeats is as in a context, for the open item of the outermost list.
	repeats int

	started               bool // any line has been put out
	gap                   bool // a blank line is due before the next
	afterBlank, afterItem bool
}

// options are those of a Stream, for the code that renders its segments.
type options struct{ spellLinks, colourless bool }

func (s *Stream) options() options { return options{s.SpellLinks, s.colourless} }

// Shown returns the text that a whole document is shown as.
func Shown(source string) string {
	s := Stream{colourless: true}
	var shown strings.Builder
	plain := func(piece rich.Piece) string { return protocol.Lines(piece.Lines...).As(protocol.TextPlain).Text }
	// Styled text takes many times the memory of its source, so a long one goes in parts.
	const partBytes = 256 << 10
	for {
		size := len(source)
		if lineEnd := strings.IndexByte(source[min(size, partBytes):], '\n'); lineEnd >= 0 {
			size = partBytes + lineEnd
		}
		settled, tail := s.Write(source[:size])
		shown.WriteString(plain(settled))
		if source = source[size:]; source == "" {
			return strings.TrimPrefix(shown.String()+plain(tail), "\n")
		}
	}
}

type item struct {
	marker string // with its indentation
	indent int    // of its content
}

// Write takes more text. It returns what has now settled, and the tail that
// follows it for the time being and replaces the tail returned before.
func (s *Stream) Write(text string) (settled, tail rich.Piece) {
	for part := range strings.Lines(s.breaker.Next(text)) {
		part, ended := strings.CutSuffix(part, "\n")
		s.partial += part
		if !s.spilling && len(s.partial) > maxLine {
			s.startVerbatim()
			if s.spilling = true; s.fence != nil {
				s.partial = s.fence.unindent(s.partial)
			}
		}
		if s.spilling {
			s.out.Write(s.partial, protocol.Style{})
			s.partial, s.spilling = "", !ended
		} else if ended {
			s.addLine(s.partial)
			s.partial = ""
		}
	}
	settled, s.out = s.out, rich.Piece{}

	ahead := *s
	ahead.segment, ahead.items = slices.Clip(s.segment), slices.Clone(s.items)
	if s.fence != nil {
		ahead.fence = new(*s.fence)
	}
	if ahead.partial != "" {
		ahead.addLine(ahead.partial)
	}
	ahead.cut()
	return settled, ahead.out
}

func (s *Stream) startVerbatim() {
	s.cut()
	s.afterBlank = false
	s.table = nil
	if s.fence != nil {
		s.out.NewLine(codeLine)
	} else {
		s.separate()
		s.out.NewLine(protocol.Line{})
	}
}

func (s *Stream) separate() {
	if s.gap && s.started {
		s.out.NewLine(protocol.Line{})
	}
	s.gap, s.started = false, true
}

func (s *Stream) addLine(line string) {
	indent, text := splitIndent(line)
	if s.fence != nil {
		s.addCode(line, indent, text)
		return
	}
	if s.passage.open && s.addToPassage(line, indent, text) {
		return
	}
	if text == "" {
		s.addBlank()
		return
	}
	marker := itemMarker.FindString(line)
	opening := parseFence(text)
	outermost := s.outermostMarker()
	// Any other line may be a paragraph's lazy continuation.
	if s.afterBlank || marker != "" || opening != nil || len(s.segment) == 0 {
		s.items = slices.DeleteFunc(s.items, func(it item) bool { return it.indent > indent })
	}
	passage := passageFrom(text)
	if indent >= s.contentIndent()+4 {
		marker, opening, passage.open = "", nil, false
	}
	// A list is kept together for a while, since its numbers depend on each other.
	nextItem := marker != "" && outermost != ""
	if indent == 0 && (nextItem && s.size >= softSegment || !nextItem && s.afterBlank) || s.size >= maxProse {
		s.cut()
	}
	if len(s.items) == 0 && marker != "" && marker == outermost {
		s.repeats++
	} else if len(s.items) == 0 {
		s.repeats = 0
	}
	s.afterBlank = false
	switch {
	case opening != nil:
		s.openFence(opening, indent)
	case passage.open:
		s.passage = passage
		s.table = nil
		s.addToPassage(line, indent, text)
	default:
		s.addProse(line, marker)
		if s.fence == nil {
			s.passage = mathsAfter(text)
		}
	}
}

// addBlank keeps every blank line of a segment, since they may be inside indented code.
func (s *Stream) addBlank() {
	s.afterBlank = true
	s.table = nil
	switch {
	case len(s.segment) == 0:
		s.gap = true
	case s.size < maxProse || s.segment[len(s.segment)-1] != "":
		s.push("")
	}
}

func (s *Stream) outermostMarker() string {
	if len(s.items) == 0 {
		return ""
	}
	return s.items[0].marker
}

func (s *Stream) addProse(line, marker string) {
	isTableRule := strings.Contains(line, "|") && tableRule.MatchString(line)
	if isTableRule && strings.Count(line, "|") > maxColumns {
		s.startVerbatim()
		s.out.Write(line, protocol.Style{})
		return
	}
	if !strings.Contains(line, "|") || marker != "" {
		s.table = nil
	}
	if len(s.segment) == 0 {
		s.context = context{items: slices.Clone(s.items), table: s.table, repeats: s.repeats}
	} else if isTableRule && s.table == nil {
		s.table = []string{s.segment[len(s.segment)-1], line}
	}
	if marker != "" {
		indent, rest := splitIndent(marker)
		s.items = append(s.items, item{marker, indent + len(rest)})
		if opening := parseFence(line[len(marker):]); opening != nil {
			// An empty item cannot interrupt a paragraph, and would make it a heading.
			if !s.afterItem {
				s.push("")
			}
			s.push(marker)
			s.openFence(opening, s.contentIndent())
			return
		}
	}
	s.push(line)
	s.afterItem = marker != ""
}

func (s *Stream) contentIndent() int {
	if len(s.items) == 0 {
		return 0
	}
	return s.items[len(s.items)-1].indent
}

func (s *Stream) push(line string) {
	s.segment, s.size = append(s.segment, line), s.size+len(line)+1
}

// cut renders the open segment.
func (s *Stream) cut() {
	if len(s.segment) == 0 {
		return
	}
	if s.fence != nil {
		s.out.Append(highlight(s.fence.lexer, s.segment))
	} else {
		if prose := renderProse(s.context, s.segment, s.options()); prose.Breaks() > 0 {
			s.separate()
			s.out.Append(prose)
		}
		s.gap = s.segment[len(s.segment)-1] == ""
	}
	s.segment, s.size = nil, 0
}

// Fences are followed here, so that code of any length is shown as written, in a list too.
func (s *Stream) openFence(opening *fence, indent int) {
	s.cut()
	s.gap = true
	s.separate()
	startCode(&s.out, opening.info)
	s.fence, s.table = opening, nil
	s.fence.indent, s.fence.margin, s.fence.lexer = indent, indent, s.options().lexerFor(opening.info)
}

func (s *Stream) addCode(line string, indent int, text string) {
	if s.fence.closedBy(indent, text) {
		s.cut()
		s.out.Regions = append(s.out.Regions, control.Region{Kind: control.CodeEnd, Line: s.out.Breaks() + 1})
		s.fence, s.gap, s.afterBlank = nil, true, false
		return
	}
	line = s.fence.unindent(line)
	// Colouring starts afresh in each segment, so a cut is best between top-level definitions.
	if s.size >= maxCode || s.size >= softSegment && s.afterBlank && line == text && text != "" {
		s.cut()
	}
	s.afterBlank = text == ""
	s.push(line)
}

// splitIndent returns the width of a line's indentation, and the rest of it.
func splitIndent(line string) (width int, text string) {
	text = strings.TrimLeft(line, " \t")
	for _, c := range line[:len(line)-len(text)] {
		if width++; c == '\t' {
			width = (width + 3) / 4 * 4
		}
	}
	return width, text
}
