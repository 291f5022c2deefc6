package store

import (
	"context"
	"database/sql"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"turnview/session/internal/markdown"
)

// A snippet has about this many bytes before and after its match.
const snippetBefore, snippetAfter = 40, 120

// maxShownBytes bounds the answers that are searched as shown too, which takes several copies of one in memory.
const maxShownBytes = 8 << 20

// itemTexts reads what is searched of an item. Preparing its query anew for each would take longer than running it.
type itemTexts struct{ *sql.Stmt }

func (s *Store) prepareTexts(ctx context.Context) (itemTexts, error) {
	statement, err := s.db.PrepareContext(context.WithoutCancel(ctx), "SELECT kind, subject, ifnull(text, '') FROM items LEFT JOIN pieces ON item = items.id WHERE items.id = ? ORDER BY pieces.id")
	return itemTexts{statement}, err
}

// An itemText is what is searched of one item. Markdown is searched as it is shown, too.
type itemText struct {
	written    string
	isMarkdown bool
}

func (t itemTexts) of(item int64) (itemText, error) {
	var kind Kind
	var subject, piece string
	var text strings.Builder
	rows, err := t.Query(item)
	if err == nil {
		err = scanEach(rows, []any{&kind, &subject, &piece}, func() { text.WriteString(piece) })
	}
	if kind == Tool {
		return itemText{written: subject + "\n" + WithoutColours(text.String())}, err
	}
	return itemText{text.String(), kind == Answer && text.Len() <= maxShownBytes}, err
}

func (t itemText) inBothForms() string {
	if !t.isMarkdown {
		return t.written
	}
	return t.written + "\n" + markdown.Shown(t.written)
}

// match returns a Hit with its snippet, if the text has a folded query.
func (t itemText) match(f folder, query string) (hit Hit, found bool) {
	text := t.written
	from, to, found := f.find(text, query)
	if t.isMarkdown && (found || mayShow(f.fold(text), query)) {
		shown := markdown.Shown(text)
		candidates := []string{query}
		if found {
			candidates = append(candidates, withoutMarkup(f, query)...)
		}
		for _, candidate := range candidates {
			if shownFrom, shownTo, isShown := f.find(shown, candidate); isShown {
				text, from, to, found = shown, shownFrom, shownTo, true
				break
			}
		}
	}
	if found {
		hit.Before, hit.Match, hit.After = snippet(text, from, to)
		hit.Shown = strings.Clone(longest(strings.FieldsFunc(text[from:to], func(r rune) bool { return r == '\n' || r == '\r' })))
	}
	return hit, found
}

// mayShow spares most answers their rendering. That changes no letter, but for hiding the target of a link.
func mayShow(written, query string) bool {
	letters := func(text string) string {
		kept := make([]byte, 0, len(text))
		for i := range len(text) {
			// The x of a ticked box is shown as a tick.
			if b := text[i]; b >= 'a' && b <= 'z' && b != 'x' {
				kept = append(kept, b)
			}
		}
		return string(kept)
	}
	return strings.Contains(written, "](") || strings.Contains(letters(written), letters(query))
}

var markup = regexp.MustCompile("[*_~`\\\\#>|\\[\\]()]+")

// withoutMarkup returns what a query that has markup in it may be shown as, the likeliest first.
func withoutMarkup(f folder, query string) []string {
	candidates := []string{
		f.fold(markdown.Shown(query)),
		strings.NewReplacer("*", "", "`", "", "~~", "").Replace(query),
		longest(markup.Split(query, -1)),
	}
	for i := range candidates {
		candidates[i] = strings.TrimSpace(candidates[i])
	}
	return slices.DeleteFunc(candidates, func(text string) bool { return text == "" })
}

func longest(texts []string) (found string) {
	for _, text := range texts {
		if len(text) > len(found) {
			found = text
		}
	}
	return found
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
