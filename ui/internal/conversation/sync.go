package conversation

import (
	"cmp"
	"errors"
	"strings"

	"turnview/ptyhost/history"
	"turnview/session/client"
	"turnview/session/control"
	"turnview/ui/internal/draft"
	"turnview/ui/internal/words"
)

// load is the first task of a stored conversation.
func (c *Conversation) load() {
	cl, id := c.config.Client, c.ID()
	row, err := cl.Get(id)
	var stored savedState
	if err == nil {
		stored.draft, err = cl.Draft(id)
	}
	if err == nil {
		stored.place, err = cl.Place(id)
	}
	if err != nil {
		c.change(func() { c.failToLoad(err) })
		return
	}
	setup, obstacle := cl.SetupOf(row.Choices), cl.Obstacle(row)
	c.change(func() {
		c.loaded = true
		c.saved = stored
		c.saved.wantedPlace = stored.place
		c.setup = setup
		c.row = row
		c.noteObstacle(obstacle)
		c.restoreDraft(stored.draft)
		c.turns.ended = endedTurns(row)
		c.turns.edition = row.Edition
		c.adopt(row)
		c.open(history.Place(stored.place))
		c.prompts.recall.unread = row.Turns
		c.readEarlierPrompts(recallAhead)
	})
	c.Sync()
}

// restoreDraft puts the stored draft before anything that has been typed meanwhile.
func (c *Conversation) restoreDraft(stored client.Draft) {
	c.prompts.operation = cmp.Or(stored.Operation, c.prompts.operation)
	c.prompts.returned = append(c.prompts.returned, draft.FromStored(stored))
}

func (c *Conversation) failToLoad(err error) {
	c.barred = err
	c.noteObstacle(nil)
	c.returnOutgoing(nil)
	c.state.Unsaved = errors.New("what you type here is not saved")
}

func endedTurns(row client.Conversation) int {
	if row.Last == client.Running {
		return row.Turns - 1
	}
	return row.Turns
}

// Sync takes up what other processes have stored. It waits for the disk, so it is not for the UI thread.
func (c *Conversation) Sync() {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	c.mu.Lock()
	id, skip := c.id, c.trial || !c.loaded || c.closed
	generation, known, setup := c.connection.generation, c.state.Unfinished, c.setup
	chosen, awaited := c.row.Choices, c.awaitedTurn()
	c.mu.Unlock()
	if skip {
		return
	}
	cl := c.config.Client
	row, err := cl.Get(id)
	if err == nil && row.Last != client.Running && row.Holder == "" && cl.Recover(c.ctx, id) == nil { // an undo or a diff reports what fails here
		row, err = cl.Get(id)
	}
	var queue []client.Queued
	if err == nil && row.Queued > 0 {
		queue, err = cl.Queue(id)
	}
	if err != nil {
		c.change(func() { c.syncOwed = false })
		return // the window's list reports it
	}
	var ended client.Turn
	if awaited > 0 && awaited <= endedTurns(row) {
		ended, _ = cl.Turn(id, awaited) // the next Sync tries again
	}
	if row.Choices != chosen {
		setup = cl.SetupOf(row.Choices)
	}
	obstacle, unfinished := cl.Obstacle(row), c.findUnfinished(row, known)
	c.change(func() {
		if row.Model != c.row.Model || row.Agent != c.row.Agent {
			c.state.Effort = ""
			c.state.Commands = nil
		}
		if row.Mode != c.row.Mode || row.Agent != c.row.Agent || row.Access != c.row.Access {
			c.state.Mode = ""
		}
		c.row = row
		c.setup = setup
		c.queue = queue
		// While there is a child, its statuses are newer than anything that the store says.
		if n := &c.connection; n.child == nil && n.generation == generation {
			c.adopt(row)
			c.prompts.endTurn(ended.Number, ended.Delivery == client.Unsent)
		}
		c.syncOwed = c.syncOwed && c.connection.generation != generation
		if c.connection.busy {
			return
		}
		c.noteObstacle(obstacle)
		c.state.Unfinished = nil
		if row.Turns >= c.turns.ended {
			c.state.Unfinished = unfinished
		}
	})
}

// awaitedTurn returns the number of a turn whose prompt may yet have to come back, and of whose end no child will tell. It is 0 if there is none.
func (c *Conversation) awaitedTurn() int {
	if c.prompts.running == nil || c.connection.child != nil {
		return 0
	}
	return c.prompts.runningTurn
}

// adopt takes the state of a conversation that has no child from the store.
func (c *Conversation) adopt(row client.Conversation) {
	n, s := &c.connection, &c.state
	ended := endedTurns(row)
	if ended > c.turns.ended && ended == row.Turns {
		c.countEndedTurn(ended, control.Outcome(row.Last))
	}
	c.turns.ended = ended
	n.busy = row.Last == client.Running
	n.cancelling = n.cancelling && n.busy
	s.Turn = ended + 1
	s.Resident = row.Resident && n.presence != nil
	s.Usage = control.Usage(row.Usage)
	s.Model = cmp.Or(row.LastModel, s.Model)
	c.redrawIfOutdated()
	c.fill(c.turns.shown)
}

// isOutdated reports whether stored turns have changed since they were drawn, as by an undo.
func (c *Conversation) isOutdated() bool { return c.row.Edition != c.turns.edition }

// redrawIfOutdated is for while no child writes to the turns.
func (c *Conversation) redrawIfOutdated() {
	if c.isOutdated() {
		c.turns.edition = c.row.Edition
		c.redraw()
	}
}

func (c *Conversation) noteObstacle(obstacle error) {
	obstacle = cmp.Or(c.barred, obstacle)
	lost, isLost := errors.AsType[client.Lost](obstacle)
	c.state.Lost = isLost
	c.state.FolderGone = lost.Folder
	_, c.state.WorktreeBroken = errors.AsType[client.BrokenWorktree](obstacle)
	c.state.Obstacle = ""
	if obstacle != nil {
		c.state.Obstacle = words.Sentence(obstacle.Error())
	}
}

// An Unfinished is a last turn that failed or was interrupted.
type Unfinished struct {
	Turn    int
	Outcome control.Outcome
	// Tools counts the tool calls that had begun.
	Tools int
	// Prompt is the turn's, which is empty if the agent began it. Images go with it.
	Prompt string
	Images []string
	// Continuation asks the model to go on with the turn, and ContinuationImages are those that it has not seen.
	Continuation       string
	ContinuationImages []string
}

// quotedAnswer is how many characters of a cut answer remind the model, which has not kept it.
const quotedAnswer = 400

func (c *Conversation) findUnfinished(row client.Conversation, known *Unfinished) *Unfinished {
	if row.Last != client.Failed && row.Last != client.Interrupted {
		return nil
	}
	if known != nil && known.Turn == row.Turns {
		return known
	}
	turn, err := c.config.Client.Turn(row.ID, row.Turns)
	if err != nil {
		return nil
	}
	u := &Unfinished{Turn: turn.Number, Outcome: control.Outcome(turn.Status), Prompt: turn.Prompt, Images: turn.Images(), Continuation: continuation(turn)}
	if turn.Delivery != client.Received {
		u.ContinuationImages = u.Images
	}
	for _, item := range turn.Items {
		if item.Kind == client.ToolItem {
			u.Tools++
		}
	}
	return u
}

func continuation(turn client.Turn) string {
	const goOn = "The last turn was cut off. Continue from where it stopped."
	switch cut := endOfCutAnswer(turn); {
	case turn.Delivery == client.Unsent:
		return turn.Prompt
	case turn.Delivery == client.Handed:
		return goOn + " My request was:\n\n" + turn.Prompt
	case cut != "":
		return goOn + " Your answer ended with:\n\n" + cut
	default:
		return goOn
	}
}

// endOfCutAnswer is empty unless an answer was the last thing that the agent was doing.
func endOfCutAnswer(turn client.Turn) string {
	items := turn.Items
	if len(items) > 0 && items[len(items)-1].Kind == client.ChangesItem {
		items = items[:len(items)-1]
	}
	if len(items) == 0 || items[len(items)-1].Kind != client.AnswerItem {
		return ""
	}
	text := items[len(items)-1].Text
	end := []rune(strings.ToValidUTF8(text[max(len(text)-4*quotedAnswer, 0):], ""))
	return string(end[max(len(end)-quotedAnswer, 0):])
}
