package chat

import (
	"regexp"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/words"
)

// slashCommand matches a prompt that is meant as a command. One that starts with a path is not.
var slashCommand = regexp.MustCompile(`(?s)^/([^\s/]+)(?:\s+(.*))?$`)

// The commands that are ours, and not the agent's.
const (
	modelCommand   = "model"
	compactCommand = "compact"
	newCommand     = "new"
)

// commands lists ours, and then the agent's as far as they are known.
func (p *Pane) commands() []agent.Command {
	var all []agent.Command
	setup, state := p.conversation.Setup(), p.state()
	if setup.Can.ChooseModel && state.Stored {
		all = append(all, agent.Command{Name: modelCommand, Description: "Choose the model for the next turn"})
	}
	if setup.Can.Compact {
		all = append(all, agent.Command{Name: compactCommand, Description: "Summarise the conversation, to free its context"})
	}
	all = append(all, agent.Command{Name: newCommand, Description: "Start a new conversation"})
	for _, command := range state.Commands {
		all = append(all, agent.Command(command))
	}
	if state.Commands == nil && setup.Can.ChooseModel && setup.Options.Access != string(agent.Sample) {
		all = append(all, p.agents.examine(setup.Options.Agent).Commands...)
	}
	return all
}

// runCommand reports whether the draft holds a command that is not simply to be sent. It may ask whether to send it all the same.
func (p *Pane) runCommand(send func()) bool {
	doc := p.conversation.Draft()
	found := slashCommand.FindStringSubmatch(strings.TrimSpace(doc.Text()))
	if found == nil {
		return false
	}
	name, argument := found[1], found[2]
	known := slices.ContainsFunc(p.commands(), func(c agent.Command) bool { return c.Name == name })
	ours := name == modelCommand || name == compactCommand || name == newCommand
	fits := len(doc.Chips) == 0 && (argument == "" || name == modelCommand)
	switch {
	case !known:
		p.offerAsText(name, "Neither Turnview nor, so far, the agent has named such a command.", send)
	case !ours:
		return false
	case !fits:
		p.offerAsText(name, "That command takes nothing more.", send)
	case name != compactCommand || p.state().CanSend():
		p.conversation.SetDraft(draft.Document{})
		p.runOwnCommand(name, argument)
	}
	return true
}

func (p *Pane) runOwnCommand(name, argument string) {
	switch {
	case name == newCommand:
		p.links.NewConversation()
	case name == compactCommand:
		p.compact()
	case argument == "":
		p.pickModel()
	default:
		p.withCatalogue(func(catalogue agent.Catalogue) { p.chooseModel(catalogue, argument) })
	}
}

func (p *Pane) offerAsText(name, why string, send func()) {
	p.services.Dialogs.Confirm(shell.Confirmation{
		Title: "Send it as text?", Yes: "Send as text", No: "Keep editing", Text: "The prompt starts with /" + words.FirstLine(name) + ". " + why, Then: send,
	})
}
