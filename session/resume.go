package session

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"turnview/session/store"
	"turnview/session/transcript"
)

// A Lost says why an agent's session cannot be resumed. A fresh one can take its place.
type Lost struct {
	why string
	// Folder is whether it is the project that is missing, and not the agent's record.
	Folder bool
}

func (l Lost) Error() string { return l.why }

// Obstacle returns a [Lost], another error if no prompt could be sent at all, or nil.
func Obstacle(c store.Conversation) error {
	plan, err := Resume(c.Choices)
	switch {
	case err != nil:
		return err
	case projectIsGone(c):
		if _, err := CanonicalFolder(c.Project); err == nil {
			return Lost{why: "the project folder " + c.Project + " has become a link to another", Folder: true}
		}
		return Lost{why: "the project folder " + c.Project + " is gone", Folder: true}
	case !c.Prompted:
		return nil
	case c.Native.Record == "" && plan.Description.ForksAfresh:
		return Lost{why: plan.Description.Title + " cannot take up a copy of a session, so the model does not know this conversation"}
	case c.Native.Record == "":
		return Lost{why: "this conversation came without the agent's own record, so the model does not know it"}
	}
	if err := plan.adapter.CheckRecord(c.Native.Record); errors.Is(err, fs.ErrNotExist) {
		return Lost{why: "the agent's own record of this conversation is gone, so the model has lost it"}
	} else if err != nil {
		return Lost{why: fmt.Sprintf("the agent's own record of this conversation cannot be read (%v), so the model has lost it", err)}
	}
	return nil
}

func projectIsGone(c store.Conversation) bool {
	folder, _ := CanonicalFolder(c.Project)
	return c.Project != "" && folder != c.Project
}

const (
	// handoverBytes is about 50,000 tokens, which leaves most models room to work.
	handoverBytes     = 200_000
	handoverToolBytes = 2000

	freshNotice = "This is a fresh session. The model gets the latest of the turns above as a transcript, " +
		"with tool output shortened and no thinking."
)

// handover puts the newest of the turns up to last before a prompt.
func handover(from *store.Store, id string, last int, prompt string) (string, error) {
	var turns []string
	for room := handoverBytes; last > 0; last-- {
		turn, err := from.Turn(id, last)
		if err != nil {
			return "", err
		} else if turn.Delivery == store.Unsent {
			continue
		}
		text := transcript.Clip(retell(turn), handoverBytes/2)
		if room -= len(text); room < 0 {
			turns = append(turns, fmt.Sprintf("[Turns 1 to %d are left out.]\n", last))
			break
		}
		turns = append(turns, text)
	}
	slices.Reverse(turns)
	return "This conversation began in a session that cannot be resumed. Here is its transcript, for context only.\n\n<transcript>\n" +
		strings.Join(turns, "\n") + "</transcript>\n\nThe user now says:\n\n" + prompt, nil
}

func retell(turn store.Turn) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[User]\n%s\n", turn.Prompt)
	for _, item := range turn.Items {
		switch item.Kind {
		case store.Answer:
			fmt.Fprintf(&text, "[Assistant]\n%s\n", item.Text)
		case store.Image:
			fmt.Fprintf(&text, "[The user attached the image %s, which is left out.]\n", path.Base(item.Subject))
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
