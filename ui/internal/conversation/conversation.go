// Package conversation is the window's side of a conversation, without widgets:
// it draws stored turns, runs `turnview agent` on a PTY and follows its status messages.
package conversation

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/control"
	"turnview/session/store"
)

const (
	// watchdogSlack is how long after its deadline a child is disconnected.
	watchdogSlack = 10 * time.Second
	// closeGrace is a little more than a child gives its agent.
	closeGrace = 4 * time.Second
)

// Config says how to hold a conversation.
type Config struct {
	// Store has the conversation ID. Without one, nothing is kept, and Plan says what to run.
	Store *store.Store
	ID    string
	Plan  session.Plan
	// Program is the Turnview executable to run as the child.
	Program string
	// Pipes, if there is one, reports whether the child is to have pipes in place of a terminal.
	Pipes func() bool
	// Env is the child's environment; nil means our own.
	Env []string
	// HistoryLimit is 0 for the usual one.
	HistoryLimit int
	// OnChange is called, from any goroutine, when the State or the History may have changed.
	OnChange func()
}

// A Conversation is a History and the connections that write to it, one after
// another. Its methods are safe for concurrent use, and only Close and Sync wait.
type Conversation struct {
	config Config
	limit  int
	slack  time.Duration
	// storing and syncing each keep their calls to the store in order.
	storing, syncing sync.Mutex
	workers          sync.WaitGroup

	mu      sync.Mutex
	state   State
	plan    session.Plan
	choices store.Choices
	// barred is why the store must not be written to.
	barred      error
	closed      bool
	link        *link // nil while Offline
	connections int
	// pending is the prompt that has been sent but not accepted, and fromForm whether it is the form's.
	pending  *store.Prompt
	fromForm bool
	// running is whether an accepted turn has yet to end.
	running bool
	form    FormChange

	// ended counts the turns that can be drawn from the store.
	ended, edition int
	// shown is on view, next is about to be, and live is the connection's. Two may be one sheet.
	shown, next, live *sheet
	match             *history.Place
	looking           *history.Query

	desk, saved desk
	saveTimer   *time.Timer
}

// Open draws a conversation where it was left. It starts no child.
func Open(config Config) (*Conversation, error) {
	c := &Conversation{config: config, limit: cmp.Or(config.HistoryLimit, history.DefaultLimit), slack: watchdogSlack, plan: config.Plan}
	c.shown, c.state.Turn = &sheet{History: history.New(80, 24, c.limit), first: 1}, 1
	if !c.Stored() {
		return c, nil
	}
	stored, err := config.Store.Get(config.ID)
	if err == nil {
		c.saved.form, err = config.Store.Form(config.ID)
	}
	if err == nil {
		c.saved.place, err = config.Store.Place(config.ID)
	}
	if err != nil {
		return nil, err
	}
	c.change(func() {
		c.desk, c.edition, c.next = c.saved, -1, c.shown
		c.desk.form.Operation = cmp.Or(c.desk.form.Operation, store.NewID())
		c.useChoices(stored.Choices)
		c.adopt(stored)
		c.noteObstacle(session.Obstacle(stored))
		c.workers.Go(c.Sync)
	})
	return c, nil
}

// Plan returns the conversation's choices.
func (c *Conversation) Plan() session.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.plan
}

// Choose stores other choices, which the child takes up at its next prompt.
func (c *Conversation) Choose(choices store.Choices) error {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	err := c.config.Store.Choose(c.config.ID, choices)
	if err == nil {
		c.change(func() {
			if c.useChoices(choices); c.state.Lost {
				c.workers.Go(c.Sync) // another folder may be all that it lacked
			}
		})
	}
	return err
}

func (c *Conversation) useChoices(choices store.Choices) {
	if choices == c.choices && c.plan.Options.Agent != "" {
		return
	}
	if c.choices.Model != choices.Model || c.choices.Agent != choices.Agent {
		c.state.Effort, c.state.Commands = "", nil
	}
	var err error
	if c.plan, err = session.Resume(choices); err != nil {
		c.plan.Options.Agent = choices.Agent // it can be read, and Obstacle says why no more
	}
	c.choices = choices
}

// Bar ends any connection and allows no other, for a store that is damaged.
func (c *Conversation) Bar(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.barred == nil && c.Stored() {
		c.barred = why
		c.noteObstacle(nil)
		c.end(true)
	}
}

// Stored reports whether the conversation outlasts its window.
func (c *Conversation) Stored() bool { return c.config.Store != nil }

func (c *Conversation) change(apply func()) {
	c.mu.Lock()
	apply()
	c.mu.Unlock()
	c.config.OnChange()
}

// State returns the state now.
func (c *Conversation) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.state
	state.Stored, state.HasTurns = c.Stored(), c.ended > 0 || c.running || state.BusyElsewhere
	return state
}

// TakeFormChange returns what has happened to the form's prompts since the last call.
func (c *Conversation) TakeFormChange() FormChange {
	c.mu.Lock()
	defer c.mu.Unlock()
	change := c.form
	// Only now does the text leave the form, and until then it must read as sent.
	if c.form = (FormChange{}); change.Accepted {
		c.desk.form = store.Form{Operation: store.NewID()}
	}
	return change
}

// Connect starts the child ahead of a prompt, which tells at once of an agent that is missing.
func (c *Conversation) Connect() {
	c.change(func() {
		if c.link == nil {
			c.connect()
		}
	})
}

// promptOf leaves out the images' data, which the child reads from the conversation's folder.
func promptOf(operation, text string, images []string) store.Prompt {
	prompt := store.Prompt{Text: text, Operation: operation}
	for _, name := range images {
		prompt.Images = append(prompt.Images, store.Attachment{Name: name})
	}
	return prompt
}

// Send starts a turn with the form's prompt, on a new connection if there is none. The images are the names of attachments.
func (c *Conversation) Send(text string, images ...string) {
	c.change(func() { c.send(promptOf(c.desk.form.Operation, text, images), true) })
}

// SendAside starts a turn that leaves the form alone.
func (c *Conversation) SendAside(text string, images ...string) {
	c.change(func() { c.send(promptOf(store.NewID(), text, images), false) })
}

// Compact starts a turn in which the agent summarises the conversation.
func (c *Conversation) Compact() {
	c.change(func() {
		c.send(store.Prompt{Text: session.CompactPrompt, Operation: store.NewID(), Compact: true}, false)
	})
}

// GoOnAfresh makes the next prompt start a new session, from the stored transcript.
func (c *Conversation) GoOnAfresh() { c.change(func() { c.state.Afresh = true }) }

func (c *Conversation) send(prompt store.Prompt, fromForm bool) {
	if !c.state.CanSend() || c.form.Accepted {
		return
	}
	// Checked here as well, since an oversized command would end the connection.
	if err := c.plan.Limits.CheckPrompt(prompt.Text); err != nil {
		if prompt.Text == "" && len(prompt.Images) > 0 {
			err = errors.New("write a few words to go with the image")
		}
		c.state.Note, c.state.Trouble = "prompt not accepted: "+err.Error(), true
		return
	}
	c.tail().ClearSelection()
	if c.link == nil {
		if !c.Stored() && c.ended > 0 {
			c.remark("New session. The model starts afresh, and does not know the turns above.", false)
		}
		c.connect()
	}
	if c.link != nil {
		prompt.Fresh = c.state.Afresh && c.state.Lost
		c.pending, c.fromForm, c.state.Phase, c.state.Note, c.state.Trouble = &prompt, fromForm, Sending, "", false
		if c.link.ready {
			c.sendPending()
		}
	}
}

// Cancel stops the running turn.
func (c *Conversation) Cancel() {
	c.change(func() {
		switch {
		case !c.state.CanCancel():
		case c.link.ready:
			c.state.Phase = Cancelling
			c.dropQuestions((*Question).Waits)
			c.command(control.Command{Type: control.Cancel})
		default:
			c.pending, c.state.Phase = nil, Connecting
		}
	})
}

// End cancels any running turn and ends the connection in good order.
func (c *Conversation) End() { c.change(func() { c.end(false) }) }

// Release is End for a connection that nobody needs, and says nothing of it.
func (c *Conversation) Release() { c.change(func() { c.end(true) }) }

func (c *Conversation) end(quietly bool) {
	if !c.state.CanEnd() {
		return
	}
	if c.state.Phase, c.link.quiet = Ending, quietly; c.link.ready {
		c.command(control.Command{Type: control.Quit})
	}
}

// Reload has the next prompt start a new runtime.
func (c *Conversation) Reload() { c.request(control.Command{Type: control.Reload}) }

// Rest has the runtime stop as soon as it has no process running.
func (c *Conversation) Rest() { c.request(control.Command{Type: control.Rest}) }

// Renamed tells the agent of a name that is stored already.
func (c *Conversation) Renamed(name string) {
	c.request(control.Command{Type: control.Rename, Text: name})
}

// request needs no connection: without one there is no runtime to tell.
func (c *Conversation) request(command control.Command) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state.CanEnd() && c.link.ready {
		c.command(command)
	}
}

// Disconnect hangs up without waiting for the child.
func (c *Conversation) Disconnect() {
	c.change(func() { c.hangUp(c.link, control.Status{Type: control.Ended, Text: "disconnected"}) })
}

// Close stores what was kept, ends the connection, and waits until the child has gone.
func (c *Conversation) Close() {
	c.change(func() {
		c.closed = true
		c.end(true)
	})
	if c.Stored() {
		c.save()
	}
	defer time.AfterFunc(closeGrace, c.Disconnect).Stop()
	c.workers.Wait()
}

// Resize passes on the size of the view.
func (c *Conversation) Resize(cols, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil {
		_ = c.link.host.Resize(cols, rows) // fails only once the child is going
	}
}
