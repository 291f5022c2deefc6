// Package chat is the pane of a conversation: its header, its history, and the form under that.
package chat

import (
	"cmp"
	"errors"
	"image"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/composer"
	"turnview/ui/internal/conversation"
	"turnview/ui/internal/reader"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
)

// Links is what the pane asks of others, about the conversation that it shows.
type Links struct {
	NewConversation func()
	// BeginTrial replaces a trial with one of other choices.
	BeginTrial func(client.Setup)
	// Menu returns what can be done with the conversation as a whole.
	Menu func() []*shell.Action
	// ShowDiff starts at a file, unless that is empty. Turn 0 means the whole conversation.
	ShowDiff  func(turn int, file string)
	OfferUndo func(turn int)
	Fork      func(turn int)
	OpenOwnUI func()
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
	// afterImages is what the person has asked for while images were on their way to the draft.
	afterImages func()
	// sentTooEarly is set by Enter during a turn.
	sentTooEarly bool
	// thumbnails holds those of the history that have been asked for. One that is being read, or cannot be, is nil.
	thumbnails map[thumbnailKey]image.Image

	agents   *agents
	reader   *reader.Reader
	editor   *composer.Editor
	header   *header
	setup    *setupScreen
	form     *form
	question *questionDialog
}

// New returns a Pane that needs a conversation before it is shown. The offers are the agents that can be chosen.
func New(services shell.Services, offers []client.Setup, links Links) *Pane {
	p := &Pane{services: services, links: links, agents: newAgents(services.Tasks, offers)}
	project := func() string { return p.options().Project }
	p.reader = reader.New(services, reader.Config{Folder: project, Menu: p.contextMenu, RunInTerminal: links.RunInTerminal, Page: true})
	p.reader.View.OnAction = p.takeAction
	p.reader.View.Thumbnail = p.thumbnail
	p.editor = composer.New(services, composer.Config{
		OnEnter: services.Keys.Guarded(p.send), OnPasteImage: p.pasteImage, ImageChip: p.imageChip, Commands: p.commands, Project: project,
	})
	p.header = newHeader(p)
	p.setup = newSetupScreen(p)
	p.form = newForm(p)
	p.content = p.reader.Frame(p.header.Container, widgets.Inset(p.form.Container, 8, 8), p.setup.Container, p.editor.Suggestions)
	return p
}

// Show takes another conversation, or the same again after something has covered it.
func (p *Pane) Show(c *conversation.Conversation) {
	if c == p.conversation {
		return
	}
	p.conversation = c
	p.afterImages = nil
	p.sentTooEarly = false
	p.thumbnails = map[thumbnailKey]image.Image{}
	p.agents.forgetWaiting()
	p.setup.forgetProjects()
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
func (p *Pane) Home() fyne.Focusable { return p.editor.Entry }

// TypingTarget implements [shell.Pane].
func (p *Pane) TypingTarget() fyne.Focusable { return p.reader.TypingTarget(p.Home()) }

// LinesAdded implements [shell.Pane].
func (p *Pane) LinesAdded() int { return p.reader.LinesAdded() }

// Drop attaches images, and writes other paths into the prompt, relative to the project if they are in it.
func (p *Pane) Drop(files []fyne.URI) {
	for _, file := range files {
		path := file.Path()
		if looksLikeImage(path) && p.takesImages() {
			p.attachFile(path)
			continue
		}
		if inside, err := filepath.Rel(cmp.Or(p.options().Project, "."), path); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
		p.editor.PastePath(path)
	}
	p.services.Focus.GoHome()
}

// Update implements [shell.Pane].
func (p *Pane) Update() {
	if then := p.afterImages; then != nil && p.state().Attaching == 0 {
		p.afterImages = nil
		then()
	}
	state := p.state()
	p.sentTooEarly = p.sentTooEarly && state.Phase == conversation.Busy && p.hasDraft()
	h, match := p.conversation.TakeMatch()
	p.reader.Follow(h)
	if match != nil {
		p.reader.FindFrom(*match)
	}
	p.reader.Update()
	p.editor.Update()
	p.agents.noteAllowance(p.options().Agent, state)
	if isNew(state) {
		p.setup.update()
	}
	p.form.card.update(state)
	p.updateQuestion(state)
}

// isNew reports whether the set-up screen takes the history's place.
func isNew(state conversation.State) bool { return !state.HasTurns && !state.InTurn() }

// Draw implements [shell.Pane].
func (p *Pane) Draw() {
	state, setup := p.state(), p.conversation.Setup()
	problem := errors.Join(p.services.Preferences.Problem, cmp.Or(p.links.Problem(), state.Unsaved))
	p.setup.draw(state, setup)
	p.header.draw(state, setup)
	var relayout widgets.Relayout
	relayout.Note(p.editor.Draw())
	relayout.Note(p.form.draw(state, setup, problem))
	if relayout.Needed {
		p.form.Refresh()
		p.content.Refresh()
	}
	p.reader.Draw()
}

// aside is what takes the place of the status line's text for a moment.
func (p *Pane) aside(state conversation.State) string {
	switch aside := p.reader.Aside(); {
	case aside != "":
		return aside
	case state.Attaching > 0:
		return "Adding the image…"
	case p.agents.isWaitedFor():
		return "Asking " + p.conversation.Setup().Title + " for its models…"
	case p.reader.TypedInView():
		return "You are in the history. " + shell.CtrlName() + "+L goes to the prompt."
	default:
		return ""
	}
}

func (p *Pane) takeAction(spot history.Spot) {
	switch action, subject, _ := strings.Cut(spot.Action, ":"); action {
	case control.ShowImage:
		p.showImage(subject)
	case control.ShowDiff:
		p.links.ShowDiff(spot.Turn, subject)
	case control.Undo:
		p.links.OfferUndo(spot.Turn)
	}
}

// complain returns what reports the error of a change, if there is one.
func (p *Pane) complain(title string) func(error) {
	return func(err error) { p.services.Dialogs.Complain(title, err) }
}
