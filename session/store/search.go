package store

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"turnview/session/internal/gramindex"
)

// FirstPage is how many Hits fill a screen.
const FirstPage = 20

const (
	candidatesAtOnce = 128
	// maxIndexedWords narrow the turns enough, and each is checked for all the words anyway.
	maxIndexedWords = 8
)

// A Query is what to search for. Text matches in any case, and any part of a word.
type Query struct {
	Text string
	// Words finds the turns that have all of Text's words, in any order, where otherwise Text is one phrase.
	Words bool
	// Project and Agent, unless they are empty, leave out the conversations of others.
	Project, Agent string
	// Limit is the most Hits, or 0 for all.
	Limit int
}

// A Hit is a turn that has a match.
type Hit struct {
	Conversation, Name string
	Archived           bool
	Turn               int
	// Position is 0 for the prompt, and counts the turn's items from 1.
	Position int
	// Before, Match and After make a snippet of one line.
	Before, Match, After string
	// Shown is the match as the history has it, for its find bar.
	Shown string
}

// Search is [Store.Find] for a phrase in all conversations.
func (s *Store) Search(ctx context.Context, query string, limit int) ([]Hit, error) {
	return s.Find(ctx, Query{Text: query, Limit: limit})
}

// Find searches prompts, answers and tool calls. An answer matches as it was written, and as it is shown.
// It returns one Hit a turn, the last stored first.
func (s *Store) Find(ctx context.Context, query Query) ([]Hit, error) {
	if strings.TrimSpace(query.Text) == "" || !utf8.ValidString(query.Text) {
		return nil, Refusal("the query is empty, or is not UTF-8")
	}
	texts, err := s.prepareTexts(ctx)
	if err != nil {
		return nil, s.explain(err)
	}
	defer func() { _ = texts.Close() }()
	run := searchRun{store: s, texts: texts, folder: folder{}, query: query}
	find := run.findPhrase
	if query.Words {
		find = run.findWords
	}
	hits, err := find(ctx, run.folder.fold(query.Text))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return hits, s.explain(err)
}

type searchRun struct {
	store  *Store
	texts  itemTexts
	folder folder
	query  Query
}

func (r searchRun) findPhrase(ctx context.Context, phrase string) (hits []Hit, err error) {
	inTurn := map[int64]int{} // indexes in hits
	query := gramindex.NewQuery(phrase)
	for before := int64(math.MaxInt64); ; {
		candidates, err := r.store.candidates(ctx, query, before, candidatesAtOnce)
		if err != nil {
			return nil, err
		}
		for _, candidate := range candidates {
			before = candidate.item
			hit, turn, err := r.examine(before, phrase)
			switch index, known := inTurn[turn]; {
			case err != nil || ctx.Err() != nil:
				return nil, err
			case turn == 0:
			case known:
				hits[index] = hit // it comes earlier in the turn
			case r.query.Limit > 0 && len(hits) == r.query.Limit:
				return hits, nil
			default:
				inTurn[turn] = len(hits)
				hits = append(hits, hit)
			}
		}
		if len(candidates) < candidatesAtOnce {
			return hits, nil
		}
	}
}

// examine returns a turn of 0 unless the item really has the phrase, and is in a conversation that is wanted.
func (r searchRun) examine(item int64, phrase string) (hit Hit, turn int64, err error) {
	// Under a filter most items are of no interest, which is quicker to learn than their text.
	if r.query.Project+r.query.Agent != "" {
		if turn, err := r.locate(item, &hit); turn == 0 {
			return hit, 0, err
		}
	}
	text, err := r.texts.of(item)
	hit, found := text.match(r.folder, phrase)
	if err != nil || !found {
		return hit, 0, err
	}
	turn, err = r.locate(item, &hit)
	return hit, turn, err
}

// locate fills in where an item is. It returns its turn, or 0 if its conversation is not wanted.
func (r searchRun) locate(item int64, hit *Hit) (turn int64, err error) {
	err = r.store.db.QueryRow(`SELECT turn, conversation, name, archived, number, position FROM items
		JOIN turns ON turns.id = turn JOIN conversations ON conversations.id = conversation
		WHERE items.id = ?1 AND ?2 IN ('', project) AND ?3 IN ('', agent) AND conversation`+visible, item, r.query.Project, r.query.Agent).
		Scan(&turn, &hit.Conversation, &hit.Name, &hit.Archived, &hit.Turn, &hit.Position)
	return turn, optional(err)
}

func (r searchRun) findWords(ctx context.Context, text string) (hits []Hit, err error) {
	// The longest word is likely the rarest, and the most telling in a snippet.
	words := strings.Fields(text)
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	turns, err := r.turnsThatMayHave(ctx, words[:min(len(words), maxIndexedWords)])
	for _, turn := range turns {
		if err != nil || ctx.Err() != nil || r.query.Limit > 0 && len(hits) == r.query.Limit {
			break
		}
		var hit Hit
		if hit, err = r.examineTurn(turn, words); hit.Conversation != "" {
			hits = append(hits, hit)
		}
	}
	return hits, err
}

// turnsThatMayHave returns the last turn first.
func (r searchRun) turnsThatMayHave(ctx context.Context, words []string) (turns []int64, err error) {
	// A turn's count only goes up while it has had every word so far.
	wordsIn := map[int64]int{}
	for i, word := range words {
		candidates, err := r.store.candidates(ctx, gramindex.NewQuery(word), math.MaxInt64, math.MaxInt)
		if err != nil {
			return nil, err
		}
		for _, candidate := range candidates {
			if wordsIn[candidate.turn] == i {
				wordsIn[candidate.turn]++
			}
		}
	}
	for turn, count := range wordsIn {
		if count == len(words) {
			turns = append(turns, turn)
		}
	}
	slices.Sort(turns)
	slices.Reverse(turns)
	return turns, nil
}

// examineTurn returns the zero Hit unless a turn has all the words. The Hit is in the item that has the most of them.
func (r searchRun) examineTurn(turn int64, words []string) (Hit, error) {
	items, err := column[int64](r.store.db, "SELECT id FROM items WHERE turn = ? AND"+searchedKinds+"ORDER BY position", turn)
	if err != nil || len(items) == 0 {
		return Hit{}, err
	}
	if wanted, err := r.locate(items[0], &Hit{}); wanted == 0 {
		return Hit{}, err
	}
	missing := slices.Clone(words)
	var bestItem int64
	var bestWords []string
	for _, item := range items {
		text, err := r.texts.of(item)
		if err != nil {
			return Hit{}, err
		}
		folded := r.folder.fold(text.inBothForms())
		has := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.Contains(folded, word) })
		missing = slices.DeleteFunc(missing, func(word string) bool { return slices.Contains(has, word) })
		if len(has) > len(bestWords) {
			bestItem, bestWords = item, has
		}
	}
	if len(missing) > 0 {
		return Hit{}, nil
	}
	hit, _, err := r.examine(bestItem, bestWords[0])
	return hit, err
}

// A Heading is the start of a turn's prompt.
type Heading struct {
	Turn int
	Text string
}

// headingLength is in characters. It is enough to tell prompts apart, and to filter them by.
const headingLength = 1000

// Outline returns the Heading of each turn that the person has begun.
func (s *Store) Outline(conversation string) (outline []Heading, err error) {
	rows, err := s.db.Query(`SELECT number, ifnull((SELECT substr(text, 1, ?) FROM pieces WHERE item = items.id ORDER BY id LIMIT 1), '')
		FROM turns JOIN items ON turn = turns.id AND position = 0
		WHERE conversation = ? AND turns.id NOT IN agent_turns ORDER BY number`, headingLength, conversation)
	if err == nil {
		var heading Heading
		err = scanEach(rows, []any{&heading.Turn, &heading.Text}, func() { outline = append(outline, heading) })
	}
	return outline, s.explain(err)
}
