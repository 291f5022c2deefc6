package markdown

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/transcript/internal/rich"
)

const maxTarget = 2048

var webAddress = regexp.MustCompile(`^(?i:https?)://[^\s\p{C}]+$`)

// inliner renders the text of one block. A line break in the source stays one, as in a chat.
type inliner struct {
	*prose
	text rich.Piece
	// target is that of the link being written, and column how many bytes the line has.
	target string
	column int
}

func (p *prose) inline(node ast.Node, style protocol.Style) rich.Piece {
	in := &inliner{prose: p}
	in.children(node, style)
	return in.text
}

func (in *inliner) write(text string, style protocol.Style) {
	text = strings.ReplaceAll(text, "\n", " ")
	in.text.Write(text, style)
	link := control.Region{Kind: control.Link, Line: in.text.Breaks(), From: in.column, To: in.column + len(text), Target: in.target}
	if in.column = link.To; in.target == "" || text == "" {
		return
	}
	if n := len(in.text.Regions); n > 0 {
		if last := &in.text.Regions[n-1]; last.Line == link.Line && last.To == link.From && last.Target == link.Target {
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
		value := node.Value(in.source)
		if !node.IsRaw() {
			value = util.UnescapePunctuations(value)
		}
		if in.write(string(value), style); node.SoftLineBreak() || node.HardLineBreak() {
			in.text.NewLine(protocol.Line{})
			in.column = 0
		}
	case *ast.String:
		in.write(string(node.Value), style)
	case *ast.CodeSpan:
		style.Foreground = rich.Cyan
		in.children(node, style)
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
		in.link(node, node.Destination, style)
	case *ast.Image:
		in.link(node, node.Destination, style)
	case *ast.AutoLink:
		in.linked(string(node.URL(in.source)), style, func(style protocol.Style) { in.write(string(node.Label(in.source)), style) })
	default:
		in.children(node, style)
	}
}

// link spells out a target that could not be seen or followed otherwise.
func (in *inliner) link(node ast.Node, destination []byte, style protocol.Style) {
	target := string(util.UnescapePunctuations(destination))
	followable := in.linked(target, style, func(style protocol.Style) {
		if in.children(node, style); !node.HasChildren() {
			in.write(target, style)
		}
	})
	if node.HasChildren() && target != "" && (in.spellLinks || !followable) {
		in.write(" ("+target+")", rich.Quiet)
	}
}

func (in *inliner) linked(target string, style protocol.Style, write func(protocol.Style)) (followable bool) {
	outer := in.target
	if followable = len(target) <= maxTarget && webAddress.MatchString(target); followable {
		in.target, style.Foreground, style.Underline = target, rich.Blue, true
	}
	write(style)
	in.target = outer
	return followable
}
