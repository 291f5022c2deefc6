package ui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/session/store"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/panetest"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/uitest"
	"turnview/ui/internal/widgets"
)

func TestMain(m *testing.M) { os.Exit(testkit.Run(m)) }

var enter, escape = panetest.Enter, panetest.Escape

// A person uses the whole window, whose children are the real program on a real PTY.
type person struct {
	panetest.Person
	*window
	env environment
}

func open(t testing.TB, home *testkit.Home, options client.Options) person {
	p := launch(t, home, Opening{Conversation: &options})
	p.loaded()
	return p
}

func launch(t testing.TB, home *testkit.Home, opening Opening, changes ...func(*environment)) person {
	env := environment{client: panetest.OpenClient(t, home), settingsPath: home.Dir + "/settings.toml", program: panetest.Program(t), env: home.Env()}
	for _, change := range changes {
		change(&env)
	}
	return launchIn(t, home, env, opening)
}

func launchIn(t testing.TB, home *testkit.Home, env environment, opening Opening) person {
	app := uitest.NewApp(t)
	w, err := newWindow(app, env, opening)
	testkit.Check(t, err)
	p := person{panetest.Person{T: t, App: app, Home: home, Client: env.client, Shell: w.Shell}, w, env}
	t.Cleanup(func() {
		if !w.Tasks.Closed() {
			p.LogIfFailed()
		}
		w.shutDown()
	})
	p.Canvas().Capture() // the first frame sizes the history
	return p
}

// reopen starts the window again, as the icon would.
func (p person) reopen() person {
	p.shutDown()
	return launchIn(p.T, p.Home, p.env, Opening{})
}

func storeOf(t testing.TB, home *testkit.Home) *store.Store {
	s, err := store.Open(home.Data())
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, s.Close()) })
	return s
}

// openPi talks to a model that answers "stream" with what the test sends.
func openPi(t *testing.T) (person, chan<- string, *testkit.Model) {
	pieces := make(chan string)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "stream" {
			reply.Relay(pieces)
		} else {
			reply.Answer("echo of " + request.Prompt())
		}
	})
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	return open(t, home, client.Options{Agent: "pi"}), pieces, model
}

// openProject has both agents, on a model that runs the command after "run " (outside any sandbox) or "do ", and otherwise echoes.
func openProject(t *testing.T, options client.Options) (person, *testkit.Model) {
	home := testkit.NewHome(t)
	model := testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) {
		if command, ok := strings.CutPrefix(request.Prompt(), "run "); ok && len(request.Results) == 0 {
			reply.RunOutside(command)
		} else if command, ok := strings.CutPrefix(request.Prompt(), "do "); ok && len(request.Results) == 0 {
			reply.Run(command)
		} else {
			reply.Answer("echo of " + request.Prompt())
		}
	})
	home.AddPi(testkit.NewPi, model)
	home.AddCodex(model)
	home.Write("project/src/main file.go", "")
	home.Write("project/src/parser.go", "")
	home.Write("project/node_modules/parser.js", "")
	if options.Agent != "" {
		options.Project = home.Dir + "/project"
	}
	return open(t, home, options), model
}

// seed stores a conversation of the demo's, whose turn N has the prompt "prompt N." and answer(N).
func seed(t testing.TB, s *store.Store, name string, turns int, answer func(n int) string) string {
	in := store.Import{Origin: name, Record: []byte(`{"id":"seeded"}` + "\n"), Conversation: store.Conversation{Name: name, Updated: time.Now()}}
	for n := 1; n <= turns; n++ {
		in.Turns = append(in.Turns, store.Turn{
			Prompt: fmt.Sprintf("prompt %d.", n), Status: store.Completed, Delivery: store.Received, Items: []store.Item{{Kind: store.Answer, Text: answer(n)}},
		})
	}
	id, _, err := s.Import(t.Context(), in)
	testkit.Check(t, err)
	return id
}

func short(n int) string { return fmt.Sprintf("answer %d.", n) }

func (p person) current() *conversation.Conversation { return p.conversations.Current() }
func (p person) id() string                          { return p.current().ID() }

// loaded waits until the conversation on view has its choices and all its turns.
func (p person) loaded() {
	p.T.Helper()
	p.Until("the loading to end", func() bool { return !p.current().Extent().Loading && p.chat.IsSettled() })
	p.Tasks.Refresh()
}

func (p person) examinedAll() {
	p.T.Helper()
	p.Tasks.Refresh()
	p.Until("the agents to be examined", p.chat.KnowsAgents)
}

func (p person) isReadyFor(turn int) {
	p.T.Helper()
	p.Until(fmt.Sprint("the window to be ready for turn ", turn), func() bool {
		state := p.current().State()
		return state.Turn == turn && state.CanSend() && p.Shows("\nReady")
	})
}

func (p person) isReadyAfter(turn int, outcome control.Outcome) {
	p.T.Helper()
	if p.isReadyFor(turn + 1); p.current().State().Outcome != outcome {
		p.T.Fatalf("turn %d has ended as %q", turn, p.current().State().Outcome)
	}
}

func (p person) isWorkingOn(turn int) {
	p.T.Helper()
	p.Until(fmt.Sprint("the work on turn ", turn), func() bool { return p.current().State().Turn == turn && p.Shows("Working · ") })
}

// chooses picks from the menu that an action opens.
func (p person) chooses(action, item string) {
	p.T.Helper()
	p.Picks(action)
	p.PicksFromPopUp(item)
}

func (p person) wantEnabled(want string) {
	p.T.Helper()
	p.Tasks.Refresh()
	got := slices.DeleteFunc([]string{"Send", "Cancel", "End session"}, func(label string) bool { return !p.CanTap(label) })
	if strings.Join(got, ", ") != want {
		p.T.Errorf("enabled: %q, want %q", got, want)
	}
}

// wantList takes each entry as its name, and after a colon the word that goes with its mark.
func (p person) wantList(want ...string) {
	p.T.Helper()
	p.Until(fmt.Sprintf("the list %q", want), func() bool {
		return slices.EqualFunc(p.sidebar.Entries(), want, func(e shell.Entry, want string) bool {
			name, word, _ := strings.Cut(want, ": ")
			return e.Name == name && strings.HasPrefix(e.Note, word) && (e.Mark == widgets.ColorNone) == (word == "")
		})
	})
}

// cardDeafness is longer than a card ever ignores an approval.
const cardDeafness = 1100 * time.Millisecond

// seesCard waits for the card that asks about a command.
func (p person) seesCard(command string) {
	p.T.Helper()
	p.Until("the card for "+command, func() bool {
		questions := p.current().State().Questions
		return len(questions) > 0 && questions[0].Detail == command && p.Shows("Run this command?")
	})
}

// approves presses a card's key once the card listens.
func (p person) approves(command string, key shell.Key) {
	p.T.Helper()
	p.seesCard(command)
	time.Sleep(cardDeafness)
	p.Presses(key)
}

func (p person) options() client.Options { return p.current().Setup().Options }

// begins opens a new conversation, as a second launch with options would.
func (p person) begins(options client.Options) {
	setup, err := p.Client.Fit(options)
	testkit.Check(p.T, err)
	p.switchTo(p.begin(setup))
	p.loaded()
}
