package markdown

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/rich"
)

const maxTarget = 2048

var (
	webAddress = regexp.MustCompile(`^(?i:https?)://[^\s\p{C}]+$`)
	// filePlace is a path, and perhaps lines in the file, as in a.go:3:7 or a.go#L3-L9.
	filePlace = regexp.MustCompile(`^((?:[A-Za-z]:/)?[^\s\p{C}:#]+)(?:(?::|#L)\d+(?:[:C-]L?\d+){0,3})?$`)
)

// inliner renders the text of one block. A line break in the source stays one, as in a chat.
type inliner struct {
	*prose
	text rich.Piece
	// target is that of the link being written, and column how many bytes the line has.
	target  string
	column  int
	inTable bool
}

func (p *prose) inline(node ast.Node, style protocol.Style) rich.Piece {
	in := &inliner{prose: p}
	in.children(node, style)
	return in.text
}

func (in *inliner) write(text string, style protocol.Style) {
	text = strings.ReplaceAll(text, "\n", " ")
	if in.inTable {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	in.text.Write(text, style)
	link := control.Region{Kind: control.Link, Line: in.text.Breaks(), From: in.column, To: in.column + len(text), Target: in.target}
	if in.column = link.To; in.target == "" || text == "" {
		return
	}
	if n := len(in.text.Regions); n > 0 {
		if last := &in.text.Regions[n-1]; last.Kind == link.Kind && last.Line == link.Line && last.To == link.From && last.Target == link.Target {
			last.To = link.To
			return
		}
	}
	in.text.Regions = append(in.text.Regions, link)
}

func (in *inliner) children(parent ast.Node, style protocol.Style) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		in.node(node, style)
	}
}

func (in *inliner) node(node ast.Node, style protocol.Style) {
	switch node := node.(type) {
	case *ast.Text:
		in.writeText(node, style)
	case *ast.String:
		in.write(string(node.Value), style)
	case *ast.CodeSpan:
		style.Foreground = cmp.Or(style.Foreground, rich.Cyan)
		from := in.column
		in.children(node, style)
		in.text.Regions = append(in.text.Regions, control.Region{Kind: control.CodeSpan, Line: in.text.Breaks(), From: from, To: in.column})
	case *ast.Emphasis:
		style.Bold, style.Italic = style.Bold || node.Level > 1, style.Italic || node.Level == 1
		in.children(node, style)
	case *gfm.Strikethrough:
		style.Strikethrough = true
		in.children(node, style)
	case *gfm.TaskCheckBox:
		if node.IsChecked {
			in.write("☑ ", protocol.Style{Foreground: rich.Green})
		} else {
			in.write("☐ ", style)
		}
	case *ast.Link:
		in.link(node, string(node.Destination), string(node.Title), style)
	case *ast.Image:
		in.link(node, string(node.Destination), string(node.Title), style)
	case *ast.AutoLink:
		address := string(node.URL(in.source))
		in.linked(address, isFollowable(address), style, func(style protocol.Style) { in.write(string(node.Label(in.source)), style) })
	default:
		in.children(node, style)
	}
}

func (in *inliner) writeText(node *ast.Text, style protocol.Style) {
	value, rest := string(node.Value(in.source)), in.source[node.Segment.Stop:]
	if in.inTable {
		value = strings.ReplaceAll(value, `\|`, "|")
	}
	// Markdown takes a backslash at a line's end for a break, where it more likely continues a command.
	if node.HardLineBreak() && len(rest) > 0 && rest[0] == '\\' {
		value += `\`
	}
	escapesBar := in.inTable && value == `\` && len(rest) > 0 && rest[0] == '|'
	if !escapesBar {
		in.write(value, style)
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		in.text.NewLine(protocol.Line{})
		in.column = 0
	}
}

// link spells out a target that could not be seen or followed otherwise.
func (in *inliner) link(node ast.Node, target, title string, style protocol.Style) {
	followable := isFollowable(target) || len(target) <= maxTarget && namesFile(in.labelOf(node), target)
	in.linked(target, followable, style, func(style protocol.Style) {
		if node.HasChildren() {
			in.children(node, style)
		} else {
			in.write(target, style)
		}
	})
	if node.HasChildren() && target != "" && (in.spellLinks || !followable) {
		in.write(" ("+target+")", rich.Quiet)
	}
	if title != "" {
		in.write(` "`+title+`"`, rich.Quiet)
	}
}

// labelOf returns the text of a link, less any that is inside other markup than code.
func (in *inliner) labelOf(link ast.Node) (label string) {
	for node := link.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			label += string(node.Value(in.source))
		case *ast.CodeSpan:
			label += in.labelOf(node)
		}
	}
	return label
}

func isFollowable(address string) bool {
	return len(address) <= maxTarget && webAddress.MatchString(address)
}

// namesFile reports whether a link leads to the very file that its label names. Its path need then not be written out.
func namesFile(label, target string) bool {
	named, place := filePlace.FindStringSubmatch(label), filePlace.FindStringSubmatch(target)
	return named != nil && place != nil && path.Ext(place[1]) != "" && strings.HasSuffix("/"+place[1], "/"+strings.TrimPrefix(named[1], "/"))
}

func (in *inliner) linked(target string, followable bool, style protocol.Style, write func(protocol.Style)) {
	outer := in.target
	if followable {
		in.target = target
		style.Foreground = rich.Blue
		style.Underline = true
	}
	write(style)
	in.target = outer
}
