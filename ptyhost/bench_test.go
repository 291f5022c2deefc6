//go:build unix

package ptyhost

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
)

func BenchmarkOrdinaryOutput(b *testing.B) {
	const lines, width = 200_000, 80
	file := testkit.NewHome(b).Write("output", strings.Repeat(strings.Repeat("x", width-1)+"\n", lines))
	b.SetBytes(lines * width)
	for b.Loop() {
		host, err := Start(Config{Command: []string{"cat", file}, History: history.New(120, 40, history.DefaultLimit)})
		testkit.Check(b, err)
		host.Wait()
	}
}
