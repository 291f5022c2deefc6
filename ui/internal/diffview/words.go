package diffview

import (
	"regexp"
	"strings"
)

// A stretch is a part of a line, in bytes.
type stretch struct{ from, to int }

func (s stretch) has(offset int) bool { return offset >= s.from && offset < s.to }

var token = regexp.MustCompile(`[\pL\pN\pM_]+|\s+|.`)

// maxTokens bounds the work on one pair of lines, which grows with the square.
const maxTokens = 300

// changedWords returns the parts of a line that its partner lacks. Lines that have little in common get none, since all would be marked.
func changedWords(text, partner string) (changed []stretch) {
	own, other := token.FindAllString(text, maxTokens+1), token.FindAllString(partner, maxTokens+1)
	if len(own) > maxTokens || len(other) > maxTokens {
		return nil
	}
	common := commonLengths(own, other)
	offset, shared := 0, 0
	for i, j := 0, 0; i < len(own); {
		switch {
		case j < len(other) && own[i] == other[j]:
			shared += len(strings.TrimSpace(own[i]))
			j++
		case j < len(other) && common[i][j+1] > common[i+1][j]:
			j++
			continue
		case len(changed) > 0 && strings.TrimSpace(text[changed[len(changed)-1].to:offset]) == "":
			changed[len(changed)-1].to = offset + len(own[i])
		default:
			changed = append(changed, stretch{offset, offset + len(own[i])})
		}
		offset += len(own[i])
		i++
	}
	if visible := func(s string) int { return len(strings.Join(strings.Fields(s), "")) }; 2*shared < min(visible(text), visible(partner)) {
		return nil
	}
	return changed
}

// commonLengths returns the length of the longest common subsequence of each pair of suffixes.
func commonLengths(a, b []string) [][]int16 {
	lengths := make([][]int16, len(a)+1)
	lengths[len(a)] = make([]int16, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		lengths[i] = make([]int16, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			lengths[i][j] = max(lengths[i+1][j], lengths[i][j+1])
			if a[i] == b[j] {
				lengths[i][j] = lengths[i+1][j+1] + 1
			}
		}
	}
	return lengths
}
