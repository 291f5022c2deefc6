//go:build unix

package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
)

func median(times int, work func() time.Duration) time.Duration {
	taken := make([]time.Duration, times)
	for i := range taken {
		taken[i] = work()
	}
	slices.Sort(taken)
	return taken[times/2]
}

// BenchmarkTracking times the snapshot before a turn that edits one file, and the comparison after it, against git status.
func BenchmarkTracking(b *testing.B) {
	type times struct{ status, first, later time.Duration }
	var small, large times
	for _, count := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			d := newDesk(b, "git init -q")
			for i := range count {
				path := filepath.Join(d.project, fmt.Sprintf("part%d/package%d/file%d.go", i/1000, i/20, i))
				testkit.Check(b, os.MkdirAll(filepath.Dir(path), 0o700))
				testkit.Check(b, os.WriteFile(path, []byte(strings.Repeat(fmt.Sprintf("func example%d() {}\n", i), 40)), 0o644))
			}
			d.sh("sleep 1.1; git add .; git commit -qm first; git gc -q; git status")
			status := median(9, func() time.Duration {
				began := time.Now()
				d.shIn(d.project, "git status")
				return time.Since(began)
			})
			k := d.newTask("")
			track := func() time.Duration {
				began := time.Now()
				r := k.begin()
				taken := time.Since(began)
				r.run("echo more >>part0/package0/file0.go")
				began = time.Now()
				want(b, r.end(), "edited|1|0|part0/package0/file0.go|\n")
				return taken + time.Since(began)
			}
			first := median(5, func() time.Duration {
				Tidy(d.store, true)
				return track()
			})
			small, large = large, times{status, first, median(9, track)}
		})
	}
	// These are rows of the table in docs/performance.md.
	row := func(work string, ours time.Duration, beside string, theirs time.Duration, most float64) {
		ratio := float64(ours) / float64(theirs)
		met := map[bool]string{true: "yes", false: "**no**"}[ratio <= most]
		fmt.Printf("| %s | %d ms | %s, %d ms | %.3g | ≤ %g | %s |\n", work, ours.Milliseconds(), beside, theirs.Milliseconds(), ratio, most, met)
	}
	row("tracking a project's first turn among 50,000 files", large.first, "`git status`", large.status, 3)
	row("the same", large.first, "among 5,000", small.first, 10)
	row("tracking a later turn", large.later, "`git status`", large.status, 2)
	row("the same", large.later, "among 5,000", small.later, 10)
}
