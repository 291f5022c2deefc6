//go:build bench && linux

package bench

import (
	"fmt"
	"os/exec"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/client"
)

// imported is the cost of one transcript in a store of its own.
type imported struct{ gzip, opening, indexing float64 }

func importOnce(b *testing.B, path string) (cost imported) {
	c := clientOf(b, client.Config{Folder: b.TempDir()})
	cost.gzip = timed(func() { testkit.Check(b, exec.Command("gzip", "-c", path).Run()) })
	cost.opening = timed(func() {
		_, err := c.Import(b.Context(), path, func(float64) {})
		testkit.Check(b, err)
	})
	cost.indexing = timed(func() { c.Index(b.Context()) })
	return cost
}

func BenchmarkImport(b *testing.B) {
	const size = 100
	source := passages(b)
	large, small := importOnce(b, writeSession(b, source, size)), importOnce(b, writeSession(b, source, size/10))
	report("importing 100 MB, until it can be opened", spell(large.opening), "`gzip -c`, "+spell(large.gzip), large.opening/large.gzip, atMost(3))
	report("the same", spell(large.opening), "a tenth of it, "+spell(small.opening), large.opening/small.opening, atMost(10))
	report("indexing that for search", fmt.Sprint(figure(size/large.indexing), " MB/s"), "10 MB/s", size/large.indexing/10, atLeast(1))
	report("the same", spell(large.indexing), "a tenth of it, "+spell(small.indexing), large.indexing/small.indexing, atMost(10))
}
