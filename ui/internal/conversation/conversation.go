// Package conversation is the window's side of a conversation, without widgets. It draws
// stored turns, keeps the unsent prompt, and shows live turns through a child on a PTY.
package conversation

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/control"
)

// closeGrace is a little more than an engine gives its agent to stop.
const closeGrace = 4 * time.Second

// Config is what all conversations of a window have in common.
type Config struct {
	Client *client.Client
	// Program is the Turnview executable to run as the child, and Env its environment. Nil means our own.
	Program string
	Env     []string
	// Pipes, if set, reports whether the child is to have pipes in place of a terminal. It may wait.
	Pipes func() bool
	// HistoryLimit is 0 for the usual one.
	HistoryLimit int
	// OnOutput is called when only the History has changed, and OnChange when anything else may have. Any goroutine may call them.
	OnOutput, OnChange func()
}

// A Conversation is safe for concurrent use, and only Close and Sync wait for anything.
type Conversation struct {
	config Config
	// trial is whether nothing is stored, and the child itself holds the conversation.
	trial bool
	// madeHere is whether this window has just made it.
	madeHere bool
	// ctx ends when Close has given up waiting.
	ctx     context.Context
	abandon context.CancelFunc
	workers sync.WaitGroup
	// identified is closed once the conversation has its id, or is known never to get one.
	identified chan struct{}
	// saving and syncing each keep their calls to the store in order.
	saving, syncing sync.Mutex

	mu sync.Mutex
	id string
	// row is the conversation as the store last had it.
	row   client.Conversation
	setup client.Setup
	queue []client.Queued
	// state holds those fields of the State that are not worked out from others.
	state State
	// barred is why nothing may be sent, whatever the store says.
	barred         error
	loaded, closed bool
	onView         bool
	// syncOwed is set from the end of a connection until the store has told how its turn ended.
	syncOwed bool

	tasks      tasks
	connection connection
	prompts    prompts
	turns      loadedTurns
	saved      savedState
}

func newConversation(config Config, id string, setup client.Setup) *Conversation {
	config.HistoryLimit = cmp.Or(config.HistoryLimit, history.DefaultLimit)
	c := &Conversation{config: config, id: id, setup: setup, trial: setup.Limits.InMemory, identified: make(chan struct{})}
	c.ctx, c.abandon = context.WithCancel(context.Background())
	c.state.Turn = 1
	c.prompts.operation = client.NewID()
	c.turns.shown = &turnRange{History: history.New(80, 24, config.HistoryLimit), first: 1}
	c.connection.watchdogSlack = watchdogSlack
	if id != "" {
		close(c.identified)
	}
	return c
}

// Open returns at once, and then draws a stored conversation where it was left. It starts no agent.
// It reads nothing before after is closed, unless that is nil.
func Open(config Config, row client.Conversation, after <-chan struct{}) *Conversation {
	c := newConversation(config, row.ID, client.Setup{})
	c.row = row
	c.change(func() {
		c.inOrder(func() func() {
			if after != nil {
				<-after
			}
			c.load()
			return nil
		})
	})
	return c
}

// Begin is Open for a conversation that create is about to store. Until then it has the given Setup.
func Begin(config Config, setup client.Setup, create func(*client.Client) (id string, err error)) *Conversation {
	c := newConversation(config, "", setup)
	c.madeHere = true
	c.change(func() {
		c.inOrder(func() func() {
			id, err := create(config.Client)
			c.mu.Lock()
			c.id = id
			c.mu.Unlock()
			close(c.identified)
			if err != nil {
				c.change(func() { c.failToLoad(err) })
			} else {
				c.load()
			}
			return nil
		})
	})
	return c
}

// BeginTrial starts the child at once, which tells of an agent that is missing. Its deadline runs from now.
func BeginTrial(config Config, setup client.Setup) *Conversation {
	c := newConversation(config, client.NewID(), setup)
	c.change(func() {
		c.loaded = true
		c.startChild()
	})
	return c
}

// change applies a change under the lock, does what has become due, and tells the window.
func (c *Conversation) change(apply func()) {
	c.mu.Lock()
	apply()
	c.reconcile()
	c.saveSoon()
	c.mu.Unlock()
	c.config.OnChange()
}

// ID is empty for a new conversation until that is stored. A trial has one that no store knows.
func (c *Conversation) ID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.id
}

// Setup returns the conversation's choices, and what its agent can do.
func (c *Conversation) Setup() client.Setup {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.setup
}

// SetOnView says whether the conversation is on view. Only then does a stored one need a child.
func (c *Conversation) SetOnView(onView bool) {
	c.mu.Lock()
	differs := c.onView != onView
	c.mu.Unlock()
	if differs {
		c.change(func() { c.onView = onView })
	}
}

// Bar ends any session and allows no other, for a store that is damaged.
func (c *Conversation) Bar() {
	c.mu.Lock()
	needed := c.barred == nil && !c.trial
	c.mu.Unlock()
	if needed {
		c.change(func() {
			c.barred = errors.New("nothing can be sent while the store is damaged")
			c.noteObstacle(nil)
			c.end(true)
		})
	}
}

// Reload has the next prompt start a new runtime.
func (c *Conversation) Reload() { c.change(func() { c.tell(control.Reload) }) }

// Rest has the runtime stop as soon as it has no process running.
func (c *Conversation) Rest() { c.change(func() { c.tell(control.Rest) }) }

// Close stores the draft and the place, and waits until the child has gone. A prompt that is on
// its way is delivered first. A stored conversation's turn goes on, and a trial is ended.
func (c *Conversation) Close() {
	c.change(func() {
		c.closed = true
		if c.trial {
			c.end(true)
		}
	})
	giveUp := time.AfterFunc(closeGrace, func() {
		c.abandon()
		c.change(c.dropConnection)
	})
	c.workers.Wait()
	giveUp.Stop()
	c.abandon()
	c.save()
	c.removeUnsentImages()
}

// Resize passes on the size of the view.
func (c *Conversation) Resize(cols, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if child := c.connection.child; child != nil && child.host != nil {
		_ = child.host.Resize(cols, rows) // fails only once the child is going
	}
}
