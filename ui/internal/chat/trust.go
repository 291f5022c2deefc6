package chat

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"turnview/session/client"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// trustAsked starts the name under which the store remembers that the person has decided about a project.
const trustAsked = "trust asked: "

// A trustLookup is what trusting a project would mean for an agent.
type trustLookup struct {
	agent, project string
	inWorktree     bool
	done           bool
	files          []string
	// required is set for an agent that works only in a trusted project, and asked once the person has decided.
	required, asked bool
}

// lookUpTrust comes before the prompt, so that sending seldom has to wait for it.
func (p *Pane) lookUpTrust() {
	choices, inWorktree := p.conversation.Setup().Choices, p.state().Worktree.Name != ""
	if p.trust != nil && p.trust.agent == choices.Agent && p.trust.project == choices.Project && p.trust.inWorktree == inWorktree {
		return
	}
	lookup := &trustLookup{agent: choices.Agent, project: choices.Project, inWorktree: inWorktree, done: choices.Project == ""}
	p.trust = lookup
	if lookup.done {
		return
	}
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		files, required := c.LoadedOnTrust(choices)
		if script := c.SetUpScript(choices.Project); inWorktree && script != "" {
			files = append(files, script)
		}
		asked := c.Recall(trustAsked+choices.Project) != ""
		return func() {
			*lookup = trustLookup{choices.Agent, choices.Project, inWorktree, true, files, required, asked}
		}
	})
}

// trustMatters reports whether the agent is going without something of the project's.
func (p *Pane) trustMatters() bool {
	return p.trust != nil && !p.state().Trusted && (p.trust.required || len(p.trust.files) > 0)
}

// askAboutTrust reports whether it has had to. It then calls send, unless the person goes back to the prompt.
func (p *Pane) askAboutTrust(send func()) bool {
	lookup := p.trust
	if !p.trustMatters() || lookup.asked && !lookup.required || p.state().InTurn() {
		return false
	}
	decide := func(trusted bool) func() {
		return func() {
			p.setTrust(trusted)
			send()
		}
	}
	agentTitle := p.conversation.Setup().Title
	choices := []shell.Labelled{{Label: "Cancel"}, {Label: "Trust and send", Run: decide(true)}}
	text := agentTitle + " loads a project's own instructions and programs in any case, so it works only in one that you trust."
	if !lookup.required {
		text = "With trust, " + agentTitle + " works with these:\n\n" + listFiles(lookup.project, lookup.files) + "\n\nInstructions can lead an agent to do things that you did not ask for."
		without := shell.Labelled{Label: "Send without them", Run: decide(false)}
		// An Enter too many must not run the folder's programs.
		if slices.ContainsFunc(lookup.files, func(file string) bool { return filepath.Ext(file) != ".md" }) {
			text += " Scripts, extensions, hooks and servers run as you, whatever the access."
			choices = append(choices, without)
		} else {
			choices = slices.Insert(choices, 1, without)
		}
	}
	dialog := p.services.Dialogs.Offer("Trust the folder "+filepath.Base(lookup.project)+"?", widgets.Paragraph(text), choices...)
	if lookup.required {
		dialog.MakeStrong(0)
	}
	return true
}

func listFiles(project string, files []string) string {
	const maxListed = 10
	var lines []string
	for _, file := range files[:min(len(files), maxListed)] {
		if inside, err := filepath.Rel(project, file); err == nil && filepath.IsLocal(inside) {
			file = inside
		}
		lines = append(lines, "• "+client.Labelled(words.ShortPath(file)))
	}
	if more := len(files) - maxListed; more > 0 {
		lines = append(lines, "and "+words.Plural(more, "other"))
	}
	return strings.Join(lines, "\n")
}

func (p *Pane) setTrust(trusted bool) {
	p.trust.asked = true
	p.conversation.Change(func(c *client.Client, row client.Conversation) error {
		c.Remember(trustAsked+row.Project, "yes")
		return c.SetTrust(row.Project, trusted)
	}, p.complain("The trust was not changed"))
}
