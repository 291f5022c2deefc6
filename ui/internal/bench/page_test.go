//go:build bench && linux

package bench

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session/agent"
	"turnview/session/transcript"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/uitest"
	"turnview/ui/termview"
)

const pageWidth, pageHeight = 1100, 800

// A pageKind is an answer's opening, and the line that repeats.
type pageKind struct{ name, opening, line string }

var pageKinds = []pageKind{
	{"prose", "", "The retry loop %d never resets its `backoff`, so one **slow** host leaves later requests waiting.\n"},
	{"tables", "|Option|What changes|Cost|\n|-|-|-:|\n", "|Reset %d|Two lines in `client.go`, and the API stays as it is|12|\n"},
}

// A benchPage is a View of turns whose answers have 100 lines. The last is still running.
type benchPage struct {
	kind    pageKind
	history *history.History
	view    *termview.View
	paint   func(width, height int) image.Image
	turn    *transcript.Turn
	lines   int
}

func newBenchPage(b *testing.B, kind pageKind, lines int) *benchPage {
	p := &benchPage{kind: kind, history: history.New(1, 1, 2<<30)}
	for number := 1; p.lines < lines; number++ {
		var err error
		p.turn, err = transcript.Begin(conversation.SinkOf(p.history, number), transcript.Start{Turn: number, Prompt: "Go on"})
		testkit.Check(b, err)
		p.add(kind.opening, 100)
	}
	p.view = termview.New(p.history)
	p.view.SetLayout(termview.Page)
	p.paint = p.view.CreateRenderer().Objects()[0].(*canvas.Raster).Generator
	p.draw(pageWidth)
	return p
}

func (p *benchPage) add(opening string, lines int) {
	var text strings.Builder
	text.WriteString(opening)
	for range lines {
		p.lines++
		fmt.Fprintf(&text, p.kind.line, p.lines)
	}
	_ = p.turn.Add(agent.Event{Kind: agent.Answer, Text: text.String()}) // a History refuses nothing
	_ = p.turn.Flush()
}

func (p *benchPage) draw(width int) {
	p.view.Resize(fyne.NewSize(float32(width), pageHeight))
	p.paint(width, pageHeight)
}

// BenchmarkPageAtAMillionLines includes shaping and painting, of a page of 1,100 by 800 pixels.
func BenchmarkPageAtAMillionLines(b *testing.B) {
	uitest.NewApp(b)
	const steps = 30
	for _, kind := range pageKinds {
		large, small := newBenchPage(b, kind, 1e6), newBenchPage(b, kind, 1000)
		for _, op := range []struct {
			name string
			step func(p *benchPage, i int) (width int)
		}{
			{"append", func(p *benchPage, _ int) int {
				p.history.Follow()
				p.add("", 1)
				return pageWidth
			}},
			{"scroll to new text", func(p *benchPage, i int) int {
				p.history.ScrollTo(float64(i*7%steps) / steps)
				return pageWidth
			}},
			{"resize", func(_ *benchPage, i int) int { return 700 + i }},
			{"draw", func(p *benchPage, i int) int {
				p.history.Scroll(i%2*2 - 1)
				return pageWidth
			}},
		} {
			on := func(p *benchPage) func() float64 {
				return func() float64 {
					return timed(func() {
						for i := range steps {
							p.draw(op.step(p, i))
						}
					}) / steps
				}
			}
			times := medians(5, on(large), on(small))
			report(kind.name+": "+op.name+", at a million lines", spell(times[0]), "at a thousand, "+spell(times[1]), times[0]/times[1], atMost(2))
		}
	}
}
