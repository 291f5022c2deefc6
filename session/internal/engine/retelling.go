package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"turnview/session/internal/diff"
	"turnview/session/store"
	"turnview/session/transcript"
)

const (
	// handoverBytes is about 50,000 tokens, which leaves most models room to work.
	handoverBytes     = 200_000
	handoverToolBytes = 2000
)

// A retelling is some turns as a transcript for a model. It cuts no message: one that does not fit is left out.
type retelling struct {
	text string
	// It has the turns from first to last, and with hasRequest the first prompt of those before.
	first, last int
	hasRequest  bool
	// dropped counts the messages and calls that are left out of a last turn which is too large by itself.
	dropped int
}

// newRetelling takes count turns up to last, or as many as fit. Those that were never sent do not count.
func newRetelling(from *store.Store, id string, last, count int) (retelling, error) {
	r := retelling{first: 1, last: last}
	request, err := firstRequest(from, id, last)
	if err != nil {
		return r, err
	}
	if len(request) > handoverBytes/2 {
		request = ""
	}
	var turns []string
	for number, room := last, handoverBytes-len(request); number > 0 && len(turns) < count; number-- {
		turn, err := from.Turn(id, number)
		if err != nil {
			return r, err
		}
		if turn.Delivery == store.Unsent {
			continue
		}
		messages := messagesOf(turn)
		if len(turns) == 0 {
			messages, r.dropped = fitting(messages, room)
		}
		text := strings.Join(messages, "")
		if room -= len(text); room < 0 && (number > 1 || room < -len(request)) {
			r.first = number + 1
			r.hasRequest = request != ""
			turns = append(turns, fmt.Sprintf("%s[The rest of turns 1 to %d is left out.]\n", request, number))
			break
		}
		turns = append(turns, text)
	}
	slices.Reverse(turns)
	r.text = strings.Join(turns, "\n")
	return r, nil
}

func firstRequest(from *store.Store, id string, last int) (string, error) {
	for number := 1; number <= last; number++ {
		if turn, err := from.Turn(id, number); err != nil || turn.Delivery != store.Unsent && !turn.ByAgent {
			return "[User]\n" + turn.Prompt + "\n", err
		}
	}
	return "", nil
}

// fitting keeps a turn's prompt if that fits, and then its latest messages.
func fitting(messages []string, room int) (kept []string, dropped int) {
	const gap = "[Some of this turn is left out.]\n"
	if len(strings.Join(messages, "")) <= room {
		return messages, 0
	}
	room -= len(gap)
	if len(messages[0]) <= room {
		kept = []string{messages[0]}
		room -= len(messages[0])
	}
	start := len(messages)
	for start > 1 && len(messages[start-1]) <= room {
		start--
		room -= len(messages[start])
	}
	return slices.Concat(kept, []string{gap}, messages[start:]), start - len(kept)
}

// account says what the model gets, and what it does not.
func (r retelling) account() string {
	given := fmt.Sprintf("turns %d to %d", r.first, r.last)
	if r.first == r.last {
		given = fmt.Sprint("turn ", r.last)
	}
	missing := "thinking, images, and all but 2 kB of each call"
	if r.dropped > 0 {
		missing = fmt.Sprintf("%d of the last turn's messages and calls, %s", r.dropped, missing)
	}
	switch {
	case r.hasRequest:
		given = "the first request and " + given
		missing = fmt.Sprintf("the rest of turns 1 to %d, %s", r.first-1, missing)
	case r.first > 1:
		missing = fmt.Sprintf("turns 1 to %d, %s", r.first-1, missing)
	}
	return fmt.Sprintf("The model gets %s as a transcript (%d of at most %d kB), with the calls' outcomes and the changed files. Left out: %s.",
		given, (len(r.text)+999)/1000, handoverBytes/1000, missing)
}

// withoutLostAnswer leaves out an answer that was cut short, if the history says that the model will not see it again.
func withoutLostAnswer(turn store.Turn) []store.Item {
	last := len(turn.Items) - 1
	if last >= 0 && turn.Items[last].Kind == store.Changes {
		last--
	}
	if turn.Status != store.Completed && last >= 0 && turn.Items[last].Kind == store.Answer {
		return slices.Delete(slices.Clone(turn.Items), last, last+1)
	}
	return turn.Items
}

func messagesOf(turn store.Turn) (messages []string) {
	add := func(format string, args ...any) { messages = append(messages, fmt.Sprintf(format, args...)) }
	if turn.ByAgent {
		add("[The assistant went on by itself.]\n")
	} else {
		add("[User]\n%s\n", turn.Prompt)
	}
	for _, it := range withoutLostAnswer(turn) {
		switch it.Kind {
		case store.Answer:
			add("[Assistant]\n%s\n", it.Text)
		case store.Image:
			source := "The user attached"
			if it.Parent > 0 {
				source = "The tool returned"
			}
			add("[%s the image %s, which is left out.]\n", source, path.Base(it.Subject))
		case store.Plan:
			add("[Plan]\n%s\n", it.Text)
		case store.Steer:
			add("[User]\n%s\n", it.Text)
		case store.Tool:
			add("[Tool %s%s]\n%s\n", it.Tool, outcomeOfCall(it), transcript.Clip(strings.TrimSpace(it.Subject+"\n"+store.WithoutColours(it.Text)), handoverToolBytes))
		case store.Changes:
			add("[Files changed: %s]\n", diff.ParseSummary(it.Text).Listed())
		}
	}
	if turn.Undone != "" {
		add("[The user has %s undone this turn's changes.]\n", turn.Undone)
	}
	if turn.Status != store.Completed {
		add("[This turn was not finished: %s.]\n", turn.Status)
	}
	return messages
}

// outcomeOfCall is empty for one that has succeeded.
func outcomeOfCall(call store.Item) string {
	switch {
	case call.Cause != "":
		return ", " + string(call.Cause)
	case call.ExitStatus != 0:
		return fmt.Sprint(", failed with exit status ", call.ExitStatus)
	case call.Result == store.Error:
		return ", failed"
	case call.Result == "":
		return ", not finished"
	default:
		return ""
	}
}
