package transcript

import (
	"strings"

	"turnview/ptyhost/protocol"
	diffs "turnview/session/internal/diff"
	"turnview/session/internal/rich"
)

// withoutLoneName leaves out the names of a diff's one file, which the tool call's heading has.
func withoutLoneName(diff string) string {
	if hunks := strings.Index(diff, "\n@@"); hunks >= 0 && !strings.HasPrefix(diff, "@@") && len(diffs.FileHeadings(diff)) < 2 {
		return diff[hunks+1:]
	}
	return diff
}

// createsFile reports whether a diff is of one file, which is new.
func createsFile(diff string) bool {
	return strings.HasPrefix(diff, "--- /dev/null\n") && len(diffs.FileHeadings(diff)) == 1
}

func renderDiff(diff string) (out rich.Piece, added, removed int) {
	diff = strings.TrimSuffix(rich.WithLF(diff), "\n")
	headings := diffs.FileHeadings(diff + "\n")
	var offset int
	for line := range strings.SplitSeq(diff, "\n") {
		if len(headings) > 0 && offset > headings[0][1] {
			headings = headings[1:]
		}
		isHeading := len(headings) > 0 && offset >= headings[0][0]
		offset += len(line) + 1
		style := rich.Quiet
		switch {
		case isHeading:
			style = protocol.Style{Bold: true}
		case strings.HasPrefix(line, "+"):
			style, added = successStyle, added+1
		case strings.HasPrefix(line, "-"):
			style, removed = errorStyle, removed+1
		case strings.HasPrefix(line, "@@"):
			style = protocol.Style{Foreground: rich.Cyan}
		}
		out.NewLine(protocol.Line{Wrap: protocol.WrapChar})
		out.Write(line, style)
	}
	return out, added, removed
}

// Diff returns a unified diff in colour, with every line that it has.
func Diff(diff string) protocol.Content {
	piece, _, _ := renderDiff(diff)
	return protocol.Lines(piece.Lines[1:]...)
}

// FilesInDiff returns the name that each heading of a diff gives its file.
func FilesInDiff(diff string) (names []string) {
	for _, at := range diffs.FileHeadings(diff) {
		name := diff[at[4]:at[5]]
		if name == "/dev/null" {
			name = diff[at[2]:at[3]]
		}
		names = append(names, name)
	}
	return names
}
