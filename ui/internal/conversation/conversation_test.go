package conversation

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func configure(t *testing.T, home *testkit.Home, options session.Options) Config {
	plan, err := options.Plan()
	testkit.Check(t, err)
	return Config{
		Plan: plan, Program: testkit.Build(t, "cmd/turnview-cli"), Env: home.Env(),
		History: history.New(40, 8, history.DefaultLimit), OnChange: func() {},
	}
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
			testkit.Check(t, syscall.Kill(home.Process("turnview-cli agent"), syscall.SIGKILL))
		},
	} {
		home := testkit.NewHome(t)
		home.AddPi(testkit.NewPi, testkit.NewModel(t, func(_ testkit.Request, reply *testkit.Reply) {
			reply.Text("partial")
			reply.Hang()
		}))
		config := configure(t, home, session.Options{Agent: "pi"})
		c := Start(config)
		c.Send("one")
		testkit.Eventually(t, "text", func() bool { return strings.Contains(config.History.Text(), "partial") })
		if role := config.History.Frame().Rows[1].Annotation; role != (history.Annotation{Turn: 1, Role: history.RolePrompt}) {
			t.Errorf("the prompt's annotation is %+v", role)
		}
		interrupt(c, home)
		if state := await(t, c, Offline); state.Outcome != control.Interrupted {
			t.Errorf("state = %+v", state)
		}
		if got := config.History.Text(); !strings.HasSuffix(got, "\none\n\npartial\n\n"+want) {
			t.Errorf("history = %q", got)
		}
		testkit.Eventually(t, "nothing to be left", func() bool { return len(home.Leftovers()) == 0 })
	}
}

func TestCommandsBeforeTheChildIsReady(t *testing.T) {
	config := configure(t, testkit.NewHome(t), session.Options{})
	home := testkit.NewHome(t)
	config.Program = home.Write("slow", "#!/bin/sh\nsleep 0.5\nexec "+config.Program+` "$@"`)
	c := Start(config)
	c.Send("cancelled")
	c.Cancel()
	c.End()
	if state := await(t, c, Offline); state.Trouble || c.HasTurns() || config.History.Text() != "\nSession ended by user." {
		t.Errorf("state %+v, history %q", state, config.History.Text())
	}
}

func TestWatchdogDisconnectsAChildPastItsDeadline(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home, session.Options{Profile: "trial"})
	config.Program, config.Plan.Limits.ConnectionTime = home.Write("stuck", "#!/bin/sh\nexec sleep 300"), 100*time.Millisecond
	c := &Conversation{config: config, slack: 100 * time.Millisecond}
	c.change(c.connect)
	if state := await(t, c, Offline); !state.Trouble || !strings.Contains(state.Note, "deadline of 0.1 s") || len(home.Leftovers()) > 0 {
		t.Errorf("state = %+v", state)
	}
}

func TestChildThatCannotStart(t *testing.T) {
	c := Start(Config{Program: "no-such-program", History: history.New(40, 8, history.DefaultLimit), OnChange: func() {}})
	c.Send("kept")
	if state := c.State(); !state.CanSend() || !strings.Contains(state.String(), "cannot start no-such-program") || c.TakeFormChange() != (FormChange{}) {
		t.Errorf("state = %+v", state)
	}
}
