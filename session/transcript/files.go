package transcript

import (
	"fmt"
	"path"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"turnview/ptyhost/protocol"
	"turnview/session/control"
	"turnview/session/internal/diff"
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
	verbStyles  = map[diff.Verb]protocol.Style{diff.Created: successStyle, diff.Deleted: errorStyle}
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

func writeCounts(p *rich.Piece, e diff.Entry) {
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

// undoneWords follow the heading of the changes.
var undoneWords = map[string]string{"wholly": " · undone", "partly": " · partly undone"}

func (t *Turn) showChanges(change item.Change) error {
	summary := diff.ParseSummary(change.Item.Text)
	listed := summary.Entries[:min(len(summary.Entries), maxListedFiles)]
	p := paragraph("Changes", speakerStyle)
	if len(listed) > 0 {
		p.Write(" · "+summary.Totals(), rich.Quiet)
	} else if len(summary.Meanwhile) > 0 {
		p.Write(" · none by this turn", rich.Quiet)
	}
	p.Write(undoneWords[t.start.Undone], warningStyle)
	t.writeEntries(&p, listed)
	if more := len(summary.Entries) - len(listed); more > 0 {
		p.WriteLines(fmt.Sprintf("… and %d more, which the diff has", more), rich.Quiet)
	}
	fold := control.Fold{From: 2 + maxShownFiles/2, To: p.Breaks() + 1, Summary: fmt.Sprintf("… and %d more", len(summary.Entries)-maxShownFiles/2)}
	writeMeanwhile(&p, summary.Meanwhile)
	for _, note := range summary.Notes {
		p.WriteLines(note, warningStyle)
	}
	t.writeChangeActions(&p, len(listed) > 0, change.Item.Subject != "")
	block, err := t.appendAt(change.Position, Changes, p)
	if err == nil && len(listed) > maxShownFiles {
		err = block.Note(control.Notes{Fold: &fold})
	}
	return err
}

func (t *Turn) writeEntries(p *rich.Piece, entries []diff.Entry) {
	width := 0
	for _, e := range entries {
		width = max(width, min(displaywidth.String(e.Path), maxAlignedPath))
	}
	for _, e := range entries {
		p.NewLine(protocol.Line{Wrap: protocol.WrapChar})
		style, special := verbStyles[e.Verb]
		if !special {
			style = rich.Quiet
		}
		p.Write(fmt.Sprintf("%-8s", e.Verb), style)
		t.writeAction(p, e.Path, protocol.Style{}, control.ShowDiff, e.Path)
		if e.Added+e.Removed+len(e.Remark) > 0 {
			p.Write(strings.Repeat(" ", max(width-displaywidth.String(e.Path), 0)+1), protocol.Style{})
		}
		writeCounts(p, e)
	}
}

func writeMeanwhile(p *rich.Piece, entries []diff.Entry) {
	if len(entries) == 0 {
		return
	}
	var names []string
	for _, e := range entries[:min(len(entries), maxShownFiles)] {
		if e.Remark != "" {
			e.Path += " (" + e.Remark + ")"
		}
		names = append(names, e.Path)
	}
	text := "Changed meanwhile: " + strings.Join(names, ", ")
	if more := len(entries) - len(names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	p.WriteLines(text, rich.Quiet)
}

func (t *Turn) writeChangeActions(p *rich.Piece, hasDiff, hasRecord bool) {
	var labels, actions []string
	offer := func(when bool, label, action string) {
		if when {
			labels, actions = append(labels, label), append(actions, action)
		}
	}
	offer(hasDiff, "Show the diff", control.ShowDiff)
	offer(hasDiff && hasRecord && t.start.Undone != "wholly", "Undo this turn's changes", control.Undo)
	offer(hasRecord && t.start.Undone != "", "Redo", control.Redo)
	if len(labels) == 0 || t.start.SpellLinks {
		return
	}
	p.NewLine(protocol.Line{})
	for i, label := range labels {
		if i > 0 {
			p.Write("   ", protocol.Style{})
		}
		t.writeAction(p, label, actionStyle, actions[i], "")
	}
}
