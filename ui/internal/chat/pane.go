// Package chat is the pane of a conversation: its header, its history, and the form under that.
package chat

import (
	"cmp"
	"context"
	"errors"
	"image"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/session/settings"
	"turnview/ui/internal/composer"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// Links is what the pane asks of others, about the conversation that it shows.
type Links struct {
	NewConversation, Import func()
	// ToggleTerminal shows or hides the conversation's own terminal.
	ToggleTerminal func()
	// BeginTrial replaces a trial with one of other choices.
	BeginTrial func(client.Setup)
	// Menu returns what can be done with the conversation as a whole.
	Menu func() []*shell.Action
	// ToggleReview opens or closes the review. With toFocus, one that is open and lacks the focus gets that instead.
	ToggleReview func(toFocus bool)
	IsReviewOpen func() bool
	// ShowDiff starts at a file, unless that is empty.
	ShowDiff    func(turn int, file string)
	OpenComment func(client.Comment)
	// OfferRewind goes back to before a turn, and OfferMove to another branch.
	OfferRewind func(turn int, again bool)
	OfferMove   func(to string)
	// GoTo shows a conversation that has only just been stored.
	GoTo                    func(client.Conversation)
	CountBranches           func(tree string) int
	OfferUndo               func(turn int, redo bool)
	OfferCommit, OfferMerge func()
	// WorktreesKey changes when what another worktree would conflict with may have.
	WorktreesKey func() string
	Fork         func(turn int)
	OpenOwnUI    func()
	// SignIn calls done when the agent's sign-in has ended.
	SignIn        func(agent client.Setup, done func())
	RunInTerminal reader.RunInTerminal
	// Problem returns what is wrong with the store or the environment, if anything.
	Problem func() error
}

// A Pane shows one conversation at a time.
type Pane struct {
	services shell.Services
	links    Links
	content  fyne.CanvasObject

	conversation *conversation.Conversation
	// early waits until the pane IsSettled.
	early []earlyPrompt
	// sentTooEarly is set by Enter during a trial's turn.
	sentTooEarly bool
	// escaped is when Escape was last pressed with nothing to close.
	escaped  time.Time
	search   agentSearch
	trust    *trustLookup
	branches *branchLookup
	clashes  *clashLookup
	tree     *treeLookup
	lines    *lineCount
	// thumbnails holds those of the history that have been asked for. One that is being read, or cannot be, is nil.
	thumbnails map[thumbnailKey]image.Image

	agents      *agents
	reader      *reader.Reader
	editor      *composer.Editor
	header      *header
	start       *startScreen
	suggestions *widgets.Column
	form        *form
	question    *questionDialog
}

// New returns a Pane that needs a conversation before it is shown. The offers are the agents that can be chosen.
func New(services shell.Services, offers []client.Setup, links Links) *Pane {
	p := &Pane{services: services, links: links, agents: newAgents(services.Tasks, offers)}
	p.editor = composer.New(services, composer.Config{
		OnEnter: services.Keys.Guarded(p.send), OnPasteImage: p.pasteImage, Commands: p.commands, Project: p.folder,
		OpenImage: p.showImage, OpenFile: func(path string) { p.reader.OpenFile(path) },
	})
	p.reader = reader.New(services, reader.Config{Folder: p.folder, Menu: p.contextMenu, RunInTerminal: links.RunInTerminal, Form: p.editor.Field, Page: true})
	p.reader.View.OnAction = p.takeAction
	p.reader.View.Thumbnail = p.thumbnail
	p.reader.View.PromptButtons = p.promptButtons
	p.header = newHeader(p)
	p.start = newStartScreen(p)
	p.form = newForm(p)
	p.suggestions = widgets.NewColumn(p.editor.Suggestions)
	p.content = p.reader.Frame(p.header.Container, p.form.Container, p.start.Container, container.NewVBox(layout.NewSpacer(), p.suggestions.Container))
	return p
}

// Show takes another conversation, or the same again after something has covered it.
func (p *Pane) Show(c *conversation.Conversation) {
	if c == p.conversation {
		return
	}
	p.search.moveTo(c)
	p.conversation = c
	p.early = nil
	p.sentTooEarly = false
	p.escaped = time.Time{}
	p.trust = nil
	p.branches = nil
	p.clashes = &clashLookup{}
	p.tree = &treeLookup{}
	p.lines = &lineCount{}
	p.services.Remarks.Drop()
	p.thumbnails = map[thumbnailKey]image.Image{}
	p.agents.forgetWaiting()
	p.start.forgetProjects()
	p.editor.SetModel(c)
	p.reader.Show(c, c.History(), nil)
}

// ShowMatch finds a query from a place at which the store has it.
func (p *Pane) ShowMatch(query string, turn, position int) {
	p.reader.FindLiteral(query)
	p.conversation.ShowMatch(turn, position)
}

// Reader returns the view of the history.
func (p *Pane) Reader() *reader.Reader { return p.reader }

func (p *Pane) state() conversation.State { return p.conversation.State() }
func (p *Pane) options() client.Options   { return p.conversation.Setup().Options }

// Content implements [shell.Pane].
func (p *Pane) Content() fyne.CanvasObject { return p.content }

// Title implements [shell.Pane].
func (p *Pane) Title() string { return p.state().Title() }

// Home implements [shell.Pane].
func (p *Pane) Home() fyne.Focusable { return p.editor.Field }

func (p *Pane) focusPrompt() { p.services.Focus.Set(p.editor.Field) }

// TypingTarget implements [shell.Pane].
func (p *Pane) TypingTarget() fyne.Focusable { return p.reader.TypingTarget(p.Home()) }

// LinesAdded implements [shell.Pane].
func (p *Pane) LinesAdded() int { return p.reader.LinesAdded() }

// Drop takes a folder as a new conversation's project. It attaches images, and puts other files into the prompt.
func (p *Pane) Drop(files []fyne.URI) {
	p.focusPrompt()
	if len(files) != 1 || !isNew(p.state()) || !takesProject(p.conversation.Setup()) || looksLikeImage(files[0].Path()) {
		p.dropFiles(files)
		return
	}
	droppedOn := p.conversation
	p.services.Tasks.Go(func(_ context.Context, c *client.Client) func() {
		folder, err := c.CanonicalFolder(files[0].Path())
		return func() {
			switch {
			case droppedOn != p.conversation:
			case err == nil && (p.options().Project == "" || !p.hasDraft()):
				p.chooseFolder(folder)
			default:
				p.dropFiles(files)
			}
		}
	})
}

func (p *Pane) dropFiles(files []fyne.URI) {
	for _, file := range files {
		path := file.Path()
		if looksLikeImage(path) && p.takesImages() {
			p.attachFile(path)
			continue
		}
		if inside, err := filepath.Rel(cmp.Or(p.folder(), "."), path); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
		p.editor.PastePath(path)
	}
}

// IsSettled reports whether all that a prompt depends on is known: its images, its agent, and what trust would load.
func (p *Pane) IsSettled() bool {
	p.lookUpTrust()
	state := p.state()
	return state.Attaching == 0 && !state.Changing && !p.isLookingForAgent() && p.trust.done
}

// Update implements [shell.Pane].
func (p *Pane) Update() {
	if isNew(p.state()) {
		p.start.update()
		p.lookUpBranches()
	}
	p.updateSearch(p.state())
	p.lookUpTrust()
	p.sendEarlyPrompts()
	state := p.state()
	p.sentTooEarly = p.sentTooEarly && state.Phase == conversation.Busy && p.hasDraft()
	h, match := p.conversation.TakeMatch()
	p.reader.Follow(h)
	if match != nil {
		p.reader.FindFrom(*match)
	}
	p.lookUpClashes(state)
	p.lookUpTree(state)
	p.countLines(state)
	p.reader.Update()
	p.editor.Update()
	p.agents.noteAllowance(p.options().Agent, state)
	p.form.card.update(state)
	p.updateQuestion(state)
}

// isNew reports whether the start screen takes the history's place.
func isNew(state conversation.State) bool { return !state.HasTurns && !state.InTurn() }

// Draw implements [shell.Pane].
func (p *Pane) Draw() {
	state, setup := p.state(), p.conversation.Setup()
	problem := errors.Join(p.services.Preferences.Problem, cmp.Or(p.links.Problem(), state.Unsaved))
	p.start.draw(state, setup)
	p.header.draw(state, setup)
	var relayout widgets.Relayout
	width := widgets.PageWidth * p.services.Preferences.PageScale()
	relayout.Note(width != p.form.Width)
	p.form.Width, p.suggestions.Width = width, width
	relayout.Note(p.editor.Draw(p.placeholder(state, setup)))
	relayout.Note(p.form.draw(state, setup, problem))
	if relayout.Needed {
		p.form.Refresh()
		p.content.Refresh()
	}
	p.reader.Draw()
}

func (p *Pane) placeholder(state conversation.State, setup client.Setup) string {
	switch {
	case state.InTurn() && state.Stored:
		return "Write a prompt for after this turn"
	case p.services.Preferences.Enter != settings.EnterSends:
		return "Write a prompt. " + shell.CtrlName() + "+Enter sends it"
	case setup.Options.Project != "":
		return "Write a prompt. @ for files, / for commands"
	default:
		return "Write a prompt. / for commands"
	}
}

// aside is what follows the status for a moment.
func (p *Pane) aside(state conversation.State) string {
	switch aside := p.reader.Aside(); {
	case aside != "":
		return aside
	case state.Attaching > 0:
		return "Adding the image…"
	case p.agents.isWaitedFor():
		return "Asking " + p.conversation.Setup().Title + " for its models…"
	default:
		return ""
	}
}

func (p *Pane) takeAction(spot history.Spot) {
	switch action, subject, _ := strings.Cut(spot.Action, ":"); action {
	case control.ShowImage:
		p.showImage(subject, nil)
	case control.ShowDiff:
		p.links.ShowDiff(spot.Turn, subject)
	case control.Undo, control.Redo:
		p.links.OfferUndo(spot.Turn, action == control.Redo)
	case editPrompt, tryAgain:
		p.links.OfferRewind(spot.Turn, action == tryAgain)
	case goToBranch:
		p.links.OfferMove(subject)
	case showTree:
		p.showTree()
	}
}

// complain returns what reports the error of a change, if there is one.
func (p *Pane) complain(title string) func(error) {
	return func(err error) { p.services.Dialogs.Complain(title, err) }
}
