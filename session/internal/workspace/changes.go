package workspace

import (
	"context"
	"fmt"
	"slices"

	"turnview/session/internal/diff"
	"turnview/session/store"
)

func changesItem(turn store.Turn) *store.Item {
	if i := slices.IndexFunc(turn.Items, func(item store.Item) bool { return item.Kind == store.Changes }); i >= 0 {
		return &turn.Items[i]
	}
	return nil
}

func readRecord(s *store.Store, id, name string) (diff.Set, error) {
	record, err := s.Attachment(id, name)
	if err != nil {
		return diff.Set{}, err
	}
	return diff.Decode(record.Data)
}

// changesOf returns no Set for a turn that has no record, whatever it has reported.
func changesOf(s *store.Store, id string, turn store.Turn) (*diff.Set, diff.Summary, error) {
	item := changesItem(turn)
	if item == nil {
		return nil, diff.Summary{}, nil
	}
	summary := diff.ParseSummary(item.Text)
	if item.Subject == "" {
		return nil, summary, nil
	}
	set, err := readRecord(s, id, item.Subject)
	if err != nil {
		return nil, summary, fmt.Errorf("turn %d: %w", turn.Number, err)
	}
	return &set, summary, nil
}

func reportsOf(turn store.Turn) (reports []diff.Report) {
	for _, item := range turn.Items {
		if item.Kind == store.Tool && item.Result == store.Diff {
			reports = append(reports, diff.Reports(item.Subject, item.Text)...)
		}
	}
	return reports
}

// A history is what some turns have changed.
type history struct {
	sets []diff.Set
	// reports are those of the turns that have no record.
	reports []diff.Report
	notes   []string
}

// readHistory reads one turn, or with 0 all that have not been undone.
func readHistory(s *store.Store, c store.Conversation, number int) (history, error) {
	if number != 0 {
		return readNumbered(s, c.ID, []int{number}, true)
	}
	numbers := make([]int, c.Turns)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return readNumbered(s, c.ID, numbers, false)
}

func readNumbered(s *store.Store, id string, numbers []int, isAlone bool) (h history, err error) {
	for _, number := range numbers {
		turn, err := s.Turn(id, number)
		if err != nil {
			return h, err
		}
		if err := h.add(s, id, turn, isAlone); err != nil {
			return h, err
		}
	}
	h.notes = slices.Compact(h.notes)
	return h, nil
}

func (h *history) add(s *store.Store, id string, turn store.Turn, isAlone bool) error {
	switch {
	case turn.Undone == store.Wholly && !isAlone:
		h.notes = append(h.notes, fmt.Sprintf("Turn %d has been undone, and is left out.", turn.Number))
		return nil
	case turn.Undone == store.Wholly:
		h.notes = append(h.notes, "These changes have been undone.")
	case turn.Undone == store.Partly:
		h.notes = append(h.notes, fmt.Sprintf("A part of turn %d has been undone.", turn.Number))
	}
	set, summary, err := changesOf(s, id, turn)
	if err != nil {
		return err
	}
	h.notes = append(h.notes, summary.Notes...)
	if set != nil {
		h.sets = append(h.sets, *set)
		if isAlone {
			h.notes = append(h.notes, noteMeanwhile(*set)...)
		}
		return nil
	}
	reports := reportsOf(turn)
	h.reports = append(h.reports, reports...)
	if len(reports) > 0 && len(summary.Notes) == 0 {
		h.notes = append(h.notes, fmt.Sprintf("No changes were recorded for turn %d, so only the edits that the agent reported are here.", turn.Number))
	}
	return nil
}

func noteMeanwhile(set diff.Set) []string {
	if len(set.Meanwhile) == 0 {
		return nil
	}
	return []string{"Changed meanwhile, and left out: " + diff.Names(pathsOf(set.Meanwhile))}
}

func pathsOf(files []diff.File) []diff.Path {
	paths := make([]diff.Path, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// recovered returns a conversation once whatever was cut off in it has been worked out.
func recovered(ctx context.Context, s *store.Store, id string) (store.Conversation, error) {
	if err := Recover(ctx, s, id, false); err != nil {
		return store.Conversation{}, err
	}
	return s.Get(id)
}

// Diff returns what a turn changed, or with 0 the whole conversation, and what is to be said of that.
func Diff(ctx context.Context, s *store.Store, id string, turn int) (patches []diff.Patch, notes []string, err error) {
	c, err := recovered(ctx, s, id)
	if err != nil {
		return nil, nil, err
	}
	h, err := readHistory(s, c, turn)
	if err != nil {
		return nil, nil, err
	}
	for _, set := range diff.Join(h.sets) {
		found, err := set.Diff(ctx)
		if err != nil {
			return nil, nil, err
		}
		patches = append(patches, found...)
	}
	for _, report := range h.reports {
		patches = append(patches, report.Patch)
	}
	return patches, h.notes, nil
}
