package chat

import (
	"cmp"
	"slices"

	"turnview/session/client"
	"turnview/ui/internal/conversation"
)

// An agentSearch gives a new conversation the first agent that is ready. Until there is one, it has the demo.
type agentSearch struct {
	// on is nil while there is no search. The project is for the agent that is found, since the demo takes none.
	on      *conversation.Conversation
	project string
	// paused has the projects of those that have left the view in the midst of their search, by their ids.
	paused map[string]string
}

func (s *agentSearch) moveTo(c *conversation.Conversation) {
	if s.paused == nil {
		s.paused = map[string]string{}
	}
	if s.on != nil && s.on.ID() != "" {
		s.paused[s.on.ID()] = s.project
	}
	s.end()
	if project, ok := s.paused[c.ID()]; ok {
		delete(s.paused, c.ID())
		s.on, s.project = c, project
	}
}

func (s *agentSearch) end() { s.on, s.project = nil, "" }

// Project returns that of the conversation on view, or the one that it is to get with its agent.
func (p *Pane) Project() string { return cmp.Or(p.options().Project, p.search.project) }

// FindAgent starts a search for the conversation on view, which has no turn yet.
func (p *Pane) FindAgent(project string) { p.search.on, p.search.project = p.conversation, project }

// firstReady returns nil while an agent that would come first is being examined.
func (p *Pane) firstReady() *client.Setup {
	for _, offer := range p.agents.installable() {
		if found := p.agents.known(offer.Options.Agent); found.Ready {
			return &offer
		} else if !found.done {
			break
		}
	}
	return nil
}

// KnowsAgents reports whether every agent that has to be installed has been examined.
func (p *Pane) KnowsAgents() bool {
	return !slices.ContainsFunc(p.agents.installable(), func(offer client.Setup) bool { return !p.agents.known(offer.Options.Agent).done })
}

func (p *Pane) isLookingForAgent() bool {
	return p.search.on == p.conversation && (p.firstReady() != nil || !p.KnowsAgents())
}

func (p *Pane) updateSearch(state conversation.State) {
	if p.search.on != p.conversation {
		return
	}
	if offer := p.firstReady(); !isNew(state) {
		p.search.end()
	} else if offer != nil {
		p.chooseAgent(offer.Options)
	}
}

func (p *Pane) chooseAgent(offer client.Options) {
	project := p.search.project
	p.search.end()
	p.choose(func(o *client.Options) {
		*o = client.Options{Agent: offer.Agent, Model: offer.Model, Project: cmp.Or(o.Project, project), Profile: o.Profile}
	})
}
