package keeper

import (
	"os"
	"testing"

	"turnview/fixtures/testkit"
)

func TestJobsEndWithAKilledKeeper(t *testing.T) {
	dir := t.TempDir()
	startWithJob := func(lock string) *Runtime {
		r, err := Start(Spec{Command: []string{os.Args[0], "agent"}})
		testkit.Check(t, err)
		t.Cleanup(r.Kill)
		r.Send(t.Context(), []byte(lock))
		testkit.AwaitLock(t, lock, true)
		return r
	}
	killed, other := startWithJob(dir+"/killed"), startWithJob(dir+"/other")
	testkit.Check(t, killed.keeper.Process.Kill())
	killed.Wait()
	testkit.AwaitLock(t, dir+"/killed", false)
	if left := other.Processes(); len(left) != 3 {
		t.Errorf("another runtime has the processes %v, want its keeper, agent and job", left)
	}
}
