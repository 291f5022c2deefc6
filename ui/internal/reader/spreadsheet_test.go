package reader

import "testing"

func TestNoCellBecomesAFormula(t *testing.T) {
	got := spreadsheetRows([][]string{{"=1+1", "-5", "+cmd|x", "@A1"}, {`"=1"`, "\u00A0=2", "-1+2", ""}})
	if want := "'=1+1\t-5\t'+cmd|x\t'@A1\n\"\"\"=1\"\"\"\t'\u00A0=2\t'-1+2\t\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
