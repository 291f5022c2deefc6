package conversation

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session/agent/demo"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/draft"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func configure(t *testing.T, home *testkit.Home) Config {
	program := testkit.Build(t, "cmd/turnview-cli")
	cl, err := client.Open(client.Config{Folder: home.Data(), Program: program, Env: home.Env()})
	testkit.Check(t, err)
	t.Cleanup(func() {
		testkit.Eventually(t, "nothing to be left", func() bool { return len(home.Leftovers()) == 0 })
		testkit.Check(t, cl.Close())
	})
	return Config{Client: cl, Program: program, Env: home.Env(), OnChange: func() {}, OnOutput: func() {}}
}

func fit(t *testing.T, config Config, options client.Options) client.Setup {
	setup, err := config.Client.Fit(options)
	testkit.Check(t, err)
	return setup
}

// start returns a new conversation that is on view.
func start(t *testing.T, config Config, options client.Options) *Conversation {
	setup := fit(t, config, options)
	var c *Conversation
	if setup.Limits.InMemory {
		c = BeginTrial(config, setup)
	} else {
		c = Begin(config, setup, func(cl *client.Client) (string, error) {
			return cl.Create(client.NewConversation{Choices: setup.Choices})
		})
	}
	t.Cleanup(c.Close)
	c.SetOnView(true)
	testkit.Eventually(t, "the conversation to load", func() bool { return !c.Extent().Loading })
	return c
}

func send(c *Conversation, text string) {
	c.SetDraft(draft.Document{Typed: text})
	c.Send()
}

func draftOf(c *Conversation) string {
	c.Settle()
	return c.Draft().Text()
}

func awaitOffline(t *testing.T, c *Conversation) State {
	t.Helper()
	testkit.Eventually(t, "the connection to end", func() bool { return c.State().Phase == Offline })
	return c.State()
}

func TestInterruptedTurn(t *testing.T) {
	for _, c := range []struct {
		profile, kill, want string
	}{
		{"", "", "Disconnected; turn 1 was interrupted."},
		{"", "turnview-cli runner", "Stopped: the process that held the conversation has stopped; turn 1 was interrupted"},
		{"trial", "", "Disconnected; turn 1 was interrupted."},
		{"trial", "turnview-cli agent", "Stopped: the agent process was killed by SIGKILL; turn 1 was interrupted"},
	} {
		t.Run(c.profile+" "+c.kill, func(t *testing.T) {
			home := testkit.NewHome(t)
			home.AddPi(testkit.NewPi, testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) {
				reply.Text("partial")
				reply.Hang()
			}))
			talk := start(t, configure(t, home), client.Options{Agent: "pi", Profile: c.profile})
			send(talk, "one")
			testkit.Eventually(t, "text", func() bool { return strings.Contains(talk.History().Text(), "partial") })
			if role := talk.History().Frame().Rows[1].Annotation; role != (history.Annotation{Turn: 1, Role: history.RolePrompt}) {
				t.Errorf("the prompt's annotation is %+v", role)
			}
			if c.kill == "" {
				talk.Disconnect()
			} else {
				home.Kill(c.kill)
			}
			if state := awaitOffline(t, talk); state.Outcome != control.Interrupted {
				t.Errorf("state = %+v", state)
			}
			if got := talk.History().Text(); !strings.Contains(got, "\none\n\npartial\n\n■ Interrupted after") || !strings.HasSuffix(got, "\n\n"+c.want) {
				t.Errorf("history = %q", got)
			}
		})
	}
}

func TestCommandsBeforeTheChildIsReady(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home)
	config.Program = home.Write("slow", "#!/bin/sh\nsleep 0.5\nexec "+config.Program+` "$@"`)
	c := start(t, config, client.Options{})
	send(c, "cancelled")
	home.Process("sleep 0.5")
	c.Cancel()
	c.End()
	if state := awaitOffline(t, c); state.Trouble || state.HasTurns || c.History().Text() != "\nSession ended by user." || draftOf(c) != "cancelled" {
		t.Errorf("state %+v, history %q, draft %q", state, c.History().Text(), draftOf(c))
	}
}

func TestWatchdogDisconnectsAChildPastItsDeadline(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home)
	config.Program = home.Write("stuck", "#!/bin/sh\nexec sleep 300")
	setup := fit(t, config, client.Options{Profile: "trial"})
	setup.Limits.ConnectionTime = 100 * time.Millisecond
	c := newConversation(config, "trial", setup)
	t.Cleanup(c.Close)
	c.connection.watchdogSlack = 100 * time.Millisecond
	c.change(c.startChild)
	if state := awaitOffline(t, c); !state.Trouble || !strings.Contains(state.Note, "deadline of 0.1 s") || len(home.Leftovers()) > 0 {
		t.Errorf("state = %+v", state)
	}
}

func TestChildThatCannotStart(t *testing.T) {
	config := configure(t, testkit.NewHome(t))
	config.Program = "no-such-program"
	c := start(t, config, client.Options{})
	send(c, "kept")
	if state := awaitOffline(t, c); !state.CanSend() || !strings.Contains(state.String(), "cannot start no-such-program") || draftOf(c) != "kept" {
		t.Errorf("state = %+v, draft %q", state, draftOf(c))
	}
}

// The window never hears of this prompt from its child, which is where a second copy could come from.
func TestPromptThatWasStoredAsTheChildDied(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home)
	ready := control.Status{Type: control.Ready, Turn: 1}.Sequence()
	config.Program = home.Write("deaf", "#!/bin/sh\nstty -echo\ncat "+home.Write("ready", string(ready))+"\nread -r command\nexec sleep 300")
	c := start(t, config, client.Options{})
	operation := c.prompts.operation
	send(c, demo.HoldInAnswer)
	home.Process("sleep 300")
	testkit.Check(t, config.Client.Send(t.Context(), c.ID(), client.Prompt{Text: demo.HoldInAnswer, Operation: operation}))
	c.Disconnect()
	testkit.Eventually(t, "the stored turn", func() bool {
		return strings.Count(c.History().Text(), "■ Interrupted") == 1 && c.State().Unfinished != nil
	})
	if draftOf(c) != "" {
		t.Error("the prompt has come back to the form")
	}
}

func TestTurnsAddedJustBeforeSendingAreDrawnInOrder(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home)
	c := start(t, config, client.Options{})
	testkit.Check(t, home.Command("", config.Program, "send", c.ID(), "elsewhere").Run())
	// On a busy machine the conversation has joined that turn, and takes no prompt until it has seen the end.
	testkit.Eventually(t, "the prompt to be taken", func() bool {
		send(c, "here")
		return c.Draft().IsBlank()
	})
	testkit.Eventually(t, "the second turn to end", func() bool { return c.State().Turn == 3 })
	if text := c.History().Text(); !regexp.MustCompile(`(?s)You asked: elsewhere.*Completed.*\nhere`).MatchString(text) || strings.Count(text, "Completed") != 2 {
		t.Errorf("history = %q", text)
	}
}
