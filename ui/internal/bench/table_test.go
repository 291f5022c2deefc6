//go:build bench && linux

// Package bench measures Turnview beside its peers, and prints the table of docs/performance.md. `make bench` runs it.
package bench

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
)

// The test binary is also the programs that the benchmarks run.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "flood":
		flood(os.Args[2], os.Args[3])
	case "agent":
		scriptedAgent()
	default:
		status := m.Run()
		fmt.Print("\n| Work | Turnview | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|\n" + table.String())
		os.Exit(status)
	}
}

var table strings.Builder

// A target bounds a ratio. The zero target is none.
type target struct {
	least, most float64
	// words, if any, say how the bound comes about.
	words string
}

func atLeast(ratio float64) target { return target{least: ratio, most: math.Inf(1)} }
func atMost(ratio float64) target  { return target{most: ratio} }

// allowing is the target of needing no more than an allowance beyond what the peer does.
func allowing(theirs, allowance float64, name string) target {
	return target{most: (theirs + allowance) / theirs, words: ", which is " + name + " more"}
}

func report(work, ours, beside string, ratio float64, t target) {
	bound, met := "≤ "+figure(t.most)+t.words, map[bool]string{true: "yes", false: "**no**"}[ratio >= t.least && ratio <= t.most]
	if t == (target{}) {
		bound, met = "", ""
	} else if t.least > 0 {
		bound = "≥ " + figure(t.least)
	}
	fmt.Fprintf(&table, "| %s | %s | %s | %s | %s | %s |\n", work, ours, beside, figure(ratio), bound, met)
}

// figure has three digits, or as many as stand before the point.
func figure(x float64) string {
	if x == 0 || math.Abs(x) >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// spell takes seconds.
func spell(seconds float64) string {
	switch {
	case seconds >= 1:
		return figure(seconds) + " s"
	case seconds >= 1e-3:
		return figure(seconds*1e3) + " ms"
	default:
		return figure(seconds*1e6) + " µs"
	}
}

func percentile(samples []float64, p int) float64 {
	return slices.Sorted(slices.Values(samples))[(len(samples)*p+99)/100-1]
}

func median(samples []float64) float64 { return percentile(samples, 50) }

func timed(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

// medians takes turns among its subjects, so that a busy moment of the machine's falls on all alike.
func medians(rounds int, subjects ...func() float64) (results []float64) {
	samples := make([][]float64, len(subjects))
	for range rounds {
		for i, measure := range subjects {
			samples[i] = append(samples[i], measure())
		}
	}
	for _, s := range samples {
		results = append(results, median(s))
	}
	return results
}

func built(b *testing.B, name string) string {
	path, err := filepath.Abs("../../../bin/" + name)
	if testkit.Check(b, err); !testkit.Exists(path) {
		b.Fatalf("%s is missing; run make bench", path)
	}
	return path
}

func self(b *testing.B) string {
	path, err := os.Executable()
	testkit.Check(b, err)
	return path
}

// memoryOf returns a field of a process's status or of its mappings' totals, such as VmRSS or Pss, in bytes.
func memoryOf(pid int, field string) (bytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	totals, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, rest, _ := strings.Cut(string(status)+string(totals), field+":")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes * 1024
}

func megabytes(bytes float64) string { return figure(bytes/1e6) + " MB" }

// cpuOf is in seconds.
func cpuOf(pid int) (total float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var nanoseconds float64
		stat, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(stat), &nanoseconds)
		total += nanoseconds / 1e9
	}
	return total
}
