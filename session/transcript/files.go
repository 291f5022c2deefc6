package transcript

import (
	"fmt"
	"path"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"turnview/ptyhost/protocol"
	"turnview/session/changes"
	"turnview/session/control"
	"turnview/session/internal/item"
	"turnview/session/internal/rich"
)

const (
	// A list of more than maxShownFiles is folded, and has no more than maxListedFiles.
	maxShownFiles, maxListedFiles = 12, 1000
	// maxAlignedPath keeps one long path from pushing every count off to the right.
	maxAlignedPath = 48
	// maxActionSubject keeps a message of regions small.
	maxActionSubject = 1024
)

var (
	actionStyle = protocol.Style{Foreground: rich.Blue, Underline: true}
	verbStyles  = map[changes.Verb]protocol.Style{changes.Created: successStyle, changes.Deleted: errorStyle}
)

// writeAction adds text that a click acts on, to a line that has been begun.
func (t *Turn) writeAction(p *rich.Piece, text string, style protocol.Style, action, subject string) {
	if t.start.SpellLinks {
		p.Write(text, protocol.Style{})
		return
	}
	p.WriteRegion(text, style, control.Region{Kind: control.Action, Target: action + ":" + subject[:min(len(subject), maxActionSubject)]})
}

// showImage goes on from the prompt or the call, with no gap.
func (t *Turn) showImage(image item.Item) error {
	name, role := image.Subject, Image
	if image.Parent > 0 {
		role = toolImage
	}
	var p rich.Piece
	p.Write("Image: ", rich.Quiet)
	t.writeAction(&p, strings.Join(strings.Split(rich.WithLF(path.Base(name)), "\n"), " "), actionStyle, control.ShowImage, name)
	_, err := t.append(role, p)
	return err
}

func writeCounts(p *rich.Piece, e changes.Entry) {
	if e.Added > 0 {
		p.Write(fmt.Sprint(" +", e.Added), successStyle)
	}
	if e.Removed > 0 {
		p.Write(fmt.Sprint(" −", e.Removed), errorStyle)
	}
	if e.Remark != "" {
		p.Write(" "+e.Remark, rich.Quiet)
	}
}

func (t *Turn) showChanges(change item.Change) error {
	summary := changes.ParseSummary(change.Item.Text)
	listed := summary.Entries[:min(len(summary.Entries), maxListedFiles)]
	p, width := paragraph("Changes", speakerStyle), 0
	if len(listed) > 0 {
		p.Write(" · "+summary.Totals(), rich.Quiet)
	}
	for _, e := range listed {
		width = max(width, min(displaywidth.String(e.Path), maxAlignedPath))
	}
	for _, e := range listed {
		p.NewLine(protocol.Line{Wrap: protocol.WrapChar})
		style, special := verbStyles[e.Verb]
		if !special {
			style = rich.Quiet
		}
		p.Write(fmt.Sprintf("%-8s", e.Verb), style)
		if t.writeAction(&p, e.Path, protocol.Style{}, control.ShowDiff, e.Path); e.Added+e.Removed+len(e.Remark) > 0 {
			p.Write(strings.Repeat(" ", max(width-displaywidth.String(e.Path), 0)+1), protocol.Style{})
		}
		writeCounts(&p, e)
	}
	if more := len(summary.Entries) - len(listed); more > 0 {
		p.WriteLines(fmt.Sprintf("… and %d more, which the diff has", more), rich.Quiet)
	}
	fold := control.Fold{From: 2 + maxShownFiles/2, To: p.Breaks() + 1, Summary: fmt.Sprintf("… and %d more", len(summary.Entries)-maxShownFiles/2)}
	for _, note := range summary.Notes {
		p.WriteLines(note, warningStyle)
	}
	if len(listed) > 0 && !t.start.SpellLinks {
		p.NewLine(protocol.Line{})
		if t.writeAction(&p, "Show the diff", actionStyle, control.ShowDiff, ""); change.Item.Subject != "" {
			p.Write("   ", protocol.Style{})
			t.writeAction(&p, "Undo this turn's changes", actionStyle, control.Undo, "")
		}
	}
	block, err := t.appendAt(change.Position, Changes, p)
	if err == nil && len(listed) > maxShownFiles {
		err = block.Note(control.Notes{Fold: &fold})
	}
	return err
}

// Patch returns one file's part of a diff as two Blocks: a heading, and its hunks. A patch with none shows git's own lines.
func Patch(patch changes.Patch) (heading, body protocol.Content) {
	head := paragraph(patch.Path, protocol.Style{Bold: true})
	head.Write(" · "+string(patch.Verb), rich.Quiet)
	writeCounts(&head, patch.Entry)
	var text rich.Piece
	inHunks := false
	if at := strings.Index(patch.Text, "\n@@"); at >= 0 {
		patch.Text = patch.Text[at+1:]
	}
	for line := range strings.Lines(strings.ToValidUTF8(patch.Text, "\uFFFD")) {
		style := rich.Quiet
		switch {
		case line[0] == '@':
			style, inHunks = protocol.Style{Foreground: rich.Cyan}, true
		case line[0] == 'd':
			inHunks = false
		case inHunks:
			style = map[byte]protocol.Style{'+': successStyle, '-': errorStyle, '\\': rich.Quiet}[line[0]]
		}
		text.NewLine(protocol.Line{Wrap: protocol.WrapChar})
		// A line of a Block cannot hold a CR, and a change of line ends has to show.
		text.Write(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\r", "␍"), style)
	}
	return protocol.Lines(head.Lines...), protocol.Lines(text.Lines[min(1, len(text.Lines)):]...)
}
