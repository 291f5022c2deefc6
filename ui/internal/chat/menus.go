package chat

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/shell"
)

// modelKey has the Control key on macOS too, where Cmd+M minimises the window.
var modelKey = shell.Control(fyne.KeyM)

// Menus implements [shell.Pane].
func (p *Pane) Menus(common shell.Common) []shell.Menu {
	return []shell.Menu{
		shell.NewMenu("Conversation", p.conversationActions(common), common.AppActions()),
		shell.NewMenu("Agent", p.agentActions(common), p.endActions()),
		shell.NewMenu("Turn", p.turnActions()),
		shell.NewMenu("Edit", p.editActions()),
		p.reader.FindMenu(common, false),
		common.ViewMenu(
			shell.Act("Open or close all work", func() { p.reader.History().ToggleGroups() }, shell.Ctrl(fyne.KeyO)),
			shell.Act("Show or hide the terminal", p.links.ToggleTerminal, shell.DockKey, shell.CtrlShift(shell.DockKey.Name))),
		shell.NewMenu("Go", []*shell.Action{
			shell.Act("Prompt", p.focusPrompt, shell.Ctrl(fyne.KeyL)),
			shell.Act("History", func() { p.services.Focus.Set(p.reader.View) }, shell.CtrlShift(fyne.KeyL)),
			shell.Separator(),
		}, common.ListActions(), []*shell.Action{
			shell.Act("Outline…", p.showOutline, shell.CtrlShift(fyne.KeyO)).When(p.while(hasStoredTurns)),
			shell.Act("Branches…", p.showTree, shell.CtrlShift(fyne.KeyH)).When(func() bool { return len(p.tree.tree) > 1 }),
			shell.Act("Compare the tries…", p.compareTries).When(p.while(isTry)),
			shell.Act("Keep this try…", p.askToKeepShown).When(p.while(isTry)),
			shell.Act("Comments that wait…", p.form.comments.list).When(func() bool { return p.state().Comments > 0 }),
			shell.Act("Previous turn", func() { p.reader.StepPrompt(-1) }, shell.Alt(fyne.KeyUp)),
			shell.Act("Next turn", func() { p.reader.StepPrompt(1) }, shell.Alt(fyne.KeyDown)),
		}, p.reader.PageActions("Latest")),
		common.HelpMenu(),
	}
}

// while makes a test of the state into one of the present moment.
func (p *Pane) while(test func(conversation.State) bool) func() bool {
	return func() bool { return test(p.state()) }
}

func hasQueue(state conversation.State) bool       { return len(state.Queue) > 0 }
func isStored(state conversation.State) bool       { return state.Stored }
func hasStoredTurns(state conversation.State) bool { return state.Stored && state.HasTurns }

func (p *Pane) turnOnView() int { return p.reader.LastSpot().Turn }

func (p *Pane) canOpenOwnUI() bool {
	state := p.state()
	return p.conversation.Setup().Can.OpenOwnUI && hasStoredTurns(state) && state.CanSend()
}

func (p *Pane) canChoose() bool {
	state := p.state()
	return state.Stored && !state.InTurn()
}

func (p *Pane) canPickModel() bool { return p.conversation.Setup().Can.ChooseModel && p.canChoose() }

func (p *Pane) canPickMode() bool { return p.conversation.Setup().Can.ChooseMode && p.canChoose() }

func (p *Pane) canChooseFolder() bool {
	return isNew(p.state()) && takesProject(p.conversation.Setup())
}

func (p *Pane) endActions() []*shell.Action {
	return []*shell.Action{
		shell.Act("End session", p.end).When(p.while(conversation.State.CanEnd)),
		shell.Act("Disconnect immediately", p.disconnect).When(p.while(conversation.State.CanDisconnect)),
	}
}

func (p *Pane) agentActions(common shell.Common) []*shell.Action {
	return slices.Concat([]*shell.Action{
		shell.Act("Agent…", p.pickAgent).When(p.while(isNew)),
		shell.Act("Choose a folder…", p.askForFolder, shell.CtrlShift(fyne.KeyP)).When(p.canChooseFolder),
		shell.Act("Work with no project", func() { p.chooseFolder("") }).When(func() bool { return p.canChooseFolder() && p.options().Project != "" }),
	}, p.placeActions(), []*shell.Action{
		shell.Separator(),
		shell.Act("Model…", p.pickModel, modelKey).When(p.canPickModel),
		shell.Act("Effort…", p.pickEffort).When(p.canPickModel),
		shell.Act("Mode…", p.pickMode).When(p.canPickMode),
		shell.Act("Access and trust…", p.pickAccess).When(p.canChoose),
	}, common.SignInActions(), []*shell.Action{
		shell.Separator(),
		shell.Act("Compact", p.compact).When(p.canCompact),
		shell.Act("Reload agent", p.reload, shell.CtrlShift(fyne.KeyR)),
		shell.Act("Go on in a fresh session", func() { p.conversation.GoOnAfresh() }).When(p.while(canGoOnAfresh)),
		shell.Separator(),
	})
}

func (p *Pane) conversationActions(common shell.Common) []*shell.Action {
	stored, withTurns := p.while(isStored), p.while(hasStoredTurns)
	return []*shell.Action{
		shell.Act("New conversation", common.NewConversation, shell.Ctrl(fyne.KeyN)),
		shell.Act("New terminal", common.NewTerminal, shell.CtrlShift(fyne.KeyT)),
		shell.Separator(),
		shell.Act("Rename…", common.Rename, shell.Bare(fyne.KeyF2)).When(stored),
		shell.Act("Pin, or unpin", common.Pin).When(stored),
		shell.Act("Archive, or bring back", common.Archive).When(stored),
		shell.Act("Review its changes", func() { p.links.ToggleReview(true) }, shell.ReviewKey).When(withTurns),
		shell.Act("Commit…", p.links.OfferCommit, shell.CommitKey).When(p.while(conversation.State.CanCommit)),
		shell.Act("Merge into…", p.links.OfferMerge, shell.MergeKey).When(p.while(conversation.State.CanMerge)),
		shell.Act("Restore its worktree", p.restoreWorktree).When(p.while(canRestore)),
		shell.Act("Continue with…", p.offerHandOver).When(p.while(canGoBack)),
		shell.Act("Fork from the turn on view", func() { p.links.Fork(p.turnOnView()) }).When(withTurns),
		shell.Act("Open in the agent's own UI", p.links.OpenOwnUI).When(p.canOpenOwnUI),
		shell.Act("Delete…", common.Delete),
		shell.Separator(),
		shell.Act("Import…", common.Import),
		shell.Act("Export as Markdown…", common.ExportMarkdown).When(stored),
		shell.Act("Export as JSON…", common.ExportJSON).When(stored),
		shell.Separator(),
	}
}

func (p *Pane) turnActions() []*shell.Action {
	withTurns := p.while(hasStoredTurns)
	onLastQueued := func(use func(client.Queued)) func() {
		return func() {
			if queue := p.state().Queue; len(queue) > 0 {
				use(queue[len(queue)-1])
			}
		}
	}
	return []*shell.Action{
		shell.Act("Send prompt", p.send, shell.Ctrl(fyne.KeyReturn), shell.Ctrl(fyne.KeyEnter)),
		shell.Act("Send after this turn", p.sendAfterTurn, shell.Alt(fyne.KeyReturn), shell.Alt(fyne.KeyEnter)),
		shell.Act("Steer this turn", p.steer, shell.CtrlShift(fyne.KeyReturn), shell.CtrlShift(fyne.KeyEnter)),
		shell.Act("Cancel turn", p.cancel, shell.Ctrl(fyne.KeyPeriod)).When(p.while(conversation.State.CanCancel)),
		shell.Act("Send the prompts that wait", p.sendQueue).When(p.canSendQueue),
		shell.Act("Edit the last prompt that waits…", onLastQueued(p.editQueued)).When(func() bool { return hasQueue(p.state()) && p.state().Stored }),
		shell.Act("Take back the last prompt that waits", onLastQueued(p.takeBack)).When(p.while(hasQueue)),
		shell.Submenu("Approve or deny", p.approvalActions()),
		shell.Separator(),
		shell.Act("Add an image…", p.pickImage, shell.Ctrl(fyne.KeyI)).When(p.takesImages),
		shell.Act("Show this turn's changes", func() { p.links.ShowDiff(p.turnOnView(), "") }, shell.Ctrl(fyne.KeyD)).When(withTurns),
		shell.Act("Undo this turn's changes…", func() { p.links.OfferUndo(p.turnOnView(), false) }).When(withTurns),
		shell.Act("Redo this turn's changes…", func() { p.links.OfferUndo(p.turnOnView(), true) }).When(withTurns),
		shell.Separator(),
		shell.Act("Edit this turn's prompt…", func() { p.links.OfferRewind(p.turnOnView(), false) }, shell.Alt(fyne.KeyE)).When(p.while(canGoBack)),
		shell.Act("Try this turn again…", func() { p.links.OfferRewind(p.turnOnView(), true) }, shell.Alt(fyne.KeyR)).When(p.while(canGoBack)),
		shell.Act("Try with…", func() { p.offerTries(0) }).When(p.while(canTry)),
		shell.Separator(),
		shell.Act("Continue unfinished turn", p.continueTurn).When(p.canContinue),
		shell.Act("Resend unfinished turn", p.resendTurn).When(p.canResend),
	}
}

func (p *Pane) approvalActions() []*shell.Action {
	asked := p.while(awaitsApproval)
	decide := func(decision control.Decision) func() { return func() { p.form.card.decide(decision) } }
	return []*shell.Action{
		shell.Act("Allow once", decide(control.Allow), allowKey).When(asked),
		shell.Act("Allow in this conversation", decide(control.AllowAlways), allowAlwaysKey).When(asked),
		shell.Act("Allow in this project", decide(control.AllowRuleInProject), inProjectKey).When(p.while(offersRuleInProject)),
		shell.Act("Change the rule's words", p.form.card.rule.focus).When(func() bool { return asked() && p.form.card.rule.Visible() }),
		shell.Act("Deny…", decide(control.Deny), denyKey).When(asked),
		shell.Separator(),
		shell.Act("Go ahead with the plan", p.form.plan.goAhead).When(p.while(awaitsVerdict)),
		shell.Act("Ask for changes to the plan", func() { p.services.Focus.Set(p.form.plan.changes) }).When(p.while(awaitsVerdict)),
	}
}

func (p *Pane) editActions() []*shell.Action {
	r := p.reader
	return []*shell.Action{
		shell.Act("Copy", r.CopySelection, shell.CtrlShift(fyne.KeyC)).When(r.HasSelection),
		shell.Act("Copy answer as Markdown", func() { shell.Copy(r.LastSpot().Markdown()) }, shell.CtrlShift(fyne.KeyM)),
		shell.Act("Copy turn", func() { shell.Copy(r.LastSpot().TurnText()) }),
		shell.Act("Quote in prompt", p.quoteSelection, shell.CtrlShift(fyne.KeyI)).When(r.HasSelection),
		shell.Act("Open the chip at the caret", p.editor.OpenChipAtCaret).When(func() bool { return len(p.conversation.Draft().Chips) > 0 }),
		shell.Separator(),
		shell.Act("Select all history", r.SelectAll, shell.CtrlShift(fyne.KeyA)),
		shell.Act("Close find, or clear selection", p.escape, shell.Bare(fyne.KeyEscape)),
	}
}

func (p *Pane) contextMenu(spot history.Spot) []*shell.Action {
	actions := []*shell.Action{
		shell.Act("Copy answer as Markdown", func() { shell.Copy(spot.Markdown()) }).If(spot.Markdown() != ""),
		shell.Act("Copy turn", func() { shell.Copy(spot.TurnText()) }).If(!p.reader.History().Empty()),
		shell.Separator(),
		shell.Act("Quote in prompt", p.quoteSelection).When(p.reader.HasSelection),
		p.reader.FindSelectionAction(),
	}
	if !p.state().Stored || spot.Turn == 0 {
		return actions
	}
	return append(actions, shell.Separator(),
		shell.Act("Edit this prompt…", func() { p.links.OfferRewind(spot.Turn, false) }).When(p.while(canGoBack)),
		shell.Act("Try it again…", func() { p.links.OfferRewind(spot.Turn, true) }).When(p.while(canGoBack)),
		shell.Act("Try it with…", func() { p.offerTries(spot.Turn) }).When(p.while(canTry)),
		shell.Act(fmt.Sprint("Fork after turn ", spot.Turn), func() { p.links.Fork(spot.Turn) }))
}

func (p *Pane) quoteSelection() { p.Quote(p.reader.History().Selection()) }

// Quote puts a text into the prompt, as a quotation.
func (p *Pane) Quote(text string) {
	if text = strings.Trim(text, "\n"); text != "" {
		p.editor.PasteLines("> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n\n")
		p.focusPrompt()
	}
}
