package keeper

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"turnview/fixtures/testkit"
)

// The test binary is also the keeper, an agent, its job, and a parent of all these, so that this runs on every system.
func TestMain(m *testing.M) {
	switch os.Args = append(os.Args, ""); os.Args[1] {
	case Command:
		os.Exit(Main(os.Args[2 : len(os.Args)-1]))
	case "job":
		lock := flock.New(os.Args[2])
		_ = lock.Lock()
		time.Sleep(time.Minute)
		runtime.KeepAlive(lock)
	case "agent":
		for lines := bufio.NewScanner(os.Stdin); lines.Scan() && lines.Text() != "exit"; {
			fmt.Println(exec.Command(os.Args[0], "job", lines.Text()).Start())
		}
		fmt.Fprint(os.Stderr, "last words")
		os.Exit(5)
	case "parent":
		r, _ := Start(Spec{Command: []string{os.Args[0], "agent"}})
		r.outbox <- []byte(os.Args[2] + "\n")
		time.Sleep(time.Minute)
	default:
		os.Args = os.Args[:len(os.Args)-1]
		os.Exit(m.Run())
	}
}

func TestJobsEndWithTheRuntime(t *testing.T) {
	for _, ending := range []string{"exit", "kill"} {
		t.Run(ending, func(t *testing.T) {
			dir := testkit.TempDir(t)
			self, _ := os.Executable()
			r, err := Start(Spec{Name: "It", Command: []string{self, "agent"}, Lock: dir + "/keeper"})
			testkit.Check(t, err)
			defer r.Kill()
			testkit.Eventually(t, "the agent", func() bool { return len(r.Processes()) >= 2 })
			if r.Started(); r.HasJobs() {
				t.Error("there is a job before any was started")
			}
			r.Send(t.Context(), []byte(dir+"/job"))
			<-r.Lines()
			testkit.AwaitLock(t, dir+"/job", true)
			if testkit.AwaitLock(t, dir+"/keeper", true); !r.HasJobs() {
				t.Error("the job is not seen")
			}
			if ending == "kill" {
				r.Kill()
			} else if r.Send(t.Context(), []byte("exit")); <-r.Lines() != nil || !strings.HasSuffix(r.Err().Error(), "status 5):\nlast words") {
				t.Errorf("Err = %v", r.Err())
			}
			testkit.AwaitLock(t, dir+"/job", false)
			testkit.AwaitLock(t, dir+"/keeper", false)
		})
	}
}

func TestJobsEndWithTheParent(t *testing.T) {
	lock := testkit.TempDir(t) + "/job"
	parent := exec.Command(os.Args[0], "parent", lock)
	testkit.Check(t, parent.Start())
	testkit.AwaitLock(t, lock, true)
	testkit.Check(t, parent.Process.Kill())
	_ = parent.Wait()
	testkit.AwaitLock(t, lock, false)
}
