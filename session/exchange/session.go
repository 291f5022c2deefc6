package exchange

import (
	"cmp"
	"io"
	"strings"
	"time"

	"turnview/session"
	"turnview/session/agent"
	"turnview/session/internal/adapter/past"
	"turnview/session/internal/picture"
	"turnview/session/store"
)

// sessionSource gives an agent's session to the store.
type sessionSource struct{ *past.Session }

func (s sessionSource) Turn(index int) (store.Turn, []store.Attachment, error) {
	held := s.Session.Turn(index)
	attachments := picture.UnpackAll(&held)
	turn := session.Stored(held)
	turn.Mark.Lines = held.Before
	return turn, attachments, s.Err()
}

func (s sessionSource) Record() io.Reader { return s.Session.Record.Reader() }

// withBranches makes the current branch the most recently used, so that the list goes to that one.
func withBranches(agentName string, s *past.Session) source {
	found := source{Import: fromSession(agentName, s), close: s.Close}
	for _, other := range s.Branches {
		other.ID, other.Project = s.ID, s.Project
		branch := fromSession(agentName, other)
		c := &branch.Conversation
		c.Name = found.Conversation.Name
		c.Native = agent.Native{}
		if latest := found.Conversation.Updated.Add(-time.Millisecond); c.Updated.After(latest) {
			c.Updated = latest
		}
		found.branches = append(found.branches, branch)
	}
	return found
}

func origin(agentName, sessionID string) string { return agentName + ":" + sessionID }

func fromSession(agentName string, s *past.Session) store.Import {
	project := s.Project
	if folder, err := session.CanonicalFolder(project); err == nil && project != "" {
		project = folder
	}
	return store.Import{Origin: origin(agentName, s.ID), Source: sessionSource{s}, Reader: reader, Conversation: store.Conversation{
		Name:    cmp.Or(fitName(s.Name), nameOfRequest(s)),
		Choices: store.Choices{Agent: agentName, Project: project, Access: string(agent.Ask)},
		Created: s.Turn(0).Started, Updated: s.Last().Ended, Native: agent.Native{ID: s.ID},
	}}
}

// nameOfRequest passes over prompts that say nothing of the work, such as “/model” or “ls”, unless there are no others.
func nameOfRequest(s *past.Session) string {
	nameOf := func(index int) string {
		turn := s.Turn(index)
		return firstParagraph(cmp.Or(turn.Request, turn.Prompt))
	}
	for index := range s.Len() {
		name := nameOf(index)
		isCommand := strings.HasPrefix(name, "/") || strings.HasPrefix(name, "!")
		if !isCommand && (strings.Contains(name, " ") || len(name) > longestBareWord) {
			return name
		}
	}
	return nameOf(0)
}

// firstParagraph makes a name of more than the first line, which may end in the middle of a sentence.
func firstParagraph(request string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(request), "\n\n")
	return store.NameFrom(strings.ReplaceAll(paragraph, "\n", " "))
}

// longestBareWord is in bytes. A longer text with no space is taken to be in a script that has none.
const longestBareWord = 14
