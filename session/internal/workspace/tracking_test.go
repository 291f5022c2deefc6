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
			b.ReportMetric(status.Seconds()*1000, "status-ms")
			b.ReportMetric(float64(first)/float64(status), "first/status")
			b.ReportMetric(float64(median(9, track))/float64(status), "later/status")
		})
	}
}
