//go:build bench && linux

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

// answerPieces are 1 kB each. For every kB, real answers have about as many lines (22), code spans (9),
// list items (5), bold phrases (2) and headings (0.5) as these, and as large a share of fenced code (3 %).
var answerPieces = func() (pieces [2]string) {
	const body = "The retry loop in `Client.Do` gave up too early, since `backoff.Next` was never reset.\n\n" +
		"**What changed**\n\n" +
		"- `fetch/client.go` resets the delay after each request that succeeds.\n" +
		"- `Options.Tries` now counts the first attempt too, as its comment says.\n" +
		"- A cancelled context ends the wait at once, and returns `ctx.Err()`.\n\n" +
		"I ran the package's tests twice, and **all of them pass**. The slow one took four seconds before,\n" +
		"and now takes well under one. Nothing else in the project calls `Reset` directly.\n\n" +
		"1. Look at `TestRetry` first, which shows the old fault.\n" +
		"2. Then run `make check`, and compare the log with `retry.golden`.\n\n"
	const filler = "There is one more case that may deserve a look later, though it is rare in practice. "
	for i, start := range []string{"## Summary\n\n", "```go\nfor try := range c.tries {\n\ttime.Sleep(wait)\n}\n```\n\n"} {
		text := start + body
		pieces[i] = (text + strings.Repeat(filler, 10))[:998] + "\n\n"
	}
	return pieces
}()

// scriptedAgent speaks ACP and takes no time itself. A prompt names the shape of its answer, and the size.
func scriptedAgent() {
	out := bufio.NewWriter(os.Stdout)
	say := func(kind, text string) {
		quoted, _ := json.Marshal(text)
		_, _ = fmt.Fprintf(out, `{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_%s_chunk","content":{"type":"text","text":%s}}}}`+"\n", kind, quoted)
	}
	for in := json.NewDecoder(os.Stdin); ; _ = out.Flush() {
		var request struct {
			ID     int
			Params struct{ Prompt []struct{ Text string } }
		}
		if in.Decode(&request) != nil {
			return
		}
		var shape string
		var size int
		for _, part := range request.Params.Prompt {
			_, _ = fmt.Sscan(part.Text, &shape, &size)
		}
		for n := range size {
			switch shape {
			case "answer":
				say("message", answerPieces[n%2])
			case "line":
				say("message", strings.Repeat("x", 1000))
			case "blocks":
				say([]string{"thought", "message"}[n%2], "A few words.")
			case "event":
				_, _ = out.WriteString(strings.Repeat("x", 1000))
			}
		}
		_, _ = fmt.Fprintf(out, `{"id":%d,"result":{"protocolVersion":1,"sessionId":"s","stopReason":"end_turn"}}`+"\n", request.ID)
	}
}

func scriptedHome(b *testing.B) *testkit.Home {
	home := testkit.NewHome(b)
	home.Write(testkit.SettingsFile, fmt.Sprintf("[agents.scripted]\ncommand = [%q, 'agent']", self(b)))
	b.Setenv("XDG_CONFIG_HOME", home.Dir+"/.config")
	return home
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkGrowth counts as memory the peaks of the runner's and the viewer's, and what the window's side keeps.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range []struct {
		name string
		work func(t talk, times int)
	}{
		{"one answer of 5 MB", func(t talk, times int) { t.turn(fmt.Sprint("answer ", 500*times)) }},
		{"one line of 5 MB", func(t talk, times int) { t.turn(fmt.Sprint("line ", 500*times)) }},
		{"10,000 Blocks in a turn", func(t talk, times int) { t.turn(fmt.Sprint("blocks ", 1000*times)) }},
		{"1,000 turns", func(t talk, times int) {
			for range 100 * times {
				t.turn("answer 1")
			}
		}},
		{"a paste of 1 MB", func(t talk, times int) { t.turn("answer 1\n" + string(linesOf("plain", 1000*times))) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var seconds, bytes [2][]float64
			for range 3 {
				for i, times := range []int{10, 1} {
					home := scriptedHome(b)
					t := newTalk(b, home, "scripted")
					t.turn("answer 1")
					viewer, runner := home.Process("turnview-cli agent"), home.Process("turnview-cli runner")
					memory := func() float64 { return heap() + memoryOf(viewer, "VmHWM") + memoryOf(runner, "VmHWM") }
					before := memory()
					seconds[i] = append(seconds[i], timed(func() { c.work(t, times) }))
					bytes[i] = append(bytes[i], memory()-before)
					t.Close()
				}
			}
			report(c.name+": time", spell(median(seconds[0])), "a tenth of it, "+spell(median(seconds[1])), median(seconds[0])/median(seconds[1]), atMost(10))
			report("the same: memory", megabytes(median(bytes[0])), "a tenth of it, "+megabytes(median(bytes[1])), median(bytes[0])/median(bytes[1]), atMost(10))
		})
	}
}

// BenchmarkLongAnswer has an answer in pieces of 1 kB.
func BenchmarkLongAnswer(b *testing.B) {
	const megabytes = 5
	speed := megabytes / medians(3, func() float64 {
		t := newTalk(b, scriptedHome(b), "scripted")
		t.turn("answer 2")
		seconds := t.turn(fmt.Sprint("answer ", 1000*megabytes))
		t.turn("answer 2") // it begins when the indexing has ended
		t.Close()
		return seconds
	})[0]
	report("a long answer, from the agent to the history and the store", figure(speed)+" MB/s", "10 MB/s", speed/10, atLeast(1))
}

// BenchmarkRefusals gives each a hundred gigabytes, or no end at all, and every process 512 MiB of memory.
func BenchmarkRefusals(b *testing.B) {
	home := scriptedHome(b)
	home.Setenv("CLI", built(b, "turnview-cli"))
	testkit.Check(b, os.Truncate(home.Write("huge", "{\"type\":\"session\",\"version\":3,\"id\":\"s\",\"cwd\":\"/\"}\n"), 100<<30))
	for _, c := range []struct{ name, script, cause string }{
		{"an endless prompt", `$CLI send $id - </dev/zero`, "the limit of 1048576 bytes"},
		{"an endless command", `tr '\0' x </dev/zero | $CLI capture -- $CLI agent`, "oversized command"},
		{"an endless event", `$CLI send $id 'event 100000000'`, "an event of more than 64 MiB"},
		{"an endless answer, once 64 MiB of it are printed and stored", `$CLI send $id 'line 100000000' >/dev/null`, "passed its limit of 64 MiB"},
		{"a huge image", `$CLI send $id --image huge look`, "past the limit of 10 MiB"},
		{"a huge line in an import", `$CLI import huge`, "more than 64 MiB"},
	} {
		var output []byte
		seconds := timed(func() {
			output, _ = home.Command(home.Dir, "prlimit", fmt.Sprint("--data=", 512<<20), "sh", "-c", "id=$($CLI new --agent scripted); "+c.script).CombinedOutput()
		})
		if !strings.Contains(string(output), c.cause) {
			b.Errorf("%s: %.300s", c.name, output)
		}
		fmt.Fprintf(&table, "| refusing %s | %s | | | | |\n", c.name, spell(seconds))
	}
}
