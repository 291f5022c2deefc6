//go:build unix

package cli

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/control"
)

const crashSeed = 20261225

func seeded(t *testing.T) *rand.Rand {
	name := fnv.New64()
	_, _ = name.Write([]byte(t.Name()))
	return rand.New(rand.NewPCG(crashSeed, name.Sum64()))
}

// killAll stops every process first, so that none gets to tidy up after another.
func killAll(home *testkit.Home) {
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for pid := range home.Processes() {
			_ = syscall.Kill(pid, signal)
		}
	}
}

func operation(id, text string) string {
	return string(control.Command{Type: control.Prompt, Text: text, OperationID: id}.Line())
}

// Between the steps, it is the repeat of an operation that must neither lose nor double its prompt.
func TestCrashAtRandomMoments(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	home, model := piHome(t, testkit.NewPi, byPrompt)
	u := user{t, home}
	id := u.does("new", "--agent", "pi")
	began := time.Now()
	u.does("send", id, "timed")
	whole, want := time.Since(began), []string{"timed"}
	for round := range 8 {
		text := fmt.Sprint("round ", round)
		first := u.start("", "send", id, "--operation-id", text, text)
		time.Sleep(time.Duration(random.Float64() * float64(whole)))
		if round%2 == 0 {
			killAll(home)
		}
		_ = first.Process.Kill()
		first.wait()
		stdout, stderr, code := u.start("", "send", id, "--operation-id", text, text).wait()
		if code == 0 && stdout != "echo of "+text+"\n" || code != 0 && !strings.Contains(stderr, "it was interrupted") || asked(model, text) > 1 {
			t.Errorf("%s: exit %d with %q %q, after %d requests", text, code, stdout, stderr, asked(model, text))
		}
		want = append(want, text)
	}
	u.does("send", id, "last")
	var got []string
	for _, turn := range u.export(id).Turns {
		if got = append(got, turn.Prompt); turn.Delivery == "unsent" && asked(model, turn.Prompt) > 0 {
			t.Errorf("%q is stored as unsent, and the model got it", turn.Prompt)
		}
	}
	if !slices.Equal(got, append(want, "last")) {
		t.Errorf("stored prompts: %q", got)
	}
	testkit.Check(t, u.store().Check(t.Context()))
}

// A Pi that found this lock would ignore its settings, and take the first model that it has.
func TestLockOfAKilledPiIsWaitedOut(t *testing.T) {
	t.Parallel()
	home, model := piHome(t, testkit.NewPi, byPrompt)
	models, err := os.ReadFile(home.Dir + "/pi/models.json")
	testkit.Check(t, err)
	home.Write("pi/models.json", strings.Replace(string(models), `}]}}}`, `},{"id":"m2"}]}}}`, 1))
	home.Write("pi/settings.json", `{"defaultProvider":"mock","defaultModel":"m2"}`)
	u := user{t, home}
	id, lock, made := u.does("new", "--agent", "pi"), home.Dir+"/pi/settings.json.lock", time.Now().Add(-5*time.Second)
	testkit.Check(t, os.Mkdir(lock, 0o700))
	testkit.Check(t, os.Chtimes(lock, made, made))
	if u.does("send", id, "one"); !strings.Contains(model.Requests()[0].Body, `"model":"m2"`) {
		t.Errorf("request = %.100s", model.Requests()[0].Body)
	}
}

func TestDiskThatFills(t *testing.T) {
	t.Parallel()
	pieces := make(chan string)
	home, model := piHome(t, testkit.NewPi, func(request testkit.Request, reply *testkit.Reply) {
		if request.Prompt() == "stream" {
			reply.Relay(pieces)
		} else {
			byPrompt(request, reply)
		}
	})
	u := user{t, home}
	id := u.does("new", "--agent", "pi")
	c := u.connects(id)
	c.say(prompt("one"), "[ready 2]")
	home.SetDiskFull("cli.test agent", true)
	c.say(prompt("no room"), "[prompt not accepted: "+home.Data()+"/turnview.db: ")
	home.SetDiskFull("cli.test agent", false)
	c.send(prompt("stream"))
	pieces <- "stored"
	testkit.Eventually(t, "the text", func() bool { return u.export(id).Turns[1].Answer == "stored" })
	home.SetDiskFull("cli.test agent", true)
	pieces <- " and lost"
	c.wantFailure(2, "the turn could not be saved: "+home.Data())

	turns := u.export(id).Turns
	if len(turns) != 2 || turns[0].Answer != "echo of one" || turns[1].Answer != "stored" || turns[1].Status != "interrupted" {
		t.Errorf("turns = %+v", turns)
	}
	u.does("send", id, "next")
	wantPrompts(t, model, "one", "stream", "next")

	// With no room at all there is none for SQLite's shared memory either, and reading must do without.
	c = u.connects(id)
	c.say(prompt("hang"), "partial text")
	killAll(home)
	for command, want := range map[string]string{"export " + id: "echo of next", "export --format=json " + id: `"hang",`, "list": "dormant", "send " + id + " x": "the disk may be full"} {
		output, _ := home.Command("", "prlimit", append([]string{"--fsize=0", self(t)}, strings.Fields(command)...)...).CombinedOutput()
		if !strings.Contains(string(output), want) || strings.Contains(string(output), "running") {
			t.Errorf("%s printed %s", command, output)
		}
	}
}
