//go:build bench

// Command peer is what the benchmarks set beside Turnview: a Fyne window with one "label", or one that streams
// into a "textgrid" or a "termview" of 120 by 40 cells and prints the CPU time of a frame in nanoseconds.
package main

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/history"
	"turnview/ptyhost/protocol"
	"turnview/ui/termview"
)

const (
	cols, rows         = 120, 40
	warmUp, framesKept = 10, 40
)

func main() {
	a := app.NewWithID("app.turnview.Peer")
	w := a.NewWindow("Peer")
	switch os.Args[1] {
	case "textgrid":
		stream(w, textGrid())
	case "termview":
		stream(w, terminalView())
	default:
		w.SetContent(widget.NewLabel("One label"))
		w.Resize(fyne.NewSize(1160, 740))
	}
	w.ShowAndRun()
}

// A subject takes a word at the end of its last row, in each frame.
type subject struct {
	fyne.CanvasObject
	add func(frame int)
}

var line = strings.Repeat("quick brown fox ", 8)[:cols-2]

const word, wordsInRow = "jumps ", 19

func textGrid() subject {
	grid := widget.NewTextGridFromString(strings.Repeat(line+"\n", rows-1))
	return subject{grid, func(frame int) {
		if frame%wordsInRow == 0 {
			grid.Rows = append(grid.Rows[1:], widget.TextGridRow{})
			grid.Refresh()
		}
		for i, r := range word {
			grid.SetRune(rows-1, frame%wordsInRow*len(word)+i, r)
		}
	}}
}

func terminalView() subject {
	h := history.New(cols, rows, history.DefaultLimit)
	block, view := h.Append("", "", protocol.Plain(strings.Repeat(line+"\n", rows-1))), termview.New(h)
	return subject{view, func(frame int) {
		if frame%wordsInRow == 0 {
			_ = block.Splice(0, protocol.Plain("\n"))
		}
		_ = block.Splice(0, protocol.Plain(word))
		view.Update()
	}}
}

// stream makes the next change only when the last has been drawn.
func stream(w fyne.Window, s subject) {
	drawn := make(chan struct{}, 1)
	witness := canvas.NewRaster(func(int, int) image.Image {
		if len(drawn) == 0 {
			drawn <- struct{}{}
		}
		return image.NewRGBA(image.Rect(0, 0, 1, 1))
	})
	w.SetPadded(false)
	w.SetContent(container.NewBorder(nil, witness, nil, nil, s.CanvasObject))
	w.Resize(fyne.NewSize(1006, 765))
	go func() {
		var began int64
		for frame := range warmUp + framesKept {
			<-drawn
			if time.Sleep(20 * time.Millisecond); frame == warmUp {
				began = cpuApartFromOpenGL()
			}
			fyne.Do(func() {
				s.add(frame)
				witness.Refresh()
			})
		}
		<-drawn
		fmt.Println((cpuApartFromOpenGL() - began) / framesKept)
		os.Exit(0)
	}()
}

// cpuApartFromOpenGL leaves out the threads in which Mesa draws. What it does in the caller's thread still counts.
func cpuApartFromOpenGL() (total int64) {
	threads, _ := filepath.Glob("/proc/self/task/*")
	for _, thread := range threads {
		var time int64
		name, _ := os.ReadFile(thread + "/comm")
		stat, _ := os.ReadFile(thread + "/schedstat")
		if _, err := fmt.Sscan(string(stat), &time); err == nil && !strings.HasPrefix(string(name), "llvmpipe") {
			total += time
		}
	}
	return total
}
