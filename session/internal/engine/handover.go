package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"turnview/session/agent"
	"turnview/session/store"
	"turnview/session/transcript"
)

const (
	// handoverBytes is about 50,000 tokens, which leaves most models room to work.
	handoverBytes     = 200_000
	handoverToolBytes = 2000

	asTranscript = "The model gets the latest of the turns above as a transcript, with tool output shortened and no thinking."
	freshHeading = "This conversation began in a session that cannot be resumed. Here is its transcript, for context only."
	// retoldHeading is for turns that the agent has lost with no word from the person.
	retoldHeading = "These turns of our conversation are missing from your context. Here is their transcript, for context only."
)

// retell puts the turns that the model lacks before the prompt, and says so if that is all of them.
func (t *turn) retell(turn *agent.Turn, c store.Conversation) error {
	count, heading := agent.AllTurns, freshHeading
	notice := "This is a fresh session. " + asTranscript
	if c.SessionStart <= 1 || c.Prompted {
		forgetter, forgets := t.runtime.session.(agent.Forgetter)
		if !forgets {
			return nil
		}
		count, heading = forgetter.Forgotten(turn.Prompt), retoldHeading
		notice = t.runtime.agent.Title + " cannot safely take up its earlier session, so this is a new one. " + asTranscript
	}
	turns, err := lastTurns(t.config.Store, c.ID, t.recorder.Number-1, count)
	if err != nil || turns == "" {
		return err
	}
	if count == agent.AllTurns {
		turn.Notify(notice)
	}
	turn.Typed = turn.Prompt
	turn.Prompt = heading + "\n\n<transcript>\n" + turns + "</transcript>\n\nThe user now says:\n\n" + turn.Prompt
	return nil
}

// lastTurns returns the transcript of count turns up to last, or of as many as fit. Those that were never sent do not count.
func lastTurns(from *store.Store, id string, last, count int) (string, error) {
	var turns []string
	for room := handoverBytes; last > 0 && len(turns) < count; last-- {
		turn, err := from.Turn(id, last)
		if err != nil {
			return "", err
		}
		if turn.Delivery == store.Unsent {
			continue
		}
		text := transcript.Clip(plainTranscript(turn), handoverBytes/2)
		room -= len(text)
		if room < 0 {
			turns = append(turns, fmt.Sprintf("[Turns 1 to %d are left out.]\n", last))
			break
		}
		turns = append(turns, text)
	}
	slices.Reverse(turns)
	return strings.Join(turns, "\n"), nil
}

// withoutLostAnswer leaves out an answer that was cut short, if the history says that the model will not see it again.
func withoutLostAnswer(turn store.Turn) []store.Item {
	items := slices.DeleteFunc(slices.Clone(turn.Items), func(it store.Item) bool { return it.Kind == store.Changes })
	if last := len(items) - 1; turn.Status != store.Completed && last >= 0 && items[last].Kind == store.Answer {
		return items[:last]
	}
	return items
}

func plainTranscript(turn store.Turn) string {
	var text strings.Builder
	if !turn.ByAgent {
		fmt.Fprintf(&text, "[User]\n%s\n", turn.Prompt)
	}
	for _, item := range withoutLostAnswer(turn) {
		switch item.Kind {
		case store.Answer:
			fmt.Fprintf(&text, "[Assistant]\n%s\n", item.Text)
		case store.Image:
			source := "The user attached"
			if item.Parent > 0 {
				source = "The tool returned"
			}
			fmt.Fprintf(&text, "[%s the image %s, which is left out.]\n", source, path.Base(item.Subject))
		case store.Plan:
			fmt.Fprintf(&text, "[Plan]\n%s\n", item.Text)
		case store.Steer:
			fmt.Fprintf(&text, "[User]\n%s\n", item.Text)
		case store.Tool:
			fmt.Fprintf(&text, "[Tool %s]\n%s\n", item.Tool, transcript.Clip(strings.TrimSpace(item.Subject+"\n"+store.WithoutColours(item.Text)), handoverToolBytes))
		}
	}
	if turn.Status != store.Completed {
		fmt.Fprintf(&text, "[This turn was not finished: %s.]\n", turn.Status)
	}
	return text.String()
}
