package diff

import (
	"regexp"
	"strings"
)

var reportedHeading = regexp.MustCompile(`(?m)^--- (.*)\n\+\+\+ (.*)`)

// A Report is what a tool call says that it has done to one file.
type Report struct {
	Patch
	// From and To are the file's names as the tool has them. One is empty for a file that was created or deleted.
	From, To string
}

// Reports reads a tool call's diff. One that names no file is about the call's subject.
// No library reads these, since agents leave out headings and line numbers.
func Reports(subject, diff string) (reports []Report) {
	diff = strings.TrimSuffix(diff, "\n") + "\n"
	if !reportedHeading.MatchString(diff) {
		subject = strings.ReplaceAll(subject, "\n", " ")
		if !strings.HasPrefix(diff, "@@") {
			diff = "@@\n" + diff
		}
		diff = "--- " + subject + "\n+++ " + subject + "\n" + diff
	}
	headings := append(reportedHeading.FindAllStringSubmatchIndex(diff, -1), []int{len(diff)})
	for i, at := range headings[:len(headings)-1] {
		reports = append(reports, newReport(diff[at[2]:at[3]], diff[at[4]:at[5]], diff[at[0]:headings[i+1][0]]))
	}
	return reports
}

func newReport(from, to, text string) Report {
	const nothing = "/dev/null"
	r := Report{Patch{Entry{Verb: verbOf(from != nothing, to != nothing), Path: Spell(to)}, text}, from, to}
	r.Added, r.Removed = countLines(text)
	switch {
	case r.Verb == Created:
		r.From = ""
	case r.Verb == Deleted:
		r.Path = Spell(from)
		r.To = ""
	case from != to:
		r.Verb = Renamed
		r.Remark = "from " + Spell(from)
	}
	return r
}

// Reported returns the patches of [Reports].
func Reported(subject, diff string) (patches []Patch) {
	for _, r := range Reports(subject, diff) {
		patches = append(patches, r.Patch)
	}
	return patches
}
