package ui

import (
	"fmt"
	"strings"

	"turnview/ptyhost/history"
	"turnview/session"
	"turnview/session/changes"
	"turnview/session/transcript"
)

// A review is the diff of a turn, or with turn 0 of the conversation.
type review struct {
	wholeReader
	History *history.History
	turn    int
	// text is the diff as git has it.
	text, totals string
	undoable     bool
}

func (*review) Resize(int, int) {}

// newReview starts at a file, or else at the top.
func newReview(turn int, patches []changes.Patch, notes []string, file string) *review {
	h := history.New(80, 24, history.DefaultLimit)
	r := &review{wholeReader: wholeReader{h}, History: h, turn: turn, totals: changes.Summarise(patches).Totals()}
	if len(notes) > 0 {
		h.Append("", "notes", transcript.Remark(strings.Join(notes, "\n"), false))
	}
	var text strings.Builder
	var start history.Place
	for i, patch := range patches {
		id := fmt.Sprint("file-", i)
		heading, body := transcript.Patch(patch)
		// As prompts, the headings are what the keys for turns go to, and are marked on the scrollbar.
		h.Append("", id, heading).Annotate(history.Annotation{Role: history.RolePrompt})
		h.Append("", id+"-patch", body)
		if text.WriteString(patch.Text); patch.Path == file && start.Block == "" {
			start.Block = id
		}
	}
	r.text = text.String()
	_ = h.GoTo(start) || h.GoTo(history.Place{Block: "notes"}) || h.GoTo(history.Place{Block: "file-0"})
	return r
}

func (w *window) showDiff(turn int, file string) {
	t := w.tab
	w.background.Go(func() {
		patches, notes, err := session.Diff(w.running, w.store, t.id, turn)
		r := newReview(turn, patches, notes, file)
		if turn > 0 {
			_, cannot := session.Undo(w.store, t.id, turn)
			r.undoable = cannot == nil
		}
		w.post(func() {
			switch {
			case t != w.tab || w.terminal != nil || w.dialog != nil:
			case err != nil:
				w.complain("The changes cannot be shown", err)
			case len(patches) == 0:
				w.mention(strings.TrimSpace(r.subject() + " has no recorded changes. " + strings.Join(notes, " ")))
			default:
				w.showInPlace(r)
			}
		})
	})
}

func (r *review) subject() string {
	if r.turn == 0 {
		return "This conversation"
	}
	return fmt.Sprint("Turn ", r.turn)
}

func (w *window) showInPlace(r *review) {
	w.find.hide()
	w.cover(nil, r)
	w.refresh()
	w.focusPrompt()
}

func (w *window) leaveReview() { w.showInPlace(nil) }

func (w *window) showReview() {
	r := w.review
	w.header.showCover("Changes of "+strings.ToLower(r.subject()), r.totals+" · "+w.nameOf(w.tab))
	w.footer.showReview(r, w.conversation.State(), w.aside())
}
