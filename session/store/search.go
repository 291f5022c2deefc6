package store

import (
	"context"
	"database/sql"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// FirstPage is how many Hits fill a screen.
const FirstPage = 20

const (
	candidatesAtOnce = 128
	// indexedAtOnce is in bytes of grams. It keeps each write short, for the sake of running turns.
	indexedAtOnce = 128 << 10
	// A snippet has about this many bytes before and after its match.
	snippetBefore, snippetAfter = 40, 120
)

// A Hit is a turn that has a match.
type Hit struct {
	Conversation, Name string
	Archived           bool
	Turn               int
	// Position is 0 for the prompt, and counts the turn's items from 1.
	Position int
	// Before, Match and After make a snippet of one line.
	Before, Match, After string
}

// Search finds a text as typed, in any case, in prompts, answers and tool calls.
// It returns one Hit a turn, the last stored first, and with a limit of 0 all of them.
func (s *Store) Search(ctx context.Context, query string, limit int) ([]Hit, error) {
	if strings.TrimSpace(query) == "" || !utf8.ValidString(query) {
		return nil, Refusal("the query is empty, or is not UTF-8")
	}
	f := folder{}
	query = f.fold(query)
	texts, err := s.prepareTexts(ctx)
	if err != nil {
		return nil, s.explain(err)
	}
	defer func() { _ = texts.Close() }()
	var hits []Hit
	inTurn := map[int64]int{} // indexes in hits
	for before := int64(math.MaxInt64); ; {
		candidates, err := column[int64](s.db, `
			SELECT * FROM (SELECT rowid FROM search WHERE search MATCH ?1 AND rowid < ?2 ORDER BY rowid DESC LIMIT ?3)
			UNION SELECT * FROM (SELECT item FROM unindexed WHERE item < ?2 ORDER BY item DESC LIMIT ?3)
			ORDER BY 1 DESC LIMIT ?3`, matchExpression(query), before, candidatesAtOnce)
		if err != nil || len(candidates) == 0 {
			return hits, s.explain(err)
		}
		for _, before = range candidates {
			hit, turn, err := s.examine(texts, f, before, query)
			switch index, known := inTurn[turn]; {
			case err != nil:
				return nil, s.explain(err)
			case ctx.Err() != nil:
				return nil, ctx.Err()
			case turn == 0:
			case known:
				hits[index] = hit // it comes earlier in the turn
			case limit > 0 && len(hits) == limit:
				return hits, nil
			default:
				inTurn[turn], hits = len(hits), append(hits, hit)
			}
		}
	}
}

// examine returns a turn of 0 unless the item really has the query.
func (s *Store) examine(texts itemTexts, f folder, item int64, query string) (hit Hit, turn int64, err error) {
	text, err := texts.of(item)
	from, to, found := f.find(text, query)
	if err != nil || !found {
		return hit, 0, err
	}
	hit.Before, hit.Match, hit.After = snippet(text, from, to)
	err = s.db.QueryRow(`SELECT turn, conversation, name, archived, number, position FROM items
		JOIN turns ON turns.id = turn JOIN conversations ON conversations.id = conversation WHERE items.id = ? AND conversation`+visible, item).
		Scan(&turn, &hit.Conversation, &hit.Name, &hit.Archived, &hit.Turn, &hit.Position)
	return hit, turn, optional(err)
}

// itemTexts reads what is searched of an item. Preparing its query anew for each would take longer than running it.
type itemTexts struct{ *sql.Stmt }

func (s *Store) prepareTexts(ctx context.Context) (itemTexts, error) {
	statement, err := s.db.PrepareContext(context.WithoutCancel(ctx), "SELECT kind, subject, ifnull(text, '') FROM items LEFT JOIN pieces ON item = items.id WHERE items.id = ? ORDER BY pieces.id")
	return itemTexts{statement}, err
}

func (t itemTexts) of(item int64) (string, error) {
	var kind Kind
	var subject, piece string
	var text strings.Builder
	rows, err := t.Query(item)
	if err == nil {
		err = scanEach(rows, []any{&kind, &subject, &piece}, func() { text.WriteString(piece) })
	}
	if kind == Tool {
		return subject + "\n" + WithoutColours(text.String()), err
	}
	return text.String(), err
}

func snippet(text string, from, to int) (before, match, after string) {
	// Graphemes are found from some way off, where a wrong start has righted itself.
	origin := max(from-4*snippetBefore, 0)
	for origin > 0 && !utf8.RuneStart(text[origin]) {
		origin--
	}
	start, end := origin, to
	for characters := graphemes.FromString(text[origin:min(to+4*snippetAfter, len(text))]); characters.Next(); {
		if edge := origin + characters.End(); edge <= from-snippetBefore {
			start = edge
		} else if edge > to && edge <= to+snippetAfter {
			end = edge
		}
	}
	before, after = strings.TrimLeft(oneLine(text[start:from]), " "), strings.TrimRight(oneLine(text[to:end]), " ")
	if start > 0 {
		before = "…" + before
	}
	if end < len(text) {
		after += "…"
	}
	return before, oneLine(text[from:to]), after
}

// oneLine makes one space of each run of spaces and controls.
func oneLine(text string) string {
	blank := false
	return strings.Map(func(r rune) rune {
		wasBlank := blank
		if blank = r == ' ' || unicode.IsControl(r); blank && wasBlank {
			return -1
		} else if blank {
			return ' '
		}
		return r
	}, text)
}

// Index adds the turns that have ended to the search index, in short writes,
// until ctx ends. Search is right without it, but has to read what is not indexed.
func (s *Store) Index(ctx context.Context) error {
	f := folder{}
	texts, err := s.prepareTexts(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = texts.Close() }()
	for ctx.Err() == nil {
		items, err := column[int64](s.db, `SELECT item FROM unindexed CROSS JOIN items ON items.id = item CROSS JOIN turns ON turns.id = turn
			WHERE status != ? AND conversation`+visible+`ORDER BY item LIMIT ?`, Running, 4*candidatesAtOnce)
		if err != nil || len(items) == 0 {
			return s.explain(err)
		}
		var grams []string
		for size := 0; size < indexedAtOnce && len(grams) < len(items); size += len(grams[len(grams)-1]) {
			text, err := texts.of(items[len(grams)])
			if err != nil {
				return s.explain(err)
			}
			grams = append(grams, gramsOf(f.fold(text)))
		}
		if err := s.writeUntil(ctx, func(tx *sql.Tx) error { return index(tx, items, grams) }); err != nil {
			return err
		}
		if len(grams) < len(items) || len(items) == 4*candidatesAtOnce {
			time.Sleep(stepPause)
		}
	}
	return nil
}

func index(tx *sql.Tx, items []int64, grams []string) error {
	// Another process may have indexed or deleted an item since it was read.
	var waiting []int
	for i := range grams {
		if taken, err := column[int64](tx, "DELETE FROM unindexed WHERE item = ? RETURNING item", items[i]); err != nil {
			return err
		} else if len(taken) > 0 {
			waiting = append(waiting, i)
		}
	}
	for _, i := range waiting {
		if err := exec(tx, "INSERT INTO search (rowid, grams) VALUES (?, ?)", items[i], grams[i]); err != nil {
			return err
		}
	}
	return nil
}
