package store

import (
	"errors"
	"fmt"
	"testing"

	"turnview/fixtures/testkit"
)

func (w *Writer) wantQueue(t *testing.T, want string) {
	t.Helper()
	var got string
	for _, q := range must(w.store.Queue(w.id)) {
		got += fmt.Sprintf("%s:%v ", q.Text, q.Held)
	}
	if got != want {
		t.Errorf("the queue is %q, want %q", got, want)
	}
}

func TestQueuedPromptsAreKeptApartAndLeaveOnce(t *testing.T) {
	s := openIn(t, t.TempDir())
	w := hold(t, s)
	first, second := Prompt{Text: "one", Operation: "1"}, Prompt{Text: "two", Operation: "2"}
	testkit.Check(t, s.SaveForm(w.id, Form{Operation: "1", Typed: "one"}))
	for _, p := range []Prompt{first, second, first} {
		testkit.Check(t, w.Enqueue(p))
	}
	w.wantQueue(t, "one:false two:false ")
	if form := must(s.Form(w.id)); form.Typed != "" {
		t.Errorf("a queued prompt is offered again: %+v", form)
	}

	r := must(w.AcceptQueued(first))
	w.wantQueue(t, "two:false ")
	testkit.Check(t, r.Finish(Cancelled, "", false))
	w.wantQueue(t, "two:true ")
	if _, err := w.AcceptQueued(first); err == nil || must(s.Accepted(w.id, first)) != 1 {
		t.Errorf("a second try got %v", err)
	}

	testkit.Check(t, s.TakeBack(w.id, "2", &PlacedForm{Form: Form{Operation: "3", Typed: "two"}}))
	if _, err := w.AcceptQueued(second); !errors.Is(err, ErrNotQueued) || must(s.Form(w.id)).Typed != "two" {
		t.Errorf("a prompt that was taken back got %v", err)
	}
	if err := s.TakeBack(w.id, "1", &PlacedForm{Form: Form{Typed: "one"}}); !errors.Is(err, ErrNotQueued) || must(s.Form(w.id)).Typed != "two" {
		t.Errorf("taking back a prompt that was sent got %v", err)
	}
}

func TestAQueuedOperationThatIsSentDirectlyLeavesTheQueue(t *testing.T) {
	w := hold(t, openIn(t, t.TempDir()))
	p := Prompt{Text: "one", Operation: "1"}
	testkit.Check(t, w.Enqueue(p))
	testkit.Check(t, must(w.Accept(p)).Finish(Completed, "", false))
	w.wantQueue(t, "")
}
