package transcript

import (
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/changes"
	"turnview/session/internal/diff"
	"turnview/session/internal/rich"
)

// Patch returns one file's part of a diff as two Blocks: a heading, and its hunks. A patch with none shows git's own lines.
//
// Deprecated: the window has a view of its own for diffs.
func Patch(patch changes.Patch) (heading, body protocol.Content) {
	entry := diff.Entry{Verb: diff.Verb(patch.Verb), Path: patch.Path, Added: patch.Added, Removed: patch.Removed, Remark: patch.Remark}
	head := paragraph(patch.Path, protocol.Style{Bold: true})
	head.Write(" · "+string(entry.Verb), rich.Quiet)
	writeCounts(&head, entry)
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
