package ui

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
)

var soakTurns = flag.Int("turns", 40, "how many turns TestSoak runs")

// A footprint counts the descriptors of the store apart. SQLite keeps one for each connection that has been open at the same time, and uses them again.
type footprint struct{ heap, goroutines, descriptors, ofStore, processes int }

// atRest ends every session, and goes to an empty conversation.
func (p person) atRest(home string) footprint {
	p.goTo(home)
	for _, c := range p.conversations.All() {
		c.End()
	}
	p.Until("every conversation to be let go of", func() bool {
		p.Tasks.Refresh()
		return len(p.conversations.All()) == 1 && len(p.Home.Processes()) == 0
	})
	p.Canvas().Capture()
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	descriptors, _ := os.ReadDir("/proc/self/fd")
	ofStore := 0
	for _, descriptor := range descriptors {
		if file, _ := os.Readlink("/proc/self/fd/" + descriptor.Name()); strings.HasSuffix(file, "/turnview.db") {
			ofStore++
		}
	}
	return footprint{int(stats.HeapAlloc), runtime.NumGoroutine(), len(descriptors) - ofStore, ofStore, len(p.Home.Processes())}
}

// soak runs turns in three conversations at once. Each gives way to a new one before the agent's own context grows costly.
func (p person) soak(random *rand.Rand, turns int) {
	ids := make([]string, 3)
	for n := range turns {
		slot := random.IntN(len(ids))
		if ids[slot] == "" || n%250 == 0 {
			p.begins(client.Options{Agent: []string{"pi", "pi", "codex"}[slot]})
			ids[slot] = p.id()
		}
		p.goTo(ids[slot])
		p.loaded()
		p.Until("the last turn to end", func() bool { return p.current().State().CanSend() })
		if p.Tasks.Refresh(); p.current().State().Trouble {
			p.T.Fatalf("turn %d: %s", n, p.current().State())
		}
		cancelled := random.IntN(6) == 0
		p.current().SetDraft(draft.Document{Typed: fmt.Sprint(map[bool]string{false: "turn ", true: "hang "}[cancelled], n)})
		p.Picks("Send prompt")
		p.Until("the prompt to be taken", func() bool { return p.current().State().Phase != conversation.Sending })
		switch random.IntN(8) {
		case 0:
			p.History().Resize(20+random.IntN(120), 5+random.IntN(50))
			p.current().Resize(p.History().Size())
		case 1:
			p.chat.Reader().FindLiteral([]string{"turn", "words", fmt.Sprint(random.IntN(n + 1))}[random.IntN(3)])
			p.Picks("Previous match")
		case 2:
			p.History().ScrollTo(random.Float64())
			p.History().Press(history.Point{Row: 2}, history.Line)
			p.History().Release()
		}
		if n%100 == 0 {
			p.Window.Resize(fyne.NewSize(float32(800+random.IntN(300)), float32(500+random.IntN(200))))
			p.Canvas().Capture()
		}
		if cancelled && random.IntN(2) == 0 {
			p.Reads(fmt.Sprintf("About hang %d:", n))
		}
		if cancelled {
			p.current().Cancel()
		}
	}
	p.Window.Resize(fyne.NewSize(900, 600))
}

func TestSoak(t *testing.T) {
	home := testkit.NewHome(t)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		reply.Think("Let me see.")
		if reply.Text("About " + request.Prompt() + ": some **words**.\n\n"); strings.HasPrefix(request.Prompt(), "hang") {
			reply.Hang()
		} else {
			reply.Answer("```go\nfunc main() {}\n```\n\n| a | b |\n|---|---|\n| 1 | 語 |\n")
		}
	})
	model.Forget()
	home.AddPi(testkit.NewPi, model)
	home.AddCodex(model)
	p, random := open(t, home, client.Options{}), rand.New(rand.NewPCG(2026, 12))
	empty := p.id()
	testkit.Check(t, p.Client.Rename(t.Context(), empty, "Empty"))
	p.examinedAll()
	p.soak(random, max(*soakTurns/25, 12)) // which fills the caches that have a bound
	before := p.atRest(empty)
	p.soak(random, *soakTurns)
	after := p.atRest(empty)
	// Fyne lets go of what it has cached only in time, and the list has more rows now.
	const heapSlack, descriptorSlack, mostConnections = 8 << 20, 2, 24
	testkit.Eventually(t, "goroutines to end", func() bool { return runtime.NumGoroutine() <= before.goroutines })
	after.goroutines = runtime.NumGoroutine()
	if t.Logf("before %+v, after %+v", before, after); after.heap > before.heap+heapSlack || after.descriptors > before.descriptors+descriptorSlack || after.ofStore > mostConnections {
		t.Error("something has leaked")
	}
	stored, err := p.Client.List()
	testkit.Check(t, err)
	turns := 0
	for _, c := range stored {
		turns += c.Turns
		for number := 1; number <= c.Turns; number++ {
			turn, err := p.Client.Turn(c.ID, number)
			testkit.Check(t, err)
			if turn.Status == store.Failed {
				t.Errorf("%q has failed with %s: %s", turn.Prompt, c.Agent, turn.Cause)
			}
		}
	}
	if want := *soakTurns + max(*soakTurns/25, 12); turns != want {
		t.Errorf("%d turns are stored, of %d", turns, want)
	}
}
