package reader

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

// FuzzSpreadsheetRows reads a copied table as a spreadsheet would, and wants each cell in its place and none taken for a formula.
func FuzzSpreadsheetRows(f *testing.F) {
	f.Add("=1+1", "a\t\"b\"\n=c")
	f.Add("-1,234.5%", " @a")
	f.Fuzz(func(t *testing.T, left, right string) {
		if strings.Contains(left+" "+right, "\r\n") {
			return // the reader makes a line feed of that
		}
		row := []string{left, right}
		in := csv.NewReader(strings.NewReader(spreadsheetRows([][]string{row})))
		in.Comma = '\t'
		rows, err := in.ReadAll()
		testkit.Check(t, err)
		if len(rows) != 1 || len(rows[0]) != len(row) {
			t.Fatalf("the rows are %q", rows)
		}
		for i, cell := range rows[0] {
			trimmed := strings.TrimLeft(cell, " \t\r\n")
			_, notNumber := strconv.Atoi(trimmed[:min(len(trimmed), 2)])
			runs := strings.IndexAny(trimmed, "=+-@") == 0 && (notNumber != nil || strings.Trim(trimmed[1:], "0123456789.,%") != "")
			if runs || cell != row[i] && cell != "'"+row[i] {
				t.Errorf("%q has become %q", row[i], cell)
			}
		}
	})
}
