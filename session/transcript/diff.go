package transcript

import (
	"regexp"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/internal/rich"
)

var fileHeading = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ `)

// withoutLoneName leaves out the names of a diff's one file, which the tool call's heading has.
func withoutLoneName(diff string) string {
	if hunks := strings.Index(diff, "\n@@"); hunks >= 0 && !strings.HasPrefix(diff, "@@") && len(fileHeading.FindAllStringIndex(diff, 2)) < 2 {
		return diff[hunks+1:]
	}
	return diff
}

// createsFile reports whether a diff is of one file, which is new.
func createsFile(diff string) bool {
	return strings.HasPrefix(diff, "--- /dev/null\n") && len(fileHeading.FindAllStringIndex(diff, 2)) == 1
}

func renderDiff(diff string) (out rich.Piece, added, removed int) {
	lines := strings.Split(strings.TrimSuffix(rich.WithLF(diff), "\n"), "\n")
	headsFile := func(i int) bool {
		return i >= 0 && i+1 < len(lines) && strings.HasPrefix(lines[i], "--- ") && strings.HasPrefix(lines[i+1], "+++ ")
	}
	for i, line := range lines {
		style := rich.Quiet
		switch {
		case headsFile(i) || headsFile(i-1):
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
