package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	reportedHeading = regexp.MustCompile(`(?m)^--- (.*)\n\+\+\+ (.*)`)
	countedHeading  = regexp.MustCompile(`(?m)^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@.*\n`)
	// afterHunk matches what can follow a hunk's last line.
	afterHunk = regexp.MustCompile(`^(?:$|@@|\\|diff |--- .*\n\+\+\+ )`)
)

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
	if len(FileHeadings(diff)) == 0 {
		subject = strings.ReplaceAll(subject, "\n", " ")
		if !strings.HasPrefix(diff, "@@") {
			diff = "@@\n" + diff
		}
		diff = "--- " + subject + "\n+++ " + subject + "\n" + diff
	}
	headings := append(FileHeadings(diff), []int{len(diff)})
	for i, at := range headings[:len(headings)-1] {
		reports = append(reports, newReport(diff[at[2]:at[3]], diff[at[4]:at[5]], diff[at[0]:headings[i+1][0]]))
	}
	return reports
}

// FileHeadings returns the offsets of each heading in a reported diff, and of its two names.
// It leaves out what only looks like one: a line of a hunk that started with "-- ", and became one that starts with "++ ".
func FileHeadings(diff string) [][]int {
	headings := reportedHeading.FindAllStringSubmatchIndex(diff, -1)
	for _, hunk := range countedHeading.FindAllStringIndex(diff, -1) {
		start, end := hunk[1], endOfHunk(diff, hunk[0], hunk[1])
		headings = slices.DeleteFunc(headings, func(at []int) bool { return at[0] >= start && at[1] < end })
	}
	return headings
}

// endOfHunk goes by the counts in the heading between two offsets. Agents get those wrong too, and then it returns where the heading ends.
func endOfHunk(diff string, heading, body int) int {
	counts := countedHeading.FindStringSubmatch(diff[heading:body])
	oldLines, _ := strconv.Atoi(cmp.Or(counts[1], "1"))
	newLines, _ := strconv.Atoi(cmp.Or(counts[2], "1"))
	end := body
	for line := range strings.Lines(diff[body:]) {
		if oldLines <= 0 && newLines <= 0 || !strings.ContainsRune("+- \n\\", rune(line[0])) {
			break
		}
		if line[0] != '+' && line[0] != '\\' {
			oldLines--
		}
		if line[0] != '-' && line[0] != '\\' {
			newLines--
		}
		end += len(line)
	}
	if oldLines != 0 || newLines != 0 || !afterHunk.MatchString(diff[end:]) {
		return body
	}
	return end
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
