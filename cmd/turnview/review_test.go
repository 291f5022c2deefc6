//go:build linux

package main

import (
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/session/client"
	"turnview/session/store"
)

func reviewedModel(request testkit.Request, reply *testkit.Reply) {
	switch prompt := request.Prompt(); {
	case len(request.Results) > 0:
		reply.Answer("Changed it.")
	case strings.Contains(prompt, "[User]"):
		reply.Answer("Taken over.")
	case prompt == "change":
		reply.Run("sed -i 's/^line10$/ten/; s/^line25$/unwanted/' shared")
	case strings.Contains(prompt, "Comment on"):
		reply.Run("sed -i s/^ten$/TEN/ shared")
	default:
		reply.Run("touch " + prompt[strings.LastIndex(prompt, "\n")+1:])
	}
}

func TestAChangeIsReviewedFixedRewoundHandedOverAndCommitted(t *testing.T) {
	d, display := newDesktop(t)
	model, home := testkit.NewModel(t, reviewedModel), testkit.NewHome(t)
	home.AddPi(testkit.NewPi, model)
	home.AddCodex(model)
	makeRepository(t, home)
	app, _ := d.launch(home, display, "--project", home.Dir+"/project", "--access", "full", "--agent", "pi")
	sends := func(keys string, turn int) testkit.Request {
		d.xdotool("type %s", keys)
		d.xdotool("key Return")
		d.awaitStored(home, "the turn's end", func(c client.Conversation) bool { return c.Turns == turn && c.Last == "completed" })
		d.xdotool("sleep 0.5")
		return model.Requests()[len(model.Requests())-1]
	}
	reviews := func(wanted, unwanted string) {
		d.copies("ctrl+a ctrl+c", wanted, func(text string) bool { return strings.Contains(text, wanted) && !strings.Contains(text, unwanted) })
		d.xdotool("key Escape Home")
	}
	sends("change", 1)
	d.xdotool("key ctrl+shift+d")
	reviews("line10\nten\n", "change")

	// The comment outlasts a killed window, and follows its line.
	d.xdotool("key space sleep 0.5 key Return ctrl+Down Down type Shout")
	s, err := store.Open(home.Data())
	testkit.Check(t, err)
	defer func() { _ = s.Close() }()
	d.awaitStored(home, "the comment", func(c client.Conversation) bool {
		comments, _ := s.Comments(c.ID)
		return len(comments) == 1 && comments[0].Text == "Shout"
	})
	testkit.Check(t, app.Process.Kill())
	_ = app.Wait()
	shIn(t, home, "sed -i '1i x\\ny\\nz' shared")
	d.launch(home, display)
	d.reads("Changed it.")
	if sent := sends("fix", 2).Prompt(); sent != "fix\n\nComment on shared, line 13:\n> ten\nShout" {
		t.Errorf("the model got %q", sent)
	}
	d.xdotool("key ctrl+shift+d")
	reviews("ten\nTEN\n", "unwanted")

	d.xdotool("key alt+2")
	reviews("line10\nTEN\n", "ten\n")
	d.xdotool("key ctrl+Down ctrl+Down Delete")
	d.typesUntil("the revert", "sleep 1 key Return", func() bool { return !strings.Contains(home.Read("project/shared"), "unwanted") })

	d.xdotool("key ctrl+l")
	if body := sends("wrong", 3).Body; strings.Count(body, "Shout") != 1 {
		t.Errorf("the comment has not arrived once: %s", body)
	}
	d.xdotool("key alt+e")
	d.typesUntil("the files to be put back", "sleep 1 key Return", func() bool { return !testkit.Exists(home.Dir + "/project/wrong") })
	d.fieldHolds("wrong")
	d.xdotool("key ctrl+a")
	if body := sends("right", 3).Body; strings.Contains(body, "touch wrong") || !strings.Contains(body, "Shout") {
		t.Errorf("after the edit the model got %s", body)
	}

	d.xdotool("key ctrl+k type Continue")
	d.xdotool("key Return type codex")
	d.awaitStored(home, "the hand-over", func(c client.Conversation) bool {
		d.xdotool("key Return sleep 1")
		return c.Agent == "codex"
	})
	if sent := sends("finish", 4).Prompt(); !strings.Contains(sent, "[User]\nchange") || !strings.Contains(sent, "created right") || strings.Contains(sent, "wrong") {
		t.Errorf("Codex got %q", sent)
	}
	d.typesUntil("the commit", "key ctrl+shift+s sleep 1 key Return", func() bool { return shIn(t, home, "git status --short") == "?? notes\n" })
	if got := shIn(t, home, "git show --format=%s --name-only; git grep -c -e TEN -e line25 HEAD"); got != "change\n\nright\nshared\nHEAD:shared:2\n" {
		t.Errorf("the commit has %q", got)
	}
}
