//go:build linux

package ui

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/store"
	"turnview/ui/internal/panetest"
)

var (
	killCount = flag.Int("kills", 12, "how many processes TestRandomKills kills")
	killSeed  = flag.Uint64("seed", 1, "the seed of TestRandomKills; 0 picks a new one")
)

const (
	// killsPerRound keeps the agents' contexts small, and has worktrees made again and again.
	killsPerRound = 50
	// longRun is the number of kills from which all of [wantedInPlay] must have happened.
	longRun = 250
	// longestPause bounds the time for which everything works in peace before a kill.
	longestPause = 600 * time.Millisecond
)

// wantedInPlay lists the counts that show a long run to have tested what it is meant to.
var wantedInPlay = []string{
	"killed: window", "killed: viewer", "killed: runner", "killed: keeper", "killed: agent",
	"killed: send", "killed: undo", "killed: merge", "killed: archive",
	"at a kill: a turn", "at a kill: a queue", "at a kill: a question", "at a kill: a worktree", "at a kill: an unfinished undo",
	"window: accepted", "window: queued", "window: answered", "window: sent the held prompts",
	"done: send", "done: answer", "done: undo", "done: merge", "done: archive",
	"turns: completed", "turns: interrupted", "turns: failed",
	"files: made by the person", "files: edited by the person and an agent",
}

// TestRandomKills kills real processes while a person works in the window, on the command line and in their files.
// The seed decides what is tried, but the machine decides which step of a process a kill falls into.
func TestRandomKills(t *testing.T) {
	if *windowNumber > 0 {
		workInWindow(t)
		return
	}
	testkit.PiProgram(t, testkit.NewPi) // so that a short run skips the whole test, and not each round
	seed := *killSeed
	if seed == 0 {
		seed = rand.Uint64()
	}
	t.Logf("-seed %d", seed)
	counts := &tally{counts: map[string]int{}}
	defer func() { t.Log("\n", counts) }()
	for done := 0; done < *killCount; done += killsPerRound {
		passed := t.Run(fmt.Sprint("from kill ", done+1), func(t *testing.T) {
			r := newRound(t, rand.New(rand.NewPCG(seed, uint64(done))), counts)
			r.killOften(min(killsPerRound, *killCount-done))
			r.finishWork()
			r.checkAll()
		})
		if !passed {
			return
		}
	}
	for _, name := range wantedInPlay {
		if *killCount >= longRun && counts.of(name) == 0 {
			t.Errorf("this never came into play: %s", name)
		}
	}
}

// A tally counts what has happened, by name. It is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name]++
}

func (t *tally) of(name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[name]
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&text, "%6d %s\n", t.counts[name], name)
	}
	return text.String()
}

// A round has a home, a project and a store of its own.
type round struct {
	t       *testing.T
	random  *rand.Rand
	counts  *tally
	home    *testkit.Home
	program string
	project string
	store   *store.Store
	// ids are those of the conversations.
	ids    []string
	jobs   *jobLog
	files  *ownFiles
	window *windowProcess
	// took has how long each subcommand ran when it last succeeded.
	took map[string]time.Duration
}

func newRound(t *testing.T, random *rand.Rand, counts *tally) *round {
	home := testkit.NewHome(t)
	r := &round{
		t: t, random: random, counts: counts, home: home, program: panetest.Program(t), project: home.Dir + "/project",
		jobs: newJobLog(), files: &ownFiles{}, took: map[string]time.Duration{},
	}
	model := testkit.NewModel(t, r.playModel)
	model.Forget()
	home.AddPi(testkit.NewPi, model)
	home.AddCodex(model)
	// Codex guards each folder that it may write to with an empty .git, and a kill would leave that in /tmp for other tests to trip over.
	home.Write("codex/config.toml", home.Read("codex/config.toml")+"[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
	home.Setenv("TURNVIEW_TEST_HOME", home.Dir) // Processes also finds by this, and the git of a snapshot has another HOME
	t.Cleanup(r.killWhatIsLeft)

	home.Write(".gitconfig", "[user]\nname = T\nemail = t@localhost\n")
	home.Write("project/README", "A project.\n")
	r.git(r.project, "init", "--quiet", "--initial-branch=main")
	r.git(r.project, "add", ".")
	r.git(r.project, "commit", "--quiet", "--message=First")
	for _, options := range []string{
		"--agent=pi --access=ask",
		"--agent=codex --access=edit",
		"--agent=pi --access=ask --worktree",
		"--agent=pi --access=full --worktree",
	} {
		output, err := r.command(append([]string{"new", "--trust", "--project", r.project}, strings.Fields(options)...)...).Output()
		testkit.Check(t, err)
		r.ids = append(r.ids, strings.TrimSpace(string(output)))
	}
	r.store = storeOf(t, home)
	r.openWindow()
	return r
}

func (r *round) git(folder string, args ...string) string {
	r.t.Helper()
	output, err := r.home.Command(folder, "git", args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return string(output)
}

func (r *round) conversation(id string) client.Conversation {
	r.t.Helper()
	c, err := r.store.Get(id)
	testkit.Check(r.t, err)
	return c
}

// pick returns one of the conversations that fit, at random.
func (r *round) pick(fits func(client.Conversation) bool) (c client.Conversation, found bool) {
	for _, i := range r.random.Perm(len(r.ids)) {
		if c = r.conversation(r.ids[i]); fits(c) {
			return c, true
		}
	}
	return c, false
}

// upTo returns a random time that is shorter than a limit.
func upTo(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Float64() * float64(limit))
}

func (r *round) killOften(kills int) {
	// Each of these reports whether it has found something to kill.
	killers := []func() bool{
		r.killWindow, r.killWindow, r.killViewer, r.killViewer, r.killViewer, r.killRunner, r.killRunner, r.killKeeper, r.killAgent, r.killAgent,
		r.killSend, r.killUndo, r.killUndo, r.killMerge, r.killArchive,
	}
	for kills > 0 && !r.t.Failed() {
		r.workOnCommandLine()
		r.editFiles()
		time.Sleep(upTo(r.random, longestPause))
		r.window.wantAlive()
		if killers[r.random.IntN(len(killers))]() {
			kills--
		}
	}
	r.window.kill()
}
