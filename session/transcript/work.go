package transcript

import (
	"cmp"
	"slices"

	"turnview/session/control"
)

// An entry is one of a turn's Blocks, as the grouping of its work sees it.
type entry struct {
	id    string
	block Block
	role  Role
	// deed is nil unless the Block is a call's, and run unless it is in a run.
	deed *deed
	run  *run
}

// isAside reports whether the Block is a step but no call: thinking, or the note of a rule.
func (e *entry) isAside() bool { return e.role == Thinking || e.role == Tool && e.deed == nil }

// A run is calls that only read and search, with any thinking between them. From the second call on it shows as one line.
type run struct {
	first, last *entry
	tally       tally
}

func (t *Turn) lastEntry() *entry { return t.entries[len(t.entries)-1] }

// joinRun adds the newest Block, a call that only looks, to the run before it, or starts one.
func (t *Turn) joinRun() error {
	newest := t.lastEntry()
	before := len(t.entries) - 2
	for t.entries[before].isAside() {
		before--
	}
	r := cmp.Or(t.entries[before].run, &run{first: newest})
	if r.first != newest {
		for _, aside := range t.entries[before+1:] {
			aside.run = r
		}
	}
	newest.run = r
	r.last = newest
	r.tally.count(*newest.deed, 1)
	return r.announce()
}

func (r *run) announce() error {
	if r.first == r.last {
		return nil
	}
	return r.last.block.Note(control.Notes{Group: &control.Group{First: r.first.id, Inner: true, Heading: r.tally.heading()}})
}

// setFate brings the line of the call's run up to date, if it has one.
func (e *entry) setFate(f fate) error {
	if e.run == nil || f == e.deed.fate {
		e.deed.fate = f
		return nil
	}
	e.run.tally.count(*e.deed, -1)
	e.deed.fate = f
	e.run.tally.count(*e.deed, 1)
	return e.run.announce()
}

// foldWork puts a finished turn's work behind one line. The person's words and the final answer stay, and divide the work if it goes on after them.
func (t *Turn) foldWork() error {
	final, end := t.finalAnswer()
	var work []*entry
	for i, e := range t.entries {
		stays := e.role == Prompt || e.role == Steer || e.role == Image || i >= final && i < end
		if !stays {
			work = append(work, e)
			continue
		}
		if err := fold(work); err != nil {
			return err
		}
		work = nil
	}
	return fold(work)
}

// finalAnswer returns the range of entries of the last answer, and of any that lead straight up to it.
func (t *Turn) finalAnswer() (from, to int) {
	to = len(t.entries)
	for to > 0 && t.entries[to-1].role != Answer {
		to--
	}
	from = to
	for from > 0 && t.entries[from-1].role == Answer {
		from--
	}
	return from, to
}

// fold leaves out the notices at either end, which may well be warnings, and does nothing for work that takes one line anyway.
func fold(work []*entry) error {
	for len(work) > 0 && work[0].role == Notice {
		work = work[1:]
	}
	for len(work) > 0 && work[len(work)-1].role == Notice {
		work = work[:len(work)-1]
	}
	if !slices.ContainsFunc(work, func(e *entry) bool { return e.role == Tool || e.role == Thinking }) {
		return nil
	}
	first, last := work[0], work[len(work)-1]
	if first == last && (first.deed == nil || first.deed.fate != failed) || first != last && first.run != nil && first.run == last.run {
		return nil
	}
	var all tally
	for _, e := range work {
		if e.deed != nil {
			all.count(*e.deed, 1)
		}
	}
	return last.block.Note(control.Notes{Group: &control.Group{First: first.id, Heading: all.heading()}})
}
