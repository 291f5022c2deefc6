package conversation

import (
	"maps"
	"slices"
	"sync"
	"time"

	"turnview/session/client"
)

// maxResident is how many idle runtimes stay. Those used less recently are stopped.
const maxResident = 4

// blankKey is the name under which the store remembers the conversation that was made last.
// That one is used again while it stays blank, so that empty drafts do not pile up.
const blankKey = "blank"

// A Set is the conversations that a window has open: the current one, and any
// that is in use or has something unsaved. It belongs to the UI thread.
type Set struct {
	// OnNews is told when a turn has ended, or needs the person.
	OnNews func(agentTitle, news string)

	config  Config
	members []*member
	current *Conversation
	// unseen holds the ids of the conversations whose turn ended out of sight.
	unseen map[string]bool
	// closing holds those that are still storing their drafts.
	closing []*closing
	closers sync.WaitGroup
}

type member struct {
	*Conversation
	// used is when it last had a turn, and resting whether its runtime has since been asked to stop.
	used    time.Time
	resting bool
	// turnsSeen and waiting are what the last Update found.
	turnsSeen int
	waiting   bool
}

type closing struct {
	id   string
	done chan struct{}
}

// NewSet returns an empty one.
func NewSet(config Config) *Set {
	return &Set{config: config, unseen: map[string]bool{}, OnNews: func(string, string) {}}
}

// Current is the conversation that is on view, or behind a terminal that is. It is nil before the first.
func (s *Set) Current() *Conversation { return s.current }

// SetCurrent takes one of the open conversations.
func (s *Set) SetCurrent(c *Conversation) { s.current = c }

// All returns the open conversations, the oldest first.
func (s *Set) All() []*Conversation {
	all := make([]*Conversation, len(s.members))
	for i, m := range s.members {
		all[i] = m.Conversation
	}
	return all
}

// Find returns an open conversation, or nil.
func (s *Set) Find(id string) *Conversation {
	if i := slices.IndexFunc(s.members, func(m *member) bool { return m.ID() == id }); i >= 0 {
		return s.members[i].Conversation
	}
	return nil
}

// Unseen returns the ids of the conversations whose last turn ended out of sight, in order.
func (s *Set) Unseen() []string { return slices.Sorted(maps.Keys(s.unseen)) }

func (s *Set) add(c *Conversation) *Conversation {
	s.members = append(s.members, &member{Conversation: c})
	return c
}

// Open returns a stored conversation, and opens it if need be.
func (s *Set) Open(row client.Conversation) *Conversation {
	if c := s.Find(row.ID); c != nil {
		return c
	}
	return s.add(Open(s.config, row, s.closed(row.ID)))
}

// closed returns what ends once a conversation that was open a moment ago has stored its draft.
func (s *Set) closed(id string) <-chan struct{} {
	for _, c := range slices.Backward(s.closing) {
		if c.id == id {
			return c.done
		}
	}
	return nil
}

// Begin returns a blank conversation with the first of the options that can be had. Until that is known it has the given Setup.
func (s *Set) Begin(setup client.Setup, candidates []client.Options, done func(error)) *Conversation {
	for _, m := range s.members {
		if m.isBlank() {
			m.Change(func(cl *client.Client, row client.Conversation) error {
				choices, err := firstThatFits(cl, candidates)
				if err != nil {
					return err
				}
				return cl.Choose(row.ID, choices)
			}, done)
			return m.Conversation
		}
	}
	return s.create(setup, candidates, "")
}

// BeginAnother is Begin, but never returns the conversation with an id.
func (s *Set) BeginAnother(id string, setup client.Setup, candidates []client.Options) *Conversation {
	return s.create(setup, candidates, id)
}

func (s *Set) create(setup client.Setup, candidates []client.Options, except string) *Conversation {
	others, closing := s.All(), slices.Clone(s.closing)
	return s.add(Begin(s.config, setup, func(cl *client.Client) (string, error) {
		choices, err := firstThatFits(cl, candidates)
		if err != nil {
			return "", err
		}
		if id := reusableBlank(cl, others, closing); id != "" && id != except {
			return id, cl.Choose(id, choices)
		}
		id, err := cl.Create(client.NewConversation{Choices: choices})
		if err == nil {
			cl.Remember(blankKey, id)
		}
		return id, err
	}))
}

func firstThatFits(cl *client.Client, candidates []client.Options) (choices client.Choices, err error) {
	for _, options := range candidates {
		var setup client.Setup
		if setup, err = cl.Fit(options); err != nil {
			continue
		}
		if options.Trust {
			err = cl.SetTrust(setup.Options.Project, true)
		}
		return setup.Choices, err
	}
	return choices, err
}

// reusableBlank returns the id of the conversation that was made last, if that is still blank and not open.
func reusableBlank(cl *client.Client, open []*Conversation, closing []*closing) string {
	for _, c := range open {
		<-c.identified
	}
	id := cl.Recall(blankKey)
	if slices.ContainsFunc(open, func(c *Conversation) bool { return c.ID() == id }) {
		return ""
	}
	for _, c := range closing {
		if c.id == id {
			<-c.done
		}
	}
	row, err := cl.Get(id)
	if err != nil || row.Turns > 0 || row.Name != "" || row.Archived || row.Holder != "" {
		return ""
	}
	if stored, err := cl.Draft(id); err != nil || !sameDraft(stored, client.Draft{}) {
		return ""
	}
	return id
}

// isBlank reports whether this window has made the conversation, and nothing has happened in it.
func (c *Conversation) isBlank() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.currentState()
	untouched := !state.HasTurns && !state.InTurn() && c.row.Name == "" && !c.row.Archived && c.prompts.attaching == 0
	return c.madeHere && c.barred == nil && untouched && c.prompts.withReturned().IsBlank()
}

// BeginTrial takes the place, and the draft, of a current trial that has had no turn.
func (s *Set) BeginTrial(setup client.Setup) *Conversation {
	c := s.add(BeginTrial(s.config, setup))
	if old := s.current; old != nil && old.trial && !old.State().HasTurns {
		c.SetDraft(old.Draft())
		s.Close(old)
	}
	return c
}

// Close takes a conversation out of the Set. The channel is closed once it has been stored and let go of.
func (s *Set) Close(c *Conversation) <-chan struct{} {
	s.members = slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return m.Conversation == c })
	done := make(chan struct{})
	s.closing = append(s.closing, &closing{c.ID(), done})
	s.closers.Go(func() {
		defer close(done)
		c.Close()
	})
	return done
}

// CloseAll returns when every conversation has been stored and let go of.
func (s *Set) CloseAll() {
	for _, m := range s.members {
		m.Settle()
		s.Close(m.Conversation)
	}
	s.closers.Wait()
}

// Update settles every conversation, tells of their news, and lets go of those that need nothing more.
// The current one is on view unless it is covered.
func (s *Set) Update(covered bool) {
	var resident []*member
	for _, m := range s.members {
		onView := m.Conversation == s.current && !covered
		m.SetOnView(onView)
		m.Settle()
		state := m.State()
		s.announce(m, state)
		if onView {
			delete(s.unseen, m.ID())
		}
		if state.InTurn() {
			m.used = time.Now()
			m.resting = false
		}
		if state.Phase == Ready && state.Resident {
			resident = append(resident, m)
		} else if m.Conversation != s.current && m.isUnneeded() {
			s.Close(m.Conversation)
		}
	}
	slices.SortFunc(resident, func(a, b *member) int { return b.used.Compare(a.used) })
	for _, m := range resident[min(maxResident, len(resident)):] {
		if !m.resting {
			m.resting = true
			m.Rest()
		}
	}
	s.closing = slices.DeleteFunc(s.closing, func(c *closing) bool {
		select {
		case <-c.done:
			return true
		default:
			return false
		}
	})
}

// isUnneeded reports whether closing a conversation that is not on view would lose nothing.
func (c *Conversation) isUnneeded() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.currentState()
	switch {
	case state.InTurn() || c.tasks.unsettled > 0 || len(state.Questions) > 0 || c.syncOwed:
		return false
	case c.trial && state.HasTurns:
		return false
	case c.trial || !c.loaded:
		return c.prompts.withReturned().IsBlank()
	default:
		return (state.Phase == Ready || state.Phase == Offline) && c.isSaved()
	}
}

// announce quotes nothing, since notifications show on a locked screen and may be read as markup.
func (s *Set) announce(m *member, state State) {
	switch {
	case state.TurnsEnded != m.turnsSeen && state.Outcome != "":
		s.unseen[m.ID()] = true
		s.OnNews(m.Setup().Title, "Turn "+string(state.Outcome))
	case state.Waiting && !m.waiting:
		s.OnNews(m.Setup().Title, "The agent needs an answer")
	}
	m.turnsSeen = state.TurnsEnded
	m.waiting = state.Waiting
}
