package conversation

import (
	"context"
	"slices"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/agent/demo"
	"turnview/session/client"
	"turnview/ui/internal/draft"
)

// gatedPi has the real Pi, which starts only once the file "go" exists. So a prompt with an image is not accepted until then.
func gatedPi(t *testing.T) *testkit.Home {
	home := testkit.NewHome(t)
	home.AddPi(testkit.NewPi, testkit.NewModel(t, func(request testkit.Request, reply *testkit.Reply) { reply.Answer("echo of " + request.Prompt()) }))
	home.Write("bin/pi", "#!/bin/sh\nuntil [ -e ~/go ]; do sleep 0.05; done\nexec "+testkit.PiProgram(t, testkit.NewPi)+` "$@"`)
	return home
}

func sendWithImage(t *testing.T, c *Conversation, text string) {
	chip := &draft.Chip{Kind: draft.Image}
	c.SetDraft(draft.Of(chip))
	c.AddImage(chip, func(_ context.Context, cl *client.Client) (client.Image, error) {
		return cl.NewImage("a.png", []byte(testkit.PNG(4, 4)))
	}, func(err error) { testkit.Check(t, err) })
	testkit.Eventually(t, "the image", func() bool { return draftOf(c) == "" && len(c.Draft().Images()) == 1 })
	c.SetDraft(draft.Typing(text).Join(c.Draft()))
	c.Send()
}

func queue(c *Conversation, text string) {
	c.SetDraft(draft.Document{Typed: text})
	c.SendAfterTurn()
}

// stored lists the prompts of the turns, the queue and the draft, as a new window would find them.
func stored(c *Conversation) string {
	cl, id := c.config.Client, c.ID()
	var all []string
	row, _ := cl.Get(id)
	for number := 1; number <= row.Turns; number++ {
		turn, _ := cl.Turn(id, number)
		all = append(all, "turn "+turn.Prompt)
	}
	waiting, _ := cl.Queue(id)
	for _, q := range waiting {
		all = append(all, map[bool]string{true: "held ", false: "queued "}[q.Held]+q.Text)
	}
	if unsent, _ := cl.Draft(id); unsent.Typed != "" {
		all = append(all, "draft "+unsent.Typed)
	}
	return strings.Join(all, ", ")
}

func awaitStored(t *testing.T, c *Conversation, want string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the store has: %s", stored(c))
		}
	}()
	testkit.Eventually(t, want, func() bool {
		c.Settle()
		return stored(c) == want
	})
}

func TestPromptsOnTheirWayAreStoredApartAndSentOnce(t *testing.T) {
	home := gatedPi(t)
	c := start(t, configure(t, home), client.Options{Agent: "pi"})
	sendWithImage(t, c, "look")
	queue(c, "then commit")
	c.SetDraft(draft.Document{Typed: "more"})
	awaitStored(t, c, "held look, held then commit, draft more")
	home.Write("go", "")
	awaitStored(t, c, "turn look, turn then commit, draft more")
}

func TestNothingIsSentAfterARefusedPrompt(t *testing.T) {
	home := gatedPi(t)
	home.Write("pi/models.json", strings.Replace(home.Read("pi/models.json"), `"text","image"`, `"text"`, 1))
	c := start(t, configure(t, home), client.Options{Agent: "pi"})
	sendWithImage(t, c, "look")
	queue(c, "then commit")
	awaitStored(t, c, "held look, held then commit")
	home.Write("go", "")
	testkit.Eventually(t, "both to be offered", func() bool {
		state := c.State()
		return strings.Contains(state.Note, "takes no images") && len(state.Queue) == 2 && state.CanSend()
	})
	awaitStored(t, c, "held look, held then commit")
}

func TestClosingBeforeAPromptIsAcceptedDoesNotOfferItAgain(t *testing.T) {
	home := gatedPi(t)
	c := start(t, configure(t, home), client.Options{Agent: "pi"})
	sendWithImage(t, c, "look")
	home.Process("sleep 0.05")
	c.SetDraft(draft.Document{Typed: "more"})
	c.Close()
	home.Write("go", "")
	awaitStored(t, c, "turn look, draft more")
}

// The Set is updated as soon as anything changes, as the window does it.
func TestATurnThatFailsOutOfSightIsToldOfAndGivesItsPromptBack(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write("bin/pi", "#!/bin/sh\nuntil [ -e ~/go ]; do sleep 0.05; done\nexit 1")
	config := configure(t, home)
	changed := make(chan struct{}, 1)
	config.OnChange = func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	set := NewSet(config)
	t.Cleanup(set.CloseAll)
	until := func(ok func() bool) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
		defer cancel()
		for set.Update(false); !ok(); set.Update(false) {
			select {
			case <-changed:
			case <-ctx.Done():
				t.Fatal("gave up waiting")
			}
		}
	}
	setup := fit(t, config, client.Options{Agent: "pi"})
	c := set.Begin(setup, []client.Options{setup.Options}, nil)
	set.SetCurrent(c)
	send(c, "never sent")
	until(func() bool { return c.State().Phase == Busy })
	set.SetCurrent(set.BeginAnother(c.ID(), client.Setup{}, []client.Options{{}}))
	set.Update(false)
	testkit.Eventually(t, "the viewer to go", func() bool {
		return !slices.ContainsFunc(home.Leftovers(), func(command string) bool { return strings.Contains(command, "--attach") })
	})
	home.Write("go", "")
	until(func() bool { return len(set.Unseen()) == 1 })
	awaitStored(t, c, "turn never sent, draft never sent")
}

func TestATurnCanBeCancelledWhenNoViewerStays(t *testing.T) {
	home := testkit.NewHome(t)
	config := configure(t, home)
	config.Program = home.Write("viewer", "#!/bin/sh\n[ -e ~/broken ] && exit 7\nexec "+config.Program+` "$@"`)
	c := start(t, config, client.Options{})
	send(c, demo.HoldInAnswer)
	testkit.Eventually(t, "the answer", func() bool { return strings.Contains(c.History().Text(), "You asked") })
	home.Write("broken", "")
	home.Kill("turnview-cli agent")
	testkit.Eventually(t, "the cause", func() bool {
		status := c.State().String()
		return strings.HasPrefix(status, "Working · ") && strings.Contains(status, " s · it shows when it has ended")
	})
	c.Cancel()
	testkit.Eventually(t, "the turn to show", func() bool {
		c.Sync()
		return strings.Contains(c.History().Text(), "■ Cancelled")
	})
}
