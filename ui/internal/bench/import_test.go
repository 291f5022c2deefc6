//go:build bench && linux

package bench

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/ui/internal/conversation"
)

// imported is one transcript in a store of its own, and what that has cost.
type imported struct {
	client                    *client.Client
	id                        string
	gzip, importing, indexing float64
}

func importOnce(b *testing.B, path string) imported {
	in := imported{client: clientOf(b, client.Config{Folder: b.TempDir()})}
	in.gzip = timed(func() { testkit.Check(b, exec.Command("gzip", "-c", path).Run()) })
	in.importing = timed(func() {
		report, err := in.client.Import(b.Context(), path, func(float64) {})
		testkit.Check(b, err)
		in.id = report.ID
	})
	in.indexing = timed(func() { in.client.Index(b.Context()) })
	return in
}

// open returns the seconds until nothing more is being loaded.
func (in imported) open() float64 {
	changed := make(chan struct{}, 1)
	began := time.Now()
	c := conversation.Open(conversation.Config{Client: in.client, OnChange: signal(changed)}, client.Conversation{ID: in.id}, nil)
	defer c.Close()
	for c.Extent().Loading {
		<-changed
	}
	return time.Since(began).Seconds()
}

// peakOfImport is the memory of a process that does nothing else.
func peakOfImport(b *testing.B, path string) float64 {
	command := testkit.NewHome(b).Command("", built(b, "turnview-cli"), "import", path)
	output, err := command.StdoutPipe()
	testkit.Check(b, errors.Join(err, command.Start()))
	_, err = bufio.NewReader(output).ReadString('\n')
	peak := memoryOf(command.Process.Pid, "VmHWM")
	testkit.Check(b, errors.Join(err, command.Process.Kill())) // it would go on to index
	_ = command.Wait()
	return peak
}

func reportImport(b *testing.B, agent, path string, in imported) {
	report("importing 100 MB of "+agent+"'s, until it can be opened", spell(in.importing), "`gzip -c`, "+spell(in.gzip), in.importing/in.gzip, atMost(3))
	peak := peakOfImport(b, path)
	report("the same: memory", megabytes(peak), "100 MB", peak/100e6, atMost(1))
}

func BenchmarkImport(b *testing.B) {
	const size = 100
	source := passages(b)
	path := writeSession(b, "Pi", source, size)
	large, small := importOnce(b, path), importOnce(b, writeSession(b, "Pi", source, size/10))
	for _, agent := range []string{"Codex", "Claude Code"} {
		path := writeSession(b, agent, source, size)
		reportImport(b, agent, path, importOnce(b, path))
	}
	reportImport(b, "Pi", path, large)
	report("the same: time", spell(large.importing), "a tenth of it, "+spell(small.importing), large.importing/small.importing, atMost(10))
	peak := peakOfImport(b, writeSession(b, "Pi", source, size*10))
	report("the same at 1,000 MB: memory", megabytes(peak), "100 MB", peak/100e6, atMost(1))
	report("indexing 100 MB for search", fmt.Sprint(figure(size/large.indexing), " MB/s"), "10 MB/s", size/large.indexing/10, atLeast(1))
	report("the same", spell(large.indexing), "a tenth of it, "+spell(small.indexing), large.indexing/small.indexing, atMost(10))
	times := medians(7, large.open, importOnce(b, writeSession(b, "Pi", source, 1)).open)
	report("opening that, until the window is idle", spell(times[0]), "one of 1 MB, "+spell(times[1]), times[0]/times[1], atMost(2))
}
