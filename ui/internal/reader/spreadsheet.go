package reader

import (
	"encoding/csv"
	"regexp"
	"strings"
)

var (
	// formulaStart is what makes a spreadsheet run a cell. Some take the wide forms for the same.
	formulaStart = regexp.MustCompile(`^[\s\p{Z}\p{Cf}]*[=+\-@＝＋－＠]`)
	signedNumber = regexp.MustCompile(`^[+-]\d+(?:[.,]\d+)*%?$`)
)

// spreadsheetRows returns a table with tabs between its cells. An apostrophe keeps a cell that looks like a formula as text.
func spreadsheetRows(cells [][]string) string {
	var text strings.Builder
	out := csv.NewWriter(&text)
	out.Comma = '\t'
	for _, row := range cells {
		safe := make([]string, len(row))
		for i, cell := range row {
			safe[i] = cell
			if formulaStart.MatchString(cell) && !signedNumber.MatchString(cell) {
				safe[i] = "'" + cell
			}
		}
		_ = out.Write(safe) // a Builder takes everything
	}
	out.Flush()
	return text.String()
}
