package session

import (
	"os"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == agent.KeeperCommand {
		os.Exit(agent.Keep(os.Args[2:]))
	}
	os.Exit(m.Run())
}

func TestAdaptersAreAsTheyDeclare(t *testing.T) {
	for _, c := range []struct{ agent, version string }{{"demo", testkit.NewPi}, {"pi", testkit.NewPi}, {"pi", testkit.OldPi}, {"codex", testkit.NewPi}} {
		t.Run(c.agent+" "+c.version, func(t *testing.T) {
			home := testkit.NewHome(t)
			model := testkit.NewModel(t, func(testkit.Request, *testkit.Reply) { t.Error("starting made a request") })
			home.AddPi(c.version, model)
			home.AddCodex(model)
			home.Enter()
			plan, err := Options{Agent: c.agent}.Plan()
			testkit.Check(t, err)
			options := plan.agentOptions()
			options.Home.Folder, options.Resume.ID = home.Dir+"/conversation", "proposed"
			session, err := plan.adapter.Open(options)
			testkit.Check(t, err)
			testkit.Check(t, session.Start(t.Context(), agent.Turn{Emit: func(agent.Event) {}}))
			native := session.Native()
			testkit.Check(t, session.Close(t.Context()))
			if seen := (agent.Traits{
				StartsWithoutInput: native.ID != "", EmptyIsDurable: plan.adapter.CheckRecord(native.Record) == nil, CallerChoosesID: native.ID == "proposed",
			}); seen != plan.Description.Traits {
				t.Errorf("it is %+v, and declares %+v", seen, plan.Description.Traits)
			}
		})
	}
}
