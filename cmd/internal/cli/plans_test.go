//go:build unix

package cli

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"turnview/fixtures/testkit"
	"turnview/session/control"
	"turnview/session/store"
)

func TestAPlanIsOneBlockThatUpdates(t *testing.T) {
	onEach(t, []subject{newest[1], overACP}, func(t *testing.T, s subject) {
		proceed := make(chan struct{})
		u, _ := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
			const plan = `{"plan":[{"step":"Read it","status":%q},{"step":"Mend\nit","status":%q}]}`
			switch len(request.Results) {
			case 0:
				reply.Call("update_plan", fmt.Sprintf(plan, "in_progress", "pending"))
			case 1:
				<-proceed
				reply.Text("So far so good.")
				reply.Call("update_plan", fmt.Sprintf(plan, "completed", "in_progress"))
			default:
				reply.Answer("Nearly there.")
			}
		})
		id := s.inProject(u, "--trust")
		c := u.watches(id)
		func() {
			defer close(proceed)
			c.say(prompt("plan"), "Plan · 0 of 2 done\n▸ Read it\n○ Mend it")
		}()
		c.ends(control.Completed)
		c.wantText("Plan · 1 of 2 done\n✓ Read it\n▸ Mend it", "So far so good.", "Nearly there.")
		c.wantCount("Plan", 1)
		if items := u.export(id).Turns[0].Items; !slices.Contains(items, store.Item{Kind: store.Plan, Text: "- [x] Read it\n- [>] Mend it"}) {
			t.Errorf("items = %+v", items)
		}
	})
}

func TestAllowanceAndATurnThatHitsIt(t *testing.T) {
	onEach(t, append([]subject{overACP}, realAgents...), func(t *testing.T, s subject) {
		resets := time.Now().Add(time.Hour)
		u, _ := s.install(t, func(request testkit.Request, reply *testkit.Reply) {
			reply.Header("x-codex-primary-used-percent", request.Prompt())
			reply.Header("x-codex-primary-window-minutes", "300")
			reply.Header("x-codex-primary-reset-at", fmt.Sprint(resets.Unix()))
			if request.Prompt() == "100" {
				reply.Fail(429, `{"error":{"type":"usage_limit_reached","message":"No more today"}}`)
			} else {
				reply.Answer("fine")
			}
		})
		id, want := s.inProject(u, "--trust"), "a rate limit was hit"
		if s.agent == "codex" {
			c := u.watches(id)
			c.send(prompt("37"))
			if limits := c.next(control.Metered).Limits; !slices.Equal(limits, []control.Limit{{Left: 63, Minutes: 300, Resets: resets.Unix()}}) {
				t.Errorf("limits = %+v", limits)
			}
			c.send(quit)
			c.host.Wait()
			want += ", which resets on " + resets.UTC().Format("2 Jan at 15:04")
		}
		u.home.Setenv("TZ", "UTC")
		u.fails(1, want, "send", id, "100")
	})
}
