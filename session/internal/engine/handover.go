package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"turnview/session/store"
	"turnview/session/transcript"
)

const (
	// handoverBytes is about 50,000 tokens, which leaves most models room to work.
	handoverBytes     = 200_000
	handoverToolBytes = 2000

	freshNotice = "This is a fresh session. The model gets the latest of the turns above as a transcript, " +
		"with tool output shortened and no thinking."
)

// handover returns the prompt for a fresh session: as many of the turns up to last as fit, and then the person's words.
func handover(from *store.Store, id string, last int, prompt string) (string, error) {
	var turns []string
	for room := handoverBytes; last > 0; last-- {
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
	return "This conversation began in a session that cannot be resumed. Here is its transcript, for context only.\n\n<transcript>\n" +
		strings.Join(turns, "\n") + "</transcript>\n\nThe user now says:\n\n" + prompt, nil
}

func plainTranscript(turn store.Turn) string {
	var text strings.Builder
	if !turn.ByAgent {
		fmt.Fprintf(&text, "[User]\n%s\n", turn.Prompt)
	}
	for _, item := range turn.Items {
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
