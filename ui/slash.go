package ui

import (
	"regexp"
	"slices"
	"strings"

	"fyne.io/fyne/v2/dialog"

	"turnview/session/agent"
)

// slashCommand matches a prompt that is meant as a command. One that starts with a path is not.
var slashCommand = regexp.MustCompile(`(?s)^/([^\s/]+)(?:\s+(.*))?$`)

// commands lists ours, and then the agent's as far as they are known.
func (w *window) commands() []agent.Command {
	var all []agent.Command
	description, state := w.plan.Description, w.conversation.State()
	if description.Models && state.Stored {
		all = append(all, agent.Command{Name: "model", Description: "Choose the model for the next turn"})
	}
	if description.Compact {
		all = append(all, agent.Command{Name: "compact", Description: "Summarise the conversation, to free its context"})
	}
	all = append(all, agent.Command{Name: "new", Description: "Start a new conversation"})
	for _, command := range state.Commands {
		all = append(all, agent.Command(command))
	}
	if state.Commands == nil && description.Models && w.plan.Options.Access != string(agent.Sample) {
		all = append(all, w.examine(w.plan.Options.Agent).Commands...)
	}
	return all
}

// runCommand reports whether the form holds a command that is not simply to be sent.
func (w *window) runCommand(send func()) bool {
	found := slashCommand.FindStringSubmatch(strings.TrimSpace(w.written.typed))
	if found == nil {
		return false
	}
	name, argument := found[1], found[2]
	alone := len(w.written.chips) == 0
	clearForm := func() {
		w.written = parts{}
		w.form.draft.show(w.written)
	}
	switch known := slices.ContainsFunc(w.commands(), func(c agent.Command) bool { return c.Name == name }); {
	case known && name == "new" && alone && argument == "":
		clearForm()
		w.newConversation()
	case known && name == "model" && alone && argument == "":
		clearForm()
		w.pickModel()
	case known && name == "model" && alone:
		clearForm()
		w.withCatalogue(func(catalogue agent.Catalogue) { w.chooseModel(catalogue, argument) })
	case known && name == "compact" && alone && argument == "":
		if w.conversation.State().CanSend() {
			clearForm()
			w.compact()
		}
	case known && !slices.Contains([]string{"new", "model", "compact"}, name):
		return false
	default:
		why := "Neither Turnview nor, so far, the agent has named such a command."
		if known {
			why = "That command takes nothing more."
		}
		w.ask(dialog.NewCustomConfirm("Send it as text?", "Send as text", "Keep editing", wrapped("The prompt starts with /"+firstLine(name)+". "+why), func(confirmed bool) {
			if confirmed {
				send()
			}
		}, w))
	}
	return true
}
