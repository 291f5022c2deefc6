//go:build bench && linux

package bench

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"turnview/fixtures/testkit"
)

func BenchmarkStreamingFrame(b *testing.B) {
	home := newDesktop(b).newHome()
	in := func(widget string) func() float64 {
		return func() float64 {
			output, err := home.Command("", built(b, "bench-peer"), widget).Output()
			testkit.Check(b, err)
			nanoseconds, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
			testkit.Check(b, err)
			return nanoseconds / 1e9
		}
	}
	times := medians(3, in("termview"), in("textgrid"))
	report("CPU for a streaming frame", spell(times[0]), "TextGrid, "+spell(times[1]), times[0]/times[1], atMost(0.05))
}

// idleLoad returns the per cent of a core that a process takes once it has settled.
func idleLoad(pid int) float64 {
	time.Sleep(3 * time.Second)
	before := cpuOf(pid)
	time.Sleep(4 * time.Second)
	return (cpuOf(pid) - before) / 4 * 100
}

func BenchmarkStartAndIdle(b *testing.B) {
	d := newDesktop(b)
	home := d.newHome()
	s := storeOf(b, home.Data())
	testkit.Check(b, s.Remember("conversation", seed(b, s, 10)))
	commands := [2][]string{{built(b, "turnview")}, {built(b, "bench-peer"), "label"}}
	var starts, sizes, loads [2][]float64
	for round := range 8 {
		for i, command := range commands {
			cmd := home.Command("", command[0], command[1:]...)
			seconds, stop := d.launch(cmd, []image.Rectangle{image.Rect(300, 300, 400, 360), image.Rect(5, 5, 100, 40)}[i])
			if round > 0 { // the first fills the caches of fonts and shaders
				starts[i] = append(starts[i], seconds)
			}
			if time.Sleep(300 * time.Millisecond); round > 4 {
				loads[i] = append(loads[i], idleLoad(cmd.Process.Pid))
				sizes[i] = append(sizes[i], memoryOf(cmd.Process.Pid, "VmRSS"))
			}
			stop()
		}
	}
	report("start, until a conversation is painted", spell(median(starts[0])), "one label, "+spell(median(starts[1])), median(starts[0])/median(starts[1]), atMost(1.5))
	report("idle memory", megabytes(median(sizes[0])), "one label, "+megabytes(median(sizes[1])), median(sizes[0])/median(sizes[1]), allowing(median(sizes[1]), 40e6, "40 MB"))
	report("idle CPU", figure(median(loads[0]))+" %", "one label, "+figure(median(loads[1]))+" %", median(loads[0])/median(loads[1]), atMost(1))

	for range 99 {
		seed(b, s, 10)
	}
	testkit.Check(b, s.Index(b.Context()))
	cmd := home.Command("", built(b, "turnview"))
	_, stop := d.launch(cmd, image.Rect(300, 300, 400, 360))
	defer stop()
	load := idleLoad(cmd.Process.Pid)
	report("the same with 100 conversations", figure(load)+" %", "with one, "+figure(median(loads[0]))+" %", load/median(loads[0]), atMost(2))
}

// BenchmarkLatency goes from the model through the real Pi, the child and the window to the X server's pixels.
func BenchmarkLatency(b *testing.B) {
	d := newDesktop(b)
	home := d.newHome()
	pieces, begun, ended := make(chan string), make(chan struct{}, 1), make(chan struct{}, 1)
	home.AddPi(testkit.NewPi, testkit.NewModel(b, func(_ testkit.Request, reply *testkit.Reply) {
		begun <- struct{}{}
		reply.Relay(pieces)
		ended <- struct{}{}
	}))
	_, stop := d.launch(home.Command("", built(b, "turnview"), "--agent", "pi"), image.Rect(10, 5, 100, 25))
	defer stop()
	answer, prompt := image.Rect(270, 100, 1100, 606), image.Rect(255, 620, 800, 660)
	random := rand.New(rand.NewPCG(1, 2))
	pause := func() { time.Sleep(time.Duration(60+random.IntN(60)) * time.Millisecond) }
	beginTurn := func() {
		time.Sleep(500 * time.Millisecond)
		d.press("g o Return")
		d.await("the turn", func() bool { return len(begun) > 0 })
		<-begun
		pieces <- "Answer:"
		time.Sleep(500 * time.Millisecond)
	}
	cancel := func() float64 {
		return timed(func() {
			d.press("ctrl+period")
			<-ended
		})
	}
	var events []float64
	beginTurn()
	for n := range 500 {
		time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
		events = append(events, d.untilChange(answer, func() { pieces <- fmt.Sprint(" word", n) }))
	}
	cancel()
	report("an event to pixels, 99th percentile", spell(percentile(events, 99))+"; median "+spell(median(events)), "two frames", percentile(events, 99)/(2*frameTime), atMost(1))
	early, late := median(events[25:75]), median(events[450:])
	report("the same, median after 500 words", spell(late), "after 50, "+spell(early), late/early, atMost(2))

	var keys, cancels [2][]float64
	for round := range 10 {
		flooded := round % 2
		beginTurn()
		var over atomic.Bool
		go func() {
			for text := string(linesOf("plain", 10)); flooded == 1 && !over.Load(); time.Sleep(2 * time.Millisecond) {
				select {
				case pieces <- text:
				case <-time.After(10 * time.Millisecond):
				}
			}
		}()
		for _, key := range strings.Fields(strings.Repeat("m BackSpace ", 6)) {
			pause()
			keys[flooded] = append(keys[flooded], d.untilChange(prompt, func() { d.press(key) }))
		}
		cancels[flooded] = append(cancels[flooded], cancel())
		over.Store(true)
	}
	for _, c := range []struct {
		name    string
		samples [2][]float64
	}{{"a key to pixels", keys}, {"Cancel to the model's hang-up", cancels}} {
		calm, flooded := median(c.samples[0]), median(c.samples[1])
		report(c.name+", in a flood", spell(flooded), "in calm, "+spell(calm), flooded/calm, allowing(calm, frameTime, "a frame"))
	}
}
