//go:build bench && linux

package bench

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/draft"
)

// A talk is the window's side of a conversation, with the real child.
type talk struct {
	*conversation.Conversation
	b       *testing.B
	changed chan struct{}
}

func newTalk(b *testing.B, home *testkit.Home, agent string) talk {
	program := built(b, "turnview-cli")
	cl := clientOf(b, client.Config{Folder: home.Data(), Program: program, Env: home.Env()})
	id, err := cl.Create(client.NewConversation{Choices: client.Choices{Agent: agent, Access: "full"}})
	testkit.Check(b, err)
	t := talk{b: b, changed: make(chan struct{}, 1)}
	config := conversation.Config{Client: cl, Program: program, Env: home.Env(), OnChange: signal(t.changed), OnOutput: func() {}}
	t.Conversation = conversation.Open(config, client.Conversation{ID: id}, nil)
	t.SetOnView(true)
	t.until(func(conversation.State) bool { return !t.Extent().Loading })
	b.Cleanup(t.Close)
	return t
}

func (t talk) until(ok func(conversation.State) bool) {
	for state := t.State(); !ok(state); state = t.State() {
		if state.Trouble {
			t.b.Fatal(state.Note)
		}
		<-t.changed
	}
}

// turn returns the seconds from Send until the turn is seen to have ended.
func (t talk) turn(prompt string) float64 {
	t.Settle()
	t.SetDraft(draft.Document{Typed: prompt})
	before := t.State().TurnsEnded
	seconds := timed(func() {
		t.Send()
		t.until(func(s conversation.State) bool { return s.TurnsEnded > before })
	})
	if t.until(conversation.State.CanSend); t.State().Outcome != control.Completed {
		t.b.Fatal("the turn was ", t.State().Outcome)
	}
	return seconds
}

// drivePi returns what runs a turn on a Pi of its own, with nothing of Turnview's.
func drivePi(b *testing.B, home *testkit.Home) func(prompt string) float64 {
	pi := home.Command(home.Dir, testkit.PiProgram(b, testkit.NewPi), "--mode", "rpc")
	commands, err := pi.StdinPipe()
	testkit.Check(b, err)
	output, err := pi.StdoutPipe()
	testkit.Check(b, err)
	home.Start(pi)
	events := bufio.NewReader(output)
	return func(prompt string) float64 {
		return timed(func() {
			_, err := fmt.Fprintf(commands, `{"type":"prompt","message":%q}`+"\n", prompt)
			for line := ""; err == nil && !strings.Contains(line, `"agent_settled"`); {
				line, err = events.ReadString('\n')
			}
			testkit.Check(b, err)
		})
	}
}

func BenchmarkTurnOnPi(b *testing.B) {
	model := testkit.NewModel(b, func(request testkit.Request, reply *testkit.Reply) {
		for range 50 {
			if reply.Text("word "); request.Prompt() == "paced" {
				time.Sleep(10 * time.Millisecond)
			}
		}
		reply.Finish("stop")
	})
	newHome := func(settings string) *testkit.Home {
		home := testkit.NewHome(b)
		home.AddPi(testkit.NewPi, model)
		home.AddCodex(model)
		home.Write(testkit.SettingsFile, settings)
		return home
	}
	piHome, codexHome := newHome(""), newHome("")
	direct, resident, perTurn := drivePi(b, newHome("")), newTalk(b, piHome, "pi"), newTalk(b, newHome("runtime = 'per-turn'"), "pi")
	direct("first")
	resident.turn("first")
	for _, c := range [][2]string{{"paced", "a model that takes 0.5 s"}, {"instant", "a model that takes no time"}} {
		times := medians(11, func() float64 { return resident.turn(c[0]) }, func() float64 { return direct(c[0]) })
		if report("a turn on a resident Pi, with "+c[1], spell(times[0]), "Pi directly, "+spell(times[1]), times[0]/times[1], atMost(1.1)); c[0] == "paced" {
			anew := medians(5, func() float64 { return perTurn.turn(c[0]) })[0]
			report("the same, per-turn", spell(anew), "Pi directly, "+spell(times[1]), anew/times[1], target{})
		}
	}
	newTalk(b, codexHome, "codex").turn("first")
	onPi := reportMemory("Pi", piHome)
	reportMemory("Codex", codexHome)
	for range 9 * 23 { // it has had 23 turns
		resident.turn("instant")
	}
	later, _ := restingMemory(piHome, "VmRSS")
	report("the same for Pi, after 230 turns", megabytes(later), "after 23, "+megabytes(onPi), later/onPi, atMost(10))
}

// restingMemory returns a measure of a Home's memory, for our processes and for the agent's.
func restingMemory(home *testkit.Home, field string) (ours, theirs float64) {
	time.Sleep(3 * time.Second)
	for pid, command := range home.Processes() {
		if strings.Contains(command, "turnview-cli ") {
			ours += memoryOf(pid, field)
		} else {
			theirs += memoryOf(pid, field)
		}
	}
	return ours, theirs
}

func reportMemory(agent string, home *testkit.Home) (ours float64) {
	ours, theirs := restingMemory(home, "VmRSS")
	shared, _ := restingMemory(home, "Pss")
	anonymous, _ := restingMemory(home, "RssAnon")
	report("an idle conversation with "+agent+": the runner, the keeper and the viewer",
		fmt.Sprintf("RSS %s, of which %s is anonymous; PSS %s", megabytes(ours), megabytes(anonymous), megabytes(shared)),
		"20 MB; "+agent+" itself has "+megabytes(theirs), ours/20e6, atMost(1))
	return ours
}
