package conversation

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
	"turnview/session/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func configure(t *testing.T, home *testkit.Home, options session.Options) Config {
	plan, err := options.Plan()
	testkit.Check(t, err)
	config := Config{Plan: plan, Program: testkit.Build(t, "cmd/turnview-cli"), Env: home.Env(), OnChange: func() {}}
	if !plan.Limits.InMemory {
		config.Store, err = store.Open(home.Data())
		testkit.Check(t, err)
		t.Cleanup(func() { _ = config.Store.Close() })
		config.ID, err = config.Store.Create("", "", plan.Choices())
		testkit.Check(t, err)
	}
	return config
}

func start(t *testing.T, config Config) *Conversation {
	c, err := Open(config)
	testkit.Check(t, err)
	t.Cleanup(c.Close)
	return c
}

func await(t *testing.T, c *Conversation, phase Phase) State {
	t.Helper()
	testkit.Eventually(t, "the phase "+phaseNames[phase], func() bool { return c.State().Phase == phase })
	return c.State()
}

func TestInterruptedTurn(t *testing.T) {
	for want, interrupt := range map[string]func(*Conversation, *testkit.Home){
		"Disconnected; turn 1 was interrupted.": func(c *Conversation, _ *testkit.Home) { c.Disconnect() },
		"Stopped: the agent process was killed by SIGKILL; turn 1 was interrupted": func(_ *Conversation, home *testkit.Home) {
			home.Kill("turnview-cli agent")
		},
	} {
		home := testkit.NewHome(t)
		home.AddPi(testkit.NewPi, testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) {
			reply.Text("partial")
			reply.Hang()
		}))
		config := configure(t, home, session.Options{Agent: "pi"})
		c := start(t, config)
		c.Send("one")
		testkit.Eventually(t, "text", func() bool { return strings.Contains(c.History().Text(), "partial") })
		if role := c.History().Frame().Rows[1].Annotation; role != (history.Annotation{Turn: 1, Role: history.RolePrompt}) {
			t.Errorf("the prompt's annotation is %+v", role)
		}
		interrupt(c, home)
		if state := await(t, c, Offline); state.Outcome != control.Interrupted {
			t.Errorf("state = %+v", state)
		}
		if got := c.History().Text(); !strings.Contains(got, "\none\n\npartial\n\n■ Interrupted after") || !strings.HasSuffix(got, "again.\n\n"+want) {
			t.Errorf("history = %q", got)
		}
		testkit.Eventually(t, "nothing to be left", func() bool { return len(home.Leftovers()) == 0 })
	}
}

func TestCommandsBeforeTheChildIsReady(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home, session.Options{})
	config.Program = home.Write("slow", "#!/bin/sh\nsleep 0.5\nexec "+config.Program+` "$@"`)
	c := start(t, config)
	c.Send("cancelled")
	c.Cancel()
	c.End()
	if state := await(t, c, Offline); state.Trouble || state.HasTurns || c.History().Text() != "\nSession ended by user." {
		t.Errorf("state %+v, history %q", state, c.History().Text())
	}
}

func TestWatchdogDisconnectsAChildPastItsDeadline(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home, session.Options{Profile: "trial"})
	config.Program, config.Plan.Limits.ConnectionTime = home.Write("stuck", "#!/bin/sh\nexec sleep 300"), 100*time.Millisecond
	c := start(t, config)
	c.slack = 100 * time.Millisecond
	c.Connect()
	if state := await(t, c, Offline); !state.Trouble || !strings.Contains(state.Note, "deadline of 0.1 s") || len(home.Leftovers()) > 0 {
		t.Errorf("state = %+v", state)
	}
}

func TestChildThatCannotStart(t *testing.T) {
	c := start(t, Config{Program: "no-such-program", OnChange: func() {}})
	c.Send("kept")
	if state := c.State(); !state.CanSend() || !strings.Contains(state.String(), "cannot start no-such-program") || c.TakeFormChange().Accepted {
		t.Errorf("state = %+v", state)
	}
}

// The window never hears of this prompt from its child, which is where a second copy could come from.
func TestPromptThatWasStoredAsTheChildDied(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home, session.Options{})
	config.Program = home.Write("mute", "#!/bin/sh\nexec sleep 300")
	c := start(t, config)
	c.Keep("once", nil)
	c.Send("once")
	w, err := config.Store.Hold(t.Context(), config.ID, "the child")
	testkit.Check(t, err)
	recorder, err := w.Accept(*c.pending)
	testkit.Check(t, errors.Join(err, recorder.Finish(store.Interrupted, "", true), w.Close()))
	c.Disconnect()
	testkit.Eventually(t, "the stored turn", func() bool {
		return strings.Contains(c.History().Text(), "once\n\n■ Interrupted before the prompt was sent") && c.State().Unfinished != nil
	})
	if !c.TakeFormChange().Accepted {
		t.Error("the prompt would stay in the form")
	}
}

func TestTurnsAddedJustBeforeSendingAreDrawnInOrder(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home, session.Options{})
	c := start(t, config)
	testkit.Check(t, home.Command("", config.Program, "send", config.ID, "elsewhere").Run())
	c.Send("here")
	await(t, c, Busy)
	if text := c.History().Text(); !regexp.MustCompile(`(?s)You asked: elsewhere.*Completed.*\nhere`).MatchString(text) || c.State().Turn != 2 {
		t.Errorf("history = %q", text)
	}
}
