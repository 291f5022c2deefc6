//go:build bench && linux

package bench

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
)

const wordsASecond = 50

// speak says the words of an answer at a steady pace, for some seconds.
func speak(seconds, pace int, say func(word string)) {
	words := strings.SplitAfter(answerPieces[0]+answerPieces[1], " ")
	ticks := time.NewTicker(time.Second / time.Duration(pace))
	defer ticks.Stop()
	for n := range seconds * pace {
		<-ticks.C
		say(words[n%len(words)])
	}
}

// loadOf returns the per cent of a core that some processes take while words stream in, once those have filled the screen.
func loadOf(pace int, say func(string), pids ...int) float64 {
	total := func() (seconds float64) {
		for _, pid := range pids {
			seconds += cpuOf(pid)
		}
		return seconds
	}
	speak(1, 400, say)
	speak(1, pace, say)
	before := total()
	seconds := timed(func() { speak(6, pace, say) })
	return (total() - before) / seconds * 100
}

func alacrittyLoad(b *testing.B, d *desktop) float64 {
	home := d.newHome()
	words := home.Dir + "/words"
	testkit.Check(b, home.Command("", "mkfifo", words).Run())
	cmd := home.Command("", "alacritty", "-o", "window.dimensions.columns=120", "-o", "window.dimensions.lines=40", "-e", "sh", "-c", "echo Answer:; exec cat "+words)
	_, stop := d.launch(cmd, image.Rect(0, 0, 100, 25))
	defer stop()
	pipe, err := os.OpenFile(words, os.O_WRONLY, 0)
	testkit.Check(b, err)
	defer func() { _ = pipe.Close() }()
	return loadOf(wordsASecond, func(word string) { _, _ = fmt.Fprint(pipe, word) }, cmd.Process.Pid)
}

// BenchmarkStreaming counts the window, the viewer, the runner and the keeper, and not Pi or the X server.
func BenchmarkStreaming(b *testing.B) {
	d := newDesktop(b)
	theirs := alacrittyLoad(b, d)
	home := d.newHome()
	pieces, begun := make(chan string), make(chan struct{}, 1)
	home.AddPi(testkit.NewPi, testkit.NewModel(b, func(_ testkit.Request, reply *testkit.Reply) {
		begun <- struct{}{}
		reply.Relay(pieces)
	}))
	program := built(b, "turnview")
	_, stop := d.launch(home.Command("", program, "--agent", "pi"), image.Rect(10, 5, 100, 25))
	defer stop()
	time.Sleep(500 * time.Millisecond)
	d.press("g o Return")
	d.await("the turn", func() bool { return len(begun) > 0 })
	defer close(pieces)
	var ours []int
	for pid, command := range home.Processes() {
		if strings.HasPrefix(command, program) {
			ours = append(ours, pid)
		}
	}
	say := func(word string) { pieces <- word }
	percent := func(load float64) string { return figure(load) + " %" }
	shown := loadOf(wordsASecond, say, ours...)
	report("CPU while 50 words a second stream in", percent(shown), "alacritty, "+percent(theirs), shown/theirs, atMost(1))
	tenfold := loadOf(10*wordsASecond, say, ours...)
	report("the same at 500 words", percent(tenfold), "at 50, "+percent(shown), tenfold/shown, atMost(10))
	window, err := home.Command("", "xdotool", "getactivewindow").Output()
	testkit.Check(b, err)
	testkit.Check(b, home.Command("", "xdotool", "windowminimize", "--sync", string(window)).Run())
	hidden := loadOf(wordsASecond, say, ours...)
	report("the same at 50, while minimised", percent(hidden), "5 % of a core", hidden/5, atMost(1))
	testkit.Check(b, home.Command("", "xdotool", "windowactivate", "--sync", string(window)).Run())
	time.Sleep(500 * time.Millisecond)
	d.untilChange(image.Rect(270, 100, 1100, 606), func() { say("\n\nIt is drawn again.") })
}
